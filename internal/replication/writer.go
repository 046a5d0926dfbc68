package replication

import (
	"context"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// finishTimeout bounds the last write of a failed change, which outlives the caller's deadline.
const finishTimeout = time.Minute

// writer writes the document of one replication, as often as one apply needs.
type writer struct {
	client      *cloudant.Client
	replication Replication
	// old is the body that the apply found, and current the last that it knows of. Either may be absent.
	old     jsonvalue.Value
	current jsonvalue.Value

	hasWritten bool
	hasFailed  bool
}

func newWriter(ctx context.Context, client *cloudant.Client, r Replication, stored cloudant.Document) (*writer, error) {
	// The document is deleted before it is written, so a stub would stand for nothing.
	if stored.Get("_attachments").Exists() {
		var err error
		if stored, err = client.Document(ctx, cloudant.ReplicatorDatabase, r.Name); err != nil {
			return nil, err
		}
	}
	return &writer{
		client:      client,
		replication: r,
		old:         stored.Content(),
		current:     stored.Content(),
	}, nil
}

// forget makes the stored document pass for no job, so that the next run writes its own.
func (w *writer) forget() {
	w.current = w.current.Only()
}

// write replaces the document.
func (w *writer) write(ctx context.Context, body jsonvalue.Value) error {
	err := w.replace(ctx, w.current.Exists(), body)
	w.current = body
	w.hasWritten = true
	w.hasFailed = err != nil
	return err
}

// finishWith makes a body, or its absence, the last that this apply stores. It leaves alone
// any document but the replication's own: that is the old one still, or someone else's.
func (w *writer) finishWith(ctx context.Context, body jsonvalue.Value) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishTimeout)
	defer cancel()
	stored, err := w.client.FindDocument(ctx, cloudant.ReplicatorDatabase, w.replication.Name)
	if err != nil {
		return err
	}
	if stored.Exists() && !w.replication.Owns(stored) {
		return nil
	}
	return w.replace(ctx, stored.Exists(), body)
}

// replace stops the job that exists, and then writes body unless that is absent. Without the
// stop, the old job's state would pass for the new one's. Checkpoints outlive the document.
func (w *writer) replace(ctx context.Context, exists bool, body jsonvalue.Value) error {
	r := w.replication
	if exists {
		if err := Stop(ctx, w.client, r.Name); err != nil {
			return err
		}
	}
	if !body.Exists() {
		return nil
	}
	_, err := w.client.PutDocument(ctx, cloudant.Write{
		Database: cloudant.ReplicatorDatabase,
		ID:       r.Name,
		Body:     body,
		Secrets:  r.Desired.Secrets(),
		// Only secrets that are known can be kept out of a curl command.
		Private: !jsonvalue.Equal(body, jsonvalue.From(r.Desired)),
	})
	// The server adds fields, so the client does not recognise a write whose reply was lost.
	if cloudant.IsConflict(err) && w.isStored(ctx, body) {
		return nil
	}
	return err
}

// isStored reports whether the server is seen to have a body's job.
func (w *writer) isStored(ctx context.Context, body jsonvalue.Value) bool {
	stored, err := w.client.FindDocument(ctx, cloudant.ReplicatorDatabase, w.replication.Name)
	return err == nil && Replication{Desired: cloudant.ReadReplication(body)}.Matches(stored)
}
