// Package notice has the attributes that tell a reviewer, or a policy, what an apply will do.
// A saved plan holds no warnings, so it is all that they see.
//
// A notice comes with a change, and never causes one. Terraform plans again at apply and demands
// the same values, so a notice follows from the configuration and the last refresh.
package notice

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Lingers ends the description of a notice about one apply. No refresh clears it, since that would change an output.
const Lingers = "A plan with no change keeps the last apply's value."

// Values holds notices by the names of their attributes.
type Values map[string]attr.Value

// Plan adds notices to a plan that is otherwise complete, if that changes the resource. It reports whether it does.
func Plan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, notices Values) bool {
	if !req.State.Raw.IsNull() && notices.areAllThatDiffers(req.State.Raw, resp.Plan.Raw) {
		resp.Plan.Raw = req.State.Raw
		return false
	}
	for name, value := range notices {
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root(name), value)...)
	}
	return true
}

func (v Values) areAllThatDiffers(state, plan tftypes.Value) bool {
	var before, after map[string]tftypes.Value
	if state.As(&before) != nil || plan.As(&after) != nil {
		return false
	}
	for name, value := range after {
		if _, isNotice := v[name]; !isNotice && !value.Equal(before[name]) {
			return false
		}
	}
	return true
}
