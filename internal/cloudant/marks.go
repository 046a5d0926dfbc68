package cloudant

import (
	"context"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// ReadMark reads one of the provider's notes in a database, or returns nil.
// Notes are _local documents, which no replication, index or archive sees.
func ReadMark[T any](ctx context.Context, c *Client, database, name string) (*T, error) {
	stored, err := c.FindDocument(ctx, database, localPrefix+name)
	if err != nil {
		return nil, err
	}
	if !stored.Exists() {
		return nil, nil
	}
	mark, err := jsonvalue.Decode[T](stored.Value)
	return &mark, err
}

// WriteMark writes a note, over any of the same name.
func WriteMark[T any](ctx context.Context, c *Client, database, name string, mark T) error {
	_, err := c.OverwriteDocument(ctx, Write{
		Database: database,
		ID:       localPrefix + name,
		Body:     jsonvalue.From(mark),
		Private:  true,
	})
	return err
}

// DeleteMark removes a note if it exists.
func (c *Client) DeleteMark(ctx context.Context, database, name string) error {
	return c.DeleteDocument(ctx, database, localPrefix+name)
}
