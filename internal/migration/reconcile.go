package migration

import (
	"context"
	"maps"
	"slices"
)

// reconcile reads documents afresh, and makes the targets agree with them. No write may be in flight.
func (r *run) reconcile(ctx context.Context, doubts []doubt) error {
	return gathering[[]doubt]{read: r.fetchPlaced, use: r.reconcileBatch}.run(ctx, bySource(doubts))
}

// bySource groups doubts, and merges those of one document.
func bySource(doubts []doubt) [][]doubt {
	revs := map[address][]string{}
	for _, doubted := range doubts {
		revs[doubted.from] = append(revs[doubted.from], doubted.revs...)
	}
	var groups [][]doubt
	for key, ids := range idsByDatabase(slices.Collect(maps.Keys(revs))) {
		var group []doubt
		for _, id := range ids {
			from := address{Database: key, ID: id}
			group = append(group, doubt{from: from, revs: revs[from]})
		}
		groups = append(groups, group)
	}
	return groups
}

// reconcileBatch moves together the documents whose places are free, and then the others one by one.
func (r *run) reconcileBatch(ctx context.Context, next batch) error {
	r.read += int64(len(next.documents))
	var moves []*move
	var contested []address
	claimed := map[address]bool{}
	for _, fetched := range next.documents {
		planned, err := r.newMove(fetched)
		if err != nil {
			return err
		}
		if r.stage == copying && r.ledger.trusts(planned.was, fetched.revs()) {
			continue // a lagging copy showed it
		}
		rivals, err := r.rivalsOf(planned.document)
		if err != nil {
			return err
		}
		places := planned.document.places()
		if len(rivals) > 0 || slices.ContainsFunc(places, func(at address) bool { return claimed[at] }) {
			contested = append(contested, fetched.from)
			continue
		}
		for _, at := range places {
			claimed[at] = true
		}
		moves = append(moves, planned)
	}

	if err := r.makeMoves(ctx, moves); err != nil {
		return err
	}
	for _, from := range contested {
		if err := r.contest(ctx, from); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) newMove(fetched document) (*move, error) {
	was, err := r.ledger.index.entries.get(fetched.from)
	if err != nil {
		return nil, err
	}
	// A deleted document's tombstones go where its copy is.
	if fetched.isDeleted() && r.Place != "" && !r.rewrites() && was != nil && was.Place != nil {
		if _, isTarget := r.targets[was.Place.Database]; isTarget {
			fetched.place = was.Place
		}
	}

	planned := r.moveOf(fetched, was)
	isProof := r.stage == proving || r.stage == frozen
	if !isProof && was != nil && len(was.Leaves) > 0 && r.ledger.isWritten(was) {
		planned.keepUnchanged()
	}
	return planned, nil
}

// makeMoves records the moves, writes them, and from the proof on reads them back.
func (r *run) makeMoves(ctx context.Context, moves []*move) error {
	if len(moves) == 0 {
		return nil
	}
	var places []address
	for _, planned := range moves {
		places = append(places, planned.places()...)
	}
	found, err := r.readTargets(ctx, places)
	if err != nil {
		return err
	}

	if r.stage == late {
		moves = r.setAsideTouched(moves, found)
	}

	var writes []write
	for _, planned := range moves {
		if err := planned.plan(found, r.mayBury(planned.document)); err != nil {
			return err
		}
		if err := r.ledger.record(planned.entryBefore()); err != nil {
			return err
		}
		writes = append(writes, planned.writes...)
	}
	if err := r.commit(ctx, writes); err != nil {
		return err
	}

	if r.stage >= proving {
		if err := r.verifyMoves(ctx, moves, places); err != nil {
			return err
		}
	}
	return r.releaseCleared(ctx, moves)
}

// mayBury reports whether a document is sure, or as good as sure, never to need its former places again.
// With a single leaf, only another recipe can have moved it.
func (r *run) mayBury(moved document) bool {
	return r.stage >= frozen || r.stage == proving && len(moved.leaves) == 1
}

// commit stores the recorded entries, and then their writes.
func (r *run) commit(ctx context.Context, writes []write) error {
	if err := r.startStep(ctx, writes); err != nil {
		return err
	}
	return r.awaitWrites()
}

func (r *run) verifyMoves(ctx context.Context, moves []*move, places []address) error {
	found, err := r.readTargets(ctx, places)
	if err != nil {
		return err
	}
	for _, made := range moves {
		if err := made.verify(found); err != nil {
			return err
		}
	}
	return nil
}

// releaseCleared gives up the places that no longer hold a copy.
func (r *run) releaseCleared(ctx context.Context, moves []*move) error {
	moves = slices.DeleteFunc(moves, func(made *move) bool { return len(made.cleared) == 0 })
	if len(moves) == 0 {
		return nil
	}
	for _, made := range moves {
		if err := r.ledger.record(made.entryAfter()); err != nil {
			return err
		}
	}
	return r.commit(ctx, nil)
}
