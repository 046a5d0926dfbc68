package cloudant

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Change is one document's entry in the changes feed.
type Change struct {
	ID      string `json:"id"`
	Deleted bool   `json:"deleted"`
	// Leaves lists every branch of the document, conflicts and tombstones included.
	Leaves []struct {
		Rev string `json:"rev"`
	} `json:"changes"`
	// Doc is the winning revision as stored, if it was asked for.
	Doc json.RawMessage `json:"doc"`
}

// ChangesPage is one page of the changes feed.
type ChangesPage struct {
	Results []Change `json:"results"`
	LastSeq string   `json:"last_seq"`
	Pending int64    `json:"pending"`
}

// ChangesQuery selects a page.
type ChangesQuery struct {
	Since       string
	Limit       int
	IncludeDocs bool
	// MaxBytes, if set, gives ErrReplyTooLarge in place of a larger page.
	MaxBytes int64
}

// Changes reads a page of the changes feed.
func (c *Client) Changes(ctx context.Context, database string, q ChangesQuery) (ChangesPage, error) {
	r := onDatabase(http.MethodGet, database, "_changes", "_changes")
	limit := strconv.Itoa(q.Limit)
	// seq_interval spares the server from computing a sequence for each row.
	r.query = url.Values{"since": {q.Since}, "limit": {limit}, "seq_interval": {limit}, "style": {"all_docs"}, "include_docs": {strconv.FormatBool(q.IncludeDocs)}}
	if q.IncludeDocs { // one write for the page, in place of one for each row
		r.query.Set("buffer_response", "true")
	}
	r.maxReply = q.MaxBytes
	var page ChangesPage
	err := c.do(ctx, r, func(body []byte) error {
		page = ChangesPage{}
		if err := jsonvalue.DecodeBulk(body, &page); err != nil || page.LastSeq != "" {
			return err
		}
		return errors.New("it has no last_seq")
	})
	return page, err
}

// Revisions reads every leaf of each document as stored, with its history and its attachments.
func (c *Client) Revisions(ctx context.Context, database string, ids []string, maxBytes int64) ([]json.RawMessage, error) {
	type wanted struct {
		ID string `json:"id"`
	}
	var body struct {
		Docs []wanted `json:"docs"`
	}
	for _, id := range ids {
		body.Docs = append(body.Docs, wanted{id})
	}
	r := onDatabase(http.MethodPost, database, "_bulk_get", "_bulk_get")
	r.query, r.body, r.readOnly, r.private, r.maxReply = url.Values{"revs": {"true"}, "attachments": {"true"}}, encode(body), true, true, maxBytes
	var leaves []json.RawMessage
	err := c.do(ctx, r, func(body []byte) error {
		var answer struct {
			Results []struct {
				ID   string `json:"id"`
				Docs []struct {
					OK    json.RawMessage `json:"ok"`
					Error json.RawMessage `json:"error"`
				} `json:"docs"`
			} `json:"results"`
		}
		if err := jsonvalue.DecodeBulk(body, &answer); err != nil {
			return err
		}
		if len(answer.Results) < len(ids) {
			return fmt.Errorf("it has %d of %d documents", len(answer.Results), len(ids))
		}
		leaves = leaves[:0]
		for _, result := range answer.Results {
			if len(result.Docs) == 0 {
				return fmt.Errorf("document %q has no revisions", result.ID)
			}
			for _, leaf := range result.Docs {
				if len(leaf.OK) == 0 {
					return fmt.Errorf("document %q failed with %s", result.ID, leaf.Error)
				}
				leaves = append(leaves, leaf.OK)
			}
		}
		return nil
	})
	return leaves, err
}

// PutRevisions stores documents. With keepRevisions they keep the revisions
// that they carry; without, one that exists is left as it is. Either is safe to repeat.
func (c *Client) PutRevisions(ctx context.Context, database string, documents [][]byte, keepRevisions bool) error {
	r := onDatabase(http.MethodPost, database, "_bulk_docs", "_bulk_docs")
	r.body = fmt.Appendf(nil, `{"new_edits":%t,"docs":[%s]}`, !keepRevisions, bytes.Join(documents, []byte(",")))
	r.private = true
	results, err := call[[]struct {
		ID     string `json:"id"`
		Error  string `json:"error"`
		Reason string `json:"reason"`
	}](ctx, c, r)
	for _, result := range results {
		if result.Error != "" && (keepRevisions || result.Error != "conflict") {
			return fmt.Errorf("the server refused document %q, %s: %s", result.ID, result.Error, result.Reason)
		}
	}
	return err
}
