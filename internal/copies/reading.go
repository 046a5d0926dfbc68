package copies

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/scratch"
	"terraform-provider-cloudant/internal/wait"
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

// Reading is what one feed held, and where it ended.
type Reading struct {
	Feed Feed
	// Digest is nil if only the documents were counted.
	Digest  *Digest
	LastSeq string
}

// Readings are of the copies of one database.
type Readings []Reading

// Read reads the ids and leaf revisions of each feed, side by side.
func Read(ctx context.Context, feeds []Feed) (Readings, error) {
	return parallel.Map(ctx, feeds, func(feed Feed) (Reading, error) { return feed.read(ctx) })
}

func (f Feed) read(ctx context.Context) (Reading, error) {
	digest := &Digest{}
	lastSeq, err := f.walkAll(ctx, func(page Page) error {
		digest.AddRows(page.Rows)
		return nil
	})
	return Reading{Feed: f, Digest: digest, LastSeq: lastSeq}, err
}

// ReadBeyond shows visit the rows of every document in which the feed differs from a digest, among a few others.
// It returns the sequence up to which the feed was compared.
func (f Feed) ReadBeyond(ctx context.Context, known *Digest, visit func([]cloudant.FeedRow) error) (string, error) {
	if len(f.named) == 0 {
		return f.readBeyondOnce(ctx, known, visit)
	}
	own, err := f.read(ctx)
	if err != nil || own.Digest.Equal(known) {
		return own.LastSeq, err
	}
	_, err = f.walk(ctx, f.Start(), func(page Page) error {
		return visit(own.Digest.rowsBeyond(known, page.Rows))
	})
	return own.LastSeq, err
}

// readBeyondOnce keeps the rows on temporary disk, since another copy might answer a second read.
func (f Feed) readBeyondOnce(ctx context.Context, known *Digest, visit func([]cloudant.FeedRow) error) (string, error) {
	file, err := scratch.Create("rows")
	if err != nil {
		return "", err
	}
	defer file.Close()

	own := &Digest{}
	pages := 0
	encoder := gob.NewEncoder(io.NewOffsetWriter(file, 0))
	end, err := f.walkAll(ctx, func(page Page) error {
		own.AddRows(page.Rows)
		pages++
		return encoder.Encode(page.Rows)
	})
	if err != nil || own.Equal(known) {
		return end, err
	}

	decoder := gob.NewDecoder(io.NewSectionReader(file, 0, math.MaxInt64))
	for range pages {
		var rows []cloudant.FeedRow
		if err := decoder.Decode(&rows); err != nil {
			return "", err
		}
		if err := visit(own.rowsBeyond(known, rows)); err != nil {
			return "", err
		}
	}
	return end, nil
}

// AllHold reports whether every copy held exactly the revisions of a digest.
func (r Readings) AllHold(digest *Digest) bool {
	return !slices.ContainsFunc(r, func(reading Reading) bool { return !reading.Digest.Equal(digest) })
}

// CheckUnchanged asks the very copies that were read, and fails with ErrChanged if one has anything new.
// It asks all at once, so that no answer is older than one round trip.
func (r Readings) CheckUnchanged(ctx context.Context) error {
	changes, err := parallel.Map(ctx, r, func(reading Reading) (isChanged bool, err error) {
		_, err = reading.Feed.walk(ctx, reading.LastSeq, func(page Page) error {
			if len(page.Rows) == 0 {
				return nil
			}
			isChanged = true
			return ErrStop
		})
		return isChanged, err
	})
	if err == nil && slices.Contains(changes, true) {
		return ErrChanged
	}
	return err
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
	err := wait.Until(ctx, wait.Every(pollInterval), func(try int) (bool, error) {
		if try == 1 {
			return false, nil // they were only just read
		}
		return try > int(patience/pollInterval), r.CheckUnchanged(ctx)
	})
	if errors.Is(err, ErrChanged) {
		return true, nil
	}
	return false, err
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
	return fmt.Errorf("a copy lags behind the others, as after a node was away. "+
		"Apply again once it has caught up. The copies hold:%s", lines.String())
}
