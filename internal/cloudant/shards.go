package cloudant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/url"
	"slices"
	"strconv"
)

// Range is the hashes of the ids that one shard holds.
type Range struct {
	From uint32
	To   uint32
}

func (r Range) String() string { return fmt.Sprintf("%08x-%08x", r.From, r.To) }

// Key returns a text with a prefix and a suffix that falls in the range, as an id or as a partition key.
func (r Range) Key(prefix, suffix string) string {
	for n := 0; ; n++ {
		key := prefix + strconv.Itoa(n) + suffix
		if hash := crc32.ChecksumIEEE([]byte(key)); r.From <= hash && hash <= r.To {
			return key
		}
	}
}

// Shard is a range, and the nodes that each hold a copy of it.
type Shard struct {
	Range Range
	Nodes []string
}

// Copy is one node's copy of one shard.
type Copy struct {
	Node  string
	Range Range
}

// Shards returns a database's shards in order, each with its nodes in order.
func (c *Client) Shards(ctx context.Context, database string) ([]Shard, error) {
	type shardMap struct {
		Shards map[string][]string `json:"shards"`
	}
	answer, err := call[shardMap](ctx, c, onDatabase(http.MethodGet, database, "_shards", "_shards"))
	if err != nil {
		return nil, err
	}
	if len(answer.Shards) == 0 {
		return nil, errors.New("the server reports no shards")
	}
	var shards []Shard
	for text, nodes := range answer.Shards {
		var span Range
		_, err := fmt.Sscanf(text, "%x-%x", &span.From, &span.To)
		if err != nil || span.To < span.From || len(nodes) == 0 {
			return nil, fmt.Errorf("the server reports a shard range of %q on %q", text, nodes)
		}
		slices.Sort(nodes)
		shards = append(shards, Shard{Range: span, Nodes: nodes})
	}
	slices.SortFunc(shards, func(a, b Shard) int { return cmp.Compare(a.Range.From, b.Range.From) })
	return shards, nil
}

// PartitionPerShard returns a partition key for each shard. A partitioned query
// touches one shard, so it takes all of these to know that an index is built.
func (c *Client) PartitionPerShard(ctx context.Context, database string) ([]string, error) {
	shards, err := c.Shards(ctx, database)
	var keys []string
	for _, shard := range shards {
		keys = append(keys, shard.Range.Key("probe", ""))
	}
	return keys, err
}

// Ranges returns the ranges of the database's shards. If its sequence does not show
// them, they are taken to be even, as they are unless a shard was split.
func (d Database) Ranges() []Range {
	var ranges []Range
	if positions, err := DecodeSequence(d.UpdateSeq); err == nil {
		for _, position := range positions {
			ranges = append(ranges, position.Range)
		}
		return ranges
	}
	shards := max(d.Cluster.Shards, 1)
	width := (1 << 32) / shards
	for i := range shards {
		ranges = append(ranges, Range{From: uint32(i * width), To: uint32((i+1)*width - 1)}) //nolint:gosec // both are below 2^32
	}
	return ranges
}

// IsClustered reports whether each shard has more than one copy.
func (d Database) IsClustered() bool { return d.Cluster.Copies > 1 }

// usualCopies is the quorum that reads every copy without knowing the database. The server reads as many as it has.
const usualCopies = 3

// quorum returns the query that makes a read ("r") or a write ("w") wait for so many copies, if they are up.
func quorum(parameter string, copies int) url.Values {
	query := url.Values{}
	if copies > 1 {
		query.Set(parameter, strconv.Itoa(copies))
	}
	return query
}
