package migration

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/planned"
	"terraform-provider-cloudant/internal/provider/values"
)

func (r *migrationResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	plan := values.Decode[model](ctx, req.Plan, diags)
	state := values.Decode[model](ctx, req.State, diags)
	object := cmp.Or(state, plan, &model{}).object()
	predecessor, ok := r.gate.BeginPlan(ctx, req, resp, object)
	if !ok {
		if plan == nil && state.phase() == cutoverPhase {
			diags.Append(unfenceWarning(state.fenced()))
		}
		return
	}
	if predecessor.Exists && cutOverKey.Get(ctx, req.Private) != nil {
		diags.Append(diagnose.Invalid(path.Root("name"), errors.New("a migration cannot be replaced after its cutover, "+
			"since it would write to targets that are now the application's; keep its name, and leave out -replace")))
		return
	}
	if err := checkStep(state.phase(), plan.phase()); err != nil {
		diags.Append(diagnose.Invalid(phasePath, err))
		return
	}

	if state.phase().isCutOver() {
		diags.Append(cutOverKey.Set(ctx, resp.Private, new(true))...)
		plan.keepResult(state)
		r.planAfterCutover(ctx, req, plan, state, diags)
	} else {
		isChanged := !req.Plan.Raw.Equal(req.State.Raw)
		r.planCopy(ctx, plan, state, recordKey.Get(ctx, req.Private), isChanged, diags)
	}
	diags.Append(resp.Plan.Set(ctx, plan)...)
}

// planCopy plans an update if there is something to copy, says how much, and tries place on a sample.
func (r *migrationResource) planCopy(
	ctx context.Context, plan, state *model, earlier *migration.Record, isChanged bool, diags *diag.Diagnostics,
) {
	if values.AllKnown(ctx, plan.Sources) && len(plan.sources()) == 0 {
		diags.Append(diagnose.Invalid(sourcesPath, errors.New("it is empty, so there is nothing to move; "+
			"name a database, or check the filter of the data source that it comes from")))
		return
	}
	if state == nil || plan.phase() == cutoverPhase {
		diags.Append(accessWarning(plan))
	}
	if plan.phase() == cutoverPhase {
		diags.Append(cutoverWarning(plan))
	}
	if r.client != nil && values.AllKnown(ctx, plan.Sources) {
		hasWork, err := r.lookAhead(ctx, plan, state, earlier, isChanged, diags)
		diags.Append(failure(plan.failureSummary(), err))
		isChanged = isChanged || hasWork
	}
	if isChanged {
		plan.forgetResult(ctx)
	}
}

// lookAhead reports whether an apply has anything to copy, and describes the apply if there is to be one.
func (r *migrationResource) lookAhead(
	ctx context.Context, plan, state *model, earlier *migration.Record, isChanged bool, diags *diag.Diagnostics,
) (bool, error) {
	work := plan.toMigration(ctx, r.client)
	targets, err := r.findTargets(ctx, work.Targets)
	if err != nil {
		return false, err
	}
	if state == nil || plan.place() != state.place() || isReplaced(state.targets(), targets) {
		earlier = nil
	}
	pending, err := work.FindPending(ctx, earlier)
	if err != nil || !pending.HasWork && !isChanged {
		return false, err
	}

	if !values.AllKnown(ctx, plan.Targets, plan.Place) {
		diags.Append(copyWarning(plan, pending, nil))
		return true, nil
	}
	partitioned := values.ConvertMap(targets, func(target planned.Database) bool { return target.Partitioned })
	examples, err := work.Preview(ctx, partitioned)
	if err == nil {
		diags.Append(copyWarning(plan, pending, examples))
	}
	return true, err
}

// findTargets returns the targets as they will be at apply.
func (r *migrationResource) findTargets(ctx context.Context, names []string) (map[string]planned.Database, error) {
	found, err := cloudant.Map(ctx, names, func(name string) (planned.Database, error) {
		return r.planned.Find(ctx, name)
	})
	targets := map[string]planned.Database{}
	for i, target := range found {
		targets[names[i]] = target
	}
	return targets, err
}

// isReplaced reports whether the plan makes one of the earlier targets anew.
func isReplaced(earlier []string, targets map[string]planned.Database) bool {
	return slices.ContainsFunc(earlier, func(name string) bool {
		target, isKept := targets[name]
		return isKept && !target.InUse
	})
}

// planAfterCutover starts no work but a retirement. It warns of sources whose writes reach no target.
func (r *migrationResource) planAfterCutover(
	ctx context.Context, req resource.ModifyPlanRequest, plan, state *model, diags *diag.Diagnostics,
) {
	if state.phase() == retirePhase {
		return
	}
	diags.Append(latecomerWarning(nameset.Without(plan.sources(), state.fenced())))
	if plan.phase() == retirePhase {
		plan.Fenced = plan.fencedAfterRetiring(ctx, state)
		names := plan.retirable(ctx, state.fenced())
		diags.Append(r.gate.Declare(ctx, req, state.object(), lifecycle.Intent{Destroys: names}))
		diags.Append(r.warnOfRetirement(ctx, plan, names))
		diags.Append(attribute.WarnOfLocalDisk(archiveURLPath, plan.ArchiveURL))
	}
	if r.client == nil {
		return
	}
	open, err := plan.toMigration(ctx, r.client).FindUnfenced(ctx, state.cutoverRecord(ctx, req.Private))
	diags.Append(diagnose.Failure("Cannot check the fences of migration "+plan.Name.String(), err))
	diags.Append(openSourceWarning(open))
}

func (r *migrationResource) warnOfRetirement(ctx context.Context, plan *model, names []string) diag.Diagnostic {
	if r.client == nil {
		return retirementWarning(plan, len(names), diagnose.List(names))
	}
	infos, err := r.client.KnownInfos(ctx, names)
	if err != nil {
		return diagnose.Failure("Cannot count the sources' documents", err)
	}
	counts := values.ConvertMap(infos, func(info cloudant.Database) int64 { return info.Documents })
	return retirementWarning(plan, len(counts), diagnose.DocumentCounts(counts))
}
