package migration

import (
	"context"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/transfer"
)

// rivalsOf returns those of a document's places that the ledger has for others, by the document that holds them.
func (r *run) rivalsOf(claimant document) (map[address][]address, error) {
	rivals := map[address][]address{}
	for _, at := range claimant.places() {
		reserved, err := r.ledger.index.reservations.get(at)
		if err != nil {
			return nil, err
		}
		if reserved != nil && reserved.From != claimant.from {
			rivals[reserved.From] = append(rivals[reserved.From], at)
		}
	}
	return rivals, nil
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
	rivals, err := r.rivalsOf(planned.document)
	if err != nil {
		return err
	}
	for rival, places := range rivals {
		if claimant.isDeleted() {
			planned.document.place = nil
		} else if err := r.evict(ctx, rival, claimant, places); err != nil {
			return err
		}
	}
	return r.makeMoves(ctx, []*move{planned})
}

// evict frees some of a claimant's places of a rival that no longer belongs there.
// The rival has changed, so its feed brings it up again.
func (r *run) evict(ctx context.Context, from address, claimant document, places []address) error {
	rival, err := r.ledger.index.entries.get(from)
	if err != nil {
		return err
	}
	inTheWay, err := r.readTargets(ctx, places)
	if err != nil {
		return err
	}
	_, isSource := r.sources[from.Database]
	released := *rival
	for _, at := range places {
		// Two documents with the same content have the same first revision.
		inTheWay[at] = slices.DeleteFunc(inTheWay.live(at), func(tip cloudant.Leaf) bool { return claimant.has(tip.Rev) })
		if !isSource && len(inTheWay[at]) > 0 {
			// The copy of a database that is no longer a source may be all that is left of it.
			return r.placer.collision(from, claimant.from, at)
		}
		released = released.without(at)
	}
	if isSource {
		if err := r.clearCopies(ctx, rival, claimant, inTheWay); err != nil {
			return err
		}
	}

	if !r.ledger.isWritten(rival) {
		released.Leaves = nil // this step must not vouch for it
	}
	return r.ledger.record(released)
}

func (r *run) clearCopies(ctx context.Context, rival *entry, claimant document, inTheWay stored) error {
	current, err := r.fetchOne(ctx, rival.From)
	if err != nil {
		return err
	}
	for _, at := range current.places() {
		if _, isContested := inTheWay[at]; isContested && !current.isDeleted() {
			return r.placer.collision(rival.From, claimant.from, at)
		}
	}
	leaving := r.moveOf(current, rival)
	for at, tips := range inTheWay {
		for _, tip := range tips {
			if leaving.owns(at, tip.Rev) {
				leaving.write(at, leaving.signer.bury(at.ID, tip))
			}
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
