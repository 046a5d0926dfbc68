package migration

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/fence"
)

const (
	pageRows = 2000
	// A page of fewer rows than this is read without bodies.
	minRowsWithBodies = 100
)

// cursor is a position in one feed of a database.
type cursor struct {
	database databaseKey
	feed     copies.Feed
	since    string
	// wantsBodies is set while the feed's own bodies save a second request.
	wantsBodies atomic.Bool
	// bodyRows is how many rows with bodies fit into a reply.
	bodyRows int
}

// newCursors returns a cursor at the start of each feed.
func newCursors(database cloudant.Database, feeds []copies.Feed) []*cursor {
	var cursors []*cursor
	for _, feed := range feeds {
		cursors = append(cursors, &cursor{
			database: keyOf(database),
			feed:     feed,
			since:    feed.Start(),
			bodyRows: pageRows,
		})
	}
	return cursors
}

func (c *cursor) key() feedKey {
	return feedKey{Source: c.database, Copies: shortHash(c.feed.Start())}
}

// next returns the next rows of data documents, and how many rows may follow. Zero is the feed's end.
func (c *cursor) next(ctx context.Context) (rows []cloudant.FeedRow, pending int64, err error) {
	if c.since == c.feed.Start() {
		if err := c.feed.Pause(ctx); err != nil {
			return nil, 0, err
		}
	}
	query := cloudant.ChangesQuery{Since: c.since, Limit: pageRows}
	if c.wantsBodies.Load() && c.bodyRows >= minRowsWithBodies {
		query.IncludeDocs = true
		query.Limit = c.bodyRows
		query.MaxBytes = batchBytes
	}
	page, err := c.feed.Page(ctx, query)
	if errors.Is(err, cloudant.ErrReplyTooLarge) && query.IncludeDocs {
		c.bodyRows /= 2
		return c.next(ctx)
	}
	if err != nil {
		return nil, 0, err
	}

	c.since = page.LastSeq
	pending = page.Pending
	if len(page.Results) == query.Limit {
		pending = max(pending, 1)
	}
	return slices.DeleteFunc(page.Results, func(row cloudant.FeedRow) bool { return !isData(row.ID) }), pending, nil
}

// walk shows visit each page of rows, to the feed's end.
func (c *cursor) walk(ctx context.Context, visit func([]cloudant.FeedRow) error) error {
	for {
		rows, pending, err := c.next(ctx)
		if err != nil {
			return err
		}
		if err := visit(rows); err != nil || pending == 0 {
			return err
		}
	}
}

// isData reports whether a document is one to move. The targets declare their own design documents.
func isData(id string) bool {
	return !strings.HasPrefix(id, designdoc.Prefix) && !fence.IsOwn(id)
}
