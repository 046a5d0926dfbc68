package designdoc

import (
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Equivalent reports whether two documents mean the same in a database, so that
// writing one over the other is needless.
func Equivalent(a, b Document, databasePartitioned bool) bool {
	return jsonvalue.Equal(a.meaning(databasePartitioned), b.meaning(databasePartitioned))
}

// Difference names the top-level fields in which two documents differ.
func Difference(a, b Document, databasePartitioned bool) []string {
	x, y := a.meaning(databasePartitioned), b.meaning(databasePartitioned)
	var fields []string
	for _, m := range x.Merge(y).Members {
		if !jsonvalue.Equal(x.Get(m.Key), y.Get(m.Key)) {
			fields = append(fields, m.Key)
		}
	}
	return fields
}

// Rebuilt names the indexes that the server must build if next replaces live.
// All views share one signature, and each search index has its own.
func Rebuilt(live, next Document, databasePartitioned bool) []string {
	before, after := live.meaning(databasePartitioned), next.meaning(databasePartitioned)
	var names []string
	if !sameViews(before, after) {
		for _, view := range next.Views() {
			names = append(names, view.Key)
		}
	}
	for _, index := range next.SearchIndexes() {
		if !sameSearchIndex(before, after, index.Key) {
			names = append(names, index.Key)
		}
	}
	return names
}

// Over returns the body to store in place of live. Signatures cover exact bytes
// and order, so whatever keeps its meaning keeps its stored form.
func (d Document) Over(live Document, databasePartitioned bool) Document {
	before, after := live.meaning(databasePartitioned), d.meaning(databasePartitioned)
	body := d.tidy(cleanSource)
	if live.Exists() && sameViews(before, after) {
		for _, field := range viewFields {
			body = body.With(field, live.Body.Get(field))
		}
	}
	return Document{body.With("indexes", body.Get("indexes").MapMembers(func(name string, index jsonvalue.Value) jsonvalue.Value {
		if sameSearchIndex(before, after, name) {
			return live.Body.Get("indexes", name)
		}
		return index
	}))}
}

var viewFields = []string{"language", "options", "views"}

func sameViews(a, b jsonvalue.Value) bool {
	return !slices.ContainsFunc(viewFields, func(field string) bool { return !jsonvalue.Equal(a.Get(field), b.Get(field)) })
}

func sameSearchIndex(a, b jsonvalue.Value, name string) bool {
	return jsonvalue.Equal(a.Get("indexes", name), b.Get("indexes", name)) &&
		jsonvalue.Equal(a.Get("options", "partitioned"), b.Get("options", "partitioned"))
}

// meaning drops defaults and the spellings that make no difference to the server.
func (d Document) meaning(databasePartitioned bool) jsonvalue.Value {
	body := d.tidy(func(source string) string { return strings.TrimSpace(cleanSource(source)) })
	return body.MapMembers(func(field string, value jsonvalue.Value) jsonvalue.Value {
		switch {
		case field == "language" && value.Text == "javascript", field == "autoupdate" && value.IsTrue():
			return jsonvalue.Value{}
		case field == "options" && d.Partitioned(databasePartitioned) == databasePartitioned:
			value = value.Without("partitioned")
		case field == "indexes":
			value = value.MapMembers(func(_ string, index jsonvalue.Value) jsonvalue.Value {
				if jsonvalue.Equal(index.Get("analyzer"), analyzerObject(jsonvalue.NewString("standard"))) {
					return index.Without("analyzer")
				}
				return index
			})
		case field == "views" && d.IsMango():
			value = value.MapMembers(withFieldOrder)
		case field == "views" && value.Get("lib").IsEmptyObject():
			value = value.Without("lib")
		}
		return value.OrAbsent()
	})
}

// withFieldOrder exposes the one place where key order has a meaning: the fields of a Mango index.
func withFieldOrder(_ string, view jsonvalue.Value) jsonvalue.Value {
	order := jsonvalue.Value{Kind: jsonvalue.Array}
	for _, field := range view.Get("map", "fields").Members {
		order.Items = append(order.Items, jsonvalue.NewString(field.Key))
	}
	return view.With("field order", order)
}

// inDefinedOrder puts a Mango map's fields back in the order of the index's
// definition, which is an array. jsonencode and formatters sort an object's keys.
func inDefinedOrder(mangoMap, defined jsonvalue.Value) jsonvalue.Value {
	fields := mangoMap.Get("fields")
	place := func(field jsonvalue.Member) int {
		return slices.IndexFunc(defined.Items, func(item jsonvalue.Value) bool { return item.Text == field.Key || item.Get(field.Key).Exists() })
	}
	fields.Members = slices.SortedStableFunc(slices.Values(fields.Members), func(a, b jsonvalue.Member) int { return place(a) - place(b) })
	return mangoMap.With("fields", fields)
}

// tidy cleans every function's source, and respells what the server or IBM's SDKs would trip on.
func (d Document) tidy(clean func(string) string) jsonvalue.Value {
	return d.Body.MapMembers(func(field string, value jsonvalue.Value) jsonvalue.Value {
		switch field {
		case "views":
			return value.MapMembers(func(name string, view jsonvalue.Value) jsonvalue.Value {
				return view.MapMembers(func(key string, source jsonvalue.Value) jsonvalue.Value {
					if trimmed := strings.TrimSpace(cleanSource(source.Text)); key == "reduce" && IsBuiltInReduce(trimmed) {
						return jsonvalue.NewString(trimmed)
					}
					if key == "map" && source.Kind == jsonvalue.Object {
						return inDefinedOrder(source, view.Get("options", "def", "fields"))
					}
					if key == "options" && name != "lib" {
						return source
					}
					return cleanStrings(source, clean)
				})
			})
		case "indexes":
			return value.MapMembers(func(_ string, index jsonvalue.Value) jsonvalue.Value {
				if index.Get("index").Kind != jsonvalue.String {
					return index
				}
				return index.With("index", cleanStrings(index.Get("index"), clean)).With("analyzer", analyzerObject(index.Get("analyzer")))
			})
		case "filters", "validate_doc_update", "updates", "shows", "lists":
			return cleanStrings(value, clean)
		default:
			return value
		}
	})
}

func cleanStrings(v jsonvalue.Value, clean func(string) string) jsonvalue.Value {
	if v.Kind == jsonvalue.String {
		return jsonvalue.NewString(clean(v.Text))
	}
	return v.MapMembers(func(_ string, member jsonvalue.Value) jsonvalue.Value { return cleanStrings(member, clean) })
}

// cleanSource makes a Windows checkout and a Linux one build the same index.
func cleanSource(source string) string {
	return strings.ReplaceAll(strings.TrimPrefix(source, jsonvalue.ByteOrderMark), "\r\n", "\n")
}

func analyzerObject(analyzer jsonvalue.Value) jsonvalue.Value {
	if analyzer.Kind == jsonvalue.String {
		return jsonvalue.NewObject().With("name", analyzer)
	}
	return analyzer
}
