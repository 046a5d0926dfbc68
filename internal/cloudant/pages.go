package cloudant

import (
	"context"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// listPageSize is how many rows a request of a long listing asks for.
const listPageSize = 500

// Users yields the documents of _users that are users, in the order of their names.
// It stops after an error.
func (c *Client) Users(ctx context.Context, prefix string) iter.Seq2[Document, error] {
	return c.documentsWithPrefix(ctx, UsersDatabase, UserID(prefix))
}

// documentsWithPrefix reads a page at a time, so that a caller who stops early pays for little.
func (c *Client) documentsWithPrefix(ctx context.Context, database, prefix string) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		for from := prefix; ; {
			page, err := c.documents(ctx, database, "_all_docs", url.Values{
				"start_key": {string(encode(from))},
				"limit":     {strconv.Itoa(listPageSize)},
			})
			if err != nil {
				yield(Document{}, err)
				return
			}
			for _, document := range page {
				if !strings.HasPrefix(document.ID(), prefix) || !yield(document, nil) {
					return
				}
			}
			if len(page) == 0 {
				return
			}
			from = page[len(page)-1].ID() + "\x00" // the least id that is greater
		}
	}
}

// ReplicationNames returns the ids of the replications in _replicator.
func (c *Client) ReplicationNames(ctx context.Context) ([]string, error) {
	var names []string
	for document, err := range c.documentsWithPrefix(ctx, ReplicatorDatabase, "") {
		if IsForbidden(err) {
			// IAM's roles name no action for this listing, but have one for the scheduler's.
			targets, err := c.scheduledTargets(ctx)
			return slices.Sorted(maps.Keys(targets)), err
		}
		if err != nil {
			return nil, err
		}
		isJob := document.Get("source").Exists() && document.Get("target").Exists()
		if isJob && !strings.HasPrefix(document.ID(), designPrefix) {
			names = append(names, document.ID())
		}
	}
	return names, nil
}
