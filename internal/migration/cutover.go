package migration

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-cloudant/internal/fence"
)

// Cutover fences the sources, and proves that the targets hold exactly their documents.
// After a failure, the sources take writes again.
func (m Migration) Cutover(ctx context.Context, earlier *Record) (Result, error) {
	r, err := m.open(ctx, earlier)
	if err != nil {
		return Result{}, err
	}
	defer r.close()

	isCutOver, err := r.isCutOver(ctx)
	if err != nil {
		return Result{}, err
	}
	if isCutOver {
		return r.takeOver()
	}
	result, err := r.cutOver(ctx)
	if err != nil {
		return Result{}, errors.Join(err, r.liftAfterFailure(ctx))
	}
	return result, nil
}

// cutOver does all that grows with the documents first, so that only the last changes are left for the fence.
func (r *run) cutOver(ctx context.Context) (Result, error) {
	// A cutover that was killed may have left some.
	if err := r.liftFences(ctx); err != nil {
		return Result{}, err
	}
	if err := r.startFromScratch(ctx); err != nil {
		return Result{}, err
	}
	if err := r.catchUp(ctx); err != nil {
		return Result{}, err
	}
	r.stage = proving
	if err := r.prove(ctx); err != nil {
		return Result{}, err
	}
	partitions, err := r.measurePartitions()
	if err != nil {
		return Result{}, err
	}
	if err := r.catchUp(ctx); err != nil {
		return Result{}, err
	}

	standing, err := r.prepareFences(ctx)
	if err != nil {
		return Result{}, err
	}
	if err := r.finishUnderFences(ctx, standing); err != nil {
		return Result{}, err
	}
	return r.finalResult(partitions, standing), nil
}

// startFromScratch puts a cursor at the start of every copy. The proof does not rest on checkpoints.
func (r *run) startFromScratch(ctx context.Context) error {
	return r.eachSource(ctx, func(s *source) error {
		s.cursors = newCursors(s.info, s.set.Feeds)
		_, hasEntries := r.ledger.index.counts[keyOf(s.info)]
		s.cursors[0].wantsBodies.Store(!hasEntries)
		return s.set.RequireAll(true)
	})
}

func (r *run) finishUnderFences(ctx context.Context, standing map[*source]*fence.Fence) error {
	if err := r.catchUp(ctx); err != nil {
		return err
	}
	r.Progress(fmt.Sprintf("Migration %s is fencing its sources", r.Name))
	if err := r.eachSource(ctx, func(s *source) error { return standing[s].Raise(ctx) }); err != nil {
		return err
	}
	if err := r.eachSource(ctx, func(s *source) error { return standing[s].Confirm(ctx) }); err != nil {
		return err
	}

	r.stage = frozen
	if err := r.catchUp(ctx); err != nil {
		return err
	}
	if err := r.settle(ctx); err != nil {
		return err
	}
	if err := r.describeAgain(ctx); err != nil {
		return err
	}
	return r.ledger.setFences(ctx, fences{Sources: r.Sources, AreFinal: true})
}

// describeAgain notes the sources as they are under their fences, and sees that no database was made again.
func (r *run) describeAgain(ctx context.Context) error {
	infos, err := r.describe(ctx, "database", slices.Concat(r.Sources, r.Targets))
	if err != nil {
		return err
	}
	for name, info := range infos {
		s, isSource := r.sources[keyOf(info)]
		_, isTarget := r.targets[keyOf(info)]
		if !isSource && !isTarget {
			return fmt.Errorf("%q was deleted and made again during the cutover; apply again", name)
		}
		if isSource {
			s.info = info
		}
	}
	return nil
}

// takeOver records a cutover that finished in a run whose state was not saved.
// The application may be using the targets by now, so nothing is written to them.
func (r *run) takeOver() (Result, error) {
	for key, s := range r.sources {
		if !slices.Contains(r.ledger.fences.Sources, s.info.Name) {
			delete(r.sources, key)
		}
	}
	partitions, err := r.measurePartitions()
	return r.result(partitions), err
}

func (r *run) finalResult(partitions Partitions, standing map[*source]*fence.Fence) Result {
	result := r.result(partitions)
	for s, raised := range standing {
		result.FencedByName = result.FencedByName || raised.ByName
		if s.set.Weak != "" {
			result.WeakCheck = s.set.Weak
		}
	}
	return result
}
