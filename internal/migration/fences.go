package migration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/drift"
	"terraform-provider-cloudant/internal/fence"
	"terraform-provider-cloudant/internal/parallel"
)

// liftTimeout allows for a few hundred sources at the pace of Cloudant's smallest plan.
const liftTimeout = 10 * time.Minute

// newFences returns a fence for each source, which is not raised yet.
func (r *run) newFences() map[*source]*fence.Fence {
	all := map[*source]*fence.Fence{}
	for _, s := range r.sources {
		all[s] = r.fence().In(r.Client, s.info, s.set.Ranges)
	}
	return all
}

// prepareFences notes the fences in the ledger, and writes them so that they refuse nothing yet.
func (r *run) prepareFences(ctx context.Context) (map[*source]*fence.Fence, error) {
	if err := r.ledger.setFences(ctx, fences{Sources: r.Sources}); err != nil {
		return nil, err
	}
	prepared := r.newFences()
	return prepared, r.eachSource(ctx, func(s *source) error { return prepared[s].Prepare(ctx) })
}

// raiseFences returns once every source refuses writes, and most of those under way have landed.
// Lifting a fence changes its database, so one that stands as it did before its proof needs no second proof.
func (r *run) raiseFences(ctx context.Context, standing map[*source]*fence.Fence) error {
	eachFence := func(step func(*fence.Fence, context.Context) error) error {
		return r.eachSource(ctx, func(s *source) error { return step(standing[s], ctx) })
	}
	if err := eachFence((*fence.Fence).SetFlag); err != nil {
		return err
	}
	if err := r.describeAgain(ctx); err != nil {
		return err
	}
	beforeProof := map[*source]drift.Mark{}
	for s := range standing {
		beforeProof[s] = s.mark
	}

	if err := eachFence((*fence.Fence).Raise); err != nil {
		return err
	}
	if err := eachFence((*fence.Fence).AwaitLanding); err != nil {
		return err
	}
	if err := r.describeAgain(ctx); err != nil {
		return err
	}
	return r.eachSource(ctx, func(s *source) error {
		if s.mark.Equal(beforeProof[s]) {
			return nil
		}
		return standing[s].Confirm(ctx)
	})
}

// liftFences lifts those that the ledger knows of.
func (r *run) liftFences(ctx context.Context) error {
	if len(r.ledger.fences.Sources) == 0 {
		return nil
	}
	if err := r.turn.check(ctx); err != nil {
		return err
	}
	if err := r.lift(ctx, r.ledger.fences.Sources); err != nil {
		return err
	}
	return r.ledger.setFences(ctx, fences{})
}

// liftAfterFailure lifts the fences even after the context has ended.
// It leaves the ledger alone, whose next page may be half made.
func (r *run) liftAfterFailure(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), liftTimeout)
	defer cancel()
	if len(r.ledger.fences.Sources) == 0 {
		return nil
	}
	if !r.turn.isHeld(ctx) {
		return errors.New("its fences were left as they are, since they may be another run's by now")
	}
	return r.lift(ctx, r.ledger.fences.Sources)
}

// ErrOthersCutover says that the fences are those of a cutover which this state does not know of.
var ErrOthersCutover = errors.New("another run finished its cutover")

// Undo lets sources take writes again. isCutOver says whether the state has a cutover of its own.
func (m Migration) Undo(ctx context.Context, earlier *Record, isCutOver bool) error {
	if len(m.Sources) == 0 {
		return nil
	}
	home, err := m.findShelf(ctx, earlier)
	if err != nil {
		return err
	}
	held, err := takeTurn(ctx, home)
	if cloudant.IsNotFound(err) {
		return m.lift(ctx, m.Sources) // without its target, no run can be at work
	}
	if err != nil {
		return err
	}
	defer held.end(ctx)

	if !isCutOver {
		var last fences
		_, err := home.readAll(ctx, func(read page) error {
			last = *cmp.Or(read.Fences, &last)
			return nil
		})
		if err != nil {
			return err
		}
		isOthers, err := m.standAfterCutover(ctx, last)
		if err != nil || isOthers {
			return cmp.Or(err, ErrOthersCutover)
		}
	}
	return m.lift(ctx, m.Sources)
}

func (m Migration) lift(ctx context.Context, sources []string) error {
	kind := m.fence()
	return parallel.Each(ctx, sources, func(name string) error {
		if err := kind.Lift(ctx, m.Client, name); err != nil {
			return fmt.Errorf("%q may still refuse writes, until the next apply or until you delete its %s: %w",
				name, kind.ID, err)
		}
		return nil
	})
}

// isCutOver reports whether an earlier cutover finished, and was not undone by a destroy.
func (r *run) isCutOver(ctx context.Context) (bool, error) {
	return r.standAfterCutover(ctx, r.ledger.fences)
}

// standAfterCutover goes by the fences' documents. A destroy deletes them, and a new access list does not.
func (m Migration) standAfterCutover(ctx context.Context, recorded fences) (bool, error) {
	if !recorded.AreFinal {
		return false, nil
	}
	standing, err := parallel.Map(ctx, recorded.Sources, func(name string) (bool, error) {
		stored, err := m.Client.FindDocument(ctx, name, m.fence().ID)
		return stored.Exists(), err
	})
	return slices.Contains(standing, true), err
}
