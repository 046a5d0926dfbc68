package values

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// Encode converts Go data to a value of a type. A nil map, slice or pointer gives null.
func Encode[V attr.Value, T any](ctx context.Context, to attr.Type, data T, diags *diag.Diagnostics) V {
	var value V
	diags.Append(tfsdk.ValueFrom(ctx, data, to, &value)...)
	return value
}

// StringOrNull returns null for the empty string.
func StringOrNull(text string) types.String {
	if text == "" {
		return types.StringNull()
	}
	return types.StringValue(text)
}

// StringList returns a list that is never null.
func StringList(texts []string) types.List {
	return types.ListValueMust(types.StringType, stringValues(texts))
}

// StringListOrNull returns null for a nil slice.
func StringListOrNull(texts []string) types.List {
	if texts == nil {
		return types.ListNull(types.StringType)
	}
	return StringList(texts)
}

// StringSet returns a set that is never null. The texts may repeat.
func StringSet(texts []string) types.Set {
	distinct := slices.Compact(slices.Sorted(slices.Values(texts)))
	return types.SetValueMust(types.StringType, stringValues(distinct))
}

// StringSetOrNull returns null if there are no texts.
func StringSetOrNull(texts []string) types.Set {
	if len(texts) == 0 {
		return types.SetNull(types.StringType)
	}
	return StringSet(texts)
}

// StringMap returns a map that is never null.
func StringMap(texts map[string]string) types.Map {
	elements := make(map[string]attr.Value, len(texts))
	for key, text := range texts {
		elements[key] = types.StringValue(text)
	}
	return types.MapValueMust(types.StringType, elements)
}

// StringMapOrNull returns null for a nil map.
func StringMapOrNull(texts map[string]string) types.Map {
	if texts == nil {
		return types.MapNull(types.StringType)
	}
	return StringMap(texts)
}

// ConvertMap converts each of a map's values. An empty map gives nil, and so encodes as null.
func ConvertMap[T, R any](items map[string]T, convert func(T) R) map[string]R {
	if len(items) == 0 {
		return nil
	}
	converted := make(map[string]R, len(items))
	for key, item := range items {
		converted[key] = convert(item)
	}
	return converted
}

func stringValues(texts []string) []attr.Value {
	elements := make([]attr.Value, len(texts))
	for i, text := range texts {
		elements[i] = types.StringValue(text)
	}
	return elements
}
