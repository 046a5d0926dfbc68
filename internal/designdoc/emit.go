package designdoc

import (
	"fmt"
	"strings"

	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// Emit runs a map function on a document, and returns an array of its rows, each with a key and a value.
func Emit(source string, document jsonvalue.Value, lib map[string]string) (jsonvalue.Value, error) {
	function, err := javascript.ParseFunction(cleanSource(source))
	if err != nil {
		return jsonvalue.Value{}, fmt.Errorf("it is not a valid JavaScript function: %w", err)
	}
	result := jsonvalue.Value{Kind: jsonvalue.Array}
	// A server does not show these to a map function.
	if document.Get("_deleted").IsTrue() || strings.HasPrefix(document.Get("_id").Text, Prefix) {
		return result, nil
	}
	rows, err := function.Map(document, cleanStrings(jsonvalue.From(lib), cleanSource))
	for _, row := range rows {
		result.Items = append(result.Items, jsonvalue.NewObject().With("key", row.Key).With("value", row.Value))
	}
	return result, err
}
