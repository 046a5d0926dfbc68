package migration

import (
	"cmp"
	"fmt"

	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// Tried is one output of TryTransform.
type Tried struct {
	ID string `json:"id"`
	// Database is nil where the function named none.
	Database *string         `json:"database"`
	Doc      jsonvalue.Value `json:"doc"`
}

// TryTransform runs a transform on a document's revisions, the winner first, with no server.
// It makes the checks that need no target.
func TryTransform(script, source string, revisions []jsonvalue.Value) ([]Tried, error) {
	function, err := javascript.ParseFunction(script)
	if err != nil {
		return nil, fmt.Errorf("it is not a valid JavaScript function: %w", err)
	}
	results, failure := function.Transform(source, [][]byte{[]byte(jsonvalue.NewArray(revisions...).String())})
	if failure != nil {
		return nil, failure
	}

	all := []Tried{}
	numbers := outputNumbers{}
	for i, made := range results[0] {
		tried := Tried{
			ID:       *cmp.Or(made.ID, new(revisions[0].Get("_id").Text)),
			Database: made.Database,
		}
		if err := checkID(transformArgument, tried.ID, false); err != nil {
			return nil, fmt.Errorf("its output number %d has the id %.100q, which is not valid, since %w", i+1, tried.ID, err)
		}
		at := address{ID: tried.ID}
		if made.Database != nil {
			at.Database = databaseKey(*made.Database)
		}
		if err := numbers.add(at); err != nil {
			return nil, err
		}
		if tried.Doc, err = documentOf(made); err != nil {
			return nil, fmt.Errorf("its output number %d cannot be shown: %w", i+1, err)
		}
		all = append(all, tried)
	}
	return all, nil
}

func documentOf(made javascript.Output) (jsonvalue.Value, error) {
	fields, err := jsonvalue.Parse(string(made.Fields))
	if err != nil || len(made.Stubs) == 0 {
		return fields, err
	}
	stubs, err := jsonvalue.Parse(string(made.Stubs))
	return fields.With("_attachments", stubs), err
}
