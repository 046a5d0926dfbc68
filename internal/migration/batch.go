package migration

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// These bound memory, whatever the number and size of the documents.
const (
	readers        = 6
	batchDocuments = 2000
	batchBytes     = 2 << 20
)

// sighting is a source's document, and the leaves that a feed showed it to have.
type sighting struct {
	from address
	revs []string
}

// batch is what readers hand to the one who keeps the ledger.
type batch struct {
	// documents were read and placed.
	documents []document
	// sightings are of documents that must be reconciled.
	sightings []sighting
	// reached is how far the feeds have got once the rest of the batch is done.
	reached []checkpoint
	bytes   int
}

func batchOf(documents []document) batch {
	made := batch{documents: documents}
	for _, added := range documents {
		made.bytes += added.bytes()
	}
	return made
}

func (b *batch) add(more batch) {
	b.documents = append(b.documents, more.documents...)
	b.sightings = append(b.sightings, more.sightings...)
	b.reached = append(b.reached, more.reached...)
	b.bytes += more.bytes
}

func (b *batch) size() int { return len(b.documents) + len(b.sightings) }

func (b *batch) isFull() bool { return b.size() >= batchDocuments || b.bytes >= batchBytes }

// emit hands a batch on, and waits until it is taken.
type emit func(batch) error

// gather reads several items side by side, and shows use what they emit, in order and in full batches.
func gather[T any](
	ctx context.Context,
	items []T,
	read func(context.Context, T, emit) error,
	use func(context.Context, batch) error,
) error {
	group, ctx := errgroup.WithContext(ctx)
	emitted := make(chan batch)
	group.Go(func() error {
		if err := readAll(ctx, items, read, emitted); err != nil {
			return err
		}
		close(emitted)
		return nil
	})
	group.Go(func() error { return useAll(ctx, emitted, use) })
	return group.Wait()
}

func readAll[T any](
	ctx context.Context, items []T, read func(context.Context, T, emit) error, emitted chan<- batch,
) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readers)
	send := func(next batch) error {
		select {
		case emitted <- next:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	for _, item := range items {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return read(ctx, item, send)
		})
	}
	return group.Wait()
}

func useAll(ctx context.Context, emitted <-chan batch, use func(context.Context, batch) error) error {
	var gathered batch
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case next, isOpen := <-emitted:
			if !isOpen {
				return use(ctx, gathered)
			}
			gathered.add(next)
		}
		if gathered.isFull() {
			if err := use(ctx, gathered); err != nil {
				return err
			}
			gathered = batch{}
		}
	}
}
