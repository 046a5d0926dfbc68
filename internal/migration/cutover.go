package migration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/drift"
	"terraform-provider-cloudant/internal/fence"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/transfer"
)

// Cutover fences the sources, and proves that the targets hold exactly their documents.
// After a failure, the sources take writes again.
func (m Migration) Cutover(ctx context.Context, earlier *Record) (Result, error) {
	r, err := m.open(ctx, earlier)
	if err != nil {
		return Result{}, err
	}
	defer r.close(ctx)

	isCutOver, err := r.isCutOver(ctx)
	if err != nil {
		return Result{}, err
	}
	if isCutOver {
		return r.takeOver(ctx)
	}
	if err := r.begin(ctx, earlier); err != nil {
		return Result{}, err
	}
	result, err := r.cutOver(ctx)
	if err != nil {
		return Result{}, errors.Join(err, r.liftAfterFailure(ctx))
	}
	return result, nil
}

// cutOver does all that grows with the documents first, so that only the last changes are left for the fence.
func (r *run) cutOver(ctx context.Context) (Result, error) {
	r.startFromScratch()
	if err := r.requireEveryCopy(ctx); err != nil {
		return Result{}, err
	}
	if err := r.dropPurged(ctx); err != nil {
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

	// These come late, since the same apply may be writing an access list or ending a replication.
	if err := r.checkAccess(ctx); err != nil {
		return Result{}, err
	}
	if err := r.CheckReplications(ctx, false); err != nil {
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

// startFromScratch puts a cursor at the start of every copy. A proof does not rest on checkpoints.
func (r *run) startFromScratch() {
	for key, s := range r.sources {
		s.cursors = newCursors(s.info, s.set.Feeds)
		_, hasEntries := r.ledger.index.counts[key]
		s.cursors[0].WantsBodies = !hasEntries && r.stage != late && transfer.MostAreNew(s.info)
	}
}

func (r *run) requireEveryCopy(ctx context.Context) error {
	return r.eachSource(ctx, func(s *source) error { return s.set.RequireAll(r.AllowWeakerCheck) })
}

func (r *run) finishUnderFences(ctx context.Context, standing map[*source]*fence.Fence) error {
	if err := r.catchUp(ctx); err != nil {
		return err
	}
	r.Progress(fmt.Sprintf("Migration %s is fencing its sources", r.Name))
	if err := r.raiseFences(ctx, standing); err != nil {
		return err
	}

	r.stage = frozen
	if err := r.dropPurged(ctx); err != nil {
		return err
	}
	if err := r.catchUp(ctx); err != nil {
		return err
	}
	if err := r.settle(ctx); err != nil {
		return err
	}
	return r.ledger.setFences(ctx, fences{Sources: r.Sources, AreFinal: true})
}

// describeAgain notes the sources as they are under their fences, and sees that no database was made again.
// It comes before the last look at the fences and the rows, so that whatever that misses shows as a change.
func (r *run) describeAgain(ctx context.Context) error {
	infos, targets, err := r.describe(ctx)
	if err != nil {
		return err
	}
	maps.Copy(infos, targets)
	marks, err := drift.Marks(ctx, r.Client, r.Sources)
	if err != nil {
		return err
	}

	for name, info := range infos {
		s, isSource := r.sources[keyOf(info)]
		_, isTarget := r.targets[keyOf(info)]
		if !isSource && !isTarget {
			return fmt.Errorf("%q was deleted and made again during this run; apply again", name)
		}
		if isSource {
			s.info = info
			s.mark = marks[name]
		}
	}
	return nil
}

// takeOver records a cutover that finished in another run. The application may be using the targets by now.
func (r *run) takeOver(ctx context.Context) (Result, error) {
	for key, s := range r.sources {
		if !slices.Contains(r.ledger.fences.Sources, s.info.Name) {
			delete(r.sources, key)
		}
	}
	r.Sources = nameset.Among(r.Sources, r.ledger.fences.Sources)
	return r.copyLateWrites(ctx, Record{}, r.resume)
}

func (r *run) finalResult(partitions Partitions, standing map[*source]*fence.Fence, others ...databaseKey) Result {
	result := r.result(partitions, others...)
	for s, raised := range standing {
		result.FencedByName = result.FencedByName || raised.ByName
		result.WeakCheck = cmp.Or(result.WeakCheck, s.set.Doubt())
	}
	return result
}
