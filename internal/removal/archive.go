package removal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/fence"
	"terraform-provider-cloudant/internal/ownership"
)

const (
	// maxPasses bounds how often a database is archived. A copy that catches up,
	// or an administrator's design document, which passes the fence, means another pass.
	maxPasses   = 3
	liftTimeout = time.Minute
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
	run := archiving{
		Remover:  r,
		target:   target,
		database: info,
		archiver: archiver,
		reason:   reason,
	}

	ownership.NoteFence(ctx, r.Client.URL(), target.Name)
	if err := run.fenceArchiveAndDelete(ctx); err != nil {
		return Outcome{}, errors.Join(err, r.Unfence(ctx, target.Name))
	}
	ownership.ForgetFence(r.Client.URL(), target.Name)
	return run.outcome, nil
}

// Unfence lifts any fence from a database that stays. It does so even after the context has ended.
func (r Remover) Unfence(ctx context.Context, database string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), liftTimeout)
	defer cancel()
	if err := fence.Archive.Lift(ctx, r.Client, database); err != nil {
		return fmt.Errorf("%q may still refuse writes, until the next apply or until you delete its %s: %w",
			database, fence.ID, err)
	}
	ownership.ForgetFence(r.Client.URL(), database)
	return nil
}

// archiving is one run of ArchiveAndDelete.
type archiving struct {
	Remover
	target   Target
	database cloudant.Database
	archiver archive.Archiver
	reason   archive.Reason

	fence *fence.Fence
	// earlier is the archive of a run that was killed before its DELETE, until it has been tried.
	earlier *archive.Archive
	// deleteSent is set once a DELETE has gone out. From then on the archive may be all that is left.
	deleteSent bool
	outcome    Outcome
}

func (a *archiving) fenceArchiveAndDelete(ctx context.Context) (err error) {
	// Listing first also finds a bad store before any write is refused.
	a.earlier, err = a.archiver.LastExpiry(ctx, a.target.Name)
	if err != nil {
		return err
	}
	a.fence = fence.Archive.In(a.Client, a.database, a.database.Ranges())
	if err := a.fence.Raise(ctx); err != nil {
		return err
	}
	a.outcome.FencedByName = a.fence.ByName

	for range maxPasses {
		err = a.pass(ctx)
		mayPassNextTime := errors.Is(err, copies.ErrChanged) || errors.Is(err, copies.ErrCopyLost)
		if !mayPassNextTime || a.deleteSent {
			return err
		}
	}
	if errors.Is(err, copies.ErrChanged) {
		return fmt.Errorf("it changed during each of %d tries to archive it: either a copy is still catching up, "+
			"or something writes design documents to it, which pass the fence", maxPasses)
	}
	return err
}

// pass archives the database once, and deletes it if the archive is whole.
func (a *archiving) pass(ctx context.Context) error {
	set, err := copies.Find(ctx, a.Client, a.database)
	if err != nil {
		return err
	}
	if err := set.RequireAll(true); err != nil {
		return err
	}
	a.outcome.WeakCheck = set.Weak
	if readings := a.tryEarlier(ctx, set); readings != nil {
		return a.deleteIfUnchanged(ctx, readings)
	}

	draft, err := a.archiver.Draft(ctx, a.target.Name, set)
	if err != nil {
		return err
	}
	if !draft.Readings.AllHold(draft.Holds) {
		a.archiver.Discard(ctx, draft.Archive)
		if err := draft.Readings.AwaitAgreement(ctx); err != nil {
			return err
		}
		return copies.ErrChanged
	}
	if err := a.checkUnchanged(ctx, draft.Readings); err != nil {
		a.archiver.Discard(ctx, draft.Archive)
		return err
	}

	made, err := a.archiver.Finish(ctx, draft, a.reason)
	if err != nil {
		return err
	}
	a.outcome.Archive = made.At.String()
	a.archiver.Progress(fmt.Sprintf("Deleting %s, which is safe in %s", a.target.Name, made.At))
	err = a.deleteIfUnchanged(ctx, draft.Readings)
	if errors.Is(err, copies.ErrChanged) && !a.deleteSent {
		a.archiver.Discard(ctx, made)
	}
	return err
}

// tryEarlier returns the readings of the copies if the earlier archive holds just what each of them does.
// Whatever else is the matter with that archive, a new one is made.
func (a *archiving) tryEarlier(ctx context.Context, set copies.Set) copies.Readings {
	earlier := a.earlier
	a.earlier = nil
	if earlier == nil || earlier.Database.CreationID != a.database.CreationID {
		return nil
	}
	security, err := a.Client.Security(ctx, a.target.Name)
	if err != nil || !security.Equal(earlier.Database.Security) {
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
	a.outcome.Archive = earlier.At.String()
	return readings
}

func (a *archiving) deleteIfUnchanged(ctx context.Context, readings copies.Readings) error {
	return a.delete(ctx, a.target, func(ctx context.Context) error {
		err := a.checkUnchanged(ctx, readings)
		a.deleteSent = a.deleteSent || err == nil
		return err
	})
}

// checkUnchanged proves that no copy can take a write, and then that none has taken one since it was read.
func (a *archiving) checkUnchanged(ctx context.Context, readings copies.Readings) error {
	if err := a.fence.Confirm(ctx); err != nil {
		return err
	}
	return readings.CheckUnchanged(ctx)
}
