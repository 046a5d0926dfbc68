package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/hcltext"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/removal"
)

// Remover deletes the databases of destroyed resources, and remembers them for the rest of the apply.
type Remover struct {
	removal.Remover
	tally    *rules.Tally
	archiver ArchiverAt

	deleted sync.Map
}

// ArchiverAt returns an archiver that writes below a URL.
type ArchiverAt func(url string, progress func(message string)) (archive.Archiver, error)

// NewRemover returns a remover that has deleted nothing.
func NewRemover(remover removal.Remover, tally *rules.Tally, archiver ArchiverAt) *Remover {
	return &Remover{
		Remover:  remover,
		tally:    tally,
		archiver: archiver,
	}
}

// Destroy deletes a database that BeginDelete has let through, and frees its place in the tally.
// Without archive_on_destroy or force_destroy, it must be empty.
func (r *Remover) Destroy(ctx context.Context, lock *Lock, name string) (outcome removal.Outcome, err error) {
	switch contents := lock.object.Contents; {
	case contents.ArchiveURL != "":
		outcome, err = r.archiveAndDestroy(ctx, lock.Target(name), contents.ArchiveURL)
	case contents.ForceDestroy:
		err = r.Delete(ctx, lock.Target(name))
	default:
		outcome, err = r.DeleteIfEmpty(ctx, lock.Target(name))
	}
	if err != nil {
		return removal.Outcome{}, err
	}
	r.tally.Deleted(ctx, name)
	if !lock.isGone {
		r.deleted.Store(name, true)
	}
	return outcome, nil
}

func (r *Remover) archiveAndDestroy(ctx context.Context, target removal.Target, url string) (removal.Outcome, error) {
	archiver, err := r.archiver(url, func(message string) { tflog.Info(ctx, message) })
	if err != nil {
		return removal.Outcome{}, fmt.Errorf("archive_on_destroy cannot be used, so nothing was deleted: %w", err)
	}
	return r.ArchiveAndDelete(ctx, target, archiver, archive.Destroy)
}

// Retire deletes a migration's source by way of an archive, and frees its place in the tally.
func (r *Remover) Retire(ctx context.Context, target removal.Target, archiver archive.Archiver) (removal.Outcome, error) {
	outcome, err := r.ArchiveAndDelete(ctx, target, archiver, archive.Retire)
	if err == nil {
		r.tally.Deleted(ctx, target.Name)
	}
	return outcome, err
}

// HasDeleted reports whether this apply has deleted a database of that name.
func (r *Remover) HasDeleted(name string) bool {
	_, found := r.deleted.Load(name)
	return found
}

// Failure is diagnose.Failure, but gives the gate's own refusals their own summaries.
func Failure(summary string, err error) diag.Diagnostic {
	var holdsData *removal.HoldsDataError
	if errors.As(err, &holdsData) {
		return dataRefusal(map[string]int64{holdsData.Database: holdsData.Documents})
	}
	if other := asOtherAccount(err); other != nil {
		return otherAccountRefusal(other)
	}
	return diagnose.Failure(summary, err)
}

// WarnAfterDestroy is WarnOfWeakerChecks for a destroy. It also says where the archive is, since no state is left to.
func WarnAfterDestroy(database string, outcome removal.Outcome) diag.Diagnostics {
	diags := WarnOfWeakerChecks(database, outcome)
	if outcome.Archive != "" {
		diags.Append(diagnose.Warning("A database was archived and deleted: "+database,
			"To bring %q back, give a cloudant_database:\n\n  restore_from = %s",
			database, hcltext.String(outcome.Archive)))
	}
	return diags
}

// WarnOfWeakerChecks warns where a database was deleted with less than the full checks.
func WarnOfWeakerChecks(database string, outcome removal.Outcome) diag.Diagnostics {
	var diags diag.Diagnostics
	if outcome.WeakCheck != "" {
		diags.Append(diagnose.Warning("The check of copies was the weaker one: "+database,
			"%q was deleted without the full check, as allow_weaker_check lets it be: %s.",
			database, outcome.WeakCheck))
	}
	if outcome.FencedByName {
		diags.Append(diagnose.Warning("The fence may have reached a replica: "+database,
			"This server needed a fence that acts in any database named %q. If that database was "+
				"replicated, with its design documents, to one of the same name, the replica now refuses writes. "+
				"Its refusal names the document to delete.",
			database))
	}
	return diags
}
