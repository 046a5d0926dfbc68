// Package values converts between the framework's values and Go's.
//
// A conversion that can fail adds to the diagnostics that it is given and returns a
// blank result. Check them before acting on what was converted.
package values

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
)

// Source is a configuration, a plan or a state.
type Source interface {
	Get(ctx context.Context, target any) diag.Diagnostics
}

// Collection is a list or a set.
type Collection interface {
	Elements() []attr.Value
}

// Decode returns a source's model. It is nil only if the source does not exist,
// like the state before a create and the plan of a destroy.
func Decode[T any](ctx context.Context, source Source, diags *diag.Diagnostics) *T {
	var object types.Object
	if problems := source.Get(ctx, &object); !problems.HasError() {
		if object.IsNull() {
			return nil
		}
		if model := new(T); assign(model, object) {
			return model
		}
	}

	// A model with fields of Go's own types needs the framework's conversions.
	var model *T
	problems := source.Get(ctx, &model)
	diags.Append(problems...)
	if problems.HasError() {
		return new(T)
	}
	return model
}

// DecodeObject returns a nested object's model. A null or unknown object gives null attributes.
func DecodeObject[T any](ctx context.Context, object types.Object, diags *diag.Diagnostics) T {
	var model T
	if IsSet(object) && !assign(&model, object) {
		diags.Append(object.As(ctx, &model, basetypes.ObjectAsOptions{})...)
	}
	return model
}

// DecodeObjects returns the models of a map's objects, without the null and unknown ones.
func DecodeObjects[T any](ctx context.Context, objects types.Map, diags *diag.Diagnostics) map[string]T {
	models := map[string]T{}
	for key, element := range objects.Elements() {
		if object, ok := element.(types.Object); ok && IsSet(object) {
			models[key] = DecodeObject[T](ctx, object, diags)
		}
	}
	return models
}

// Strings returns the known strings of a list or a set.
func Strings(collection Collection) []string {
	var texts []string
	for _, element := range collection.Elements() {
		if text, ok := element.(types.String); ok && IsSet(text) {
			texts = append(texts, text.ValueString())
		}
	}
	return texts
}

// StringsByKey returns the known strings of a map.
func StringsByKey(collection types.Map) map[string]string {
	texts := map[string]string{}
	for key, element := range collection.Elements() {
		if text, ok := element.(types.String); ok && IsSet(text) {
			texts[key] = text.ValueString()
		}
	}
	return texts
}

// PointerIfSet returns a pointer to a value's content, or nil if the value is null or unknown.
func PointerIfSet[T any](value attr.Value, content T) *T {
	if !IsSet(value) {
		return nil
	}
	return &content
}

// OrElse replaces a value that is null or unknown.
func OrElse[V attr.Value](value, otherwise V) V {
	if IsSet(value) {
		return value
	}
	return otherwise
}

// KeepUnknownEntries returns a planned map whose entries are unknown where the configuration's are.
// The framework gives such an entry defaults, which Terraform refuses.
func KeepUnknownEntries(ctx context.Context, planned, config types.Map) types.Map {
	if !IsSet(planned) {
		return planned
	}
	entries := planned.Elements()
	for key, entry := range config.Elements() {
		if entry.IsUnknown() {
			entries[key] = entry
		}
	}
	return types.MapValueMust(planned.ElementType(ctx), entries)
}

// IsSet reports whether a value is neither null nor unknown.
func IsSet(value attr.Value) bool {
	return !value.IsNull() && !value.IsUnknown()
}

// AllKnown reports whether the values are known, with everything inside them.
func AllKnown(ctx context.Context, all ...attr.Value) bool {
	return !slices.ContainsFunc(all, func(value attr.Value) bool {
		if value.IsNull() {
			return false
		}
		raw, err := value.ToTerraformValue(ctx)
		return err != nil || !raw.IsFullyKnown()
	})
}
