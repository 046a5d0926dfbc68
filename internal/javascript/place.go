package javascript

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/dop251/goja"

	"terraform-provider-cloudant/internal/javascript/worker"
)

const (
	placeResults = "return { id, database }, or null to leave the document behind"
	// checkItsField is for undefined, which most often is a field that the document lacks.
	checkItsField = "check that the document has the field that it comes from"
)

// Placement is where a migration's function put a document. What it left out is nil.
type Placement struct {
	// StaysBehind is set for null.
	StaysBehind bool    `json:",omitempty"`
	ID          *string `json:",omitempty"`
	Database    *string `json:",omitempty"`
}

// set takes the id or the database, and reports whether it is a string.
func (p *Placement) set(key string, value goja.Value) bool {
	if !goja.IsString(value) {
		return false
	}
	if key == "id" {
		p.ID = new(value.String())
	} else {
		p.Database = new(value.String())
	}
	return true
}

// Place runs the function on each of a source's documents, which are JSON objects.
func (f Function) Place(source string, documents [][]byte) ([]Placement, *CallError) {
	return callOnEach[Placement](f, worker.Job{Task: placeTask, Context: source, Inputs: documents})
}

// Edits runs a place function as Place does, and reports for each document whether the function changed it.
func (f Function) Edits(source string, documents [][]byte) ([]bool, *CallError) {
	return callOnEach[bool](f, worker.Job{Task: editsTask, Context: source, Inputs: documents})
}

// preparePlace loads a place function in a worker. The job's context is the source's name.
func preparePlace(vm *goja.Runtime, job worker.Job) (call, error) {
	parse, err := evaluate(vm, "JSON.parse")
	if err != nil {
		return nil, err
	}
	place, err := loadPure(vm, job.Script)
	if err != nil {
		return nil, err
	}

	return func(text []byte) (string, error) {
		document, err := parse(goja.Undefined(), vm.ToValue(string(text)))
		if err != nil {
			return "", explain(err, place.describe)
		}
		if job.Task == editsTask {
			return watchForEdits(place, document.ToObject(vm), vm.ToValue(job.Context))
		}

		var placement Placement
		read := func(result goja.Value) (err error) {
			placement, err = placementOf(result, job.Script)
			return err
		}
		if err := place.call(read, document, vm.ToValue(job.Context)); err != nil {
			return "", err
		}
		output, err := json.Marshal(placement)
		return string(output), err
	}, nil
}

func watchForEdits(place *pureFunction, document *goja.Object, source goja.Value) (string, error) {
	before, _ := document.MarshalJSON() // it was JSON a moment ago
	err := place.call(func(goja.Value) error { return nil }, document, source)
	after, _ := document.MarshalJSON() // one that is no longer JSON was edited
	return fmt.Sprint(string(before) != string(after)), err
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
		if key != "id" && key != "database" {
			return Placement{}, fmt.Errorf("it returned %s, and only transform can change a body; %s",
				nameKey(script, key, "id and database"), placeResults)
		}
		if !placement.set(key, object.Get(key)) {
			return Placement{}, fmt.Errorf("the %s that it returned is not a string; %s", key, checkItsField)
		}
	}
	return placement, nil
}
