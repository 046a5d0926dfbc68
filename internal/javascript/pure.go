package javascript

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"terraform-provider-cloudant/internal/javascript/worker"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// A migration's functions must give the same result each time, and their errors must quote no document.

const (
	maxThrownLength = 200
	leftOut         = " that is left out, since it may quote the document"

	mustRepeat = "so it could treat one document differently each time; use only the document and its source"
)

// CallError says on which of the documents a migration's function failed.
type CallError struct {
	Index int
	Err   error
}

func (e *CallError) Error() string { return e.Err.Error() }

// callOnEach does a migration's job, and decodes what it gives for each document.
func callOnEach[T any](f Function, job worker.Job) ([]T, *CallError) {
	if len(job.Inputs) == 0 {
		return nil, nil
	}
	job.CallLimit = callTimeLimit
	outputs, err := f.do(job)
	if err != nil {
		return nil, &CallError{Index: min(len(outputs), len(job.Inputs)-1), Err: err}
	}
	results := make([]T, len(outputs))
	for i, output := range outputs {
		if err := jsonvalue.DecodeBulk([]byte(output), &results[i]); err != nil {
			return nil, &CallError{Index: i, Err: err}
		}
	}
	return results, nil
}

// pureFunction is a migration's function in a worker.
type pureFunction struct {
	vm       *goja.Runtime
	function goja.Callable
	describe func(thrown goja.Value) string
	// impurity is noted and not thrown, so that the function cannot catch it.
	impurity error
}

func loadPure(vm *goja.Runtime, script string) (loaded *pureFunction, err error) {
	loaded = &pureFunction{vm: vm, describe: thrownIn(script)}
	vm.SetTimeSource(func() time.Time {
		loaded.impurity = errors.New("it reads the clock, " + mustRepeat)
		return time.Time{}
	})
	vm.SetRandSource(func() float64 {
		loaded.impurity = errors.New("it calls Math.random, " + mustRepeat)
		return 0
	})
	loaded.function, err = evaluate(vm, script)
	return loaded, explain(err, loaded.describe)
}

// call shows read the function's result. Reading that may run more of the user's code, such as a getter.
func (p *pureFunction) call(read func(result goja.Value) error, arguments ...goja.Value) error {
	result, err := p.function(goja.Undefined(), arguments...)
	if err == nil {
		if thrown := p.vm.Try(func() { err = read(result) }); thrown != nil {
			err = thrown
		}
	}
	return cmp.Or(p.impurity, explain(err, p.describe))
}

func evaluate(vm *goja.Runtime, script string) (goja.Callable, error) {
	value, err := vm.RunString(script)
	if err != nil {
		return nil, err
	}
	function, ok := goja.AssertFunction(value)
	if !ok {
		return nil, errors.New("it is not a function; write function (doc, source) { ... }")
	}
	return function, nil
}

// nameKey names a key that a result should not have, unless it may come from a document.
func nameKey(script, key, allowed string) string {
	if strings.Contains(script, key) {
		return fmt.Sprintf("the key %q", key)
	}
	return "a key other than " + allowed
}

// isPlain tells an object literal from an array, a function or the promise of an async function.
func isPlain(object *goja.Object) bool {
	prototype := object.Prototype()
	return prototype == nil || prototype.Prototype() == nil
}

// errorClasses are the names of errors that cannot come from a document.
var errorClasses = []string{"Error", "EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError"}

// thrownIn returns a describer of what a script throws. It gives the error's class, and its
// message only if that stands word for word in the script, since any other may quote a document.
func thrownIn(script string) func(goja.Value) string {
	return func(thrown goja.Value) string {
		object, isObject := thrown.(*goja.Object)
		if !isObject {
			return quoteFrom(script, thrown.String(), "a value"+leftOut)
		}
		if object.ClassName() != "Error" {
			return "an object that is not an Error"
		}

		class := fmt.Sprint(object.Get("name"))
		if !slices.Contains(errorClasses, class) {
			class = quoteFrom(script, class, "Error")
		}
		if message := quoteFrom(script, fmt.Sprint(object.Get("message")), ""); message != "" {
			return class + ": " + message
		}
		return class + " with a message" + leftOut
	}
}

// quoteFrom returns a text if a script has it, and otherwise something else.
func quoteFrom(script, text, otherwise string) string {
	if text == "" || !strings.Contains(script, text) {
		return otherwise
	}
	return fmt.Sprintf("%.*s", maxThrownLength, text)
}
