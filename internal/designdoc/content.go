package designdoc

import (
	"fmt"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/reducer"
)

// Content is a design document as typed attributes. Nil means absent.
type Content struct {
	Views         map[string]View
	SearchIndexes map[string]SearchIndex
	Filters       map[string]string
	Lib           map[string]string
	Validator     *string
	Partitioned   *bool
	AutoUpdate    *bool
	// Extra is whatever has no field above.
	Extra jsonvalue.Value
}

// View is a MapReduce view.
type View struct {
	Map    string  `json:"map"`
	Reduce *string `json:"reduce,omitempty"`
}

// SearchIndex is a Lucene index. Analyzer is a name, or the JSON of an object.
type SearchIndex struct {
	Index    string
	Analyzer *string
}

// storedBody is the part of a design document that Content has fields for, but for lib.
type storedBody struct {
	Views      map[string]View        `json:"views,omitempty"`
	Indexes    map[string]storedIndex `json:"indexes,omitempty"`
	Filters    map[string]string      `json:"filters,omitempty"`
	Validator  *string                `json:"validate_doc_update,omitempty"`
	Options    storedOptions          `json:"options,omitzero"`
	AutoUpdate *bool                  `json:"autoupdate,omitempty"`
}

type storedIndex struct {
	Index    string          `json:"index"`
	Analyzer jsonvalue.Value `json:"analyzer,omitzero"`
}

type storedOptions struct {
	Partitioned *bool `json:"partitioned,omitempty"`
}

// Document assembles the content.
func (c Content) Document() (Document, error) {
	indexes := map[string]storedIndex{}
	for name, index := range c.SearchIndexes {
		analyzer, err := parseAnalyzer(index.Analyzer)
		if err != nil {
			return Document{}, fmt.Errorf("the analyzer of search index %q is not valid JSON: %w", name, err)
		}
		indexes[name] = storedIndex{Index: index.Index, Analyzer: analyzer}
	}
	body := jsonvalue.From(storedBody{
		Views:      c.Views,
		Indexes:    indexes,
		Filters:    c.Filters,
		Validator:  c.Validator,
		Options:    storedOptions{Partitioned: c.Partitioned},
		AutoUpdate: c.AutoUpdate,
	})
	if len(c.Lib) > 0 {
		body = body.With("views", body.Get("views").With("lib", jsonvalue.From(c.Lib)))
	}
	return New(body.Merge(c.Extra)), nil
}

func parseAnalyzer(analyzer *string) (jsonvalue.Value, error) {
	switch {
	case analyzer == nil:
		return jsonvalue.Value{}, nil
	case strings.HasPrefix(trimSource(*analyzer), "{"):
		return jsonvalue.ParseObject(*analyzer)
	default:
		return jsonvalue.NewString(*analyzer), nil
	}
}

// Content takes a document apart. Assembling the result gives an equivalent document.
func (d Document) Content() Content {
	var c Content
	extra := d.Portable().Body.MapMembers(c.takeField)
	c.Extra = extra.OrAbsent()
	return c
}

// takeField moves what fits into the typed fields, and returns the rest. So do the other take functions.
func (c *Content) takeField(field string, value jsonvalue.Value) (rest jsonvalue.Value) {
	switch {
	case field == "views":
		rest = value.MapMembers(c.takeView)
	case field == "indexes":
		rest = value.MapMembers(c.takeSearchIndex)
	case field == "filters":
		rest = takeStrings(&c.Filters, value)
	case field == "options" && value.Get("partitioned").Kind == jsonvalue.Bool:
		c.Partitioned = new(value.Get("partitioned").IsTrue())
		rest = value.Without("partitioned")
	case field == "validate_doc_update" && value.Kind == jsonvalue.String:
		c.Validator = &value.Text
	case field == "autoupdate" && value.Kind == jsonvalue.Bool:
		c.AutoUpdate = new(value.IsTrue())
	case field == "language" && value.Text == "javascript":
		// It is the default, so it needs no field.
	default:
		rest = value
	}
	return rest.OrAbsent()
}

func (c *Content) takeView(name string, view jsonvalue.Value) jsonvalue.Value {
	if name == "lib" {
		return takeStrings(&c.Lib, view)
	}
	if name == "" || view.Get("map").Kind != jsonvalue.String {
		return view
	}
	typed := View{Map: view.Get("map").Text}
	if reduce := view.Get("reduce"); reduce.Kind == jsonvalue.String {
		typed.Reduce = &reduce.Text
		if reducer.IsMisspelt(trimSource(reduce.Text)) {
			typed.Reduce = new(plainReduce(reduce)) // which means the same, and validates
		}
		view = view.Without("reduce")
	}
	put(&c.Views, name, typed)
	return view.Without("map").OrAbsent()
}

func (c *Content) takeSearchIndex(name string, index jsonvalue.Value) jsonvalue.Value {
	if index.Get("index").Kind != jsonvalue.String {
		return index
	}
	typed := SearchIndex{Index: index.Get("index").Text}
	if analyzer := analyzerObject(index.Get("analyzer")); analyzer.Kind == jsonvalue.Object {
		typed.Analyzer = new(analyzer.String())
		if len(analyzer.Members) == 1 && analyzer.Get("name").Kind == jsonvalue.String {
			typed.Analyzer = new(analyzer.Get("name").Text)
		}
		index = index.Without("analyzer")
	}
	put(&c.SearchIndexes, name, typed)
	return index.Without("index").OrAbsent()
}

func takeStrings(into *map[string]string, object jsonvalue.Value) jsonvalue.Value {
	return object.MapMembers(func(name string, value jsonvalue.Value) jsonvalue.Value {
		if value.Kind != jsonvalue.String {
			return value
		}
		put(into, name, value.Text)
		return jsonvalue.Value{}
	}).OrAbsent()
}

// put sets a key, and makes the map if it is nil.
func put[T any](into *map[string]T, key string, value T) {
	if *into == nil {
		*into = map[string]T{}
	}
	(*into)[key] = value
}
