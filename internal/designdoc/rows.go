package designdoc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/reducer"
)

// madeUpID starts the id of a document that was given none. No id of a user's starts so.
const madeUpID = "\x00"

// ViewRows returns the array of rows that a server would give for a view of some documents,
// grouped by key if the view has a reduce. No two documents may have the same id.
func ViewRows(view jsonvalue.Value, documents []jsonvalue.Value, lib jsonvalue.Value) (jsonvalue.Value, error) {
	view = joinView("", view)
	if view.Get("options", "collation").Text == "raw" {
		return jsonvalue.Value{}, errors.New("it has the raw collation, which only a server can give")
	}
	order := reducer.NewCollation()
	reduce, err := reducerOf(view.Get("reduce"), order)
	if err != nil {
		return jsonvalue.Value{}, err
	}
	rows, err := mapAll(view.Get("map"), documents, lib)
	if err != nil {
		return jsonvalue.Value{}, err
	}
	slices.SortStableFunc(rows, func(a, b javascript.Row) int {
		if byKey := order.Compare(a.Key, b.Key); byKey != 0 {
			return byKey
		}
		return cmp.Or(strings.Compare(a.ID, b.ID), reducer.CompareTerms(a.Value, b.Value))
	})

	if reduce == nil {
		for i, row := range rows {
			if strings.HasPrefix(row.ID, madeUpID) {
				rows[i].ID = ""
			}
		}
		return arrayOfRows(rows), nil
	}
	groups := groupByKey(rows, order)
	values, err := reduce(groups)
	if err != nil {
		return jsonvalue.Value{}, fmt.Errorf("its reduce failed: %w", err)
	}
	reduced := make([]javascript.Row, len(groups))
	for i, group := range groups {
		reduced[i] = javascript.Row{Key: group[0].Key, Value: values[i]}
	}
	return arrayOfRows(reduced), nil
}

// mapAll returns the rows of all the documents. As on a server, one that the function throws on has none.
func mapAll(source jsonvalue.Value, documents []jsonvalue.Value, lib jsonvalue.Value) ([]javascript.Row, error) {
	if source.Kind != jsonvalue.String {
		return nil, fmt.Errorf(`its map is %s; pass a view, as in { map = "function (doc) { ... }" }`, source.Kind)
	}
	function, err := parseForServers(source.Text)
	if err != nil {
		return nil, fmt.Errorf("its map is not a valid JavaScript function: %w", err)
	}

	var (
		indexed []jsonvalue.Value
		ids     []string
	)
	for i, document := range documents {
		if !isIndexed(document) {
			continue
		}
		id := document.Get("_id").Text
		if id == "" {
			generated := generatedID(i)
			document = document.With("_id", jsonvalue.NewString(generated))
			id = madeUpID + generated
		}
		indexed = append(indexed, document)
		ids = append(ids, id)
	}
	mapped, err := function.Map(indexed, cleanModules(lib))
	if err != nil {
		return nil, fmt.Errorf("its map failed: %w", err)
	}

	var rows []javascript.Row
	for i, result := range mapped {
		for _, row := range result.Rows {
			row.ID = ids[i]
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// generatedID has the form of the id that a server gives a document without one.
func generatedID(position int) string {
	return fmt.Sprintf("%032x", position)
}

// groupByKey splits sorted rows where the key changes.
func groupByKey(rows []javascript.Row, order reducer.Collation) [][]javascript.Row {
	var groups [][]javascript.Row
	start := 0
	for i := range rows {
		if i+1 == len(rows) || order.Compare(rows[i].Key, rows[i+1].Key) != 0 {
			groups = append(groups, rows[start:i+1])
			start = i + 1
		}
	}
	return groups
}

// groupReducer gives one value for each group of rows.
type groupReducer func(groups [][]javascript.Row) ([]jsonvalue.Value, error)

// reducerOf returns a view's reducer, or nil if it has none.
func reducerOf(reduce jsonvalue.Value, order reducer.Collation) (groupReducer, error) {
	source := trimSource(reduce.Text)
	switch {
	case !reduce.Exists() || reduce.Kind == jsonvalue.Null:
		return nil, nil
	case reduce.Kind != jsonvalue.String:
		return nil, fmt.Errorf("its reduce is %s; give its source as a string", reduce.Kind)
	case reducer.IsBuiltIn(source):
		return builtInReducer(source, order), nil
	case reducer.LooksLikeName(source):
		return nil, fmt.Errorf("its reduce %q is not a built-in reducer. %s",
			source, strings.TrimSuffix(reducer.Suggest(source), "."))
	}
	function, err := parseForServers(source)
	if err != nil {
		return nil, fmt.Errorf("its reduce is not a valid JavaScript function: %w", err)
	}
	return function.Reduce, nil
}

func builtInReducer(name string, order reducer.Collation) groupReducer {
	return func(groups [][]javascript.Row) ([]jsonvalue.Value, error) {
		results := make([]jsonvalue.Value, len(groups))
		for i, rows := range groups {
			values := make([]jsonvalue.Value, len(rows))
			for j, row := range rows {
				values[j] = row.Value
			}
			var err error
			if results[i], err = reducer.Apply(name, values, order); err != nil {
				return nil, fmt.Errorf("for the key %.200s, %w", rows[0].Key, err)
			}
		}
		return results, nil
	}
}
