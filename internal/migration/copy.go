package migration

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"terraform-provider-cloudant/internal/transfer"
)

// Copy copies what has changed since the last run, while the application goes on writing.
// earlier is the last apply's record, or nil.
func (m Migration) Copy(ctx context.Context, earlier *Record) (Result, error) {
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
		return Result{}, errors.New("an earlier run finished its cutover, and the sources are fenced; " +
			`set phase = "cutover" to record that. To go back, then destroy the migration`)
	}
	if err := r.begin(ctx, earlier); err != nil {
		return Result{}, err
	}

	if earlier != nil {
		for _, s := range r.sources {
			s.purges = earlier.Sources[s.info.Name].Purges
		}
	}
	if err := r.dropPurged(ctx); err != nil {
		return Result{}, err
	}
	r.resume()
	if err := r.catchUp(ctx); err != nil {
		return Result{}, err
	}
	if err := r.ledger.finish(ctx); err != nil {
		return Result{}, err
	}
	partitions, err := r.measurePartitions()
	if err != nil {
		return Result{}, err
	}
	result := r.result(partitions)
	result.Record.Needs, err = m.FindNeeds(ctx)
	return result, err
}

// resume puts each source's cursors where the ledger says that they were.
func (r *run) resume() {
	for key, s := range r.sources {
		feeds := s.set.Feeds
		if s.set.Weak != "" && r.stage == copying {
			feeds = feeds[:1] // the repeats are for a cutover
		}
		s.cursors = newCursors(s.info, feeds)
		for _, c := range s.cursors {
			if since, ok := r.ledger.reached[c.key()]; ok {
				c.Since = since
			}
		}
		_, hasEntries := r.ledger.index.counts[key]
		s.cursors[0].WantsBodies = !hasEntries && r.stage == copying && transfer.MostAreNew(s.info)
	}
}

// catchUp follows every feed to its end. A source's feeds take turns,
// so that the later ones find most of their rows in the ledger.
func (r *run) catchUp(ctx context.Context) error {
	for turn := 0; ; turn++ {
		var cursors []cursor
		for _, s := range r.sourcesInOrder() {
			if turn < len(s.cursors) {
				cursors = append(cursors, s.cursors[turn])
			}
		}
		if len(cursors) == 0 {
			return nil
		}
		if err := r.copyFeeds(ctx, cursors); err != nil {
			return err
		}
	}
}

func (r *run) copyFeeds(ctx context.Context, cursors []cursor) error {
	// Writes get the outer context: they outlast the reading, and a failed read need not undo them.
	use := func(_ context.Context, next batch) error { return r.copyBatch(ctx, next) }
	err := gathering[cursor]{read: r.follow, use: use, readBatch: r.Client.ReadBatch}.run(ctx, cursors)
	writeErr := r.awaitWrites()
	return cmp.Or(err, writeErr)
}

// copyBatch records a batch while the one before is still being written.
func (r *run) copyBatch(ctx context.Context, next batch) error {
	writes, contested, err := r.recordNew(ctx, next.documents)
	if err != nil {
		return err
	}
	if len(contested) < len(next.documents) {
		if err := r.startStep(ctx, writes); err != nil {
			return err
		}
	}
	r.read += int64(len(next.documents) - len(contested))

	if doubts := append(next.doubts, contested...); len(doubts) > 0 {
		if err := r.awaitWrites(); err != nil {
			return err
		}
		if err := r.reconcile(ctx, doubts); err != nil {
			return err
		}
	}

	reached := next.reached
	r.writer.Then(func() { r.ledger.recordReached(reached...) })
	if next.size() > 0 {
		r.Progress(fmt.Sprintf("Migration %s has copied or checked %d documents in this run", r.Name, r.read))
	}
	return nil
}

// recordNew enters the documents that are still new and whose places are still free, and returns the others.
func (r *run) recordNew(ctx context.Context, documents []document) (writes []write, contested []doubt, err error) {
	taken, err := r.findTaken(ctx, documents)
	if err != nil {
		return nil, nil, err
	}
	for _, next := range documents {
		isFree, err := r.isFree(next, taken)
		if err != nil {
			return nil, nil, err
		}
		if !isFree {
			contested = append(contested, doubt{from: next.from, revs: next.revs()})
			continue
		}
		planned := r.moveOf(next, nil)
		if err := planned.plan(stored{}, false); err != nil {
			return nil, nil, err
		}
		if err := r.ledger.record(planned.entryBefore()); err != nil {
			return nil, nil, err
		}
		writes = append(writes, planned.writes...)
	}
	return writes, contested, nil
}

func (r *run) isFree(next document, taken map[address]bool) (bool, error) {
	if recorded, err := r.ledger.index.entries.get(next.from); err != nil || recorded != nil {
		return false, err
	}
	for _, at := range next.places() {
		if reserved, err := r.ledger.index.reservations.get(at); err != nil || reserved != nil || taken[at] {
			return false, err
		}
	}
	return true, nil
}

// startStep stores the recorded entries, and starts on their writes.
func (r *run) startStep(ctx context.Context, writes []write) error {
	step, err := r.ledger.flush(ctx)
	if err != nil {
		return err
	}
	if err := r.startWrites(ctx, writes); err != nil {
		return err
	}
	r.writer.Then(func() { r.ledger.recordWritten(step) })
	return nil
}
