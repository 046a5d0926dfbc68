package cloudant

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Cloudant charges each of these requests as one query, however many documents it returns.

// spreadBytes bounds one database's sample, by its documents' average size.
const spreadBytes = 4 << 20

// WinnersPage is some documents in the order of their ids: the winning revisions, with their _conflicts.
// It keeps them as text, which takes a tenth of the memory.
type WinnersPage struct {
	Rows []WinnerRow `json:"rows"`
}

// WinnerRow is one document of a WinnersPage.
type WinnerRow struct {
	listedRow
	Doc json.RawMessage `json:"doc"`
}

// IsLive is false for a document that was deleted after its id was chosen.
func (r WinnerRow) IsLive() bool { return bytes.HasPrefix(r.Doc, []byte("{")) }

// Each shows visit the data documents.
func (p WinnersPage) Each(visit func(Document)) error {
	for _, row := range p.Rows {
		var document Document
		if !row.IsLive() || strings.HasPrefix(row.ID, designPrefix) {
			continue
		}
		if err := document.UnmarshalJSON(row.Doc); err != nil {
			return fmt.Errorf("cannot read document %q: %w", row.ID, err)
		}
		visit(document)
	}
	return nil
}

// Spread reads up to a number of documents from all over a database, and fewer if they are large.
// It sends one request if that is all of them, and otherwise two, or up to nine for a large database.
func (c *Client) Spread(ctx context.Context, database Database, most int) (WinnersPage, error) {
	count := affordable(database, most)
	r := onDatabase(http.MethodGet, database.Name, "_all_docs", "_all_docs")
	if database.Documents <= int64(count) {
		r.query = url.Values{"limit": {strconv.Itoa(count)}}
		return c.winners(ctx, r)
	}

	ids, err := c.spreadIDs(ctx, database, count, windowsFor(most))
	if err != nil || len(ids) == 0 {
		return WinnersPage{}, err
	}
	r.method = http.MethodPost
	r.query = url.Values{}
	r.body = encode(keysRequest{Keys: ids})
	r.readOnly = true
	return c.winners(ctx, r)
}

func affordable(database Database, most int) int {
	averageBytes := 1 + database.Sizes.External/max(database.Documents, 1)
	return min(most, max(2, int(spreadBytes/averageBytes)))
}

// WinnersAfter reads the documents that follow an id, at the pace of the user's limit on documents.
// If several take more than maxBytes, or too long, the error is ErrTooMuchAtOnce.
func (c *Client) WinnersAfter(ctx context.Context, database, id string, limit int, maxBytes int64) (WinnersPage, error) {
	r := onDatabase(http.MethodGet, database, "_all_docs", "_all_docs")
	// Ids are in the order of their bytes, so this is the very next one. With skip, a deletion would hide a document.
	r.query = url.Values{"limit": {strconv.Itoa(limit)}, "start_key": {string(encode(id + "\x00"))}}
	if limit > 1 {
		r.maxReply = maxBytes
		r.divisible = true
	}
	page, err := c.winners(ctx, r)

	reads := c.documentLimits.reads
	for left := len(page.Rows); left > 0 && err == nil; left -= reads.Burst() {
		err = reads.WaitN(ctx, min(left, reads.Burst()))
	}
	return page, err
}

func (c *Client) winners(ctx context.Context, r request) (page WinnersPage, err error) {
	r.query.Set("include_docs", "true")
	r.query.Set("conflicts", "true")
	r.private = true
	err = c.do(ctx, r, func(body []byte) error {
		page = WinnersPage{}
		if err := jsonvalue.DecodeBulk(body, &page); err != nil {
			return err
		}
		return checkRows(page.Rows)
	})
	return page, err
}
