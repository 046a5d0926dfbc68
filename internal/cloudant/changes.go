package cloudant

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// FeedRow is one document's entry in the changes feed.
type FeedRow struct {
	ID      string `json:"id"`
	Deleted bool   `json:"deleted"`
	// Leaves lists every branch of the document, conflicts and tombstones included.
	Leaves []struct {
		Rev string `json:"rev"`
	} `json:"changes"`
	// Doc is the winning revision as stored, if it was asked for and the client has no limit on documents.
	Doc json.RawMessage `json:"doc"`
}

// Revs returns the revisions of the leaves.
func (r FeedRow) Revs() []string {
	revs := make([]string, len(r.Leaves))
	for i, tip := range r.Leaves {
		revs[i] = tip.Rev
	}
	return revs
}

// ChangesPage is one page of the changes feed.
type ChangesPage struct {
	Results []FeedRow `json:"results"`
	LastSeq string    `json:"last_seq"`
	Pending int64     `json:"pending"`
}

// ChangesQuery selects a page.
type ChangesQuery struct {
	Since       string
	Limit       int
	IncludeDocs bool
	// MaxBytes, if set, gives ErrTooMuchAtOnce in place of a larger page.
	MaxBytes int64
	// Divisible is for a caller that can ask for less. It gets ErrTooMuchAtOnce if the page times out,
	// or if it has bodies and is refused again and again.
	Divisible bool
	// Job, if set, keeps the rows that a replication copies.
	Job *Replication
}

func (q ChangesQuery) values() url.Values {
	limit := strconv.Itoa(q.Limit)
	return url.Values{
		"since":        {shortened(q.Since)},
		"limit":        {limit},
		"style":        {"all_docs"},
		"include_docs": {strconv.FormatBool(q.IncludeDocs)},
		// This spares the server from computing a sequence for each row.
		"seq_interval": {limit},
		// The server then writes once for the page, and not once for each row.
		"buffer_response": {"true"},
	}
}

// Changes reads a page of the changes feed.
func (c *Client) Changes(ctx context.Context, database string, q ChangesQuery) (ChangesPage, error) {
	r := onDatabase(http.MethodGet, database, "_changes", "_changes")
	// A page's cost is not known ahead, so under the user's limit the bodies are left to Revisions.
	q.IncludeDocs = q.IncludeDocs && !c.documentLimits.areSet()
	r.query = q.values()
	if q.Job != nil {
		q.Job.filter(&r)
	}
	r.maxReply = q.MaxBytes
	r.divisible = q.Divisible

	var page ChangesPage
	err := c.do(ctx, r, func(body []byte) error {
		page = ChangesPage{}
		if err := jsonvalue.DecodeBulk(body, &page); err != nil {
			return err
		}
		if page.LastSeq == "" {
			return errors.New("it has no last_seq")
		}
		return nil
	})
	return page, err
}

type filterBody struct {
	Selector jsonvalue.Value `json:"selector,omitzero"`
	DocIDs   []string        `json:"doc_ids,omitempty"`
}

// filter narrows a request for changes as the replicator does.
func (job Replication) filter(r *request) {
	if job.WinningRevsOnly {
		r.query.Set("style", "main_only")
	}
	switch {
	case job.Filter != nil:
		for name, value := range job.QueryParams {
			if !r.query.Has(name) {
				r.query.Set(name, value)
			}
		}
		r.query.Set("filter", *job.Filter)
		return
	case job.Selector.Exists():
		r.query.Set("filter", "_selector")
	case len(job.DocIDs) > 0:
		r.query.Set("filter", "_doc_ids")
	default:
		return
	}
	r.method = http.MethodPost
	r.readOnly = true
	r.body = encode(filterBody{Selector: job.Selector, DocIDs: job.DocIDs})
}
