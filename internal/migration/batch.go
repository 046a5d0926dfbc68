package migration

import (
	"context"

	"golang.org/x/sync/errgroup"

	"terraform-provider-cloudant/internal/transfer"
)

// These bound memory, whatever the number and size of the documents.
const (
	batchDocuments = 2000
	batchBytes     = 2 << 20
	// batchOutputs is about what one page of the ledger holds. Each page costs two round trips.
	batchOutputs = 5000
	// firstBatchReads is how many requests' documents the first batch of a copy needs. At a limited pace
	// that is two seconds' worth, so writes begin soon.
	// Each later batch needs a quarter more, until they are full.
	firstBatchReads = 60
)

// doubt is a source's document that may not be as the ledger has it, and the leaves that it is known to have had.
type doubt struct {
	from address
	revs []string
}

// batch is what readers hand to the one who keeps the ledger.
type batch struct {
	// documents were read and placed.
	documents []document
	// doubts must be reconciled.
	doubts []doubt
	// reached is how far the feeds have got once the rest of the batch is done.
	reached []checkpoint
	bytes   int
	outputs int
}

func batchOf(documents []document) batch {
	made := batch{documents: documents}
	for _, added := range documents {
		made.bytes += added.bytes()
		made.outputs += len(added.outputs)
	}
	return made
}

func (b *batch) add(more batch) {
	b.documents = append(b.documents, more.documents...)
	b.doubts = append(b.doubts, more.doubts...)
	b.reached = append(b.reached, more.reached...)
	b.bytes += more.bytes
	b.outputs += more.outputs
}

func (b *batch) size() int { return len(b.documents) + len(b.doubts) }

func (b *batch) isFull() bool {
	return b.size() >= batchDocuments || b.outputs >= batchOutputs || b.bytes >= batchBytes
}

// emit hands a batch on, and waits until it is taken.
type emit func(batch) error

// gathering reads several items side by side, and shows use what they emit, a batch at a time.
type gathering[T any] struct {
	read func(context.Context, *transfer.Reader, T, emit) error
	use  func(context.Context, batch) error
	// readBatch, if set, tells how many documents a request reads now. Without it, batches are full.
	readBatch func() int
}

func (g gathering[T]) run(ctx context.Context, items []T) error {
	group, ctx := errgroup.WithContext(ctx)
	emitted := make(chan batch)
	gathered := make(chan batch)
	group.Go(func() error {
		err := transfer.ReadEach(ctx, items, func(ctx context.Context, reader *transfer.Reader, item T) error {
			return g.read(ctx, reader, item, func(next batch) error { return handOn(ctx, next, emitted) })
		})
		if err == nil {
			close(emitted)
		}
		return err
	})
	group.Go(func() error {
		defer close(gathered)
		return g.gather(ctx, emitted, gathered)
	})
	group.Go(func() error {
		for next := range gathered {
			if err := g.use(ctx, next); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

// gather goes on adding to a batch while the one before is in use.
func (g gathering[T]) gather(ctx context.Context, emitted <-chan batch, gathered chan<- batch) error {
	reads := firstBatchReads
	var open batch
	for {
		in := emitted
		if open.isFull() {
			in = nil
		}
		out := gathered
		isEnough := g.readBatch != nil && len(open.documents)/reads > g.readBatch()
		if !open.isFull() && !isEnough {
			out = nil
		}

		select {
		case <-ctx.Done():
			return ctx.Err()
		case out <- open:
			open = batch{}
			reads = min(reads+reads/4, batchDocuments)
		case next, isOpen := <-in:
			if !isOpen {
				return handOn(ctx, open, gathered)
			}
			open.add(next)
		}
	}
}

func handOn(ctx context.Context, next batch, to chan<- batch) error {
	select {
	case to <- next:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
