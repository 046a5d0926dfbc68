package cloudant

import (
	"cmp"
	"context"
	"net/http"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// ReadNote reads one of the provider's notes in a database, or returns nil.
//
// Notes are _local documents, which no replication, index or archive sees. Nor do a cluster's
// copies pass them on, so a note is written to a majority, and read from every copy that is up.
func ReadNote[T any](ctx context.Context, c *Client, database, name string) (*T, error) {
	stored, err := c.findNote(ctx, database, name)
	if err != nil || !stored.Exists() {
		return nil, err
	}
	note, err := jsonvalue.Decode[T](stored.Value)
	return &note, err
}

func (c *Client) findNote(ctx context.Context, database, name string) (Document, error) {
	r := onDocument(http.MethodGet, database, localPrefix+name)
	r.query = quorum("r", usualCopies)
	r.mayBeAbsent = true
	stored, err := c.readDocument(ctx, r)
	return stored, IgnoreNotFound(err)
}

// WriteNote writes a note, over any of the same name.
func WriteNote[T any](ctx context.Context, c *Client, database, name string, note T) error {
	return WriteNoteIf(ctx, c, database, name, note, func(context.Context) error { return nil })
}

// WriteNoteIf is WriteNote after a check, which shares the round trip that finds the note's revision.
func WriteNoteIf[T any](
	ctx context.Context, c *Client, database, name string, note T, check func(context.Context) error,
) error {
	return RetryConflicts(ctx, func() error {
		checked := make(chan error, 1)
		go func() { checked <- check(ctx) }()
		stored, err := c.findNote(ctx, database, name)
		if err := cmp.Or(<-checked, err); err != nil {
			return err
		}
		r := onDocument(http.MethodPut, database, localPrefix+name)
		r.body = []byte(jsonvalue.From(note).With("_rev", stored.Get("_rev")).String())
		r.private = true
		r.needsMajority = true
		_, err = c.write(ctx, r)
		return err
	})
}

// DeleteNote removes a note if it exists.
func (c *Client) DeleteNote(ctx context.Context, database, name string) error {
	return c.DeleteDocument(ctx, database, localPrefix+name)
}
