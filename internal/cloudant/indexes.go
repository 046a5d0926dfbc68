package cloudant

import (
	"context"
	"fmt"
	"net/http"

	"terraform-provider-cloudant/internal/jsonvalue"
)

type designInfoReply struct {
	ViewIndex struct {
		Pending struct {
			Preferred int64 `json:"preferred"`
		} `json:"updates_pending"`
	} `json:"view_index"`
}

// PendingUpdates returns how many changes a design document's views have yet to index.
func (c *Client) PendingUpdates(ctx context.Context, database, name string) (int64, error) {
	r := onDatabase(http.MethodGet, database, "_info", "_design", name, "_info")
	r.once = true
	r.mayBeAbsent = true
	info, err := call[designInfoReply](ctx, c, r)
	return info.ViewIndex.Pending.Preferred, err
}

// MangoRequest creates a Mango index.
type MangoRequest struct {
	DesignDocument string          `json:"ddoc"`
	Name           string          `json:"name"`
	Type           string          `json:"type"`
	Partitioned    *bool           `json:"partitioned,omitempty"`
	Definition     jsonvalue.Value `json:"index"`
}

type mangoReply struct {
	Result string `json:"result"`
}

// PutMangoIndex creates an index, or silently overwrites one of the same name.
// It is safe to repeat.
func (c *Client) PutMangoIndex(ctx context.Context, database string, index MangoRequest) error {
	r := onDatabase(http.MethodPost, database, "_index", "_index")
	r.body = encode(index)
	_, err := callChecked(ctx, c, r, func(answer mangoReply) error {
		if answer.Result == "" {
			return fmt.Errorf("it has no result for index %q", index.Name)
		}
		return nil
	})
	return err
}

// DeleteMangoIndex deletes an index if it exists.
func (c *Client) DeleteMangoIndex(
	ctx context.Context, database, designDocument, indexType, name string,
) error {
	segments := []string{"_index", "_design", designDocument, indexType, name}
	_, err := c.write(ctx, onDatabase(http.MethodDelete, database, "_index", segments...))
	return IgnoreNotFound(err)
}
