package javascript

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"terraform-provider-cloudant/internal/javascript/worker"
)

const (
	maxThrownLength = 200
	leftOut         = " that is left out, since it may quote the document"

	placeResults = "return { id, database }, or null to leave the document behind"
	placeIsPure  = "so it could place one document differently each time; use only the document and its source"
)

// Placement is what a migration's place function returned. What it left out is nil.
type Placement struct {
	// StaysBehind is set for null.
	StaysBehind bool    `json:",omitempty"`
	ID          *string `json:",omitempty"`
	Database    *string `json:",omitempty"`
}

// PlaceError says on which of the documents a place function failed.
type PlaceError struct {
	Index int
	Err   error
}

func (e *PlaceError) Error() string { return e.Err.Error() }

// Place runs the function on each of a source's documents, which are JSON objects.
func (f Function) Place(source string, documents [][]byte) ([]Placement, *PlaceError) {
	if len(documents) == 0 {
		return nil, nil
	}
	outputs, err := f.do(worker.Job{
		Task:      placeTask,
		Context:   source,
		Inputs:    documents,
		CallLimit: callTimeLimit,
	})
	if err != nil {
		return nil, &PlaceError{Index: min(len(outputs), len(documents)-1), Err: err}
	}
	placements := make([]Placement, len(outputs))
	for i, output := range outputs {
		if err := json.Unmarshal([]byte(output), &placements[i]); err != nil {
			return nil, &PlaceError{Index: i, Err: err}
		}
	}
	return placements, nil
}

// preparePlace loads a place function in a worker. The job's context is the source's name.
func preparePlace(vm *goja.Runtime, job worker.Job) (call, error) {
	// These are noted and not thrown, so that the function cannot catch them.
	var impurity error
	vm.SetTimeSource(func() time.Time {
		impurity = errors.New("it reads the clock, " + placeIsPure)
		return time.Time{}
	})
	vm.SetRandSource(func() float64 {
		impurity = errors.New("it calls Math.random, " + placeIsPure)
		return 0
	})

	describeThrown := thrownIn(job.Script)
	parse, err := evaluate(vm, "JSON.parse")
	if err != nil {
		return nil, err
	}
	place, err := evaluate(vm, job.Script)
	if err != nil {
		return nil, explain(err, describeThrown)
	}

	return func(text []byte) (string, error) {
		document, err := parse(goja.Undefined(), vm.ToValue(string(text)))
		if err != nil {
			return "", explain(err, describeThrown)
		}
		result, err := place(goja.Undefined(), document, vm.ToValue(job.Context))
		if impurity != nil {
			return "", impurity
		}
		if err != nil {
			return "", explain(err, describeThrown)
		}
		placement, err := placementOf(result, job.Script)
		if err != nil {
			return "", err
		}
		output, err := json.Marshal(placement)
		return string(output), err
	}, nil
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

func placementOf(result goja.Value, script string) (Placement, error) {
	if goja.IsNull(result) {
		return Placement{StaysBehind: true}, nil
	}
	if goja.IsUndefined(result) {
		return Placement{}, errors.New("it returned nothing; " + placeResults)
	}
	object, ok := result.(*goja.Object)
	if !ok || !isPlain(object) {
		return Placement{}, errors.New("it did not return a plain object; " + placeResults)
	}

	var placement Placement
	for _, key := range object.Keys() {
		value := object.Get(key)
		switch {
		case key != "id" && key != "database":
			named := "a key other than id and database"
			if strings.Contains(script, key) {
				named = fmt.Sprintf("the key %q", key)
			}
			return Placement{}, fmt.Errorf("it returned %s, and cannot change a body; %s", named, placeResults)
		case !goja.IsString(value):
			// This catches undefined too, which most often is a field that the document lacks.
			return Placement{}, fmt.Errorf("the %s that it returned is not a string; "+
				"check that the document has the field that it comes from", key)
		case key == "id":
			placement.ID = new(value.String())
		default:
			placement.Database = new(value.String())
		}
	}
	return placement, nil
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
