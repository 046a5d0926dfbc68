package values

import (
	"reflect"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

// fieldIndexes holds, for each model's type, where the field of each attribute is.
var fieldIndexes sync.Map

// assign sets a model's fields to an object's attributes, and reports whether each had a field of its very type.
// It gives what the framework's own decoding does. That compiles a regular expression
// for every field of every model that it decodes, which was a seventh of a plan's time.
func assign[T any](model *T, object types.Object) bool {
	indexes := fieldIndexesOf(reflect.TypeFor[T]())
	attributes := object.Attributes()
	if len(attributes) != len(indexes) {
		return false
	}
	for name, index := range indexes {
		field := reflect.ValueOf(model).Elem().FieldByIndex(index)
		if reflect.TypeOf(attributes[name]) != field.Type() {
			return false
		}
		field.Set(reflect.ValueOf(attributes[name]))
	}
	return true
}

func fieldIndexesOf(model reflect.Type) map[string][]int {
	cached, _ := fieldIndexes.Load(model)
	if indexes, ok := cached.(map[string][]int); ok {
		return indexes
	}
	indexes := map[string][]int{}
	for _, field := range reflect.VisibleFields(model) {
		if name := field.Tag.Get("tfsdk"); name != "" && name != "-" {
			indexes[name] = field.Index
		}
	}
	fieldIndexes.Store(model, indexes)
	return indexes
}
