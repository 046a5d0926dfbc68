package migration

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/notice"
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
			diags.Append(unfenceWarning(state))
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
	notice.Plan(ctx, req, resp, notice.Values{notice.SettingsName: r.providerSettings})
}

// planCopy plans an update if there is something to copy, says how much, and tries the recipe on a sample.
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
	if isChanged {
		diags.Append(localFilesWarning(plan))
	}
	if r.client != nil && values.AllKnown(ctx, plan.Sources) {
		hasWork, err := r.lookAhead(ctx, plan, state, earlier, isChanged, diags)
		diags.Append(failure(plan.failureSummary(), err))
		isChanged = isChanged || hasWork
		if err == nil {
			r.warnOfObstacles(ctx, plan, earlier, isChanged, diags)
		}
	}
	if isChanged {
		plan.forgetResult(ctx)
	}
}

// lookAhead reports whether an apply has anything to copy, and describes the apply if there is to be one.
func (r *migrationResource) lookAhead(
	ctx context.Context, plan, state *model, earlier *migration.Record, isChanged bool, diags *diag.Diagnostics,
) (bool, error) {
	work := r.toMigration(ctx, plan)
	targets, err := r.findTargets(ctx, work.Targets)
	if err != nil {
		return false, err
	}
	if state == nil || plan.recipe() != state.recipe() || isReplaced(state.targets(), targets) {
		earlier = nil
	}
	pending, err := work.FindPending(ctx, earlier)
	if err != nil || !pending.HasWork && !isChanged {
		return false, err
	}

	var preview migration.Preview
	if values.AllKnown(ctx, plan.Targets) && plan.isRecipeKnown(ctx) {
		partitioned := values.ConvertMap(targets, func(target planned.Database) bool { return target.Partitioned })
		preview, err = work.Preview(ctx, partitioned)
	}
	if err == nil && !r.gate.RepeatsPlan(cmp.Or(state, plan).object(), state != nil) {
		diags.Append(previewWarnings(plan, pending, preview)...)
	}
	return true, err
}

// findTargets returns the targets as they will be at apply.
func (r *migrationResource) findTargets(ctx context.Context, names []string) (map[string]planned.Database, error) {
	found, err := parallel.Map(ctx, names, func(name string) (planned.Database, error) {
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

// warnOfObstacles says what the application would miss after a cutover, and what would stop one.
// Only apply refuses: until then, the same plan may put it right.
func (r *migrationResource) warnOfObstacles(
	ctx context.Context, plan *model, earlier *migration.Record, isChanged bool, diags *diag.Diagnostics,
) {
	work := r.toMigration(ctx, plan)
	if plan.phase() == cutoverPhase {
		diags.Append(obstacleWarning(plan, work.CheckReplications(ctx, false)))
	}
	if len(work.Targets) == 0 {
		return
	}

	var needs migration.Needs
	var err error
	if isChanged || earlier == nil {
		needs, err = work.FindNeeds(ctx)
	} else {
		needs = earlier.Needs // which spares an idle plan the sources
	}
	// The members of a series are alike.
	target := work.Targets[len(work.Targets)-1]
	if err == nil {
		needs, err = work.FindLacks(ctx, needs, target)
	}
	diags.Append(diagnose.Failure("Cannot compare the sources and targets of "+plan.Name.String(), err))
	diags.Append(lacksWarning(plan, target, needs))
}

// planAfterCutover plans a retirement, and the copy of whatever has reached a source since.
func (r *migrationResource) planAfterCutover(
	ctx context.Context, req resource.ModifyPlanRequest, plan, state *model, diags *diag.Diagnostics,
) {
	if state.phase() == retirePhase || lifecycle.IsDestroying() {
		return
	}
	diags.Append(latecomerWarning(plan, nameset.Without(plan.sources(), state.fenced())))
	planLateWrites(ctx, req.Private, plan, state, diags)
	if plan.phase() != retirePhase {
		return
	}

	plan.Fenced = plan.fencedAfterRetiring(ctx, state)
	work := r.afterCutover(ctx, plan, state)
	diags.Append(r.gate.Declare(ctx, req, state.object(), lifecycle.Intent{Destroys: work.Sources}))
	diags.Append(r.warnOfRetirement(ctx, state, work.Sources))
	diags.Append(attribute.WarnOfLocalDisk(archiveURLPath, plan.ArchiveURL))
	if r.client != nil && len(work.Sources) > 0 {
		diags.Append(diagnose.Invalid(targetsPath, r.checkTargets(ctx, work, state.cutoverRecord(ctx, req.Private))))
		diags.Append(obstacleWarning(plan, work.CheckReplications(ctx, true)))
	}
}

// checkTargets fails if a target that the cutover filled is gone, or is replaced by this plan.
func (r *migrationResource) checkTargets(ctx context.Context, work migration.Migration, cutover migration.Record) error {
	targets, err := r.findTargets(ctx, work.Targets)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(cutover.Targets)) {
		if isReplaced([]string{name}, targets) {
			return migration.LostTargetError(name)
		}
	}
	return work.CheckTargets(ctx, cutover)
}

func (r *migrationResource) warnOfRetirement(ctx context.Context, state *model, names []string) diag.Diagnostic {
	if r.client == nil {
		return retirementWarning(state, len(names), diagnose.List(names))
	}
	infos, err := r.client.KnownInfos(ctx, names)
	if err != nil {
		return diagnose.Failure("Cannot count the sources' documents", err)
	}
	// Only those that the warning names are worth a request.
	shown := slices.Sorted(maps.Keys(infos))[:min(len(infos), diagnose.MaxListed)]
	holding, err := copies.CountAll(ctx, r.client, shown)
	if err != nil {
		return diagnose.Failure("Cannot count the sources' documents", err)
	}
	counts := values.ConvertMap(infos, func(info cloudant.Database) int64 { return holding[info.Name] })
	return retirementWarning(state, len(counts), diagnose.DocumentCounts(counts))
}
