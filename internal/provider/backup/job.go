package backup

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/private"
)

// job is one apply of a cloudant_backup that is due.
type job struct {
	plan *model
	// state is nil in a create.
	state    *model
	private  private.State
	diags    *diag.Diagnostics
	gate     *lifecycle.Gate
	archiver archive.Archiver
	options  archive.BackupOptions
	previous map[string]objectstore.Location
	keeping  archive.Keeping
}

// backUp takes the backups, and only then prunes. It reports whether it has filled in the plan's unknowns.
func (r *backupResource) backUp(ctx context.Context, plan, state *model, next private.State, diags *diag.Diagnostics) bool {
	archiver, err := r.storage.Archiver(plan.ArchiveURL.ValueString(), func(message string) { tflog.Info(ctx, message) })
	if err != nil {
		diags.Append(diagnose.Failure(plan.failureSummary(), err))
		return false
	}
	self := takerIn(ctx, next, state != nil, diags)
	work := job{
		plan:     plan,
		state:    state,
		private:  next,
		diags:    diags,
		gate:     r.gate,
		archiver: archiver,
		options:  plan.toOptions(self),
		previous: state.previous(ctx, diags),
		keeping:  plan.keeping(state),
	}
	work.keeping.Inherits = self.Inherits
	if plan.isOfAccount() {
		return work.backUpAccount(ctx)
	}
	return work.backUpDatabase(ctx)
}

func (j job) backUpDatabase(ctx context.Context) bool {
	name := j.plan.Database.ValueString()
	j.options.Previous = j.previous[name]
	made, err := j.archiver.Backup(ctx, name, j.options)
	if err != nil {
		j.diags.Append(diagnose.Failure(j.plan.failureSummary(), err))
		return false
	}
	j.plan.fromArchive(made.Archive)
	j.archiver.Progress(describeBackup(made.Archive))
	j.diags.Append(damageWarning(made), unencryptedWarning(made))
	j.diags.Append(warnOnceOfAccess(ctx, name, made.Database.Access, j.private)...)

	if j.keeping.Days > 0 {
		pruning, err := j.archiver.Prune(ctx, made.Archive, j.keeping)
		j.diags.Append(pruneFailureWarning(name, err))
		j.diags.Append(undecidedWarning(name, pruning.Undecided))
	}
	return true
}
