package designdoc

import (
	"fmt"
	"strings"

	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
)

const localPrefix = "_local/"

// Emit runs a map function on a document, and returns an array of its rows,
// each with a key and a value.
func Emit(source string, document, lib jsonvalue.Value) (jsonvalue.Value, error) {
	function, err := javascript.ParseFunction(cleanSource(source))
	if err != nil {
		return jsonvalue.Value{}, fmt.Errorf("it is not a valid JavaScript function: %w", err)
	}
	if !isIndexed(document) {
		return arrayOfRows(nil), nil
	}
	mapped, err := function.AsInQuickJS().Map([]jsonvalue.Value{document}, cleanModules(lib))
	if err != nil {
		return jsonvalue.Value{}, err
	}
	if threw := mapped[0].Threw; threw != "" {
		return jsonvalue.Value{}, fmt.Errorf("it threw %.1000s", threw)
	}
	return arrayOfRows(mapped[0].Rows), nil
}

// isIndexed reports whether a server shows a document to a map function.
func isIndexed(document jsonvalue.Value) bool {
	return !document.Get("_deleted").IsTrue() && isData(document)
}

func isData(document jsonvalue.Value) bool {
	id := document.Get("_id").Text
	return !strings.HasPrefix(id, Prefix) && !strings.HasPrefix(id, localPrefix)
}

func cleanModules(lib jsonvalue.Value) jsonvalue.Value {
	return cleaner(cleanSource).everyString(joinModules("lib", lib))
}

// arrayOfRows spells rows as a server does. A row has an id only if it was given one.
func arrayOfRows(rows []javascript.Row) jsonvalue.Value {
	array := jsonvalue.Value{Kind: jsonvalue.Array}
	for _, row := range rows {
		item := jsonvalue.NewObject()
		if row.ID != "" {
			item = item.With("id", jsonvalue.NewString(row.ID))
		}
		array.Items = append(array.Items, item.With("key", row.Key).With("value", row.Value))
	}
	return array
}
