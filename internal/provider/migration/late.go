package migration

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/private"
)

// lapsesKey passes what a refresh found of the fenced sources on to the plan.
// The plan does not look itself: it is made again at apply, and must then come out the same.
const lapsesKey private.Key[migration.Lapses] = "lapses"

// afterCutover returns the migration of those of the state's fenced sources that a plan still has.
func (r *migrationResource) afterCutover(ctx context.Context, plan, state *model) migration.Migration {
	work := r.toMigration(ctx, plan)
	work.Sources = plan.retirable(ctx, state.fenced())
	return work
}

// watch records which sources have changed, or lost their fence, since the cutover.
func (r *migrationResource) watch(ctx context.Context, state *model, next private.State, diags *diag.Diagnostics) error {
	if state.phase() != cutoverPhase {
		return nil
	}
	lapses, record, err := r.afterCutover(ctx, state, state).Watch(ctx, state.cutoverRecord(ctx, next))
	if cloudant.IsNotFound(err) {
		return errors.New("a source was deleted just now; plan again") // its "not found" is not the migration's
	}
	if err != nil {
		return err
	}
	diags.Append(recordKey.Set(ctx, next, &record)...)
	diags.Append(lapsesKey.Set(ctx, next, &lapses)...)
	return nil
}

// planLateWrites plans an update if a source that the plan still has needs one.
func planLateWrites(ctx context.Context, prior private.State, plan, state *model, diags *diag.Diagnostics) {
	lapses := lapsesKey.Get(ctx, prior)
	if lapses == nil {
		return
	}
	watched := plan.retirable(ctx, state.fenced())
	if madeAgain := nameset.Among(lapses.MadeAgain, watched); len(madeAgain) > 0 {
		diags.Append(diagnose.Invalid(sourcesPath, migration.MadeAgainError(madeAgain[0])))
		return
	}

	written := nameset.Among(lapses.Written, watched)
	unfenced := nameset.Among(lapses.Unfenced, watched)
	if len(written)+len(unfenced) > 0 {
		plan.forgetCounts(ctx)
		diags.Append(lapseWarning(plan, written, unfenced))
	}
}

// copyLateWrites fences the sources again, and fills in the plan's unknowns.
func (r *migrationResource) copyLateWrites(
	ctx context.Context, plan, state *model, next private.State, diags *diag.Diagnostics,
) {
	result, err := r.afterCutover(ctx, plan, state).CopyLateWrites(ctx, state.cutoverRecord(ctx, next))
	if err != nil {
		diags.Append(failure(plan.failureSummary(), err))
		return
	}
	plan.countsFrom(ctx, result, diags)
	diags.Append(lateWarning(plan, result))
	diags.Append(weakerCheckWarnings(plan, result)...)
	diags.Append(recordKey.Set(ctx, next, &result.Record)...)
	diags.Append(lapsesKey.Set(ctx, next, nil)...)
}
