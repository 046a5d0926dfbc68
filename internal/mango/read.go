package mango

import (
	"cmp"
	"slices"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// ViewDefinition returns what a JSON index is built from, which is its map. The server keeps the
// request beside that, and the selector keeps the spelling that it had there if it means the same.
func ViewDefinition(view jsonvalue.Value) jsonvalue.Value {
	sent := view.Get("options", "def")
	built := view.Get("map")
	if built.Kind != jsonvalue.Object {
		built = sent
	}
	selector := filterOf(built)
	if SameSelector(selector, filterOf(sent)) {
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

// ReadIndex reads a definition in any spelling, as it is sent or as it is stored.
func ReadIndex(indexType string, definition, partitioned jsonvalue.Value) Index {
	i := NewIndex(indexType)
	i.Partitioned = optionalBool(partitioned)
	i.Selector = filterOf(definition)
	var whole jsonvalue.Value
	if i.IsSearch() {
		whole = i.readSearch(definition)
	} else {
		whole = i.readSorted(definition)
	}
	if !jsonvalue.Equal(whole, i.Definition()) {
		i.Verbatim = whole
	}
	return i
}

// readSorted reads a JSON index, and returns its definition as Definition would spell it.
func (i *Index) readSorted(definition jsonvalue.Value) jsonvalue.Value {
	for _, field := range fieldList(definition) {
		name, direction := splitField(field)
		i.addField(name)
		i.Descending = direction == "desc"
	}
	if len(i.Fields) == 0 {
		return i.Definition().With("fields", jsonvalue.Value{Kind: jsonvalue.Array})
	}
	return i.Definition()
}

// readSearch reads a text index, and returns its definition as Definition would spell it.
// That may hold more: a field with two types, an analyzer with settings, or a newer option.
func (i *Index) readSearch(definition jsonvalue.Value) jsonvalue.Value {
	fields := i.readSearchFields(definition)

	defaultField := definition.Get("default_field")
	analyzer := simplestAnalyzer(definition.Get("default_analyzer"))
	fieldAnalyzer := simplestAnalyzer(defaultField.Get("analyzer"))
	i.DefaultAnalyzer = cmp.Or(analyzer.Text, i.DefaultAnalyzer)
	i.DefaultFieldAnalyzer = cmp.Or(fieldAnalyzer.Text, i.DefaultFieldAnalyzer)
	i.DefaultFieldEnabled = defaultField.Text != "false" && defaultField.Get("enabled").Text != "false"
	i.IndexArrayLengths = definition.Get("index_array_lengths").Text != "false"

	fieldOptions := jsonvalue.NewObject(defaultField.Without("enabled").Members...)
	return definition.
		Without("selector", filterKey).
		With("fields", fields).
		With("default_analyzer", analyzer).
		With("default_field", fieldOptions.With("analyzer", fieldAnalyzer)).
		Merge(i.Definition())
}

func (i *Index) readSearchFields(definition jsonvalue.Value) jsonvalue.Value {
	var fields jsonvalue.Value
	for _, field := range fieldList(definition) {
		name, fieldType := splitField(field)
		if field.Get("name").Exists() && field.Get("type").Exists() {
			name = field.Get("name").Text
			fieldType = field.Get("type").Text
		}
		i.addField(name)
		if fieldType != "string" && fieldType != "" {
			if i.FieldTypes == nil {
				i.FieldTypes = map[string]string{}
			}
			i.FieldTypes[name] = fieldType
		}
		fields.Kind = jsonvalue.Array
		fields.Items = append(fields.Items, searchField(name, fieldType))
	}
	return fields
}

func (i *Index) addField(name string) {
	if !slices.Contains(i.Fields, name) {
		i.Fields = append(i.Fields, name)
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
