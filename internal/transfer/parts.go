package transfer

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/semaphore"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
)

const (
	// batchDocuments and batchBytes bound one request. Cloudant takes about 10 MB.
	batchDocuments = 500
	batchBytes     = 1 << 20

	// roomEachWay is how many requests may be in flight in one direction, while the pace keeps them small.
	roomEachWay = 16
	// A full batch takes the room of two small ones, which bounds memory.
	fullBatchRoom = 2
)

// room bounds the requests in flight.
type room struct{ free *semaphore.Weighted }

func newRoom() room { return room{free: semaphore.NewWeighted(roomEachWay)} }

// take waits for room for a request, and says how many documents it may have.
func (r room) take(ctx context.Context, portion *copies.Portion, paced func() int) (size int, giveBack func(), err error) {
	if err := r.free.Acquire(ctx, fullBatchRoom); err != nil {
		return 0, nil, err
	}
	full := max(portion.Size(), 1)
	size = min(full, paced())
	if size > full/fullBatchRoom {
		return size, func() { r.free.Release(fullBatchRoom) }, nil
	}
	r.free.Release(fullBatchRoom - 1)
	return size, func() { r.free.Release(1) }, nil
}

// inParts does some items, in smaller parts once a part was too much at once.
func inParts[T any](items []T, portion *copies.Portion, do func(part []T) error) error {
	for len(items) > 0 {
		part := items[:min(len(items), max(portion.Size(), 1))]
		err := do(part)
		if errors.Is(err, cloudant.ErrTooMuchAtOnce) && len(part) > 1 {
			portion.Shrink(len(part))
			continue
		}
		if err != nil {
			return err
		}
		portion.Grow()
		items = items[len(part):]
	}
	return nil
}

// nameDocuments adds to a request's failure which documents it was about.
func nameDocuments(verb string, database cloudant.Database, first string, count int, err error) error {
	switch {
	case err == nil:
		return nil
	case count == 1:
		return fmt.Errorf("cannot %s document %q in %q: %w", verb, first, database.Name, err)
	default:
		return fmt.Errorf("cannot %s document %q and the %d after it in %q: %w", verb, first, count-1, database.Name, err)
	}
}
