package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
)

// matchesSchema guards conversions between a model and its schema. Models hold
// only the framework's own types, so no configuration can make one fail.
func matchesSchema(diags diag.Diagnostics) {
	if diags.HasError() {
		panic(fmt.Sprintf("a model does not match its schema: %v", diags))
	}
}

// modelOf decodes a configuration, a plan or a state. It returns nil for one that does not exist.
func modelOf[T any](ctx context.Context, source interface {
	Get(context.Context, any) diag.Diagnostics
},
) *T {
	var model *T
	matchesSchema(source.Get(ctx, &model))
	return model
}

// objectOf decodes a nested object. A null or unknown one gives null attributes.
func objectOf[T any](ctx context.Context, object types.Object) T {
	var model T
	if isSet(object) {
		matchesSchema(object.As(ctx, &model, basetypes.ObjectAsOptions{}))
	}
	return model
}

// objectsOf decodes the objects of a map, leaving out null and unknown ones.
func objectsOf[T any](ctx context.Context, objects types.Map) map[string]T {
	models := map[string]T{}
	for key, element := range objects.Elements() {
		if object, ok := element.(types.Object); ok && isSet(object) {
			models[key] = objectOf[T](ctx, object)
		}
	}
	return models
}

// valueOf converts Go data to a framework value. A nil map, slice or pointer gives null.
func valueOf[V attr.Value, T any](ctx context.Context, valueType attr.Type, data T) V {
	var value V
	matchesSchema(tfsdk.ValueFrom(ctx, data, valueType, &value))
	return value
}

func stringList(ctx context.Context, texts []string) types.List {
	return valueOf[types.List](ctx, types.ListType{ElemType: types.StringType}, texts)
}

func stringSet(ctx context.Context, texts []string) types.Set {
	return valueOf[types.Set](ctx, types.SetType{ElemType: types.StringType}, slices.Compact(slices.Sorted(slices.Values(texts))))
}

// presentStringSet is stringSet for an attribute that is empty rather than null.
func presentStringSet(ctx context.Context, texts []string) types.Set {
	return types.SetValueMust(types.StringType, stringSet(ctx, texts).Elements())
}

func stringMap(ctx context.Context, texts map[string]string) types.Map {
	return valueOf[types.Map](ctx, types.MapType{ElemType: types.StringType}, texts)
}

// stringsOf returns the known strings of a list or a set.
func stringsOf(collection interface{ Elements() []attr.Value }) []string {
	var texts []string
	for _, element := range collection.Elements() {
		if text, ok := element.(types.String); ok && isSet(text) {
			texts = append(texts, text.ValueString())
		}
	}
	return texts
}

// stringMapOf returns the known strings of a map.
func stringMapOf(collection types.Map) map[string]string {
	texts := map[string]string{}
	for key, element := range collection.Elements() {
		if text, ok := element.(types.String); ok && isSet(text) {
			texts[key] = text.ValueString()
		}
	}
	return texts
}

// pointerTo returns nil unless the value is set.
func pointerTo[T any](value attr.Value, content T) *T {
	if !isSet(value) {
		return nil
	}
	return &content
}

func stringOrNull(text string) types.String {
	if text == "" {
		return types.StringNull()
	}
	return types.StringValue(text)
}

// orElse replaces a value that is null or unknown.
func orElse[V attr.Value](value, otherwise V) V {
	if isSet(value) {
		return value
	}
	return otherwise
}

func isSet(value attr.Value) bool { return !value.IsNull() && !value.IsUnknown() }

// allKnown looks inside collections and objects too.
func allKnown(ctx context.Context, values ...attr.Value) bool {
	return !slices.ContainsFunc(values, func(value attr.Value) bool {
		if value.IsNull() {
			return false
		}
		raw, err := value.ToTerraformValue(ctx)
		return err != nil || !raw.IsFullyKnown()
	})
}
