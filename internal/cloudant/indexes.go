package cloudant

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// These stay inside Cloudant's timeouts of 60 s, and 5 s for a partition.
const (
	globalProbeTimeout    = 20 * time.Second
	partitionProbeTimeout = 4 * time.Second
)

// Probe names a query that answers only once an index is built.
type Probe struct {
	Database, DesignDocument, Index string
	Search                          bool
	// Partition is set for a partitioned index.
	Partition string
}

// Query runs a probe once. While the index is building, it fails with a passing error.
func (c *Client) Query(ctx context.Context, p Probe) error {
	kind, query := "_view", url.Values{"limit": {"0"}, "reduce": {"false"}}
	if p.Search {
		kind, query = "_search", url.Values{"limit": {"1"}, "q": {"*:*"}}
	}
	r := onDatabase(http.MethodGet, p.Database, kind, "_design", p.DesignDocument, kind, p.Index)
	r.timeout = globalProbeTimeout
	if p.Partition != "" {
		r = onDatabase(http.MethodGet, p.Database, "_partition"+kind, "_partition", p.Partition, "_design", p.DesignDocument, kind, p.Index)
		r.timeout = partitionProbeTimeout
	}
	r.query, r.once = query, true
	return c.do(ctx, r, func(body []byte) error {
		var answer struct {
			Rows  []json.RawMessage `json:"rows"`
			Error string            `json:"error"`
		}
		if err := json.Unmarshal(body, &answer); err != nil || answer.Rows != nil && answer.Error == "" {
			return err
		}
		return fmt.Errorf("the query did not finish: %s", answer.Error)
	})
}

// PendingUpdates returns how many changes a design document's views have yet to index.
func (c *Client) PendingUpdates(ctx context.Context, database, name string) (int64, error) {
	r := onDatabase(http.MethodGet, database, "_info", "_design", name, "_info")
	r.once, r.mayBeAbsent = true, true
	info, err := call[struct {
		ViewIndex struct {
			Pending struct {
				Preferred int64 `json:"preferred"`
			} `json:"updates_pending"`
		} `json:"view_index"`
	}](ctx, c, r)
	return info.ViewIndex.Pending.Preferred, err
}

// PartitionPerShard returns a partition key for each shard. A partitioned query
// touches one shard, so it takes all of these to know that an index is built.
func (c *Client) PartitionPerShard(ctx context.Context, database string) ([]string, error) {
	layout, err := call[struct {
		Shards map[string][]string `json:"shards"`
	}](ctx, c, onDatabase(http.MethodGet, database, "_shards", "_shards"))
	if err != nil {
		return nil, err
	}
	var keys []string
	for span := range layout.Shards {
		var low, high uint32
		if _, err := fmt.Sscanf(span, "%x-%x", &low, &high); err != nil || high < low {
			return nil, fmt.Errorf("the server reports a shard range of %q", span)
		}
		for n := 0; ; n++ {
			key := "probe" + strconv.Itoa(n)
			if hash := crc32.ChecksumIEEE([]byte(key)); low <= hash && hash <= high {
				keys = append(keys, key)
				break
			}
		}
	}
	return keys, nil
}

// MangoRequest creates a Mango index.
type MangoRequest struct {
	DesignDocument string          `json:"ddoc"`
	Name           string          `json:"name"`
	Type           string          `json:"type"`
	Partitioned    *bool           `json:"partitioned,omitempty"`
	Definition     jsonvalue.Value `json:"index"`
}

// PutMangoIndex creates an index, or silently overwrites one of the same name. It is safe to repeat.
func (c *Client) PutMangoIndex(ctx context.Context, database string, index MangoRequest) error {
	r := onDatabase(http.MethodPost, database, "_index", "_index")
	r.body = encode(index)
	return c.do(ctx, r, func(body []byte) error {
		var answer struct {
			Result string `json:"result"`
		}
		if err := json.Unmarshal(body, &answer); err != nil || answer.Result != "" {
			return err
		}
		return fmt.Errorf("it has no result for index %q", index.Name)
	})
}

// DeleteMangoIndex deletes an index if it exists.
func (c *Client) DeleteMangoIndex(ctx context.Context, database, designDocument, indexType, name string) error {
	_, err := c.write(ctx, onDatabase(http.MethodDelete, database, "_index", "_index", "_design", designDocument, indexType, name))
	return IgnoreNotFound(err)
}
