package cloudant

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// maxSampleBytes bounds one reply of a sample.
const maxSampleBytes = 16 << 20

// Sampled is a document as a map function is given it.
type Sampled struct {
	ID   string
	Body json.RawMessage
}

type sampleRow struct {
	ID      string          `json:"id"`
	Deleted bool            `json:"deleted"`
	Doc     json.RawMessage `json:"doc"`
}

type sampleReply struct {
	Rows    []sampleRow `json:"rows"`
	Results []sampleRow `json:"results"`
}

// SampleNewest reads the documents that were written last.
func (c *Client) SampleNewest(ctx context.Context, database string, limit int) ([]Sampled, error) {
	r := onDatabase(http.MethodGet, database, "_changes", "_changes")
	r.query = url.Values{"descending": {"true"}, "seq_interval": {strconv.Itoa(limit)}}
	return c.sample(ctx, r, limit)
}

// SampleFrom reads documents in the order of their ids, after skipping some.
func (c *Client) SampleFrom(ctx context.Context, database string, skip int64, limit int) ([]Sampled, error) {
	r := onDatabase(http.MethodGet, database, "_all_docs", "_all_docs")
	r.query = url.Values{"skip": {strconv.FormatInt(skip, 10)}}
	return c.sample(ctx, r, limit)
}

// SampleView reads documents that have rows in a view, as far as it is built. It starts no build.
func (c *Client) SampleView(ctx context.Context, view View, limit int) ([]Sampled, error) {
	r := view.request(http.MethodGet)
	r.query = url.Values{"reduce": {"false"}, "update": {"false"}}
	return c.sample(ctx, r, limit)
}

// sample asks once, and leaves out what no map sees: deleted documents and design documents.
func (c *Client) sample(ctx context.Context, r request, limit int) ([]Sampled, error) {
	r.query.Set("include_docs", "true")
	r.query.Set("limit", strconv.Itoa(limit))
	r.once = true
	r.mayBeAbsent = true
	r.timeout = globalProbeTimeout
	r.maxReply = maxSampleBytes
	reply, err := call[sampleReply](ctx, c, r)

	var documents []Sampled
	for _, row := range append(reply.Rows, reply.Results...) {
		isObject := len(row.Doc) > 0 && row.Doc[0] == '{'
		if isObject && !row.Deleted && !strings.HasPrefix(row.ID, designPrefix) {
			documents = append(documents, Sampled{ID: row.ID, Body: row.Doc})
		}
	}
	return documents, withoutValues(err)
}
