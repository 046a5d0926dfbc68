package values

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func TestOnlyFieldsOfTheAttributesOwnTypesAreAssigned(t *testing.T) {
	object := types.ObjectValueMust(
		map[string]attr.Type{"name": types.StringType, "size": types.Int64Type},
		map[string]attr.Value{"name": types.StringValue("a"), "size": types.Int64Unknown()},
	)
	type named struct {
		Name types.String `tfsdk:"name"`
	}
	var whole struct {
		named
		Size types.Int64 `tfsdk:"size"`
		Note string      `tfsdk:"-"`
	}
	if !assign(&whole, object) || whole.Name.ValueString() != "a" || !whole.Size.IsUnknown() {
		t.Errorf("got %+v", whole)
	}
	if assign(&named{}, object) {
		t.Error("a model that lacks an attribute was taken")
	}

	type plain struct {
		Name string      `tfsdk:"name"`
		Size types.Int64 `tfsdk:"size"`
	}
	var diags diag.Diagnostics
	if got := DecodeObject[plain](t.Context(), object, &diags); got.Name != "a" || diags.HasError() {
		t.Errorf("got %+v and %v", got, diags)
	}
}
