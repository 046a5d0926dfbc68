package javascript

import (
	_ "embed"
	"errors"
	"fmt"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"terraform-provider-cloudant/internal/javascript/worker"
)

// Everything in this file runs in a worker, and never in the provider's own process.

const maxCallDepth = 2000

// The tasks that are written in Go. Any other is an entry of sandbox.js.
const (
	placeTask     = "place"
	editsTask     = "edits"
	transformTask = "transform"
	compileTask   = "compile"
)

//go:embed sandbox.js
var sandboxSource string

var sandboxProgram = sync.OnceValue(func() *goja.Program {
	return goja.MustCompile("sandbox.js", sandboxSource, false)
})

// A worker is the running program, started again. Taking over here, and not in main,
// makes that work for every program that links this package, tests included.
func init() {
	worker.ServeIfChild(prepare)
}

// call gives the JSON output for one JSON input.
type call = func(input []byte) (string, error)

// prepare loads a job's function into an engine of its own.
func prepare(job worker.Job) (call, error) {
	if job.Task == compileTask {
		return firstEarlyError, nil
	}
	vm := goja.New()
	vm.SetMaxCallStackSize(maxCallDepth)
	vm.SetParserOptions(parser.WithDisableSourceMaps)
	switch job.Task {
	case placeTask, editsTask:
		return preparePlace(vm, job)
	case transformTask:
		return prepareTransform(vm, job)
	default:
		return prepareInSandbox(vm, job)
	}
}

func prepareInSandbox(vm *goja.Runtime, job worker.Job) (call, error) {
	sandbox, err := vm.RunProgram(sandboxProgram())
	if err != nil {
		return nil, err
	}
	load, _ := goja.AssertFunction(sandbox)
	entry, err := load(goja.Undefined(),
		vm.ToValue(job.Task),
		vm.ToValue(func() (goja.Value, error) {
			// Not by eval, where goja hides a top-level const from the functions beside it.
			if _, err := vm.RunString(job.Prelude); err != nil {
				return nil, err
			}
			return vm.RunString(job.Script)
		}),
		vm.ToValue(job.Context),
		vm.ToValue(MaxRows),
	)
	if err != nil {
		return nil, explain(err, goja.Value.String)
	}
	enter, _ := goja.AssertFunction(entry)
	return func(input []byte) (string, error) {
		output, err := enter(goja.Undefined(), vm.ToValue(string(input)))
		if err != nil {
			return "", explain(err, goja.Value.String)
		}
		return output.String(), nil
	}, nil
}

// explain puts the engine's error into words. describe does that for a value that was thrown.
func explain(err error, describe func(goja.Value) string) error {
	if _, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		return fmt.Errorf("its calls went more than %d deep; look for runaway recursion", maxCallDepth)
	}
	if thrown, ok := errors.AsType[*goja.Exception](err); ok {
		return fmt.Errorf("it threw %s", describe(thrown.Value()))
	}
	return err
}
