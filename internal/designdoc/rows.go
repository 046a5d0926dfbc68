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
// grouped by key, or to its group_level, if the view has a reduce. No two documents may have the same id.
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
	grouped, err := groupingOf(view, reduce != nil)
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
	groups := groupByKey(rows, grouped, order)
	values, err := reduce(groups)
	if err != nil {
		return jsonvalue.Value{}, fmt.Errorf("its reduce failed: %w", err)
	}
	reduced := make([]javascript.Row, len(groups))
	for i, group := range groups {
		reduced[i] = javascript.Row{Key: grouped(group[0].Key), Value: values[i]}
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
	mapped, err := function.AsInQuickJS().Map(indexed, cleanModules(lib))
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

// grouping gives the key of the group that a row's key falls in.
type grouping func(key jsonvalue.Value) jsonvalue.Value

func wholeKey(key jsonvalue.Value) jsonvalue.Value { return key }

// groupingOf reads a view's group_level. It refuses a key that would change nothing, such as a query's limit.
func groupingOf(view jsonvalue.Value, hasReduce bool) (grouping, error) {
	for _, other := range view.Without("map", "reduce", "options", "group_level").Members {
		if other.Value.Kind != jsonvalue.Null {
			return nil, fmt.Errorf("it has the key %q; a view takes only map, reduce, options and group_level", other.Key)
		}
	}
	given := view.Get("group_level")
	if !given.Exists() || given.Kind == jsonvalue.Null {
		return wholeKey, nil
	}
	level, err := jsonvalue.Decode[int](given)
	switch {
	case err != nil || level < 0:
		return nil, fmt.Errorf("its group_level is %.50s; make it a whole number, 0 or more", given)
	case !hasReduce && level > 0:
		return nil, errors.New("it has a group_level, and no reduce to group with; add one, or remove group_level")
	}
	return func(key jsonvalue.Value) jsonvalue.Value {
		if level == 0 {
			return jsonvalue.Value{Kind: jsonvalue.Null}
		}
		key.Items = key.Items[:min(level, len(key.Items))]
		return key
	}, nil
}

// groupByKey splits sorted rows where the group changes.
func groupByKey(rows []javascript.Row, grouped grouping, order reducer.Collation) [][]javascript.Row {
	var groups [][]javascript.Row
	start := 0
	for i := range rows {
		if i+1 == len(rows) || order.Compare(grouped(rows[i].Key), grouped(rows[i+1].Key)) != 0 {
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
	case reducer.IsMisspelt(source):
		return nil, fmt.Errorf("its reduce %q is not a built-in reducer. %s",
			source, strings.TrimSuffix(reducer.Suggest(source), "."))
	case reducer.LooksLikeName(source):
		return builtInReducer(reducer.Plain(source), order), nil
	}
	function, err := parseForServers(source)
	if err != nil {
		return nil, fmt.Errorf("its reduce is not a valid JavaScript function: %w", err)
	}
	return function.AsInQuickJS().Reduce, nil
}

func builtInReducer(name string, order reducer.Collation) groupReducer {
	return func(groups [][]javascript.Row) ([]jsonvalue.Value, error) {
		results := make([]jsonvalue.Value, len(groups))
		for i, rows := range groups {
			if name == "_approx_count_distinct" {
				results[i] = jsonvalue.NewInteger(len(groupByKey(rows, wholeKey, order)))
				continue
			}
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
