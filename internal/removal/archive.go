package removal

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/fence"
)

// ArchiveAndDelete fences a database, archives it, and deletes it once the archive was read back
// with every revision that any copy has. After a failure, the database is whole and writable.
func (r Remover) ArchiveAndDelete(
	ctx context.Context, target Target, archiver archive.Archiver, reason archive.Reason,
) (Outcome, error) {
	info, err := r.identify(ctx, target)
	if err != nil {
		return Outcome{}, cloudant.IgnoreNotFound(err)
	}

	// Listing first also finds a bad store before any write is refused.
	earlier, err := archiver.LastExpiry(ctx, target.Name)
	if err != nil {
		return Outcome{}, errors.Join(err, r.Unfence(ctx, target.Name))
	}

	keeper := &archiving{
		archiver: archiver,
		database: info,
		reason:   reason,
		earlier:  earlier,
	}
	deletion := fencedRun{
		Remover:   r,
		target:    target,
		database:  info,
		kind:      fence.Archive,
		safeguard: keeper,
	}
	outcome, err := deletion.run(ctx)
	if err == nil {
		outcome.Archive = keeper.archive.At.String()
	}
	return outcome, err
}

// archiving is the safeguard of a database whose contents go into an archive.
type archiving struct {
	archiver archive.Archiver
	database cloudant.Database
	reason   archive.Reason
	// earlier is the archive of a run that was killed before its DELETE, until it has been tried.
	earlier *archive.Archive

	// archive is the one that secure has settled on, and isNew says whether this run made it.
	archive archive.Archive
	isNew   bool
}

func (a *archiving) secure(
	ctx context.Context, set copies.Set, check func(copies.Readings) error,
) (copies.Readings, error) {
	if readings := a.tryEarlier(ctx, set); readings != nil {
		return readings, nil
	}

	draft, err := a.archiver.Draft(ctx, a.database.Name, set)
	if err != nil {
		return nil, err
	}
	if err := a.checkDraft(ctx, draft, check); err != nil {
		a.archiver.Discard(ctx, draft.Archive)
		return nil, err
	}

	if a.archive, err = a.archiver.Finish(ctx, draft, a.reason); err != nil {
		return nil, err
	}
	a.isNew = true
	a.archiver.Progress(fmt.Sprintf("Deleting %s, which is safe in %s", a.database.Name, a.archive.At))
	return draft.Readings, nil
}

// checkDraft fails unless a draft has all that the copies hold, and will last.
func (a *archiving) checkDraft(ctx context.Context, draft archive.Draft, check func(copies.Readings) error) error {
	if err := a.archiver.CheckLasts(ctx, draft.Archive); err != nil {
		return err
	}
	if draft.Readings.AllHold(draft.Holds) {
		return check(draft.Readings)
	}
	return cmp.Or(draft.Readings.AwaitAgreement(ctx), copies.ErrChanged)
}

// tryEarlier returns the readings of the copies if the earlier archive holds just what each of them does.
// Whatever else is the matter with that archive, a new one is made.
func (a *archiving) tryEarlier(ctx context.Context, set copies.Set) copies.Readings {
	earlier := a.earlier
	a.earlier = nil
	if earlier == nil || earlier.Database.CreationID != a.database.CreationID {
		return nil
	}
	security, err := a.archiver.Client.Security(ctx, a.database.Name)
	if err != nil || !security.Equal(earlier.Database.Security) || a.archiver.CheckLasts(ctx, *earlier) != nil {
		return nil
	}

	held, err := earlier.ReadBack(ctx, a.archiver.Store)
	if err != nil {
		return nil
	}
	readings, err := copies.Read(ctx, set.Feeds)
	if err != nil || !readings.AllHold(held) {
		return nil
	}
	a.archive = *earlier
	return readings
}

func (a *archiving) withdraw(ctx context.Context) {
	if a.isNew {
		a.archiver.Discard(ctx, a.archive)
	}
}
