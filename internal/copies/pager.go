package copies

import (
	"context"
	"errors"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/fence"
)

const (
	pageRows           = 5000
	pageRowsWithBodies = 2000
	// A page of fewer rows than this is read without bodies.
	minRowsWithBodies = 125
)

// Page is some rows of a feed, without the fence's own.
type Page struct {
	Rows []cloudant.FeedRow
	// Listed counts the fence's rows too.
	Listed int
	// Pending is how many rows the server says will follow.
	Pending int64
	IsLast  bool
}

// Pager is a position in a feed. It asks for less when a page is too much for the server.
type Pager struct {
	Feed Feed
	// Since is where the next page starts.
	Since string
	// WantsBodies asks for the documents with their rows, as long as enough of them fit into a page.
	WantsBodies bool

	rows   *Portion
	bodies *Portion
}

// Pager returns a pager at a sequence.
func (f Feed) Pager(since string) *Pager {
	return &Pager{
		Feed:   f,
		Since:  since,
		rows:   NewPortion(pageRows),
		bodies: NewPortion(pageRowsWithBodies),
	}
}

// PagerOf returns a pager at the start of a feed, which knows how large the database's documents are.
func (f Feed) PagerOf(database cloudant.Database) *Pager {
	pager := f.Pager(f.Start())
	pager.bodies = PortionOfBodies(database, pageRowsWithBodies)
	return pager
}

// Next reads a page, and moves past it.
func (p *Pager) Next(ctx context.Context) (Page, error) {
	for {
		query := p.query()
		reply, err := p.Feed.changes(ctx, query)
		if errors.Is(err, cloudant.ErrTooMuchAtOnce) && query.Divisible {
			p.shrink(query, err)
			continue
		}
		if err != nil {
			return Page{}, err
		}

		p.Since = reply.LastSeq
		p.rows.Grow()
		p.bodies.Grow()
		page := Page{
			Listed:  len(reply.Results),
			Pending: reply.Pending,
			IsLast:  len(reply.Results) < query.Limit && reply.Pending == 0,
		}
		page.Rows = slices.DeleteFunc(reply.Results, func(row cloudant.FeedRow) bool { return fence.IsOwn(row.ID) })
		return page, nil
	}
}

func (p *Pager) query() cloudant.ChangesQuery {
	query := cloudant.ChangesQuery{
		Since:    p.Since,
		Limit:    p.rows.Size(),
		MaxBytes: MaxReplyBytes,
	}
	if withBodies := min(query.Limit, p.bodies.Size()); p.WantsBodies && withBodies >= minRowsWithBodies {
		query.Limit = withBodies
		query.IncludeDocs = true
	}
	query.Divisible = query.Limit > 1
	return query
}

func (p *Pager) shrink(tried cloudant.ChangesQuery, failure error) {
	if tried.IncludeDocs {
		p.bodies.Shrink(tried.Limit)
	}
	if !tried.IncludeDocs || cloudant.IsTimeout(failure) {
		p.rows.Shrink(tried.Limit)
	}
}

// ErrStop, from a visit, ends a walk with no error.
var ErrStop = errors.New("enough was read")

// Walk shows visit each page to the feed's end.
func (p *Pager) Walk(ctx context.Context, visit func(Page) error) error {
	for {
		page, err := p.Next(ctx)
		if err != nil {
			return err
		}
		err = visit(page)
		if errors.Is(err, ErrStop) {
			return nil
		}
		if err != nil || page.IsLast {
			return err
		}
	}
}
