package cloudant

import (
	"context"
	"net/http"

	"terraform-provider-cloudant/internal/nameset"
)

// membership is a cluster's nodes. It is empty if the server does not show them.
type membership struct {
	All []string `json:"cluster_nodes"`
	Up  []string `json:"all_nodes"`
}

// membership asks only once.
func (c *Client) membership(ctx context.Context) (membership, error) {
	return c.nodes.get(ctx, func() (membership, error) {
		r := onServer(http.MethodGet, "_membership", "_membership")
		r.mayBeAbsent = true
		nodes, err := call[membership](ctx, c, r)
		if isClosedEndpoint(err) {
			return membership{}, nil
		}
		return nodes, err
	})
}

// readSettled is for a read by id. While a node is down, two copies may disagree. The server then
// answers with a live revision over its deletion, and repairs the copy, so only a second read is right.
func readSettled[T any](ctx context.Context, c *Client, read func() (T, error)) (T, error) {
	result, err := read()
	if err != nil || !c.catalog.hasSeenCopies.Load() {
		return result, err
	}
	nodes, err := c.membership(ctx)
	if err != nil || len(nameset.Without(nodes.All, nodes.Up)) == 0 {
		return result, err
	}
	return read()
}
