package database

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/notice"
	"terraform-provider-cloudant/internal/provider/values"
)

func (r *databaseResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	plan := values.Decode[model](ctx, req.Plan, diags)
	state := values.Decode[model](ctx, req.State, diags)
	predecessor, ok := r.gate.BeginPlan(ctx, req, resp, cmp.Or(state, plan, &model{}).object())
	if !ok {
		return
	}
	defer notice.Plan(ctx, req, resp, notice.Values{notice.SettingsName: r.providerSettings})

	// No apply leaves a fence. The attribute is null, not false, so that it shows only when it matters.
	plan.Fenced = types.BoolNull()
	if !plan.ArchiveOnDestroy.IsNull() {
		diags.Append(diagnose.Invalid(path.Root("archive_on_destroy"), r.storage.CheckSecrets(plan.Name.ValueString())))
	}
	diags.Append(resp.Plan.Set(ctx, plan)...)
	if state != nil && lifecycle.HasLosses(ctx, req.Private) {
		planLost(ctx, req, resp, plan, state)
		return
	}
	if state != nil {
		diags.Append(refuseUndoingReshard(ctx, req.Private, plan, state))
		resp.RequiresReplace.Append(plan.layoutChanges(state)...)
		diags.Append(r.refuseOtherPlacement(ctx, plan, state))
		diags.Append(warnOfUpdate(plan, state))
		diags.Append(r.gate.Declare(ctx, req, state.object(), plan.intentFor(state)))
		return
	}

	// A new database is plain by default, unless its backup will say otherwise.
	config := values.Decode[model](ctx, req.Config, diags)
	if config.Partitioned.IsNull() && plan.RestoreFrom.IsNull() {
		plan.Partitioned = types.BoolValue(false)
		diags.Append(resp.Plan.Set(ctx, plan)...)
	}
	if !plan.RestoreFrom.IsNull() {
		next := plan.refill()
		diags.Append(refillKey.Set(ctx, resp.Private, &next)...)
		diags.Append(diagnose.Invalid(restoreFromPath, r.storage.CheckKey(ctx, next.URL)))
		if predecessor.Exists {
			diags.Append(r.glanceAtRefill(ctx, next, predecessor.Databases))
		}
	}
	if name := plan.Name.ValueString(); name != "" && !slices.Contains(predecessor.Databases, name) {
		diags.Append(r.gate.Declare(ctx, req, plan.object(), lifecycle.Intent{Creates: []string{name}}))
	}
	r.planCreate(ctx, plan, predecessor.Databases, diags)
}

// planLost plans a database that is gone. It goes on only with a new backup to restore, or under another name.
func planLost(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, plan, state *model) {
	switch {
	case !plan.Name.Equal(state.Name):
		// That replaces it.
	case !plan.RestoreFrom.IsNull() && !plan.RestoreFrom.Equal(state.RestoreFrom):
		resp.RequiresReplace.Append(restoreFromPath)
	default:
		resp.Diagnostics.Append(lifecycle.RefuseLosses(ctx, req.Private,
			"If it was meant to go, take it out of the configuration, or destroy with -refresh=false. "+
				"To bring it back, give it a backup, which cloudant_archives lists:\n\n  restore_from = \"s3://…\""))
	}
}

// planCreate tells the rest of the plan about a new database, and applies the rules to it.
func (r *databaseResource) planCreate(ctx context.Context, plan *model, replaced []string, diags *diag.Diagnostics) {
	name := plan.Name.ValueString()
	if name != "" && values.IsSet(plan.Partitioned) {
		r.planned.Add(name, plan.Partitioned.ValueBool())
	}
	if slices.Contains(replaced, name) {
		return // it adds nothing to the account
	}

	diags.Append(r.reporter.Enforce(plan.Exempt, plan.breaches(), nil)...)
	diags.Append(r.tally.AdmitAtPlan(ctx, plan.growth(replaced))...)
	if !diags.HasError() && r.willCollide(ctx, plan) {
		diags.Append(address.WillCollide(name, r.alreadyExists(name)))
	}
}

// willCollide reports whether Create will find someone else's database. In doubt it says no.
func (r *databaseResource) willCollide(ctx context.Context, plan *model) bool {
	name := plan.Name.ValueString()
	if r.client == nil || name == "" || !plan.RestoreFrom.IsNull() {
		return false
	}
	exists, _ := r.client.IsKnownDatabase(ctx, name) // Create looks again, and reports the error
	return exists && r.journalEntry(plan).Unfinished() == nil
}

// warnOfUpdate returns a warning if a change does more, or less, than the diff suggests.
func warnOfUpdate(plan, state *model) diag.Diagnostic {
	switch {
	case !plan.Name.Equal(state.Name):
		return nil // what refers to the name is replaced too
	case len(plan.layoutChanges(state)) > 0:
		return replacementWarning(state.Name.ValueString())
	case values.IsSet(plan.RestoreFrom) && !plan.RestoreFrom.Equal(state.RestoreFrom):
		return diag.NewAttributeWarningDiagnostic(restoreFromPath,
			"Nothing will be restored unless the database is replaced: "+plan.Name.ValueString(),
			fmt.Sprintf("restore_from acts only when a database is created, and %s exists. "+
				"Restore under another name, or use -replace, which deletes what it holds now.", plan.Name))
	default:
		return nil
	}
}

func replacementWarning(name string) diag.Diagnostic {
	return diagnose.Warning("Replacing a database empties it: "+name,
		"Design documents, indexes and security that refer to %q by name are not replaced with it, "+
			"and stay missing until the next apply. To replace them in the same one, give each:\n\n"+
			"  lifecycle {\n"+
			"    replace_triggered_by = [cloudant_database.<name>.creation_id]\n"+
			"  }",
		name)
}
