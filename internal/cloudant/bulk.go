package cloudant

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"terraform-provider-cloudant/internal/jsonvalue"
)

type bulkGetRequest struct {
	Docs []bulkGetKey `json:"docs"`
}

type bulkGetKey struct {
	ID string `json:"id"`
}

type bulkGetReply struct {
	Results []bulkGetResult `json:"results"`
}

type bulkGetResult struct {
	ID     string        `json:"id"`
	Leaves []bulkGetLeaf `json:"docs"`
}

type bulkGetLeaf struct {
	Document json.RawMessage `json:"ok"`
	Error    json.RawMessage `json:"error"`
}

// leaves returns every revision in the reply. It fails if a document or a leaf is missing.
func (b bulkGetReply) leaves(documents int) ([]json.RawMessage, error) {
	if len(b.Results) < documents {
		return nil, fmt.Errorf("it has %d of %d documents", len(b.Results), documents)
	}
	var leaves []json.RawMessage
	for _, result := range b.Results {
		if len(result.Leaves) == 0 {
			return nil, fmt.Errorf("document %q has no revisions", result.ID)
		}
		for _, leaf := range result.Leaves {
			if len(leaf.Document) == 0 {
				return nil, fmt.Errorf("document %q failed with %s", result.ID, leaf.Error)
			}
			leaves = append(leaves, leaf.Document)
		}
	}
	return leaves, nil
}

// Revisions reads every leaf of each document as stored, with its history and attachments.
// It hears every copy that is up, since a revision may be on only one.
// If several documents take more than maxBytes, too long, or many requests, the error is ErrTooMuchAtOnce.
func (c *Client) Revisions(
	ctx context.Context, database Database, ids []string, maxBytes int64,
) ([]json.RawMessage, error) {
	r := bulkGet(database, maxBytes)
	r.query.Set("attachments", "true")
	return c.revisions(ctx, r, ids)
}

// RevisionsWithStubs is Revisions, with attachments described and not included.
func (c *Client) RevisionsWithStubs(
	ctx context.Context, database Database, ids []string, maxBytes int64,
) ([]json.RawMessage, error) {
	return c.revisions(ctx, bulkGet(database, maxBytes), ids)
}

func (c *Client) revisions(ctx context.Context, r request, ids []string) ([]json.RawMessage, error) {
	var all []json.RawMessage
	var received int64
	wanted := len(ids)
	err := inBatches(ctx, c, r, ids, func(r request, ids []string) error {
		// The pace has fallen since the caller chose the ids. In smaller calls it gets the first documents sooner.
		isOutpaced := received == 0 && wanted > 2*c.batchFor(r)
		if isOutpaced || received > r.maxReply {
			return ErrTooMuchAtOnce
		}
		r.body = bulkGetBody(ids)
		r.divisible = len(ids) > 1
		return c.do(ctx, r, func(body []byte) error {
			var answer bulkGetReply
			if err := jsonvalue.DecodeBulk(body, &answer); err != nil {
				return err
			}
			leaves, err := answer.leaves(len(ids))
			if err != nil {
				return err
			}
			all = append(all, leaves...)
			received += int64(len(body))
			return nil
		})
	})
	return all, err
}

// bulkGet starts a read by id, with histories, that hears every copy.
func bulkGet(database Database, maxBytes int64) request {
	r := onDatabase(http.MethodPost, database.Name, "_bulk_get", "_bulk_get")
	r.query = quorum("r", database.Cluster.Copies)
	r.query.Set("revs", "true")
	r.readOnly = true
	r.private = true
	r.maxReply = maxBytes
	return r
}

func bulkGetBody(ids []string) []byte {
	var wanted bulkGetRequest
	for _, id := range ids {
		wanted.Docs = append(wanted.Docs, bulkGetKey{ID: id})
	}
	return encode(wanted)
}

func bulkDocs(database string) request {
	return onDatabase(http.MethodPost, database, "_bulk_docs", "_bulk_docs")
}

// Verdict is the server's answer to one document of a bulk write.
type Verdict struct {
	ID     string `json:"id"`
	Error  string `json:"error"`
	Reason string `json:"reason"`
}

// UnmarshalJSON takes any JSON for the reason, as a validator may give.
func (v *Verdict) UnmarshalJSON(text []byte) error {
	var sent struct {
		ID string `json:"id"`
		errorReply
	}
	err := json.Unmarshal(text, &sent)
	*v = Verdict{ID: sent.ID, Error: sent.Error, Reason: sent.reason()}
	return err
}

type tombstonesRequest struct {
	Docs []tombstone `json:"docs"`
}

type tombstone struct {
	ID      string `json:"_id"`
	Deleted bool   `json:"_deleted"`
}

// PutTombstones writes documents that are deleted from the start, and waits for every copy
// that is up. The verdict on one is a refusal only if none of those copies took it.
func (c *Client) PutTombstones(
	ctx context.Context, database Database, ids []string,
) ([]Verdict, error) {
	r := bulkDocs(database.Name)
	r.query = quorum("w", database.Cluster.Copies)

	var all []Verdict
	err := inBatches(ctx, c, r, ids, func(r request, ids []string) error {
		var body tombstonesRequest
		for _, id := range ids {
			body.Docs = append(body.Docs, tombstone{ID: id, Deleted: true})
		}
		r.body = encode(body)
		verdicts, err := call[[]Verdict](ctx, c, r)
		all = append(all, verdicts...)
		return err
	})
	return all, err
}

// PutRevisions stores documents. With keepRevisions they keep the revisions
// that they carry; without, one that exists is left as it is. Either is safe to repeat.
// If several take too long, the error is ErrTooMuchAtOnce.
func (c *Client) PutRevisions(
	ctx context.Context, database string, documents [][]byte, keepRevisions bool,
) error {
	r := bulkDocs(database)
	r.private = true
	return inBatches(ctx, c, r, documents, func(r request, documents [][]byte) error {
		r.divisible = len(documents) > 1
		joined := bytes.Join(documents, []byte(","))
		r.body = fmt.Appendf(nil, `{"new_edits":%t,"docs":[%s]}`, !keepRevisions, joined)
		verdicts, err := call[[]Verdict](ctx, c, r)
		if err != nil {
			return err
		}
		for _, verdict := range verdicts {
			alreadyThere := verdict.Error == "conflict" && !keepRevisions
			if verdict.Error != "" && !alreadyThere {
				reason := c.withoutContents(ctx, database, verdict.Error, verdict.Reason)
				return &RefusedError{ID: verdict.ID, Code: verdict.Error, Reason: reason}
			}
		}
		return nil
	})
}
