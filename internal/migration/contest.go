package migration

import (
	"context"
	"slices"

	"terraform-provider-cloudant/internal/transfer"
)

// rivalOf returns the entry of another document that holds a move's place, or nil.
func (r *run) rivalOf(planned *move) (*entry, error) {
	if planned.document.place == nil {
		return nil, nil
	}
	reserved, err := r.ledger.index.reservations.get(*planned.document.place)
	if err != nil || reserved == nil || reserved.From == planned.document.from {
		return nil, err
	}
	return r.ledger.index.entries.get(reserved.From)
}

// contest moves a document whose place the ledger has for another. The ledger may
// be behind, so both are read afresh, and only then is it a collision.
func (r *run) contest(ctx context.Context, from address) error {
	claimant, err := r.fetchOne(ctx, from)
	if err != nil {
		return err
	}
	planned, err := r.newMove(claimant)
	if err != nil {
		return err
	}
	rival, err := r.rivalOf(planned)
	switch {
	case err != nil:
		return err
	case rival == nil:
		// It has moved on meanwhile.
	case claimant.isDeleted():
		planned.document.place = nil
	default:
		if err := r.evict(ctx, rival, claimant); err != nil {
			return err
		}
	}
	return r.makeMoves(ctx, []*move{planned})
}

// evict frees a claimant's place of a rival that no longer belongs there.
// The rival has changed, so its feed brings it up again.
func (r *run) evict(ctx context.Context, rival *entry, claimant document) error {
	at := *claimant.place
	found, err := r.readTargets(ctx, []address{at})
	if err != nil {
		return err
	}
	// Two documents with the same content have the same first revision.
	inTheWay := slices.DeleteFunc(found.live(at), claimant.has)

	if _, isSource := r.sources[rival.From.Database]; isSource {
		err = r.clearCopy(ctx, rival, claimant, inTheWay)
	} else if len(inTheWay) > 0 {
		// The copy of a database that is no longer a source may be all that is left of it.
		err = collision(rival.From, claimant.from, at)
	}
	if err != nil {
		return err
	}

	released := rival.without(at)
	if !r.ledger.isWritten(rival) {
		released.Leaves = nil // this step must not vouch for it
	}
	return r.ledger.record(released)
}

func (r *run) clearCopy(ctx context.Context, rival *entry, claimant document, revs []string) error {
	at := *claimant.place
	current, err := r.fetchOne(ctx, rival.From)
	if err != nil {
		return err
	}
	if !current.isDeleted() && current.place != nil && *current.place == at {
		return collision(rival.From, claimant.from, at)
	}
	leaving := move{document: current, was: rival}
	for _, rev := range revs {
		if leaving.owns(at, rev) {
			leaving.write(at, tombstoneOver(at.ID, rev))
		}
	}
	return r.writeAll(ctx, leaving.writes)
}

func (r *run) fetchOne(ctx context.Context, from address) (document, error) {
	var fetched document
	err := transfer.Read(ctx, func(ctx context.Context, reader *transfer.Reader) error {
		return r.fetchPlaced(ctx, reader, []doubt{{from: from}}, func(read batch) error {
			fetched = read.documents[0]
			return nil
		})
	})
	return fetched, err
}
