package cloudant

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// These stay inside Cloudant's timeouts of 60 s, and 5 s for a partition.
const (
	globalProbeTimeout    = 20 * time.Second
	partitionProbeTimeout = 4 * time.Second
)

// IndexKind is a kind of index in a design document.
type IndexKind int

// The kinds. A Mango index of the type json is a view.
const (
	ViewIndex IndexKind = iota
	SearchIndex
	NouveauIndex
)

// Probe names a query that answers only once an index is built.
type Probe struct {
	Database       string
	DesignDocument string
	Index          string
	Kind           IndexKind
	// Partition is set for a partitioned index.
	Partition string
}

// request returns the cheapest query that needs the index.
func (p Probe) request() request {
	var endpoint string
	query := url.Values{"limit": {"1"}, "q": {"*:*"}}
	switch p.Kind {
	case ViewIndex:
		endpoint = "_view"
		query = url.Values{"limit": {"0"}, "reduce": {"false"}}
	case SearchIndex:
		endpoint = "_search"
	case NouveauIndex:
		endpoint = "_nouveau"
	}

	kind := endpoint
	segments := []string{"_design", p.DesignDocument, endpoint, p.Index}
	timeout := globalProbeTimeout
	if p.Partition != "" {
		kind = "_partition" + endpoint
		segments = append([]string{"_partition", p.Partition}, segments...)
		timeout = partitionProbeTimeout
	}

	r := onDatabase(http.MethodGet, p.Database, kind, segments...)
	r.query = query
	r.timeout = timeout
	r.once = true
	return r
}

type queryReply struct {
	Rows []json.RawMessage `json:"rows"`
	// Hits is what Nouveau calls its rows.
	Hits  []json.RawMessage `json:"hits"`
	Error string            `json:"error"`
}

// Query runs a probe once. While the index is building, it fails with a passing error.
func (c *Client) Query(ctx context.Context, p Probe) error {
	_, err := callChecked(ctx, c, p.request(), func(answer queryReply) error {
		if answer.Rows == nil && answer.Hits == nil || answer.Error != "" {
			return fmt.Errorf("the query did not finish: %s", answer.Error)
		}
		return nil
	})
	return withoutValues(err)
}
