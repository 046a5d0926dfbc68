package cloudant

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Leaf is the tip of one branch of a document.
type Leaf struct {
	ID      string  `json:"_id"`
	Rev     string  `json:"_rev"`
	Deleted bool    `json:"_deleted"`
	History History `json:"_revisions"`
}

// History is a revision's _revisions: its own hash and its ancestors', newest first.
type History struct {
	Start int      `json:"start"`
	IDs   []string `json:"ids"`
}

// With returns the history of a child that has a hash.
func (h History) With(hash string) History {
	return History{Start: h.Start + 1, IDs: append([]string{hash}, h.IDs...)}
}

// Rev returns the newest revision.
func (h History) Rev() string { return fmt.Sprintf("%d-%s", h.Start, h.IDs[0]) }

// JSON returns the history as the server takes it.
func (h History) JSON() []byte { return encode(h) }

type leavesReply struct {
	Results []struct {
		ID     string `json:"id"`
		Leaves []struct {
			Found   *Leaf `json:"ok"`
			Failure struct {
				Error string `json:"error"`
			} `json:"error"`
		} `json:"docs"`
	} `json:"results"`
}

// addTo adds each document's leaves. It fails if a document is missing from the reply.
func (r leavesReply) addTo(leaves map[string][]Leaf, documents int) error {
	if len(r.Results) < documents {
		return fmt.Errorf("it has %d of %d documents", len(r.Results), documents)
	}
	for _, result := range r.Results {
		delete(leaves, result.ID) // an earlier attempt may have got this far
		for _, leaf := range result.Leaves {
			if leaf.Found != nil {
				leaves[result.ID] = append(leaves[result.ID], *leaf.Found)
			} else if leaf.Failure.Error != "not_found" {
				return fmt.Errorf("document %q failed with %q", result.ID, leaf.Failure.Error)
			}
		}
	}
	return nil
}

// Leaves reads the leaves of those documents that exist, from every copy that is up.
func (c *Client) Leaves(
	ctx context.Context, database Database, ids []string, maxBytes int64,
) (map[string][]Leaf, error) {
	leaves := map[string][]Leaf{}
	r := bulkGet(database, maxBytes)
	err := inBatches(ctx, c, r, ids, func(r request, ids []string) error {
		r.body = bulkGetBody(ids)
		r.divisible = len(ids) > 1
		return c.do(ctx, r, func(body []byte) error {
			var answer leavesReply
			if err := jsonvalue.DecodeBulk(body, &answer); err != nil {
				return err
			}
			return answer.addTo(leaves, len(ids))
		})
	})
	return leaves, err
}

// Taken returns those of the ids that a majority's copies have a document for, deleted or not.
// Cloudant charges it as one query, however many ids it has.
func (c *Client) Taken(ctx context.Context, database string, ids []string) (map[string]bool, error) {
	r := onDatabase(http.MethodPost, database, "_all_docs", "_all_docs")
	r.body = encode(keysRequest{Keys: ids})
	r.readOnly = true
	r.private = true
	page, err := callChecked(ctx, c, r, func(page documentPage) error {
		if len(page.Rows) != len(ids) {
			return fmt.Errorf("it has %d of %d rows", len(page.Rows), len(ids))
		}
		return page.check()
	})
	taken := map[string]bool{}
	for _, row := range page.Rows {
		if row.Error == "" {
			taken[row.ID] = true
		}
	}
	return taken, err
}

// Lacking returns the ids of the documents whose history lacks one of the given revisions.
func (c *Client) Lacking(ctx context.Context, database string, revsByID map[string][]string) ([]string, error) {
	r := onDatabase(http.MethodPost, database, "_revs_diff", "_revs_diff")
	r.body = encode(revsByID)
	r.readOnly = true
	r.private = true
	lacking, err := callChecked(ctx, c, r, func(lacking map[string]json.RawMessage) error {
		for id := range lacking {
			if _, wasAsked := revsByID[id]; !wasAsked {
				return errors.New("it does not describe the documents")
			}
		}
		return nil
	})
	return slices.Sorted(maps.Keys(lacking)), err
}

// Repair reads some revisions of a document from every copy, which makes the server bring each up to date.
// A read of all leaves, or a _bulk_get, may pass over a copy that lacks the document.
func (c *Client) Repair(ctx context.Context, database Database, id string, revs []string) error {
	const revsPerURL = 50
	for part := range slices.Chunk(revs, revsPerURL) {
		r := onDocument(http.MethodGet, database.Name, id)
		r.query = quorum("r", database.Cluster.Copies)
		r.query.Set("open_revs", string(encode(part)))
		if err := c.do(ctx, r, func([]byte) error { return nil }); IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
