package jsontype

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
)

// KeepSpelling plans no change to an attribute of this type that is only respelt.
// The framework does not apply semantic equality to plans.
//
// By then it has made the resource's computed attributes unknown. ModifyPlan restores them.
func (t Type) KeepSpelling() planmodifier.String {
	return keepSpelling{normalizer: t.Normalizer}
}

type keepSpelling struct {
	normalizer Normalizer
}

func (keepSpelling) Description(context.Context) string {
	return "JSON that means the same as before is no change."
}

func (m keepSpelling) MarkdownDescription(ctx context.Context) string {
	return m.Description(ctx)
}

func (m keepSpelling) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	if req.PlanValue.Equal(req.StateValue) {
		return
	}
	planned := Value{StringValue: req.PlanValue, normalizer: m.normalizer}
	same, diags := planned.StringSemanticEquals(ctx, req.StateValue)
	resp.Diagnostics.Append(diags...)
	if same {
		resp.PlanValue = req.StateValue
	}
}
