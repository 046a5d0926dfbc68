package copies

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/wait"
)

// ErrCopyLost says that a copy stopped answering after Find had reached it.
var ErrCopyLost = errors.New("a copy stopped answering")

// lostError is ErrCopyLost, with the copies that another answered for.
type lostError struct{ copies []cloudant.Copy }

func (e *lostError) Error() string {
	return fmt.Sprintf("%s, on %s", ErrCopyLost, strings.Join(nodesOf(e.copies), " and "))
}

func (e *lostError) Unwrap() error { return ErrCopyLost }

// Feed is a database's changes feed, as one copy of each shard has it.
type Feed struct {
	client   *cloudant.Client
	database string
	// named is the copy of each shard. It is empty if any copy will do.
	named []cloudant.Copy
	// delay sets a read of any copy apart from the other reads.
	delay time.Duration
	// documents is how many the feed listed when it was found, deleted ones included.
	documents int64
	// job, if set, keeps the rows that a replication copies.
	job *cloudant.Replication
}

// Of returns the feed as a replication reads it.
func (f Feed) Of(job cloudant.Replication) Feed {
	f.job = &job
	return f
}

// AnyCopy returns the feed that reads whichever copies a sequence names, or else whichever answer.
func AnyCopy(client *cloudant.Client, database string) Feed {
	return Feed{client: client, database: database}
}

// Start returns the sequence from which the feed lists every document.
func (f Feed) Start() string {
	if len(f.named) == 0 {
		return cloudant.StartSequence
	}
	return cloudant.StartOf(f.named)
}

// Pause sets a read of any copy apart from the read of the feed before it.
func (f Feed) Pause(ctx context.Context) error {
	return wait.Sleep(ctx, min(f.delay, weakInterval))
}

// changes reads a page, and fails with ErrCopyLost if another copy answered than the feed's own.
func (f Feed) changes(ctx context.Context, query cloudant.ChangesQuery) (cloudant.ChangesPage, error) {
	query.Job = f.job
	page, err := f.client.Changes(ctx, f.database, query)
	if err != nil || len(f.named) == 0 {
		return page, err
	}
	answered, err := cloudant.DecodeSequence(page.LastSeq)
	if err != nil {
		return page, fmt.Errorf("%s: %w", undecodable, err)
	}
	if missing := missingFrom(answered, f.named); len(missing) > 0 {
		return page, &lostError{copies: missing}
	}
	return page, nil
}

// walk shows visit each page from a sequence on, and returns the sequence that it got to.
func (f Feed) walk(ctx context.Context, since string, visit func(Page) error) (string, error) {
	pager := f.Pager(since)
	err := pager.Walk(ctx, visit)
	return pager.Since, err
}

// walkAll is walk from the start, once the feed's delay is over.
func (f Feed) walkAll(ctx context.Context, visit func(Page) error) (string, error) {
	if err := wait.Sleep(ctx, f.delay); err != nil {
		return "", err
	}
	return f.walk(ctx, f.Start(), visit)
}

// rowsFrom returns how many rows a feed has from the start of a page to its own end.
func rowsFrom(page cloudant.ChangesPage) int64 {
	return int64(len(page.Results)) + page.Pending
}

// missingFrom returns those of the named copies that did not answer.
func missingFrom(answered []cloudant.Position, named []cloudant.Copy) []cloudant.Copy {
	return slices.DeleteFunc(slices.Clone(named), func(wanted cloudant.Copy) bool {
		return slices.ContainsFunc(answered, func(position cloudant.Position) bool { return position.Copy == wanted })
	})
}

func nodesOf(copies []cloudant.Copy) []string {
	var nodes []string
	for _, held := range copies {
		nodes = append(nodes, held.Node)
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}
