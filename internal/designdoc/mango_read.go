package designdoc

import (
	"cmp"
	"slices"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/mango"
)

// MangoIndexes returns the document's Mango indexes by name.
func (d Document) MangoIndexes() map[string]MangoIndex {
	indexes := map[string]MangoIndex{}
	if !d.IsMango() {
		return indexes
	}
	add := func(name, indexType string, definition jsonvalue.Value) {
		index := readMangoIndex(indexType, definition)
		index.Partitioned = optionalBool(d.Body.Get("options", "partitioned"))
		indexes[name] = index
	}
	for _, index := range d.NouveauIndexes() {
		if definition := index.Value.Get("index"); definition.Kind == jsonvalue.Object {
			add(index.Key, NouveauIndex, definition)
		}
	}
	for _, view := range d.Views() {
		add(view.Key, JSONIndex, viewDefinition(view.Value))
	}
	for _, index := range d.SearchIndexes() {
		add(index.Key, TextIndex, index.Value.Get("index"))
	}
	return indexes
}

// viewDefinition returns what a JSON index is built from, which is its map. The server keeps the
// request beside that, and the selector keeps the spelling that it had there if it means the same.
func viewDefinition(view jsonvalue.Value) jsonvalue.Value {
	sent := view.Get("options", "def")
	built := view.Get("map")
	if built.Kind != jsonvalue.Object {
		built = sent
	}
	selector := filterOf(built)
	if mango.SameSelector(selector, filterOf(sent)) {
		selector = filterOf(sent)
	}
	return built.Only("fields").With(filterKey, selector)
}

// filterOf returns a definition's selector, under its present name or its older one.
func filterOf(definition jsonvalue.Value) jsonvalue.Value {
	if selector := definition.Get(filterKey); len(selector.Members) > 0 {
		return selector
	}
	if selector := definition.Get("selector"); len(selector.Members) > 0 {
		return selector
	}
	return jsonvalue.Value{}
}

// readMangoIndex reads a definition in any spelling, as it is sent or as it is stored.
func readMangoIndex(indexType string, definition jsonvalue.Value) MangoIndex {
	m := NewMangoIndex(indexType)
	m.Selector = filterOf(definition)
	var whole jsonvalue.Value
	if m.IsSearch() {
		whole = m.readSearch(definition)
	} else {
		whole = m.readSorted(definition)
	}
	if !jsonvalue.Equal(whole, m.Definition()) {
		m.Verbatim = whole
	}
	return m
}

// readSorted reads a JSON index, and returns its definition as Definition would spell it.
func (m *MangoIndex) readSorted(definition jsonvalue.Value) jsonvalue.Value {
	for _, field := range fieldList(definition) {
		name, direction := splitField(field)
		m.addField(name)
		m.Descending = direction == "desc"
	}
	if len(m.Fields) == 0 {
		return m.Definition().With("fields", jsonvalue.Value{Kind: jsonvalue.Array})
	}
	return m.Definition()
}

// readSearch reads a text index, and returns its definition as Definition would spell it.
// That may hold more: a field with two types, an analyzer with settings, or a newer option.
func (m *MangoIndex) readSearch(definition jsonvalue.Value) jsonvalue.Value {
	fields := m.readSearchFields(definition)

	defaultField := definition.Get("default_field")
	analyzer := simplestAnalyzer(definition.Get("default_analyzer"))
	fieldAnalyzer := simplestAnalyzer(defaultField.Get("analyzer"))
	m.DefaultAnalyzer = cmp.Or(analyzer.Text, m.DefaultAnalyzer)
	m.DefaultFieldAnalyzer = cmp.Or(fieldAnalyzer.Text, m.DefaultFieldAnalyzer)
	m.DefaultFieldEnabled = defaultField.Text != "false" && defaultField.Get("enabled").Text != "false"
	m.IndexArrayLengths = definition.Get("index_array_lengths").Text != "false"

	fieldOptions := jsonvalue.NewObject(defaultField.Without("enabled").Members...)
	return definition.
		Without("selector", filterKey).
		With("fields", fields).
		With("default_analyzer", analyzer).
		With("default_field", fieldOptions.With("analyzer", fieldAnalyzer)).
		Merge(m.Definition())
}

func (m *MangoIndex) readSearchFields(definition jsonvalue.Value) jsonvalue.Value {
	var fields jsonvalue.Value
	for _, field := range fieldList(definition) {
		name, fieldType := splitField(field)
		if field.Get("name").Exists() && field.Get("type").Exists() {
			name = field.Get("name").Text
			fieldType = field.Get("type").Text
		}
		m.addField(name)
		if fieldType != "string" && fieldType != "" {
			put(&m.FieldTypes, name, fieldType)
		}
		fields.Kind = jsonvalue.Array
		fields.Items = append(fields.Items, searchField(name, fieldType))
	}
	return fields
}

func (m *MangoIndex) addField(name string) {
	if !slices.Contains(m.Fields, name) {
		m.Fields = append(m.Fields, name)
	}
}

// fieldList returns a definition's fields, which are an array or one object of them all.
func fieldList(definition jsonvalue.Value) []jsonvalue.Value {
	fields := definition.Get("fields")
	for _, member := range fields.Members {
		fields.Items = append(fields.Items, jsonvalue.NewObject(member))
	}
	return fields.Items
}

// splitField returns a field's name, and its type or direction if it has one.
func splitField(field jsonvalue.Value) (name, detail string) {
	if len(field.Members) > 0 {
		return field.Members[0].Key, field.Members[0].Value.Text
	}
	return field.Text, ""
}

// simplestAnalyzer spells an analyzer that has no settings as its name.
func simplestAnalyzer(analyzer jsonvalue.Value) jsonvalue.Value {
	if name := analyzer.Get("name"); len(analyzer.Members) == 1 && name.Kind == jsonvalue.String {
		return name
	}
	return analyzer
}

func optionalBool(option jsonvalue.Value) *bool {
	if option.Kind != jsonvalue.Bool {
		return nil
	}
	return new(option.IsTrue())
}
