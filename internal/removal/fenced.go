package removal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/fence"
	"terraform-provider-cloudant/internal/ownership"
)

const (
	// maxPasses bounds how often a database is read. A copy that catches up, a write that was under way,
	// or an administrator's design document, which passes the fence, means another pass.
	maxPasses   = 3
	liftTimeout = time.Minute
)

// ErrChangedSinceCompared says that a copy has changed since a Target's Compared.
var ErrChangedSinceCompared = errors.New("it was written to after it was compared with its copy; apply again")

// safeguard makes sure that deleting a fenced database loses nothing.
type safeguard interface {
	// secure returns readings of the copies, whose contents may all be deleted.
	// It fails with copies.ErrChanged if another pass may succeed. check says whether readings still hold.
	secure(ctx context.Context, set copies.Set, check func(copies.Readings) error) (copies.Readings, error)
	// withdraw undoes secure for a database that changed afterwards, and stays.
	withdraw(ctx context.Context)
}

// fencedRun is the one way to delete a database whose contents matter:
// stop its writes, read every copy, and delete it only if no copy has changed since.
type fencedRun struct {
	Remover
	target    Target
	database  cloudant.Database
	kind      fence.Kind
	safeguard safeguard

	fence *fence.Fence
	// deleteSent is set once a DELETE has gone out. From then on an archive may be all that is left.
	deleteSent bool
	outcome    Outcome
}

// run leaves the database whole and writable if it fails.
func (f *fencedRun) run(ctx context.Context) (Outcome, error) {
	set, err := f.findCopies(ctx)
	if err != nil {
		// A run that was killed may have left a fence.
		return Outcome{}, errors.Join(err, f.Unfence(ctx, f.target.Name))
	}

	ownership.NoteFence(ctx, f.Client.URL(), f.target.Name)
	if err := f.fenceAndDelete(ctx, set); err != nil {
		return Outcome{}, errors.Join(err, f.Unfence(ctx, f.target.Name))
	}
	ownership.ForgetFence(f.Client.URL(), f.target.Name)
	return f.outcome, nil
}

func (f *fencedRun) findCopies(ctx context.Context) (copies.Set, error) {
	set, err := copies.Find(ctx, f.Client, f.database)
	if err != nil {
		return copies.Set{}, err
	}
	f.outcome.WeakCheck = set.Doubt()
	return set, set.RequireAll(f.AllowWeakerCheck)
}

func (f *fencedRun) fenceAndDelete(ctx context.Context, set copies.Set) error {
	f.fence = f.kind.In(f.Client, f.database, set.Ranges)
	if err := f.fence.Raise(ctx); err != nil {
		return err
	}
	f.outcome.FencedByName = f.fence.ByName

	for passes := 1; ; passes++ {
		err := f.pass(ctx, set)
		isChanged := errors.Is(err, copies.ErrChanged)
		switch {
		case f.deleteSent, !isChanged && !errors.Is(err, copies.ErrCopyLost):
			return err
		case passes == maxPasses && isChanged:
			return fmt.Errorf("it changed during each of %d tries to read it: either a copy is still catching up, "+
				"or something writes design documents to it, which pass the fence", maxPasses)
		case passes == maxPasses:
			return err
		}

		if set, err = f.findCopies(ctx); err != nil {
			return err
		}
	}
}

// pass secures what the database holds, and deletes it if that is still all.
func (f *fencedRun) pass(ctx context.Context, set copies.Set) error {
	readings, err := f.safeguard.secure(ctx, set, func(readings copies.Readings) error {
		if err := f.fence.Confirm(ctx); err != nil {
			return err
		}
		return readings.CheckUnchanged(ctx)
	})
	if err != nil {
		return err
	}

	err = f.Client.DeleteDatabase(ctx, f.target.Name, func(ctx context.Context) error {
		err := f.checkLast(ctx, readings)
		f.deleteSent = f.deleteSent || err == nil
		return err
	})
	if err != nil && !f.deleteSent && errors.Is(err, copies.ErrChanged) {
		f.safeguard.withdraw(ctx)
	}
	return err
}

// checkLast proves that no copy can take a write, and then that none has taken one since it was read.
// A write that was under way may land at any time, so the last questions go out together.
func (f *fencedRun) checkLast(ctx context.Context, readings copies.Readings) error {
	checkErr := f.fence.Confirm(ctx)

	var identityErr, comparedErr error
	var asking sync.WaitGroup
	asking.Go(func() { _, identityErr = f.identify(ctx, f.target) })
	asking.Go(func() { comparedErr = f.target.Compared.CheckUnchanged(ctx) })
	if checkErr == nil {
		checkErr = readings.CheckUnchanged(ctx)
	}
	asking.Wait()

	if errors.Is(comparedErr, copies.ErrChanged) {
		comparedErr = ErrChangedSinceCompared
	}
	// An earlier attempt, whose reply was lost, may have taken the database away. That explains a failed check.
	return cmp.Or(identityErr, checkErr, comparedErr)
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
