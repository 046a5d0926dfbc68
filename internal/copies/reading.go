package copies

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
)

const (
	// patience is how long copies that differ may stand still. A node passes on its writes within five seconds.
	patience     = 7 * time.Second
	pollInterval = 500 * time.Millisecond
	// maxRereads ends the wait for copies that keep moving and never agree.
	maxRereads = 20
)

// ErrChanged says that a copy was written to after it was read.
var ErrChanged = errors.New("it was written to after it was read")

var errLags = errors.New("a copy lags behind the others, as after a node was away")

// Reading is what one feed held, and where it ended.
type Reading struct {
	Feed    Feed
	Digest  *Digest
	LastSeq string
}

// Readings are of the copies of one database.
type Readings []Reading

// Read reads the ids and leaf revisions of each feed, side by side.
func Read(ctx context.Context, feeds []Feed) (Readings, error) {
	return cloudant.Map(ctx, feeds, func(feed Feed) (Reading, error) { return feed.read(ctx) })
}

func (f Feed) read(ctx context.Context) (Reading, error) {
	digest := &Digest{}
	lastSeq, err := f.walkAll(ctx, func(page cloudant.ChangesPage) bool {
		digest.AddRows(page.Results)
		return true
	})
	return Reading{Feed: f, Digest: digest, LastSeq: lastSeq}, err
}

// ReadBeyond shows visit the rows of every document in which the feed differs from a digest, among a few others.
// It returns the sequence up to which the feed was compared.
func (f Feed) ReadBeyond(ctx context.Context, known *Digest, visit func([]cloudant.FeedRow)) (string, error) {
	own, err := f.read(ctx)
	if err != nil || own.Digest.Equal(known) {
		return own.LastSeq, err
	}
	_, err = f.walk(ctx, f.Start(), func(page cloudant.ChangesPage) bool {
		visit(slices.DeleteFunc(page.Results, func(row cloudant.FeedRow) bool {
			return !own.Digest.mayDifferAt(known, row.ID)
		}))
		return true
	})
	return own.LastSeq, err
}

// AllHold reports whether every copy held exactly the revisions of a digest.
func (r Readings) AllHold(digest *Digest) bool {
	return !slices.ContainsFunc(r, func(reading Reading) bool { return !reading.Digest.Equal(digest) })
}

// CheckUnchanged asks the very copies that were read, and fails with ErrChanged if one has anything new.
func (r Readings) CheckUnchanged(ctx context.Context) error {
	for _, reading := range r {
		changed := false
		_, err := reading.Feed.walk(ctx, reading.LastSeq, func(page cloudant.ChangesPage) bool {
			changed = len(page.Results) > 0
			return !changed
		})
		if err != nil {
			return err
		}
		if changed {
			return ErrChanged
		}
	}
	return nil
}

// AwaitAgreement returns once the copies hold the same. It waits only while they are catching up.
func (r Readings) AwaitAgreement(ctx context.Context) error {
	for rereads := 0; !r.AllHold(r[0].Digest); rereads++ {
		moved, err := r.awaitChange(ctx)
		if err != nil {
			return err
		}
		if !moved || rereads == maxRereads {
			return r.describeLag()
		}
		if r, err = Read(ctx, r.feeds()); err != nil {
			return err
		}
	}
	return nil
}

func (r Readings) awaitChange(ctx context.Context) (bool, error) {
	for range patience / pollInterval {
		if err := cloudant.Sleep(ctx, pollInterval); err != nil {
			return false, err
		}
		err := r.CheckUnchanged(ctx)
		if errors.Is(err, ErrChanged) {
			return true, nil
		}
		if err != nil {
			return false, err
		}
	}
	return false, nil
}

func (r Readings) feeds() []Feed {
	var feeds []Feed
	for _, reading := range r {
		feeds = append(feeds, reading.Feed)
	}
	return feeds
}

func (r Readings) describeLag() error {
	var lines strings.Builder
	for i, reading := range r {
		source := fmt.Sprintf("read %d", i+1)
		if named := reading.Feed.named; len(named) > 0 {
			source = strings.Join(nodesOf(named), ", ")
		}
		fmt.Fprintf(&lines, "\n  %s: %d revisions", source, reading.Digest.revisions)
		if !reading.Digest.Equal(r[0].Digest) {
			lines.WriteString(", not the same as the first")
		}
	}
	return fmt.Errorf("%w. Apply again once it has caught up. The copies hold:%s", errLags, lines.String())
}
