package designdoc

import "terraform-provider-cloudant/internal/jsonvalue"

// viewFields are the fields that make up the one signature of a document's views.
var viewFields = []string{"language", "options", "views"}

// searchFields hold search indexes, of which each has a signature of its own.
var searchFields = []string{"indexes", "nouveau"}

// Equivalent reports whether two documents mean the same in a database, so that
// writing b over a is needless.
func Equivalent(a, b Document, databasePartitioned bool) bool {
	return jsonvalue.Equal(meanings(a, b, databasePartitioned))
}

// Difference names the top-level fields in which two documents differ.
func Difference(a, b Document, databasePartitioned bool) []string {
	first, second := meanings(a, b, databasePartitioned)
	var fields []string
	for _, field := range first.Merge(second).Members {
		if !sameAt(first, second, field.Key) {
			fields = append(fields, field.Key)
		}
	}
	return fields
}

// Rebuilt names the indexes that the server must build if next replaces live.
// All views share one signature, and each search index has its own.
func Rebuilt(live, next Document, databasePartitioned bool) []string {
	before, after := meanings(live, next, databasePartitioned)
	var names []string
	if !sameViews(before, after) {
		for _, view := range next.Views() {
			names = append(names, view.Key)
		}
	}
	for _, index := range next.SearchIndexes() {
		if !sameSearchIndex(before, after, "indexes", index.Key) {
			names = append(names, index.Key)
		}
	}
	for _, index := range next.NouveauIndexes() {
		if !sameSearchIndex(before, after, "nouveau", index.Key) {
			names = append(names, index.Key)
		}
	}
	return names
}

func sameViews(a, b jsonvalue.Value) bool {
	for _, field := range viewFields {
		if !sameAt(a, b, field) {
			return false
		}
	}
	return true
}

func sameSearchIndex(a, b jsonvalue.Value, field, name string) bool {
	return sameAt(a, b, field, name) && sameAt(a, b, "options", "partitioned")
}

func sameAt(a, b jsonvalue.Value, path ...string) bool {
	return jsonvalue.Equal(a.Get(path...), b.Get(path...))
}

// meanings gives two documents in forms that are equal where they mean the same. a is the one that was stored.
func meanings(a, b Document, databasePartitioned bool) (first, second jsonvalue.Value) {
	a = a.Beside(b)
	first = a.withStubsFilledFrom(b).meaning(databasePartitioned)
	second = b.withStubsFilledFrom(a).meaning(databasePartitioned)
	return first, second
}

// meaning is Normalized for one database, where a partitioned option may only repeat the default.
func (d Document) meaning(databasePartitioned bool) jsonvalue.Value {
	body := d.Normalized()
	if d.Partitioned(databasePartitioned) != databasePartitioned {
		return body
	}
	return body.With("options", body.Get("options").Without("partitioned").OrAbsent())
}

// Normalized returns the body without defaults, or spellings that make no difference in any
// database. It is for comparing, never for storing.
func (d Document) Normalized() jsonvalue.Value {
	return d.tidy(trimSource).MapMembers(func(field string, value jsonvalue.Value) jsonvalue.Value {
		switch {
		case field == "language" && value.Text == "javascript":
			return jsonvalue.Value{}
		case field == "autoupdate" && value.IsTrue():
			return jsonvalue.Value{}
		case field == attachmentsField:
			value = value.MapMembers(attachmentMeaning)
		case field == "indexes":
			value = value.MapMembers(withoutDefaultAnalyzer)
		case field == "views" && d.IsMango():
			value = value.MapMembers(withFieldOrder)
		case field == "views" && value.Get("lib").IsEmptyObject():
			value = value.Without("lib")
		}
		return value.OrAbsent()
	})
}

func withoutDefaultAnalyzer(_ string, index jsonvalue.Value) jsonvalue.Value {
	standard := analyzerObject(jsonvalue.NewString("standard"))
	if jsonvalue.Equal(index.Get("analyzer"), standard) {
		return index.Without("analyzer")
	}
	return index
}

// withFieldOrder lists a Mango index's fields as an array, so that a comparison sees their order.
// It is the one place where key order has a meaning.
func withFieldOrder(_ string, view jsonvalue.Value) jsonvalue.Value {
	order := jsonvalue.Value{Kind: jsonvalue.Array}
	for _, field := range view.Get("map", "fields").Members {
		order.Items = append(order.Items, jsonvalue.NewString(field.Key))
	}
	return view.With("field order", order)
}
