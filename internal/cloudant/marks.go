package cloudant

import (
	"context"
	"net/http"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// ReadMark reads one of the provider's notes in a database, or returns nil.
//
// Notes are _local documents, which no replication, index or archive sees. Nor do a cluster's
// copies pass them on, so a note is written to a majority, and read from every copy that is up.
func ReadMark[T any](ctx context.Context, c *Client, database, name string) (*T, error) {
	stored, err := c.findMark(ctx, database, name)
	if err != nil || !stored.Exists() {
		return nil, err
	}
	mark, err := jsonvalue.Decode[T](stored.Value)
	return &mark, err
}

func (c *Client) findMark(ctx context.Context, database, name string) (Document, error) {
	r := onDocument(http.MethodGet, database, localPrefix+name)
	r.query = quorum("r", usualCopies)
	r.mayBeAbsent = true
	stored, err := c.readDocument(ctx, r)
	return stored, IgnoreNotFound(err)
}

// WriteMark writes a note, over any of the same name.
func WriteMark[T any](ctx context.Context, c *Client, database, name string, mark T) error {
	return RetryConflicts(ctx, func() error {
		stored, err := c.findMark(ctx, database, name)
		if err != nil {
			return err
		}
		r := onDocument(http.MethodPut, database, localPrefix+name)
		r.body = []byte(jsonvalue.From(mark).With("_rev", stored.Get("_rev")).String())
		r.private = true
		r.needsMajority = true
		_, err = c.write(ctx, r)
		return err
	})
}

// DeleteMark removes a note if it exists.
func (c *Client) DeleteMark(ctx context.Context, database, name string) error {
	return c.DeleteDocument(ctx, database, localPrefix+name)
}
