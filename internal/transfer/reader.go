package transfer

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"terraform-provider-cloudant/internal/cloudant"
)

// itemsAtOnce bounds the pages of feeds that are in memory.
const itemsAtOnce = 8

// Use takes documents that were read. Several calls may run at once, in no order.
type Use func(context.Context, []Document) error

// Reader fetches documents side by side. Its methods return once their requests have begun, and several may call them at once.
type Reader struct {
	ctx  context.Context
	jobs *errgroup.Group
	room room

	mu sync.Mutex
	// latest is closed once the job that began last, and every one before it, has succeeded.
	latest chan struct{}
}

// Read lets ask hand out work, and returns when all of it is done. The first failure ends the rest.
func Read(ctx context.Context, ask func(context.Context, *Reader) error) error {
	return ReadEach(ctx, []struct{}{{}}, func(ctx context.Context, r *Reader, _ struct{}) error { return ask(ctx, r) })
}

// ReadEach is Read for several items, such as feeds, which share the requests in flight.
func ReadEach[T any](ctx context.Context, items []T, ask func(context.Context, *Reader, T) error) error {
	jobs, jobCtx := errgroup.WithContext(ctx)
	r := &Reader{ctx: jobCtx, jobs: jobs, room: newRoom(), latest: make(chan struct{})}
	close(r.latest)

	asking := semaphore.NewWeighted(itemsAtOnce)
	for _, item := range items {
		if err := asking.Acquire(jobCtx, 1); err != nil {
			return cmp.Or(jobs.Wait(), err)
		}
		jobs.Go(func() error {
			defer asking.Release(1)
			return ask(jobCtx, r, item)
		})
	}
	return jobs.Wait()
}

// Rows is Fetch for rows of a feed. It asks for none that has all of its document.
// Those are used at once and in order, which takes less memory, and which a server stores sooner.
func (r *Reader) Rows(from *Source, rows []cloudant.FeedRow, use Use) error {
	var whole []Document
	var ids []string
	for _, row := range rows {
		if document, isWhole := wholeDocument(row); isWhole {
			whole = append(whole, document)
		} else {
			ids = append(ids, row.ID)
		}
	}

	for part := range slices.Chunk(whole, batchDocuments) {
		if err := use(r.ctx, part); err != nil {
			return err
		}
	}
	return r.Fetch(from, ids, use)
}

// Fetch reads every leaf of some documents from every copy that is up.
func (r *Reader) Fetch(from *Source, ids []string, use Use) error {
	return r.inBatches(from, ids, func(ctx context.Context, batch []string) error { return from.fetch(ctx, batch, use) })
}

// Then takes a step once all the work that was handed out before it has succeeded.
func (r *Reader) Then(step func() error) {
	r.start(func() error { return nil }, step)
}

// inBatches cuts each batch only when there is room for it, since the pace may have changed by then.
func (r *Reader) inBatches(from *Source, ids []string, read func(context.Context, []string) error) error {
	for len(ids) > 0 {
		size, giveBack, err := r.room.take(r.ctx, from.portion, from.client.ReadBatch)
		if err != nil {
			return err
		}
		batch := ids[:min(size, len(ids))]
		ids = ids[len(batch):]
		work := func() error {
			defer giveBack()
			return read(r.ctx, batch)
		}
		r.start(work, func() error { return nil })
	}
	return nil
}

// start does some work at once, and a last step after every earlier job.
func (r *Reader) start(work, last func() error) {
	done := make(chan struct{})
	r.mu.Lock()
	earlier := r.latest
	r.latest = done
	r.mu.Unlock()

	r.jobs.Go(func() error {
		if err := work(); err != nil {
			return err
		}
		select {
		case <-earlier:
		case <-r.ctx.Done():
			return r.ctx.Err()
		}
		if err := last(); err != nil {
			return err
		}
		close(done)
		return nil
	})
}
