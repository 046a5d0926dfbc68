package migration

import (
	"context"
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
)

// prove reads each target's ids and leaves, and reconciles every document that is not there as the ledger says.
func (r *run) prove(ctx context.Context) error {
	for key, t := range r.targets {
		r.Progress(fmt.Sprintf("Migration %s is checking %s", r.Name, t.info.Name))
		if err := r.markStored(ctx, t.info); err != nil {
			return fmt.Errorf("cannot read the changes of %q: %w", t.info.Name, err)
		}
		doubts := backlog{run: r}
		err := each(r.ledger.index, holds, key, func(_ address, held hold) error {
			if held.IsProved {
				return nil
			}
			return doubts.add(ctx, held.From)
		})
		if err != nil {
			return err
		}
		if err := doubts.clear(ctx); err != nil {
			return err
		}
	}
	return r.settle(ctx)
}

// markStored marks the holds that one copy of a target bears out. If that copy
// lags, the rest are only read by id, from all the copies.
func (r *run) markStored(ctx context.Context, info cloudant.Database) error {
	set, err := copies.Find(ctx, r.Client, info)
	if err != nil {
		return err
	}
	c := newCursors(info, set.Feeds)[0]
	return c.walk(ctx, func(rows []cloudant.FeedRow) error {
		proved := map[address]hold{}
		for _, row := range rows {
			at := address{Database: c.database, ID: row.ID}
			held, err := r.ledger.index.hold(at)
			if err != nil {
				return err
			}
			if held != nil && held.Leaves.is(row.Revs()) {
				proved[at] = *held
			}
		}
		return r.ledger.index.markProved(proved)
	})
}

// settle reconciles the documents that have a copy in a former place, or have lost their place.
func (r *run) settle(ctx context.Context) error {
	open := backlog{run: r}
	for key := range r.sources {
		err := each(r.ledger.index, unsettled, key, func(from address, _ bool) error { return open.add(ctx, from) })
		if err != nil {
			return err
		}
	}
	return open.clear(ctx)
}

// backlog gathers documents to reconcile, a batch at a time.
type backlog struct {
	run       *run
	sightings []sighting
}

func (b *backlog) add(ctx context.Context, from address) error {
	if _, isSource := b.run.sources[from.Database]; !isSource {
		return nil // there is nothing left to compare its copy with
	}
	b.sightings = append(b.sightings, sighting{from: from})
	if len(b.sightings) < batchDocuments {
		return nil
	}
	return b.clear(ctx)
}

func (b *backlog) clear(ctx context.Context) error {
	sightings := b.sightings
	b.sightings = nil
	return b.run.reconcile(ctx, sightings)
}
