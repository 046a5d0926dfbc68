package cloudant

import (
	"context"
	"net/http"
	"strconv"
	"time"
)

// Creation tells a database from the others that had, or have, its name.
type Creation struct {
	// ID changes when the name is made again. On CouchDB it is that second, but IBM calls it opaque.
	ID string `json:"id"`
	// Node holds a copy of the first shard, and File is that copy's random id.
	// Both are empty if the server's sequences do not show them.
	Node string `json:"node,omitempty"`
	File string `json:"file,omitempty"`
	// ShardEnd is where that shard's range ends. It is 0 if that was not recorded.
	ShardEnd uint32 `json:"shard_end,omitempty"`
}

// Creation returns which creation of its name the database is.
func (d Database) Creation() Creation {
	creation := Creation{ID: d.CreationID}
	positions, err := DecodeSequence(d.UpdateSeq)
	if err == nil && positions[0].File != "" {
		creation.Node = positions[0].Node
		creation.File = positions[0].File
		creation.ShardEnd = positions[0].Range.To
	}
	return creation
}

// Differs reports whether two creations are known to be different ones.
// Two of the same second differ only if the same node answered for both, from the same shard.
func (c Creation) Differs(other Creation) bool {
	if c.ID != other.ID {
		return true
	}
	return c.Node == other.Node && c.File != other.File && !c.IsOfOtherShard(other)
}

// IsSame reports whether two creations are known to be one. It is stricter than Differs for a server that gives no ID.
func (c Creation) IsSame(other Creation) bool {
	hasID := c.ID != "" && c.ID != "0"
	return !c.Differs(other) && (hasID || c.HasSameFile(other))
}

// HasSameFile reports whether both name the same copy of a shard, which proves that they are one, whatever their IDs mean.
func (c Creation) HasSameFile(other Creation) bool {
	return c.File != "" && c.File == other.File
}

// IsOfOtherShard reports whether two creations name copies of different ranges.
// Their files then prove nothing, since a split gives a database new ones.
func (c Creation) IsOfOtherShard(other Creation) bool {
	return c.ShardEnd != 0 && other.ShardEnd != 0 && c.ShardEnd != other.ShardEnd
}

// Time returns when the database was made, by the server's clock. It is zero unless the ID is a count of seconds.
func (c Creation) Time() time.Time {
	second, err := strconv.ParseUint(c.ID, 10, 32)
	if err != nil || second == 0 {
		return time.Time{}
	}
	return time.Unix(int64(second), 0)
}

// IsBetween reports whether the database was made in a span of the server's time.
func (c Creation) IsBetween(from, to time.Time) bool {
	made := c.Time()
	return !made.IsZero() && from.Unix() <= made.Unix() && made.Unix() <= to.Unix()
}

// MayBeServer reports whether the server may be the one with an id. It is false only if it gives another.
func (c *Client) MayBeServer(ctx context.Context, id string) (bool, error) {
	// The nodes of a cluster that was set up by hand each have an id of their own.
	const tries = 8
	for range tries {
		server, err := call[Server](ctx, c, request{method: http.MethodGet, path: "/", kind: "root"})
		if err != nil && !IsForbidden(err) {
			return false, err
		}
		if id == "" || server.UUID == "" || server.UUID == id {
			return true, nil
		}
	}
	return false, nil
}

// HasFile reports whether a database has the very copy that a creation names.
func (c *Client) HasFile(ctx context.Context, database Database, creation Creation) (bool, error) {
	positions, err := DecodeSequence(database.UpdateSeq)
	if err != nil {
		return false, nil //nolint:nilerr // a server that shows no files does not have this one
	}
	if positions[0].Node == creation.Node {
		return positions[0].File == creation.File, nil
	}
	var named []Copy
	for _, position := range positions {
		named = append(named, position.Copy)
	}
	named[0].Node = creation.Node
	// Asked for what lies beyond its end, a copy sends no rows, and its own id.
	const beyondAnyEnd = 1 << 50
	page, err := c.Changes(ctx, database.Name, ChangesQuery{Since: sequenceAt(allAt(named, beyondAnyEnd)), Limit: 1})
	if IsBadRequest(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	positions, err = DecodeSequence(page.LastSeq)
	return err == nil && positions[0].File == creation.File, nil
}
