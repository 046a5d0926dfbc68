package designdoc

import (
	"slices"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// The types of Mango index.
const (
	JSONIndex = "json"
	TextIndex = "text"
)

// MangoIndex is a Mango index, with every default filled in.
type MangoIndex struct {
	Type       string
	Fields     []string
	Descending bool
	Selector   jsonvalue.Value
	// Partitioned is nil to follow the database.
	Partitioned *bool

	// The rest is for text indexes. FieldTypes lists only what is not a string.
	FieldTypes           map[string]string
	DefaultAnalyzer      string
	DefaultFieldEnabled  bool
	DefaultFieldAnalyzer string
	IndexArrayLengths    bool
}

// NewMangoIndex returns an index with the server's defaults.
func NewMangoIndex(indexType string) MangoIndex {
	return MangoIndex{Type: indexType, DefaultAnalyzer: "keyword", DefaultFieldEnabled: true, DefaultFieldAnalyzer: "standard", IndexArrayLengths: true}
}

// Definition returns the index member of a request to create the index.
func (m MangoIndex) Definition() jsonvalue.Value {
	fields := jsonvalue.Value{Kind: jsonvalue.Array}
	for _, name := range m.Fields {
		fields.Items = append(fields.Items, m.field(name))
	}
	definition := jsonvalue.NewObject().With("partial_filter_selector", m.Selector.OrAbsent())
	if len(m.Fields) > 0 {
		definition = definition.With("fields", fields)
	}
	if m.Type == TextIndex {
		definition = definition.
			With("default_analyzer", jsonvalue.NewString(m.DefaultAnalyzer)).
			With("default_field", jsonvalue.NewObject().
				With("enabled", jsonvalue.NewBool(m.DefaultFieldEnabled)).
				With("analyzer", jsonvalue.NewString(m.DefaultFieldAnalyzer))).
			With("index_array_lengths", jsonvalue.NewBool(m.IndexArrayLengths))
	}
	return definition
}

func (m MangoIndex) field(name string) jsonvalue.Value {
	switch {
	case m.Type == TextIndex:
		fieldType := m.FieldTypes[name]
		if fieldType == "" {
			fieldType = "string"
		}
		return jsonvalue.NewObject().With("name", jsonvalue.NewString(name)).With("type", jsonvalue.NewString(fieldType))
	case m.Descending:
		return jsonvalue.NewObject().With(name, jsonvalue.NewString("desc"))
	default:
		return jsonvalue.NewString(name)
	}
}

// IsPartitioned reports whether the index is partitioned in a database.
func (m MangoIndex) IsPartitioned(databasePartitioned bool) bool {
	if m.Partitioned != nil {
		return *m.Partitioned
	}
	return databasePartitioned
}

// Equivalent reports whether two indexes are the same in a database.
func (m MangoIndex) Equivalent(other MangoIndex, databasePartitioned bool) bool {
	return m.Type == other.Type && jsonvalue.Equal(m.Definition(), other.Definition()) &&
		m.IsPartitioned(databasePartitioned) == other.IsPartitioned(databasePartitioned)
}

// MangoIndexes returns the document's Mango indexes by name. It reads each
// definition as it was sent, which the server keeps beside its own rewriting.
func (d Document) MangoIndexes() map[string]MangoIndex {
	indexes := map[string]MangoIndex{}
	if !d.IsMango() {
		return indexes
	}
	for _, view := range d.Views() {
		indexes[view.Key] = d.readMangoIndex(JSONIndex, view.Value.Get("options", "def").Merge(view.Value.Get("map").Only("fields")))
	}
	for _, index := range d.SearchIndexes() {
		indexes[index.Key] = d.readMangoIndex(TextIndex, index.Value.Get("index"))
	}
	return indexes
}

func (d Document) readMangoIndex(indexType string, definition jsonvalue.Value) MangoIndex {
	m := NewMangoIndex(indexType)
	if option := d.Body.Get("options", "partitioned"); option.Kind == jsonvalue.Bool {
		m.Partitioned = new(option.IsTrue())
	}
	// selector is the older name of partial_filter_selector.
	m.Selector = definition.Get("partial_filter_selector").OrAbsent().Merge(definition.Get("selector").OrAbsent())
	fields := definition.Get("fields")
	for _, member := range fields.Members {
		fields.Items = append(fields.Items, jsonvalue.NewObject(member))
	}
	for _, field := range fields.Items {
		name, detail := field.Text, ""
		if indexType == TextIndex && field.Get("type").Exists() && field.Get("name").Exists() {
			name, detail = field.Get("name").Text, field.Get("type").Text
		} else if len(field.Members) > 0 {
			name, detail = field.Members[0].Key, field.Members[0].Value.Text
		}
		if !slices.Contains(m.Fields, name) {
			m.Fields = append(m.Fields, name)
		}
		m.Descending = detail == "desc"
		if indexType == TextIndex && detail != "string" && detail != "" {
			put(&m.FieldTypes, name, detail)
		}
	}
	if name := analyzerObject(definition.Get("default_analyzer")).Get("name").Text; name != "" {
		m.DefaultAnalyzer = name
	}
	if name := analyzerObject(definition.Get("default_field", "analyzer")).Get("name").Text; name != "" {
		m.DefaultFieldAnalyzer = name
	}
	m.DefaultFieldEnabled = definition.Get("default_field").Text != "false" && definition.Get("default_field", "enabled").Text != "false"
	m.IndexArrayLengths = definition.Get("index_array_lengths").Text != "false"
	return m
}
