package mango

import (
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Extends reports whether an index is another, with perhaps more fields at the end, and returns those.
func (i Index) Extends(other Index, databasePartitioned bool) (extra []string, ok bool) {
	if i.Equivalent(other, databasePartitioned) {
		return nil, true
	}
	count := len(other.Fields)
	if i.IsSearch() || count == 0 || count >= len(i.Fields) || i.Verbatim.Exists() {
		return nil, false
	}
	shortened := i
	shortened.Fields = i.Fields[:count]
	return i.Fields[count:], shortened.Equivalent(other, databasePartitioned)
}

// HasFields reports whether a document has all of some fields, as a JSON index requires.
func HasFields(document jsonvalue.Value, fields []string) bool {
	return !slices.ContainsFunc(fields, func(field string) bool { return !document.Get(pathOf(field)...).Exists() })
}

// pathOf splits a field's name at the dots that no backslash escapes.
func pathOf(field string) []string {
	const escapedDot = "\x00"
	path := strings.Split(strings.ReplaceAll(field, `\.`, escapedDot), ".")
	for i, key := range path {
		path[i] = strings.ReplaceAll(key, escapedDot, ".")
	}
	return path
}
