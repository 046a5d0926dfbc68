package copies

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
)

// ErrCannotGoOn says that the changes since an earlier reading cannot be known, so all has to be read again.
var ErrCannotGoOn = errors.New("the changes feed cannot go on from where it was")

// Tail is what a database's copies have taken since they were last read.
type Tail struct {
	Client   *cloudant.Client
	Database cloudant.Database
	// Since is where the feeds of the earlier reading ended.
	Since []string
	// AnyCopy is set if those feeds were a weak set's.
	AnyCopy bool
}

// Read shows visit the changes, perhaps more than once, and returns the sequences to go on from next time.
//
// Each copy is read from its own bookmark, so what a lagging one takes late is listed then. More than
// half of each shard's copies must answer, and between them they list every write that was answered 201.
func (t Tail) Read(ctx context.Context, visit func([]cloudant.FeedRow) error) ([]string, error) {
	bookmarks := cloudant.Bookmarks{}
	var undecoded error
	for _, sequence := range t.Since {
		undecoded = errors.Join(undecoded, bookmarks.Add(sequence))
	}
	switch {
	case len(t.Since) == 0:
		return nil, fmt.Errorf("%w: that place was not recorded", ErrCannotGoOn)
	case undecoded != nil && t.Database.Creation().Time().IsZero():
		return nil, fmt.Errorf("%w: the server does not show whether the database was made again", ErrCannotGoOn)
	case bookmarks.AreVoidedBy(t.Database.UpdateSeq):
		return nil, errOtherFile
	case t.AnyCopy || !t.Database.IsClustered():
		return t.readAnyCopy(ctx, visit)
	case undecoded != nil:
		return nil, fmt.Errorf("%w: %s", ErrCannotGoOn, undecodable)
	default:
		return t.readEachCopy(ctx, bookmarks, visit)
	}
}

var errOtherFile = fmt.Errorf("%w: the database, or a copy of it, was made again or put back", ErrCannotGoOn)

// readAnyCopy leaves it to the server to go on from each sequence.
func (t Tail) readAnyCopy(ctx context.Context, visit func([]cloudant.FeedRow) error) ([]string, error) {
	var ends []string
	for _, since := range t.Since {
		end, err := t.anyCopy().ReadOn(ctx, since, visit)
		if err != nil {
			return nil, err
		}
		ends = append(ends, end)
	}
	return ends, nil
}

func (t Tail) readEachCopy(
	ctx context.Context, bookmarks cloudant.Bookmarks, visit func([]cloudant.FeedRow) error,
) ([]string, error) {
	answering := bookmarks.Shards()
	for {
		if 2*fewestCopies(answering) <= t.Database.Cluster.Copies {
			return nil, fmt.Errorf("%w: too few of the copies that were read then answer now", ErrCannotGoOn)
		}
		err := t.advance(ctx, bookmarks, answering, visit)
		if err == nil {
			break
		}
		lost, ok := errors.AsType[*lostError](err)
		if !ok {
			return nil, err
		}
		answering = without(answering, lost.copies)
	}

	// A copy that is away keeps its bookmark.
	var ends []string
	for _, feed := range feedsOver(t.anyCopy(), bookmarks.Shards()) {
		ends = append(ends, bookmarks.Sequence(feed.named))
	}
	return ends, nil
}

// advance reads each copy of the shards to its end, and moves its bookmark there.
func (t Tail) advance(
	ctx context.Context, bookmarks cloudant.Bookmarks, shards []cloudant.Shard, visit func([]cloudant.FeedRow) error,
) error {
	for _, feed := range feedsOver(t.anyCopy(), shards) {
		end, err := feed.ReadOn(ctx, bookmarks.Sequence(feed.named), visit)
		if err != nil {
			return err
		}
		if bookmarks.AreVoidedBy(end) {
			return errOtherFile
		}
		if err := bookmarks.Add(end); err != nil {
			return err
		}
	}
	return nil
}

func (t Tail) anyCopy() Feed { return AnyCopy(t.Client, t.Database.Name) }

// ReadOn shows visit the rows after a sequence, and returns the sequence at the feed's end.
func (f Feed) ReadOn(ctx context.Context, since string, visit func([]cloudant.FeedRow) error) (string, error) {
	var visitErr error
	end, err := f.walk(ctx, since, func(page Page) error {
		visitErr = visit(page.Rows)
		return visitErr
	})
	if visitErr == nil && cloudant.IsBadRequest(err) {
		return "", fmt.Errorf("%w: the server refuses the sequence", ErrCannotGoOn)
	}
	return end, err
}
