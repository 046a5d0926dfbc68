package backup

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/values"
)

// checkPatterns refuses a new pattern that matches nothing. Those that were applied are left to the apply,
// which backs up the rest first.
func (r *backupResource) checkPatterns(ctx context.Context, plan, state *model) diag.Diagnostics {
	if r.client == nil || !values.AllKnown(ctx, plan.Databases, plan.ExcludeDatabases) {
		return nil
	}
	added := plan.patterns()
	newlyExcluded := added.Exclude
	if state != nil {
		added.Include = nameset.Without(added.Include, state.patterns().Include)
		newlyExcluded = nameset.Without(added.Exclude, state.patterns().Exclude)
	}
	planned, areAllNamed := r.tally.Planned()
	if len(added.Include)+len(newlyExcluded) == 0 || !areAllNamed {
		return nil
	}
	existing, err := r.client.KnownDatabases(ctx)
	if err != nil {
		return nil // the credentials may reach only the databases that are named
	}

	names := slices.Concat(existing, planned)
	diags := refuseUnmatched(added.Unmatched(names))
	for _, pattern := range newlyExcluded {
		if !slices.ContainsFunc(names, func(name string) bool { return nameset.Matches([]string{pattern}, name) }) {
			diags.AddAttributeWarning(excludeDatabasesPath, "An exclusion matches no database: "+pattern,
				fmt.Sprintf("No database matches %q today. If it has a typo, what it was meant to leave out is backed up.", pattern))
		}
	}
	return diags
}

func refuseUnmatched(patterns []string) diag.Diagnostics {
	var diags diag.Diagnostics
	for _, pattern := range patterns {
		diags.Append(diagnose.Invalid(databasesPath, archive.ExplainUnmatched(pattern)))
	}
	return diags
}

// backUpAccount fills in the plan's unknowns, also where some databases fail. It reports whether it got that far.
func (j job) backUpAccount(ctx context.Context) bool {
	begun := time.Now().UTC()
	result, err := archive.AccountBackup{
		Archiver: j.archiver,
		Patterns: j.plan.patterns(),
		Options:  j.options,
		Previous: j.previous,
		Keeping:  j.keeping,
		Lock: func(ctx context.Context, database string) (func(), error) {
			return j.gate.Await(ctx, lifecycle.DatabaseLock(database))
		},
	}.Run(ctx)
	if err != nil {
		j.diags.Append(diagnose.Failure(j.plan.failureSummary(), err))
		return false
	}

	j.plan.CreatedAt = types.StringValue(begun.Format(time.RFC3339))
	j.plan.fromOutcomes(ctx, result.Outcomes, j.state, j.diags)
	j.report(ctx, result.Outcomes)
	j.diags.Append(refuseUnmatched(result.Unmatched)...)
	return true
}

// report says what went wrong with each database. Hundreds may share one cause, so only a few of each kind are spelt out.
func (j job) report(ctx context.Context, outcomes []archive.Outcome) {
	var failures, damage, unencrypted, unpruned, undecided findings
	var unread []string
	for _, outcome := range outcomes {
		name := outcome.Name
		failures.add(name, diagnose.Failure(fmt.Sprintf("Cannot back up %q", name), outcome.Err))
		damage.add(name, damageWarning(outcome.Backup))
		unencrypted.add(name, unencryptedWarning(outcome.Backup))
		unpruned.add(name, pruneFailureWarning(name, outcome.PruneErr))
		undecided.add(name, undecidedWarning(name, outcome.Pruning.Undecided))
		if outcome.Backup.Database.SecurityUnread {
			unread = append(unread, name)
		}
	}
	for _, found := range []findings{failures, damage, unencrypted, unpruned, undecided} {
		j.diags.Append(found.abridged()...)
	}
	j.diags.Append(warnOnceOfAccess(ctx, diagnose.List(unread), archive.Access{SecurityUnread: len(unread) > 0}, j.private)...)
}

// findings are diagnostics of one kind, each about another database.
type findings struct {
	first diag.Diagnostics
	// others are the databases past maxFaults.
	others []string
}

func (f *findings) add(database string, found diag.Diagnostic) {
	switch {
	case found == nil:
	case len(f.first) < maxFaults:
		f.first.Append(found)
	default:
		f.others = append(f.others, database)
	}
}

func (f *findings) abridged() diag.Diagnostics {
	if len(f.others) == 0 {
		return f.first
	}
	last := f.first[maxFaults-1]
	detail := fmt.Sprintf("%s\n\nLikewise %s.", last.Detail(), diagnose.List(f.others))
	if last.Severity() == diag.SeverityError {
		return append(f.first[:maxFaults-1], diag.NewErrorDiagnostic(last.Summary(), detail))
	}
	return append(f.first[:maxFaults-1], diag.NewWarningDiagnostic(last.Summary(), detail))
}
