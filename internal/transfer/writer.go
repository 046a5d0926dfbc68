package transfer

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
)

// Write is a revision, and the database to store it in.
type Write struct {
	Into cloudant.Database
	Revision
}

// WriteError is the failure to write some revisions to a database.
type WriteError struct {
	Into cloudant.Database
	Err  error
}

func (e *WriteError) Error() string { return e.Err.Error() }

func (e *WriteError) Unwrap() error { return e.Err }

// Writer stores revisions as they are, which makes a repeat harmless. One without
// a revision leaves a document that exists as it is. It serves one caller.
//
// It takes them a load at a time, and begins the next while the last requests of one are still under way.
type Writer struct {
	client  *cloudant.Client
	room    room
	portion *copies.Portion
	// inFlight is the load that was started last, until it has landed.
	inFlight *load
}

type load struct {
	// sent is closed once every request has begun.
	sent   chan struct{}
	result chan error
	landed []func()
}

// NewWriter returns a writer with nothing in flight.
func NewWriter(client *cloudant.Client) *Writer {
	return &Writer{client: client, room: newRoom(), portion: copies.NewPortion(batchDocuments)}
}

// Start begins a load, and returns once the load before has landed. It closes the revisions' spools.
// The caller must Wait in the end, even after an error.
func (w *Writer) Start(ctx context.Context, writes []Write) error {
	earlier := w.inFlight
	next := &load{sent: make(chan struct{}), result: make(chan error, 1)}
	go func() {
		if earlier != nil {
			<-earlier.sent
		}
		next.result <- w.send(ctx, writes, next.sent)
	}()

	err := w.Wait()
	w.inFlight = next
	if err != nil {
		_ = w.Wait() // nothing may count as landed after a gap
	}
	return err
}

// Then has a later Start or Wait call landed, once all that was started is stored. If it is already, that happens now.
func (w *Writer) Then(landed func()) {
	if w.inFlight == nil {
		landed()
	} else {
		w.inFlight.landed = append(w.inFlight.landed, landed)
	}
}

// Wait returns once nothing is in flight.
func (w *Writer) Wait() error {
	landing := w.inFlight
	if landing == nil {
		return nil
	}
	w.inFlight = nil
	if err := <-landing.result; err != nil {
		return err
	}
	for _, landed := range landing.landed {
		landed()
	}
	return nil
}

// Write stores a load, and waits for it.
func (w *Writer) Write(ctx context.Context, writes []Write) error {
	if err := w.Start(ctx, writes); err != nil {
		return err
	}
	return w.Wait()
}

func (w *Writer) send(ctx context.Context, writes []Write, sent chan<- struct{}) error {
	defer func() {
		for _, done := range writes {
			done.Spool.Close()
		}
	}()
	requests, ctx := errgroup.WithContext(ctx)
	requests.Go(func() error {
		defer close(sent)
		for rest := byRequest(writes); len(rest) > 0; {
			size, giveBack, err := w.room.take(ctx, w.portion, w.client.WriteBatch)
			if err != nil {
				return err
			}
			batch := firstBatch(rest, size)
			rest = rest[len(batch):]
			requests.Go(func() error {
				defer giveBack()
				return w.store(ctx, batch)
			})
		}
		return nil
	})
	return requests.Wait()
}

// compareRequests is 0 for writes that may share a request. The server takes those without revisions in one of their own.
func compareRequests(a, b Write) int {
	rank := func(write Write) int {
		if write.Rev == "" {
			return 0
		}
		return 1
	}
	return cmp.Or(
		cmp.Compare(a.Into.Name, b.Into.Name),
		cmp.Compare(rank(a), rank(b)),
	)
}

func byRequest(writes []Write) []Write {
	if slices.IsSortedFunc(writes, compareRequests) {
		return writes
	}
	return slices.SortedStableFunc(slices.Values(writes), compareRequests)
}

// firstBatch returns the writes of the next request. A large revision has one to itself.
func firstBatch(writes []Write, most int) []Write {
	count := 1
	size := writes[0].Size()
	for ; count < min(len(writes), most) && !writes[0].IsLarge(); count++ {
		next := writes[count]
		size += next.Size()
		if size > batchBytes || next.IsLarge() || compareRequests(writes[0], next) != 0 {
			break
		}
	}
	return writes[:count]
}

func (w *Writer) store(ctx context.Context, batch []Write) error {
	err := inParts(batch, w.portion, func(part []Write) error { return w.storePart(ctx, part) })
	if err != nil {
		return &WriteError{Into: batch[0].Into, Err: err}
	}
	return nil
}

// storePart takes a request that fails whole for too much at once. That gets under a cap on requests, or finds the document at fault.
func (w *Writer) storePart(ctx context.Context, part []Write) error {
	var documents [][]byte
	for _, next := range part {
		err := next.WithData(ctx, func(whole Revision) error {
			if whole.IsLarge() {
				large := Write{Into: next.Into, Revision: whole}
				return explainWrite([]Write{large}, cloudant.Blame(large.ID, w.storeInSteps(ctx, large)))
			}
			document, err := whole.Bytes(ForServer)
			documents = append(documents, document)
			return err
		})
		if err != nil {
			return err
		}
	}

	err := w.client.PutRevisions(ctx, part[0].Into.Name, documents, part[0].Rev != "")
	switch {
	case !cloudant.IsBadContent(err):
		return explainWrite(part, err)
	case len(part) > 1:
		return cloudant.ErrTooMuchAtOnce
	default:
		return cloudant.Blame(part[0].ID, err)
	}
}

// explainWrite makes sure that a failure names a document.
func explainWrite(batch []Write, err error) error {
	if _, isRefused := errors.AsType[*cloudant.RefusedError](err); isRefused {
		return err
	}
	return nameDocuments("write", batch[0].Into, batch[0].ID, len(batch), err)
}
