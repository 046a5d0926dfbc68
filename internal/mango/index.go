package mango

import (
	"cmp"

	"terraform-provider-cloudant/internal/jsonvalue"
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

// Index is a Mango index, with every default filled in.
type Index struct {
	Type       string
	Fields     []string
	Descending bool
	Selector   jsonvalue.Value
	// Partitioned is nil to follow the database.
	Partitioned *bool
	// Verbatim is the whole definition, if the other fields cannot hold all of it.
	Verbatim jsonvalue.Value `json:",omitzero"`
	// Serves lists the queries that the index must answer. The server does not keep them.
	Serves []Query `json:",omitempty"`

	// The rest is for text indexes. FieldTypes lists only what is not a string.
	FieldTypes           map[string]string
	DefaultAnalyzer      string
	DefaultFieldEnabled  bool
	DefaultFieldAnalyzer string
	IndexArrayLengths    bool
}

// NewIndex returns an index with the server's defaults.
func NewIndex(indexType string) Index {
	return Index{
		Type:                 indexType,
		DefaultAnalyzer:      "keyword",
		DefaultFieldEnabled:  true,
		DefaultFieldAnalyzer: "standard",
		IndexArrayLengths:    true,
	}
}

// IsSearch reports whether the index is one of the text types.
func (i Index) IsSearch() bool { return i.Type != JSONIndex }

// Definition returns the index member of a request to create the index.
func (i Index) Definition() jsonvalue.Value {
	if i.Verbatim.Exists() {
		return i.Verbatim
	}
	fields := jsonvalue.Value{Kind: jsonvalue.Array}
	for _, name := range i.Fields {
		fields.Items = append(fields.Items, i.field(name))
	}
	definition := jsonvalue.NewObject().With(filterKey, i.Selector.OrAbsent())
	if len(i.Fields) > 0 {
		definition = definition.With("fields", fields)
	}
	if i.IsSearch() {
		definition = definition.
			With("default_analyzer", jsonvalue.NewString(i.DefaultAnalyzer)).
			With("default_field", jsonvalue.NewObject().
				With("enabled", jsonvalue.NewBool(i.DefaultFieldEnabled)).
				With("analyzer", jsonvalue.NewString(i.DefaultFieldAnalyzer))).
			With("index_array_lengths", jsonvalue.NewBool(i.IndexArrayLengths))
	}
	return definition
}

func (i Index) field(name string) jsonvalue.Value {
	switch {
	case i.IsSearch():
		return searchField(name, i.FieldTypes[name])
	case i.Descending:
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
func (i Index) IsPartitioned(databasePartitioned bool) bool {
	if i.Partitioned != nil {
		return *i.Partitioned
	}
	return databasePartitioned
}

// Equivalent reports whether two indexes are the same in a database.
func (i Index) Equivalent(other Index, databasePartitioned bool) bool {
	return i.Type == other.Type &&
		jsonvalue.Equal(i.Definition().Without(filterKey), other.Definition().Without(filterKey)) &&
		SameSelector(i.Selector, other.Selector) &&
		i.IsPartitioned(databasePartitioned) == other.IsPartitioned(databasePartitioned)
}

// ForPlanner returns what decides whether the planner may use the index. databasePartitioned is nil if it is not known.
func (i Index) ForPlanner(at Address, databasePartitioned *bool) Candidate {
	return Candidate{
		Address:     at,
		Search:      i.IsSearch(),
		Fields:      i.Fields,
		Filter:      i.Selector,
		Partitioned: cmp.Or(i.Partitioned, databasePartitioned),
	}
}

// Draft returns an index that the planner judges as it does this one, but gives
// to no query that does not name it, because it is partial.
func (i Index) Draft() Index {
	if i.Selector.Exists() {
		return i
	}
	nothing := jsonvalue.NewObject().With("_id", jsonvalue.Value{Kind: jsonvalue.Null})
	i.Verbatim = i.Definition().With(filterKey, nothing)
	i.Selector = nothing
	return i
}

// ViewOver returns a JSON index as a design document keeps it, with whatever else an earlier view has.
// drafted is the server's view for the index's Draft. With hideable, its options leave out the definition if they can.
func (i Index) ViewOver(view, drafted jsonvalue.Value, hideable bool) jsonvalue.Value {
	built := drafted.Get("map")
	sent := i.Definition()
	if !i.Selector.Exists() {
		built = built.With(filterKey, jsonvalue.NewObject())
		if hideable {
			sent = jsonvalue.Value{}
		}
	}
	if !view.Exists() {
		view = drafted
	}
	options := jsonvalue.NewObject(view.Get("options").Members...).With("def", sent)
	return view.With("map", built).With("options", options)
}
