// Package jsontype is the type of the attributes that hold a JSON object as text.
// Two values are the same if they mean the same, however they are spelt.
package jsontype

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-cloudant/internal/jsonvalue"
)

var _ basetypes.StringTypable = Type{}

// Normalizer removes from an object what makes no difference to the server.
type Normalizer interface {
	Normalize(object jsonvalue.Value) jsonvalue.Value
}

// Type is an attribute's CustomType. To Terraform it is a plain string.
type Type struct {
	basetypes.StringType
	// Normalizer, if there is one, is applied to both sides of a comparison.
	Normalizer Normalizer
}

// String implements attr.Type.
func (Type) String() string {
	return "jsontype.Type"
}

// Equal implements attr.Type. It ignores the normalizer, so that a Value fits any attribute.
func (Type) Equal(other attr.Type) bool {
	_, ok := other.(Type)
	return ok
}

// ValueType implements attr.Type.
func (t Type) ValueType(context.Context) attr.Value {
	return Value{normalizer: t.Normalizer}
}

// ValueFromString implements basetypes.StringTypable.
func (t Type) ValueFromString(_ context.Context, text basetypes.StringValue) (basetypes.StringValuable, diag.Diagnostics) {
	return Value{StringValue: text, normalizer: t.Normalizer}, nil
}

// ValueFromTerraform implements attr.Type.
func (t Type) ValueFromTerraform(ctx context.Context, raw tftypes.Value) (attr.Value, error) {
	value, err := t.StringType.ValueFromTerraform(ctx, raw)
	if err != nil {
		return nil, err
	}
	text, ok := value.(basetypes.StringValue)
	if !ok {
		return nil, fmt.Errorf("expected a string, got %T", value)
	}
	return Value{StringValue: text, normalizer: t.Normalizer}, nil
}
