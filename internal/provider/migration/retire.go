package migration

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/removal"
)

// retirable returns those of the fenced databases that are still in sources.
// While sources is unknown, that may be any of them.
func (m *model) retirable(ctx context.Context, fenced []string) []string {
	if !values.AllKnown(ctx, m.Sources) {
		return fenced
	}
	return nameset.Without(fenced, nameset.Without(fenced, m.sources()))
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
	ctx context.Context, hold *lifecycle.Hold, plan *model, cutover migration.Record, diags *diag.Diagnostics,
) {
	summary := "Cannot retire the sources of " + plan.Name.String()
	if err := r.retireAll(ctx, hold, plan, cutover, diags); err != nil {
		diags.Append(lifecycle.Failure(summary, err))
		return
	}
	if err := plan.toMigration(ctx, r.client).RemoveLedger(ctx, cutover); err != nil {
		diags.Append(diagnose.Failure(summary, fmt.Errorf("the sources are gone, but not the ledger: %w", err)))
	}
}

func (r *migrationResource) retireAll(
	ctx context.Context, hold *lifecycle.Hold, plan *model, cutover migration.Record, diags *diag.Diagnostics,
) error {
	names := plan.retirable(ctx, cutover.SourceNames())
	left, err := r.client.Databases(ctx, names)
	if err != nil || len(left) == 0 {
		return err
	}
	work := plan.toMigration(ctx, r.client)
	archiver, err := r.storage.Archiver(plan.ArchiveURL.ValueString(), work.Progress)
	if err != nil {
		return err
	}

	err = work.CheckRetirable(ctx, cutover, left)
	if errors.Is(err, migration.ErrNoLedger) {
		diags.Append(diagnose.Warning("The sources were not compared with the copy",
			"The ledger of %s is gone. If a source took writes after the cutover, they are only in its archive.",
			plan.Name))
	} else if err != nil {
		return err
	}

	names = slices.Sorted(maps.Keys(left))
	outcomes, err := cloudant.Map(ctx, names, func(name string) (removal.Outcome, error) {
		outcome, err := r.remover.Retire(ctx, hold.Target(name), archiver)
		if err != nil {
			return outcome, fmt.Errorf("%q stays, and the next apply tries again: %w", name, err)
		}
		return outcome, nil
	})
	for i, outcome := range outcomes {
		diags.Append(lifecycle.Shortfalls(names[i], outcome)...)
	}
	return err
}
