package index

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/hcltext"
	"terraform-provider-cloudant/internal/provider/address"
	design "terraform-provider-cloudant/internal/provider/designdoc"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/notice"
	"terraform-provider-cloudant/internal/provider/planned"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/rollout"
)

func (r *indexResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	config := values.Decode[model](ctx, req.Config, diags)
	plan := values.Decode[model](ctx, req.Plan, diags)
	state := values.Decode[model](ctx, req.State, diags)
	predecessor, ok := r.gate.BeginPlan(ctx, req, resp, cmp.Or(state, plan, &model{}).object())
	if !ok {
		if plan == nil && state != nil && !lifecycle.IsDestroying() {
			diags.Append(state.WarnOfRemoval(state.describe()))
		}
		return
	}

	database, err := r.planned.Find(ctx, plan.Database.ValueString())
	if err != nil {
		diags.Append(diagnose.Failure("Cannot read database "+plan.Database.String(), err))
		return
	}
	if database.Known {
		diags.Append(config.CheckPartitioning(path.Empty(), database.Partitioned)...)
	}
	plan.planDefaults(config, state, database)
	diags.Append(resp.Plan.Set(ctx, plan)...)
	resp.RequiresReplace.Append(plan.movedFrom(state)...)
	// A replacement was judged in its first plan, which had the state.
	if !predecessor.Exists {
		r.enforceRules(config, plan, state, database, diags)
	}

	isContentKnown := config.isKnown(ctx)
	if isContentKnown {
		diags.Append(r.tally.AdmitDesign(plan.Database.ValueString(), config.Signature(), path.Root("database"), config.Exempt)...)
	}

	isKnown := isContentKnown && values.AllKnown(ctx, plan.Name, plan.DesignDocument)
	isChanged := state == nil || !state.ToAPI().Equivalent(plan.ToAPI(), database.Partitioned)

	building := notice.NoBuilding()
	switch {
	case state == nil: // no refresh has counted for it
	case !isKnown || !database.Known:
		building = notice.UnknownBuilding()
	case isChanged:
		labels := designdoc.Labels(plan.DesignDocument.ValueString(), plan.Name.ValueString())
		building = notice.BuildingOver(labels, lifecycle.DocumentsToIndex(ctx, req.Private))
	}
	notice.Plan(ctx, req, resp, notice.Values{notice.BuildingName: building})

	// A replacement makes room for itself.
	isMoved := predecessor.Exists || len(resp.RequiresReplace) > 0
	if isKnown && isChanged && !isMoved {
		diags.Append(r.findRoom(ctx, plan, database))
	}
	// Terraform shows only the warnings of a replacement's first plan.
	isBuilt := isChanged || state.location() != plan.location()
	if database.InUse && isKnown && isBuilt && !diags.HasError() {
		isNew := state == nil && !predecessor.Exists
		r.preview(ctx, config, plan, state, isNew, diags)
	}
}

// findRoom counts a partitioned index with those of the plan's other resources.
func (r *indexResource) findRoom(ctx context.Context, plan *model, database planned.Database) diag.Diagnostic {
	if r.client == nil || !database.Partitioned || !plan.ToAPI().IsPartitioned(true) {
		return nil
	}
	return design.NoRoom(r.room.Admit(ctx, r.client, rollout.Wish{
		Database:       plan.Database.ValueString(),
		IsNewDatabase:  !database.InUse,
		DesignDocument: plan.DesignDocument.ValueString(),
		Index:          plan.Name.ValueString(),
	}))
}

// enforceRules applies what validation does not see: the kind of database, and the provider's policy.
func (r *indexResource) enforceRules(config, plan, state *model, database planned.Database, diags *diag.Diagnostics) {
	var databasePartitioned *bool
	if database.Known {
		databasePartitioned = &database.Partitioned
	}
	var applied []rules.Breach
	if state != nil {
		applied = state.breaches(databasePartitioned)
	}
	breaches := config.Breaches(path.Empty(), plan.address(), databasePartitioned)
	diags.Append(r.reporter.Report(config.Exempt, breaches).Errors()...) // validation has given the warnings
	diags.Append(r.reporter.Enforce(config.Exempt, breaches, applied)...)
}

// preview says what the write would meet on the server: another index, or data to index.
func (r *indexResource) preview(ctx context.Context, config, plan, state *model, isNew bool, diags *diag.Diagnostics) {
	change := plan.change()
	preview, err := change.Preview(ctx, r.client)
	hasTwin := isNew && preview.Twin != nil
	switch {
	case err != nil:
		diags.Append(diagnose.Failure("Cannot plan "+plan.describe(), err))
	case isNew && preview.Overwrites:
		diags.Append(address.WillCollide(plan.describe(), plan.alreadyExists()))
	case hasTwin && preview.Twin.ServerNamed && !config.givesDesignDocument():
		diags.Append(address.WillCollide(plan.describe(), plan.twinExists(preview.Twin)))
	case hasTwin:
		diags.Append(twinWarning(plan, preview.Twin))
	case len(preview.Rebuilt) > 0 && !r.gate.RepeatsPlan(cmp.Or(state, plan).object(), state != nil):
		rebuild := design.DescribeRebuild(change.Database, change.DesignDocument, preview.Preview)
		diags.Append(design.RebuildWarning(plan.describe(), rebuild, preview.Staged))
	}
}

func twinWarning(plan *model, twin *rollout.Twin) diag.Diagnostic {
	return diagnose.Warning("Apply will build a second copy of an index: "+plan.describe(),
		"The index %q of %s has the same fields. To manage that one instead, give this resource its name and "+
			"design_document, and add this block:\n\n  import {\n    to = %s.<name>\n    id = %s\n  }",
		twin.Name, designdoc.Describe(twin.Database, twin.DesignDocument), resourceAddress.TypeName,
		hcltext.String(address.ID(twin.Database, twin.DesignDocument, twin.Name)))
}
