package migration

import (
	"context"
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/parallel"
)

// prove reads each target's ids and leaves, and reconciles every document that is not there as the ledger says.
func (r *run) prove(ctx context.Context) error {
	for key, t := range r.targets {
		r.Progress(fmt.Sprintf("Migration %s is checking %s", r.Name, t.info.Name))
		if err := r.proveStored(ctx, t.info); err != nil {
			return err
		}
		doubts := backlog{run: r}
		err := r.ledger.index.reservations.each(key, func(_ address, reserved reservation) error {
			if reserved.IsProved {
				return nil
			}
			return doubts.add(ctx, reserved.From)
		})
		if err != nil {
			return err
		}
		if err := doubts.clear(ctx); err != nil {
			return err
		}
	}
	if err := r.proveFiles(ctx); err != nil {
		return err
	}
	return r.settle(ctx)
}

// proveFiles reconciles the documents whose attachments have gone from the store since they were checked there.
func (r *run) proveFiles(ctx context.Context) error {
	if r.files == nil {
		return nil
	}
	var waiting []entry
	check := func() error {
		areWhole, err := parallel.Map(ctx, waiting, func(recorded entry) (bool, error) { return r.files.hasAll(ctx, recorded.Files) })
		if err != nil {
			return err
		}
		var doubts []doubt
		for i, recorded := range waiting {
			if !areWhole[i] {
				doubts = append(doubts, doubt{from: recorded.From})
			}
		}
		waiting = nil
		return r.reconcile(ctx, doubts)
	}

	for key := range r.sources {
		err := r.ledger.index.entries.each(key, func(from address, recorded entry) error {
			if len(recorded.Files) > 0 {
				waiting = append(waiting, entry{From: from, Files: recorded.Files})
			}
			if len(waiting) < batchDocuments {
				return nil
			}
			return check()
		})
		if err != nil {
			return err
		}
	}
	return check()
}

// proveStored proves the reservations that one copy of a target bears out. If that copy
// lags, the rest are only read by id, from all the copies.
func (r *run) proveStored(ctx context.Context, info cloudant.Database) error {
	set, err := copies.Find(ctx, r.Client, info)
	if err != nil {
		return err
	}
	c := newCursors(info, set.Feeds)[0]
	reservations := r.ledger.index.reservations
	return c.walk(ctx, func(page copies.Page) error {
		for _, row := range page.Rows {
			at := address{Database: c.database, ID: row.ID}
			reserved, err := reservations.get(at)
			if err != nil {
				return err
			}
			if reserved == nil || !reserved.Leaves.is(row.Revs()) {
				continue
			}
			reserved.IsProved = true
			if err := reservations.put(at, *reserved); err != nil {
				return err
			}
		}
		return nil
	})
}

// settle reconciles the documents that have a copy in a former place, or have lost their place.
func (r *run) settle(ctx context.Context) error {
	open := backlog{run: r}
	for key := range r.sources {
		err := r.ledger.index.unsettled.each(key, func(from address, _ bool) error { return open.add(ctx, from) })
		if err != nil {
			return err
		}
	}
	return open.clear(ctx)
}

// backlog gathers documents to reconcile, a batch at a time.
type backlog struct {
	run    *run
	doubts []doubt
}

func (b *backlog) add(ctx context.Context, from address) error {
	if _, isSource := b.run.sources[from.Database]; !isSource {
		return nil // there is nothing left to compare its copy with
	}
	b.doubts = append(b.doubts, doubt{from: from})
	if len(b.doubts) < batchDocuments {
		return nil
	}
	return b.clear(ctx)
}

func (b *backlog) clear(ctx context.Context) error {
	doubts := b.doubts
	b.doubts = nil
	return b.run.reconcile(ctx, doubts)
}
