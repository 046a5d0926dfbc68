package javascript

import (
	_ "embed"
	"errors"
	"fmt"
	"runtime/metrics"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Limits on running a function. A server gives one five seconds too.
const (
	mapTimeLimit    = 5 * time.Second
	reduceTimeLimit = 250 * time.Millisecond
	maxCallDepth    = 2000
	maxHeapGrowth   = 256 << 20
)

//go:embed sandbox.js
var sandboxSource string

// Row is one call of emit.
type Row struct {
	Key, Value jsonvalue.Value
}

// Map runs the function on a document as a server would, and returns the rows
// in the order of their emission. lib holds the modules under views/lib.
func (f Function) Map(document, lib jsonvalue.Value) ([]Row, error) {
	result, err := f.run("map", mapTimeLimit, document, lib)
	rows := make([]Row, len(result.Items))
	for i, pair := range result.Items {
		if len(pair.Items) != 2 {
			return nil, errors.New("it changed how arrays are written as JSON")
		}
		rows[i] = Row{pair.Items[0], pair.Items[1]}
	}
	return rows, err
}

// Reduce runs the function on sample values.
func (f Function) Reduce(values []int) (jsonvalue.Value, error) {
	return f.run("reduce", reduceTimeLimit, jsonvalue.From(values), jsonvalue.Value{})
}

func (f Function) run(entry string, limit time.Duration, input, lib jsonvalue.Value) (jsonvalue.Value, error) {
	if f.hasForEach {
		return jsonvalue.Value{}, errors.New("it uses for each, which no current server runs; write for (const item of items)")
	}
	vm := goja.New()
	vm.SetMaxCallStackSize(maxCallDepth)
	vm.SetParserOptions(parser.WithDisableSourceMaps)
	type outcome struct {
		text string
		err  error
	}
	done := make(chan outcome, 1)
	go func() {
		text, err := f.call(vm, entry, input, lib)
		done <- outcome{text, err}
	}()
	// An interrupt does not reach into a regular expression, so this does not wait for it to land.
	defer vm.Interrupt("stopped")
	deadline, tick, heapAtStart := time.After(limit), time.Tick(5*time.Millisecond), heapBytes()
	for {
		select {
		case result := <-done:
			if result.err != nil {
				return jsonvalue.Value{}, result.err
			}
			return jsonvalue.Parse(result.text)
		case <-deadline:
			return jsonvalue.Value{}, fmt.Errorf("it was still running after %s; look for an endless loop", limit)
		case <-tick:
			if heapBytes() > heapAtStart+maxHeapGrowth {
				return jsonvalue.Value{}, fmt.Errorf("it took more than %d MiB of memory; look for an endless loop", maxHeapGrowth>>20)
			}
		}
	}
}

func (f Function) call(vm *goja.Runtime, entry string, input, lib jsonvalue.Value) (text string, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("the engine gave up on it: %v", failure)
		}
	}()
	sandbox, err := vm.RunString(sandboxSource)
	if err != nil {
		return "", err
	}
	enter, _ := goja.AssertFunction(sandbox.ToObject(vm).Get(entry))
	result, err := enter(goja.Undefined(), vm.ToValue(f.script), vm.ToValue(input.String()), vm.ToValue(lib.String()))
	var overflow *goja.StackOverflowError
	var thrown *goja.Exception
	switch {
	case errors.As(err, &overflow):
		return "", fmt.Errorf("its calls went more than %d deep; look for runaway recursion", maxCallDepth)
	case errors.As(err, &thrown):
		return "", fmt.Errorf("it threw %s", thrown.Value())
	case err != nil:
		return "", err
	}
	return result.String(), nil
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
