package document

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/values"
)

func (r *documentResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	predecessor, ok := r.gate.BeginPlan(ctx, req, resp, cmp.Or(state, plan, &model{}).object())
	if !ok {
		return
	}

	applied := state.breaches()
	if state != nil && plan.Database.Equal(state.Database) && plan.ID.Equal(state.ID) {
		plan.Rev = types.StringUnknown()
		if !r.needsWrite(ctx, config, plan, state, &resp.Diagnostics) {
			plan.planNoWrite(state)
			applied = config.breaches()
		}
		resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
	}
	// A replacement was judged in its first plan, which had the state.
	if !predecessor.Exists {
		resp.Diagnostics.Append(r.reporter.Enforce(plan.Exempt, config.breaches(), applied)...)
	}
	if state == nil && values.IsSet(plan.ID) {
		resp.Diagnostics.Append(r.checkPartitionKey(ctx, plan))
	}
}

// needsWrite reports whether an update may have to write the document.
func (r *documentResource) needsWrite(ctx context.Context, config, plan, state *model, diags *diag.Diagnostics) bool {
	switch {
	case plan.CreateOnly.IsUnknown():
		return true
	case plan.CreateOnly.ValueBool():
		return false
	case state.CreateOnly.ValueBool():
		// The state does not have what a write would replace, so this plan cannot show it.
		if r.differs(ctx, config, diags) {
			diags.Append(diagnose.Warning("A document is taken back from the application: "+plan.describe(),
				"The %s is not as configured. This apply only ends create_only. "+
					"The next plan will offer to overwrite the document.", plan.describe()))
		}
		return false
	case config.SecretJSON.IsNull():
		return !plan.JSON.Equal(state.JSON)
	case !plan.SecretVersion.IsNull():
		return !plan.SecretVersion.Equal(state.SecretVersion)
	default:
		return r.differs(ctx, config, diags)
	}
}

// differs compares the configured body with the server's. With no server, nothing is seen to differ.
func (r *documentResource) differs(ctx context.Context, config *model, diags *diag.Diagnostics) bool {
	if r.client == nil {
		return false
	}
	stored, err := r.secrets.Recall(ctx, config.Database.ValueString(), config.ID.ValueString())
	diags.Append(diagnose.Failure("Cannot read "+config.describe(), err))
	return !jsonvalue.Equal(bodyOf(stored.Value), config.body())
}

// checkPartitionKey refuses an id that has no partition in a database that needs one, or returns nil.
func (r *documentResource) checkPartitionKey(ctx context.Context, plan *model) diag.Diagnostic {
	database, err := r.planned.Find(ctx, plan.Database.ValueString())
	if err != nil {
		return diagnose.Failure("Cannot read database "+plan.Database.String(), err)
	}
	if !database.Partitioned {
		return nil
	}
	return diagnose.Invalid(path.Root("document_id"), policy.ValidatePartitionedID(plan.ID.ValueString()))
}
