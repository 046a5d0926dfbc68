package javascript

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"terraform-provider-cloudant/internal/javascript/worker"
	"terraform-provider-cloudant/internal/policy"
)

// MaxOutputs is how many documents a transform function may make of one.
const MaxOutputs = 10_000

const (
	// enoughOutputBytes bounds memory, however much a function makes of its documents.
	enoughOutputBytes = 1 << 20

	transformResults = "return a list of { id, database, doc }, or null to leave the document behind"
)

// serverFields are the reserved names that cannot come from a document's contents.
var serverFields = []string{"_deleted", "_conflicts", "_deleted_conflicts", "_revisions", "_revs_info", "_local_seq"}

// Output is one document that a transform function made.
type Output struct {
	Placement
	// Fields is a JSON object without _id, _rev and _attachments.
	Fields json.RawMessage
	// Stubs is its _attachments, or empty.
	Stubs json.RawMessage
}

// Transform runs the function on some of a source's documents, and returns the outputs of each.
// A document is a JSON array of its live revisions, the winner first.
// It stops early once it has much to return, but not before the first.
func (f Function) Transform(source string, documents [][]byte) ([][]Output, *CallError) {
	job := worker.Job{
		Task:        transformTask,
		Context:     source,
		Inputs:      documents,
		EnoughBytes: enoughOutputBytes,
	}
	return callOnEach[[]Output](f, job)
}

// prepareTransform loads a transform function in a worker. The job's context is the source's name.
func prepareTransform(vm *goja.Runtime, job worker.Job) (call, error) {
	transform, err := loadPure(vm, job.Script)
	if err != nil {
		return nil, err
	}
	return func(text []byte) (string, error) {
		t := transformation{converter: newConverter(vm), script: job.Script}
		return t.run(transform, text, job.Context)
	}, nil
}

// transformation is one call of a transform function.
type transformation struct {
	*converter
	script string
	// document is the function's first argument, and sourceID the id that it came with.
	document *goja.Object
	sourceID goja.Value
}

func (t *transformation) run(transform *pureFunction, text []byte, source string) (outputs string, err error) {
	revisions, err := t.parse(text)
	if err != nil {
		return "", err
	}
	var winner goja.Value
	var losers []any
	t.vm.ForOf(revisions, func(revision goja.Value) bool {
		if winner == nil {
			winner = revision
		} else {
			losers = append(losers, revision)
		}
		return true
	})
	t.document = winner.ToObject(t.vm)
	t.sourceID = t.document.Get("_id")

	read := func(result goja.Value) (err error) {
		outputs, err = t.writeAll(result)
		return err
	}
	err = transform.call(read, t.document, t.vm.ToValue(source), t.vm.NewArray(losers...))
	if err != nil && t.hasBigInts && strings.HasPrefix(err.Error(), "it threw TypeError") {
		err = fmt.Errorf("%w. The document has an integer above 2^53, which the function gets as a BigInt, "+
			"so that it keeps its digits. Arithmetic with ordinary numbers, and JSON.stringify, throw on one", err)
	}
	return outputs, err
}

// writeAll returns a function's result as the JSON of a list of Output.
func (t *transformation) writeAll(result goja.Value) (string, error) {
	if goja.IsNull(result) {
		return "[]", nil
	}
	if goja.IsUndefined(result) {
		return "", errors.New("it returned nothing; " + transformResults)
	}
	list, isObject := result.(*goja.Object)
	if !isObject || list.ClassName() != "Array" {
		return "", errors.New("it did not return a list; " + transformResults)
	}
	count := list.Get("length").ToInteger()
	if count > MaxOutputs {
		return "", fmt.Errorf("it returned %d outputs, and the limit for one document is %d; put several items into each",
			count, MaxOutputs)
	}

	out := []byte{'['}
	for i := range count {
		made, err := t.outputOf(list.Get(strconv.FormatInt(i, 10)))
		if err != nil {
			return "", fmt.Errorf("its output number %d %w", i+1, err)
		}
		if i > 0 {
			out = append(out, ',')
		}
		if out = made.appendTo(out); len(out) > worker.MaxOutputBytes {
			return "", fmt.Errorf("%w for one document; make them smaller", worker.ErrTooMuchOutput)
		}
	}
	return string(append(out, ']')), nil
}

// appendTo leaves the fields as they are spelt, where json.Marshal would check and escape them again.
func (o Output) appendTo(out []byte) []byte {
	out = append(append(out, `{"Fields":`...), o.Fields...)
	if o.Stubs != nil {
		out = append(append(out, `,"Stubs":`...), o.Stubs...)
	}
	if o.ID != nil {
		out = quote(append(out, `,"ID":`...), *o.ID)
	}
	if o.Database != nil {
		out = quote(append(out, `,"Database":`...), *o.Database)
	}
	return append(out, '}')
}

// outputOf reads one item of a result. An error completes a sentence about it.
func (t *transformation) outputOf(item goja.Value) (made Output, err error) {
	object, isObject := item.(*goja.Object)
	if !isObject || !isPlain(object) {
		return Output{}, errors.New("is not a plain object; " + transformResults)
	}
	document := t.document
	for _, key := range object.Keys() {
		value := object.Get(key)
		switch {
		case key == "doc":
			if document, isObject = value.(*goja.Object); !isObject || !isPlain(document) {
				return Output{}, errors.New("has a doc that is not a plain object; wrap it, as in doc: { value: item }")
			}
		case key != "id" && key != "database":
			return Output{}, fmt.Errorf("has %s; %s", nameKey(t.script, key, "id, database and doc"), transformResults)
		case !made.set(key, value):
			return Output{}, fmt.Errorf("has a %s that is not a string; %s", key, checkItsField)
		}
	}

	fields, err := t.ownFields(document, made.ID)
	if err != nil {
		return Output{}, err
	}
	if made.Fields, err = t.writeObject(nil, document, fields, 0); err != nil {
		return Output{}, err
	}
	if len(made.Fields) > policy.MaxDocumentBytes {
		return Output{}, errTooLarge
	}
	if stubs := document.Get("_attachments"); stubs != nil && stubs.ToBoolean() {
		made.Stubs, err = t.write(nil, stubs, "_attachments", 0)
	}
	return made, err
}

// ownFields returns the names of those that are the user's, and refuses any other that would be lost.
func (t *transformation) ownFields(document *goja.Object, id *string) ([]string, error) {
	var own []string
	for _, field := range document.Keys() {
		switch {
		case !strings.HasPrefix(field, "_"):
			own = append(own, field)
		case field == "_rev", field == "_attachments", goja.IsUndefined(document.Get(field)):
		case field == "_id":
			given := document.Get(field)
			isNewID := id != nil && given.String() == *id
			if !isNewID && (t.sourceID == nil || !given.StrictEquals(t.sourceID)) {
				return nil, errors.New("has an _id that is neither its id nor the old one; " +
					"return a new id as { id, doc }, and rename or delete any other _id")
			}
		case slices.Contains(serverFields, field) || strings.Contains(t.script, field):
			return nil, fmt.Errorf("has the field %q, and names that start with an underscore are reserved; rename or delete it", field)
		default:
			return nil, errors.New("has a field whose name starts with an underscore, and those are reserved; rename or delete it")
		}
	}
	return own, nil
}
