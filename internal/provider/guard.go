package provider

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-cloudant/internal/members"
)

func forceDestroyAttribute() schema.BoolAttribute {
	return flagAttribute(false, "Allows a destroy or a replacement to delete documents other than design documents. It counts only once it has been applied.")
}

// guard refuses to destroy databases that hold data. It always counts afresh.
func (r *run) guard(ctx context.Context, doomed predecessor) diag.Diagnostics {
	if doomed.ForceDestroy || r.client == nil {
		return nil
	}
	holding, err := members.CountData(ctx, r.client, doomed.Databases)
	if err != nil || len(holding) == 0 {
		return failed("Cannot check that there is no data to lose", err)
	}
	return failed("Refusing to destroy data", fmt.Errorf("destroying or replacing this resource would delete %s.\n\n"+
		"To delete the data, first set force_destroy = true and apply that alone. "+
		"To keep it, undo the change, or stop managing the resource with a removed block that has destroy = false", documentCounts(holding)))
}

func documentCounts(counts map[string]int64) string {
	var items []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		items = append(items, fmt.Sprintf("%s (%s)", name, counted(counts[name], "document")))
	}
	return listed(items)
}

// planRemoval guards the databases that a plan destroys or replaces. current
// describes the state, if there is one. It returns what a replacement destroys.
func (r *run) planRemoval(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, current *predecessor) *predecessor {
	if req.Plan.Raw.IsNull() {
		if current != nil {
			resp.Diagnostics.Append(r.guard(ctx, *current)...)
		}
		return nil
	}
	replaced := replacedBy(ctx, req, resp, current)
	if replaced != nil {
		resp.Diagnostics.Append(r.guard(ctx, *replaced)...)
	}
	return replaced
}

// replacedBy returns the predecessor in the second plan of a replacement, having noted it in the first.
// That also catches -replace, which looks like no change at first.
func replacedBy(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, current *predecessor) *predecessor {
	if req.State.Raw.IsNull() {
		return predecessorKey.get(ctx, req.Private)
	}
	resp.Diagnostics.Append(predecessorKey.set(ctx, resp.Private, current)...)
	return nil
}

// isReplacement is replacedBy for a resource that holds no databases.
func isReplacement(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) bool {
	return replacedBy(ctx, req, resp, &predecessor{}) != nil
}
