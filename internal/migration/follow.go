package migration

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"terraform-provider-cloudant/internal/cloudant"
)

// feedPage is some rows of a feed.
type feedPage struct {
	rows []cloudant.FeedRow
	// reached is where they end. It is empty if the feed has not moved.
	reached []checkpoint
}

// follow reads a feed from its cursor on, and emits what the ledger does not have yet.
// The server builds the next page while this one is placed.
func (r *run) follow(ctx context.Context, c *cursor, send emit) error {
	group, ctx := errgroup.WithContext(ctx)
	pages := make(chan feedPage)
	group.Go(func() error {
		defer close(pages)
		return r.readPages(ctx, c, pages)
	})
	group.Go(func() error {
		for next := range pages {
			if err := r.sortRows(ctx, c, next.rows, send); err != nil {
				return err
			}
			if err := send(batch{reached: next.reached}); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

// readPages reads a feed to its end. While the application can write, it does not try to outrun it.
func (r *run) readPages(ctx context.Context, c *cursor, pages chan<- feedPage) error {
	var pagesLeft int64
	for isFirst := true; isFirst || pagesLeft > 0 || r.stage == frozen; isFirst = false {
		before := c.since
		rows, pending, err := c.next(ctx)
		if err != nil {
			return fmt.Errorf("cannot read the changes of %q: %w", c.database.name(), err)
		}
		read := feedPage{rows: rows}
		if c.since != before {
			read.reached = []checkpoint{{Feed: c.key(), Since: c.since}}
		}
		select {
		case pages <- read:
		case <-ctx.Done():
			return ctx.Err()
		}

		if pending == 0 {
			return nil
		}
		if isFirst {
			pagesLeft = 2 * (pending/minRowsWithBodies + 1)
		}
		pagesLeft--
	}
	return nil
}

// sortRows emits a page's new documents whole, and only sightings of those that have a past.
func (r *run) sortRows(ctx context.Context, c *cursor, rows []cloudant.FeedRow, send emit) error {
	var whole []document
	var toFetch, toReconcile []sighting
	newAndSimple := 0
	for _, row := range rows {
		sighted := sighting{from: address{Database: c.database, ID: row.ID}, revs: row.Revs()}
		recorded, err := r.ledger.index.entry(sighted.from)
		switch {
		case err != nil:
			return err
		case r.ledger.trusts(recorded, sighted.revs):
			continue
		case recorded == nil && row.Deleted && r.placer.needsFields():
			continue // it has no copy, and needs none
		case recorded != nil || r.stage >= proving:
			toReconcile = append(toReconcile, sighted)
			continue
		}

		if isFirstRevision(row) {
			newAndSimple++
		}
		if found, isWhole := wholeDocument(c.database, row); isWhole {
			whole = append(whole, found)
		} else {
			toFetch = append(toFetch, sighted)
		}
	}
	c.wantsBodies.Store(2*newAndSimple > len(rows))

	sendNew := func(documents []document) error { return r.sendNew(ctx, documents, send) }
	if err := r.placer.placeAll(whole); err != nil {
		return err
	}
	if err := sendNew(whole); err != nil {
		return err
	}
	if err := r.fetchPlaced(ctx, toFetch, sendNew); err != nil {
		return err
	}
	return send(batch{sightings: toReconcile})
}

// sendNew emits documents that the ledger lacks. One whose id the target has already must be reconciled.
func (r *run) sendNew(ctx context.Context, documents []document, send emit) error {
	taken, err := r.findTaken(ctx, documents)
	if err != nil {
		return err
	}
	var free []document
	var sightings []sighting
	for _, next := range documents {
		if next.place != nil && taken[*next.place] {
			sightings = append(sightings, next.sighting())
		} else {
			free = append(free, next)
		}
	}
	emitted := batchOf(free)
	emitted.sightings = sightings
	return send(emitted)
}

func (r *run) findTaken(ctx context.Context, documents []document) (map[address]bool, error) {
	var places []address
	for _, next := range documents {
		if next.place != nil && r.targets[next.place.Database].wasUsed {
			places = append(places, *next.place)
		}
	}
	taken := map[address]bool{}
	for key, ids := range idsByDatabase(places) {
		found, err := r.Client.Taken(ctx, key.name(), ids)
		if err != nil {
			return nil, err
		}
		for id := range found {
			taken[address{Database: key, ID: id}] = true
		}
	}
	return taken, nil
}

func (d document) sighting() sighting { return sighting{from: d.from, revs: d.revs()} }
