package designdoc

import (
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/reducer"
	"terraform-provider-cloudant/internal/usertext"
)

// cleaner rewrites a function's source.
type cleaner func(source string) string

// cleanSource drops a byte-order mark and carriage returns, so that a Windows
// checkout and a Linux one build the same index.
func cleanSource(source string) string {
	return strings.ReplaceAll(usertext.Decode(source), "\r\n", "\n")
}

// trimSource is cleanSource without the space around the source.
func trimSource(source string) string {
	return strings.TrimSpace(cleanSource(source))
}

// tidy cleans every function's source, and respells what the server or IBM's SDKs would trip on.
func (d Document) tidy(clean cleaner) jsonvalue.Value {
	return d.Joined().Body.MapMembers(func(field string, value jsonvalue.Value) jsonvalue.Value {
		switch field {
		case "views":
			return value.MapMembers(clean.view)
		case "indexes":
			return value.MapMembers(clean.searchIndex)
		case "nouveau", "filters", "validate_doc_update", "updates", "shows", "lists":
			return clean.everyString(value)
		default:
			return value
		}
	})
}

func (clean cleaner) view(name string, view jsonvalue.Value) jsonvalue.Value {
	return view.MapMembers(func(key string, value jsonvalue.Value) jsonvalue.Value {
		switch {
		case key == "reduce" && reducer.IsBuiltIn(plainReduce(value)):
			return jsonvalue.NewString(plainReduce(value))
		case key == "map" && value.Kind == jsonvalue.Object:
			return inDefinedOrder(value, view.Get("options", "def", "fields"))
		case key == "options" && name != "lib":
			return value
		default:
			return clean.everyString(value)
		}
	})
}

func plainReduce(reduce jsonvalue.Value) string { return reducer.Plain(trimSource(reduce.Text)) }

func (clean cleaner) searchIndex(_ string, index jsonvalue.Value) jsonvalue.Value {
	source := index.Get("index")
	if source.Kind != jsonvalue.String {
		return index
	}
	return index.
		With("index", clean.everyString(source)).
		With("analyzer", analyzerObject(index.Get("analyzer")))
}

// everyString cleans a string, or the strings of an object at any depth.
func (clean cleaner) everyString(value jsonvalue.Value) jsonvalue.Value {
	if value.Kind == jsonvalue.String {
		return jsonvalue.NewString(clean(value.Text))
	}
	return value.MapMembers(func(_ string, member jsonvalue.Value) jsonvalue.Value {
		return clean.everyString(member)
	})
}

// inDefinedOrder puts a Mango map's fields back in the order of the index's
// definition, which is an array. jsonencode and formatters sort an object's keys.
func inDefinedOrder(mangoMap, defined jsonvalue.Value) jsonvalue.Value {
	place := func(field jsonvalue.Member) int {
		return slices.IndexFunc(defined.Items, func(item jsonvalue.Value) bool {
			return item.Text == field.Key || item.Get(field.Key).Exists()
		})
	}
	fields := mangoMap.Get("fields")
	fields.Members = slices.Clone(fields.Members)
	slices.SortStableFunc(fields.Members, func(a, b jsonvalue.Member) int { return place(a) - place(b) })
	return mangoMap.With("fields", fields)
}

// analyzerObject spells an analyzer that is given by name as an object.
func analyzerObject(analyzer jsonvalue.Value) jsonvalue.Value {
	if analyzer.Kind == jsonvalue.String {
		return jsonvalue.NewObject().With("name", analyzer)
	}
	return analyzer
}
