package copies

import (
	"context"
	"errors"
	"slices"
	"sync"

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

	end    string
	isLast bool
}

// Pager is a position in a feed. It asks for less when a page is too much for the server.
type Pager struct {
	Feed Feed
	// Since is where the last page that was shown ends.
	Since string
	// WantsBodies asks for the documents with their rows, as long as enough of them fit into a page.
	WantsBodies bool

	rows   *Portion
	bodies *Portion
	// readsAhead has the server build the next page while this one is worked on.
	readsAhead bool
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

// PagerOf returns a pager for moving a database's documents, at the start of the feed.
func (f Feed) PagerOf(database cloudant.Database) *Pager {
	pager := f.Pager(f.Start())
	pager.bodies = PortionOfBodies(database, pageRowsWithBodies)
	pager.readsAhead = true
	return pager
}

// ErrStop, from a visit, ends a walk with no error.
var ErrStop = errors.New("enough was read")

// Walk shows visit each page to the feed's end.
func (p *Pager) Walk(ctx context.Context, visit func(Page) error) error {
	ctx, dropReadAhead := context.WithCancel(ctx)
	defer dropReadAhead()
	next := func() (Page, error) { return p.read(ctx) }
	for {
		page, err := next()
		if err != nil {
			return err
		}
		p.Since = page.end
		if p.readsAhead && !page.isLast {
			next = p.ask(ctx)
		}

		err = visit(page)
		if errors.Is(err, ErrStop) {
			return nil
		}
		if err != nil || page.isLast {
			return err
		}
	}
}

// ask starts to read the next page, and returns what waits for it.
func (p *Pager) ask(ctx context.Context) func() (Page, error) {
	asItIs := *p
	await := sync.OnceValues(func() (Page, error) { return asItIs.read(ctx) })
	go await() //nolint:errcheck // the caller's own call gets the error
	return await
}

func (p *Pager) read(ctx context.Context) (Page, error) {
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

		p.rows.Grow()
		p.bodies.Grow()
		page := Page{
			Listed:  len(reply.Results),
			Pending: reply.Pending,
			end:     reply.LastSeq,
			isLast:  len(reply.Results) < query.Limit && reply.Pending == 0,
		}
		page.Rows = slices.DeleteFunc(reply.Results, func(row cloudant.FeedRow) bool { return fence.IsOwn(row.ID) })
		return page, nil
	}
}

func (p *Pager) query() cloudant.ChangesQuery {
	query := cloudant.ChangesQuery{Since: p.Since, Limit: p.rows.Size()}
	if withBodies := min(query.Limit, p.bodies.Size()); p.WantsBodies && withBodies >= minRowsWithBodies {
		query.Limit = withBodies
		query.IncludeDocs = true
	}
	if query.Limit > 1 {
		query.Divisible = true
		query.MaxBytes = MaxReplyBytes
	}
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
