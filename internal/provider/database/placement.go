package database

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/values"
)

// refuseOtherPlacement stops a change after which the application would look for documents elsewhere, or returns nil.
// Terraform plans again at apply, so it also sees what was written since the plan.
func (r *databaseResource) refuseOtherPlacement(ctx context.Context, plan, state *model) diag.Diagnostic {
	isChanged := values.IsSet(state.Placement) && values.IsSet(plan.Placement) && !plan.Placement.Equal(state.Placement)
	if !isChanged || !plan.Name.Equal(state.Name) || r.client == nil || lifecycle.IsDestroying() {
		return nil
	}
	counts, err := copies.CountAll(ctx, r.client, []string{state.Name.ValueString()})
	if err != nil || len(counts) == 0 {
		return diagnose.Failure("Cannot check that there are no documents to move", err)
	}
	return diag.NewAttributeErrorDiagnostic(path.Root("placement"), "Documents would be in the wrong database", fmt.Sprintf(
		"The placement of %s would go from %s to %s. That moves no documents, so the application would no longer find some.\n\n"+
			"Undo the change, create the new databases beside the old ones under other names, "+
			"and move the data with a cloudant_migration.",
		diagnose.DocumentCounts(counts), state.Placement, plan.Placement))
}
