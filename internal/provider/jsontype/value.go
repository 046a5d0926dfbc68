package jsontype

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"terraform-provider-cloudant/internal/jsonvalue"
)

var _ basetypes.StringValuableWithSemanticEquals = Value{}

// Value is the text of a JSON object. The zero Value is null.
type Value struct {
	basetypes.StringValue
	normalizer Normalizer
}

// New returns an object as compact JSON, or null if it is absent.
func New(object jsonvalue.Value) Value {
	if !object.Exists() {
		return Value{}
	}
	return FromText(object.String())
}

// FromText returns a value that is spelt as given.
func FromText(text string) Value {
	return Value{StringValue: basetypes.NewStringValue(text)}
}

// Unknown returns a value that is known only after apply.
func Unknown() Value {
	return Value{StringValue: basetypes.NewStringUnknown()}
}

// Object parses the value. It is absent if the value is null, unknown or not an object:
// reporting that is the job of the attribute's validator.
func (v Value) Object() jsonvalue.Value {
	object, err := jsonvalue.ParseObject(v.ValueString())
	if err != nil {
		return jsonvalue.Value{}
	}
	return object
}

// Type implements attr.Value.
func (v Value) Type(context.Context) attr.Type {
	return Type{Normalizer: v.normalizer}
}

// Equal compares the spelling.
func (v Value) Equal(other attr.Value) bool {
	value, ok := other.(Value)
	return ok && v.StringValue.Equal(value.StringValue)
}

// StringSemanticEquals compares the meaning. After Read, Create and Update, the framework
// keeps the earlier spelling of a value that means the same.
func (v Value) StringSemanticEquals(ctx context.Context, other basetypes.StringValuable) (bool, diag.Diagnostics) {
	text, diags := other.ToStringValue(ctx)
	ours := v.Object()
	theirs := Value{StringValue: text}.Object()
	if !ours.Exists() || !theirs.Exists() {
		return false, diags
	}
	if v.normalizer != nil {
		ours = v.normalizer.Normalize(ours)
		theirs = v.normalizer.Normalize(theirs)
	}
	return jsonvalue.Equal(ours, theirs), diags
}
