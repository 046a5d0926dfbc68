package migration

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/transfer"
)

// cursor is a position in one feed of a source.
type cursor struct {
	*copies.Pager
	database databaseKey
}

// newCursors returns a cursor at the start of each feed.
func newCursors(database cloudant.Database, feeds []copies.Feed) []cursor {
	var cursors []cursor
	for _, feed := range feeds {
		cursors = append(cursors, cursor{Pager: feed.PagerOf(database), database: keyOf(database)})
	}
	return cursors
}

func (c cursor) key() feedKey {
	return feedKey{Source: c.database, Copies: shortHash(c.Feed.Start())}
}

// walk shows visit each page to the feed's end, with only the rows of data documents.
func (c cursor) walk(ctx context.Context, visit func(copies.Page) error) error {
	if c.Since == c.Feed.Start() {
		if err := c.Feed.Pause(ctx); err != nil {
			return err
		}
	}
	var visitErr error
	err := c.Walk(ctx, func(page copies.Page) error {
		page.Rows = slices.DeleteFunc(page.Rows, func(row cloudant.FeedRow) bool { return !isData(row.ID) })
		visitErr = visit(page)
		return visitErr
	})
	if err != nil && visitErr == nil {
		return fmt.Errorf("cannot read the changes of %q: %w", c.database.name(), err)
	}
	return err
}

// follow reads a feed from its cursor on, and emits what the ledger does not have yet.
// While the application can write, it does not try to outrun it: it reads twice what was waiting at first.
func (r *run) follow(ctx context.Context, reader *transfer.Reader, c cursor, send emit) error {
	var wasWaiting, listed int64
	before := c.Since
	return c.walk(ctx, func(page copies.Page) error {
		if err := r.sortRows(ctx, reader, c, page, send); err != nil {
			return err
		}
		if c.Since != before {
			before = c.Since
			reached := batch{reached: []checkpoint{{Feed: c.key(), Since: c.Since}}}
			reader.Then(func() error { return send(reached) })
		}

		listed += int64(page.Listed)
		if wasWaiting == 0 && page.Pending > 0 {
			wasWaiting = listed + page.Pending
		}
		if wasWaiting > 0 && listed > 2*wasWaiting && r.stage != frozen {
			return copies.ErrStop
		}
		return nil
	})
}

// sortRows emits a page's new documents whole, and only doubts of those that have a past.
func (r *run) sortRows(ctx context.Context, reader *transfer.Reader, c cursor, page copies.Page, send emit) error {
	var newRows []cloudant.FeedRow
	var newDoubts, doubts []doubt
	for _, row := range page.Rows {
		doubted := doubt{from: address{Database: c.database, ID: row.ID}, revs: row.Revs()}
		recorded, err := r.ledger.index.entries.get(doubted.from)
		switch {
		case err != nil:
			return err
		case r.ledger.trusts(recorded, doubted.revs):
		case recorded == nil && row.Deleted && r.needsFields():
			// It has no copy, and needs none.
		case recorded != nil || r.stage >= proving:
			doubts = append(doubts, doubted)
		default:
			newRows = append(newRows, row)
			newDoubts = append(newDoubts, doubted)
		}
	}
	c.WantsBodies = transfer.BodiesPayOff(page, newRows)

	if err := reader.Rows(r.sources[c.database].data, newRows, checking(newDoubts, r.placing(ctx, send))); err != nil {
		return err
	}
	return send(batch{doubts: doubts})
}
