package designdoc

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/notice"
	"terraform-provider-cloudant/internal/provider/planned"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/rollout"
)

func (r *designResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	config := values.Decode[model](ctx, req.Config, diags)
	plan := values.Decode[model](ctx, req.Plan, diags)
	state := values.Decode[model](ctx, req.State, diags)
	object := cmp.Or(state, plan, &model{}).managed().Object()
	predecessor, ok := r.gate.BeginPlan(ctx, req, resp, object)
	if !ok {
		return
	}

	// A replacement was judged in its first plan, which had the state.
	if !predecessor.Exists {
		r.enforceRules(ctx, config, state, diags)
	}
	database, err := r.planned.Find(ctx, plan.Database.ValueString())
	diags.Append(diagnose.Failure("Cannot read database "+plan.Database.String(), err))
	desired := plan.desired(ctx, config, diags)
	if diags.HasError() {
		return
	}

	isKnown := config.isKnown(ctx)
	if isKnown {
		signature := desired.Document.Signature()
		diags.Append(r.tally.AdmitDesign(plan.Database.ValueString(), signature, path.Root("database"), config.Exempt)...)
	}
	isInPlace := plan.hasAddressOf(state)
	if isInPlace && isKnown && state.matches(ctx, desired.Document, database, diags) {
		proposed := *plan
		plan.planNoWrite(config, state, diags)
		// Encoding is much of the cost of an uneventful plan.
		if !reflect.DeepEqual(proposed, *plan) {
			diags.Append(resp.Plan.Set(ctx, plan)...)
		}
		notice.Plan(ctx, req, resp, notice.Values{notice.BuildingName: notice.NoBuilding()})
		return
	}

	var applied designdoc.Document
	if state != nil {
		applied = state.ToAPI(ctx, diags)
	}
	plan.planWrite(ctx, config, state, desired.Document, database)
	switch {
	case state == nil:
		plan.Building = notice.NoBuilding() // no refresh has counted for it
	case !isKnown || !database.Known:
		plan.Building = notice.UnknownBuilding()
	default:
		rebuilt := designdoc.Rebuilt(applied, desired.Document, database.Partitioned)
		labels := designdoc.Labels(state.Name.ValueString(), rebuilt...)
		plan.Building = notice.BuildingOver(labels, lifecycle.DocumentsToIndex(ctx, req.Private))
	}
	diags.Append(resp.Plan.Set(ctx, plan)...)

	if database.Known {
		diags.Append(config.CheckPartitioning(ctx, path.Empty(), database.Partitioned)...)
	}
	diags.Append(config.CheckAbilities(ctx, r.client, applied, path.Empty())...)
	if !isKnown || !values.IsSet(plan.Name) || diags.HasError() {
		return
	}
	isNew := state == nil && !predecessor.Exists
	if database.InUse {
		rebuild := r.preview(ctx, config, desired, isNew, diags)
		if rebuild != nil && !r.gate.RepeatsPlan(object, state != nil) {
			diags.Append(rebuild)
			r.tryMaps(ctx, config, state, desired, diags)
		}
	}

	// A replacement makes room for itself.
	if (isNew || isInPlace) && !diags.HasError() {
		diags.Append(r.findRoom(ctx, plan.managed(), database, applied, desired.Document))
	}
}

// findRoom counts the partitioned indexes that a change adds, with those of the plan's other resources.
func (r *designResource) findRoom(
	ctx context.Context, managed Managed, database planned.Database, applied, next designdoc.Document,
) diag.Diagnostic {
	grows := next.IndexCount() > applied.IndexCount() || !applied.Partitioned(true)
	if r.client == nil || !database.Partitioned || !next.Partitioned(true) || !grows {
		return nil
	}
	return NoRoom(r.room.Admit(ctx, r.client, rollout.Wish{
		Database:       managed.Database,
		IsNewDatabase:  !database.InUse,
		DesignDocument: managed.Name,
		Count:          next.IndexCount(),
	}))
}

// NoRoom reports the error of Room.Admit, if there is one.
func NoRoom(err error) diag.Diagnostic {
	return diagnose.Failure("Cannot add a partitioned index", err)
}

// enforceRules applies the provider's policy, which validation does not see.
func (r *designResource) enforceRules(ctx context.Context, config, state *model, diags *diag.Diagnostics) {
	if !r.reporter.IsStrict() {
		return // finding breaches means parsing every function
	}
	var applied []rules.Breach
	if config.hasAddressOf(state) {
		applied = state.Breaches(ctx, path.Empty(), diags)
	}
	breaches := config.Breaches(ctx, path.Empty(), diags)
	diags.Append(r.reporter.Enforce(config.Exempt, breaches, applied)...)
}

// preview says what the write would meet on the server: another document, a limit, or data to index.
// It returns the warning of the last, or nil.
func (r *designResource) preview(
	ctx context.Context, config *model, desired Desired, isNew bool, diags *diag.Diagnostics,
) diag.Diagnostic {
	managed := config.managed()
	preview, err := managed.deployment(desired).Preview(ctx, r.client)
	switch {
	case err != nil:
		diags.Append(diagnose.Failure("Cannot read "+managed.String(), err))
	case isNew && preview.Overwrites:
		diags.Append(address.WillCollide(managed.String(), managed.alreadyExists()))
	case len(preview.Problems) > 0:
		diags.Append(config.faultsAmong(preview.Problems, path.Empty())...)
	case len(preview.Rebuilt) > 0:
		return RebuildWarning(managed.String(), DescribeRebuild(managed.Database, managed.Name, preview), desired.Staged)
	}
	return nil
}

// tryMaps warns of what the changed maps do with a sample of the database. state is nil for a new document.
func (r *designResource) tryMaps(ctx context.Context, config, state *model, desired Desired, diags *diag.Diagnostics) {
	managed := config.managed()
	change := rollout.Change{Name: managed.Name, Next: desired.Document}
	if state != nil {
		if !config.hasAddressOf(state) {
			return // a replacement is planned again, with no state
		}
		change.Live = state.ToAPI(ctx, diags)
	}
	for _, finding := range rollout.TryChanges(ctx, r.client, managed.Database, []rollout.Change{change}) {
		diags.Append(SampleWarning(finding))
	}
}

// DescribeRebuild says in a sentence what one design document will index.
func DescribeRebuild(database, name string, preview rollout.Preview) string {
	return fmt.Sprintf("%s will index %s for %s.",
		designdoc.Describe(database, name),
		diagnose.Count(preview.Documents, "document"),
		diagnose.List(preview.Rebuilt),
	)
}

// RebuildWarning gives notice of a rebuild, and says what becomes of queries meanwhile.
func RebuildWarning(object, rebuild string, staged bool) diag.Diagnostic {
	meanwhile := "Queries on them wait until the build ends."
	if staged {
		meanwhile = "They are built aside, and queries use the present ones until the switch."
	}
	return diagnose.Warning("This change will rebuild indexes: "+object, "%s %s", rebuild, meanwhile)
}
