package designdoc

import (
	"cmp"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/mango"
)

// The types of Mango index.
const (
	JSONIndex = "json"
	TextIndex = "text"
	// NouveauIndex is the text index of CouchDB's newer search engine.
	NouveauIndex = "nouveau"
)

// filterKey is the member of a definition that holds a partial index's selector.
const filterKey = "partial_filter_selector"

// MangoIndex is a Mango index, with every default filled in.
type MangoIndex struct {
	Type       string
	Fields     []string
	Descending bool
	Selector   jsonvalue.Value
	// Partitioned is nil to follow the database.
	Partitioned *bool
	// Verbatim is the whole definition, if the other fields cannot hold all of it.
	Verbatim jsonvalue.Value `json:",omitzero"`
	// Serves lists the queries that the index must answer. The server does not keep them.
	Serves []mango.Query `json:",omitempty"`

	// The rest is for text indexes. FieldTypes lists only what is not a string.
	FieldTypes           map[string]string
	DefaultAnalyzer      string
	DefaultFieldEnabled  bool
	DefaultFieldAnalyzer string
	IndexArrayLengths    bool
}

// NewMangoIndex returns an index with the server's defaults.
func NewMangoIndex(indexType string) MangoIndex {
	return MangoIndex{
		Type:                 indexType,
		DefaultAnalyzer:      "keyword",
		DefaultFieldEnabled:  true,
		DefaultFieldAnalyzer: "standard",
		IndexArrayLengths:    true,
	}
}

// IsSearch reports whether the index is one of the text types.
func (m MangoIndex) IsSearch() bool { return m.Type != JSONIndex }

// Definition returns the index member of a request to create the index.
func (m MangoIndex) Definition() jsonvalue.Value {
	if m.Verbatim.Exists() {
		return m.Verbatim
	}
	fields := jsonvalue.Value{Kind: jsonvalue.Array}
	for _, name := range m.Fields {
		fields.Items = append(fields.Items, m.field(name))
	}
	definition := jsonvalue.NewObject().With(filterKey, m.Selector.OrAbsent())
	if len(m.Fields) > 0 {
		definition = definition.With("fields", fields)
	}
	if m.IsSearch() {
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
	case m.IsSearch():
		return searchField(name, m.FieldTypes[name])
	case m.Descending:
		return jsonvalue.NewObject().With(name, jsonvalue.NewString("desc"))
	default:
		return jsonvalue.NewString(name)
	}
}

func searchField(name, fieldType string) jsonvalue.Value {
	return jsonvalue.NewObject().
		With("name", jsonvalue.NewString(name)).
		With("type", jsonvalue.NewString(cmp.Or(fieldType, "string")))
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
	return m.Type == other.Type &&
		jsonvalue.Equal(m.Definition().Without(filterKey), other.Definition().Without(filterKey)) &&
		mango.SameSelector(m.Selector, other.Selector) &&
		m.IsPartitioned(databasePartitioned) == other.IsPartitioned(databasePartitioned)
}

// ForPlanner describes the index to package mango. databasePartitioned is nil if it is not known.
func (m MangoIndex) ForPlanner(at mango.Address, databasePartitioned *bool) mango.Index {
	return mango.Index{
		Address:     at,
		Search:      m.IsSearch(),
		Fields:      m.Fields,
		Filter:      m.Selector,
		Partitioned: cmp.Or(m.Partitioned, databasePartitioned),
	}
}
