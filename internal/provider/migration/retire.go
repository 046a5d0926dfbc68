package migration

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/private"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/removal"
)

// retireTries lets a retirement copy a write that lands while a source is archived, and go on.
const retireTries = 3

// retirable returns those of the fenced databases that are still in sources.
// While sources is unknown, that may be any of them.
func (m *model) retirable(ctx context.Context, fenced []string) []string {
	if !values.AllKnown(ctx, m.Sources) {
		return fenced
	}
	return nameset.Among(fenced, m.sources())
}

// fencedAfterRetiring returns what a retirement leaves of the state's fenced sources.
func (m *model) fencedAfterRetiring(ctx context.Context, state *model) types.Map {
	if !values.AllKnown(ctx, m.Sources) {
		return types.MapUnknown(types.StringType)
	}
	left := values.StringsByKey(state.Fenced)
	for _, name := range m.sources() {
		delete(left, name)
	}
	return values.StringMap(left)
}

// retire archives and deletes the sources. After a failure, the next apply does the rest.
func (r *migrationResource) retire(
	ctx context.Context, lock *lifecycle.Lock, plan, state *model, prior private.State, diags *diag.Diagnostics,
) {
	summary := "Cannot retire the sources of " + plan.Name.String()
	work := r.afterCutover(ctx, plan, state)
	cutover := state.cutoverRecord(ctx, prior)
	err := r.retireAll(ctx, lock, plan, work, cutover, diags)
	for tries := 1; errors.Is(err, removal.ErrChangedSinceCompared) && tries < retireTries; tries++ {
		err = r.retireAll(ctx, lock, plan, work, cutover, diags)
	}
	if err != nil {
		diags.Append(failure(summary, err))
		return
	}
	if plan.Copied.IsUnknown() { // no source was left to count
		plan.keepCounts(state)
	}
	if err := work.RemoveLedger(ctx, cutover); err != nil {
		diags.Append(diagnose.Failure(summary, fmt.Errorf("the sources are gone, but not the ledger: %w", err)))
	}
}

func (r *migrationResource) retireAll(
	ctx context.Context, lock *lifecycle.Lock,
	plan *model, work migration.Migration, cutover migration.Record, diags *diag.Diagnostics,
) error {
	left, err := r.client.Databases(ctx, work.Sources)
	if err != nil || len(left) == 0 {
		return err
	}
	archiver, err := r.storage.Archiver(plan.ArchiveURL.ValueString(), work.Progress)
	if err != nil {
		return err
	}

	result, compared, err := work.CheckRetirable(ctx, cutover)
	if err != nil {
		return err
	}
	diags.Append(lateWarning(plan, result))
	if plan.Copied.IsUnknown() {
		plan.countsFrom(ctx, result, diags)
	}

	names := slices.Sorted(maps.Keys(compared))
	outcomes, err := parallel.Map(ctx, names, func(name string) (removal.Outcome, error) {
		target := lock.Target(name)
		target.Compared = compared[name]
		outcome, err := r.remover.Retire(ctx, target, archiver)
		if err != nil {
			return outcome, fmt.Errorf("%q stays, and the next apply tries again: %w", name, err)
		}
		return outcome, nil
	})
	for i, outcome := range outcomes {
		diags.Append(lifecycle.WarnOfWeakerChecks(names[i], outcome)...)
	}
	return err
}
