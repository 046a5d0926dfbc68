// Package copies reads each copy of a database's shards by itself.
//
// A cluster answers a count, a listing or a changes feed from one copy of each shard,
// and that copy may lag. So no single read shows that a database is empty, or that an
// archive of it is whole. A database with one copy is read once, as it is.
package copies

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
)

// Where no copy can be chosen, fresh reads that are spread over time stand in for them.
const (
	weakReads    = 6
	weakInterval = 500 * time.Millisecond
)

// Set is the copies of one database.
type Set struct {
	// Feeds read every copy that answers. The first has the most documents.
	Feeds []Feed
	// Weak, if set, says why the copies cannot be told apart. The feeds then read whichever answer.
	Weak string

	// down names the nodes that hold a copy and did not answer.
	down []string
	// lacksMajority is set if half or more of some shard's copies are on those nodes.
	lacksMajority bool
}

// Find works out how to read the copies of a database.
func Find(ctx context.Context, client *cloudant.Client, database cloudant.Database) (Set, error) {
	anyCopy := Feed{client: client, database: database.Name}
	if !database.IsClustered() {
		return Set{Feeds: []Feed{anyCopy}}, nil
	}
	if _, err := cloudant.DecodeSequence(database.UpdateSeq); err != nil {
		return weakSet(anyCopy, undecodable), nil //nolint:nilerr // that is what the weak set is for
	}
	shards, err := client.Shards(ctx, database.Name)
	if cloudant.IsForbidden(err) || cloudant.IsUnsupported(err) {
		return weakSet(anyCopy, "the server does not show which nodes hold the shards"), nil
	}
	if err != nil {
		return Set{}, err
	}
	return survey(ctx, anyCopy, shards)
}

func weakSet(anyCopy Feed, reason string) Set {
	set := Set{Weak: reason}
	for i := range weakReads {
		anyCopy.delay = time.Duration(i) * weakInterval
		set.Feeds = append(set.Feeds, anyCopy)
	}
	return set
}

// RequireAll fails if any copy did not answer.
func (s Set) RequireAll() error {
	if len(s.down) == 0 {
		return nil
	}
	return fmt.Errorf("the copy on %s cannot be read, and may hold writes that no other has; "+
		"apply again once that node is back", strings.Join(s.down, " and "))
}

// Majority returns feeds that read more than half of each shard's copies.
// Between them they have every write that was answered 201.
func (s Set) Majority() ([]Feed, error) {
	switch {
	case s.lacksMajority:
		return nil, fmt.Errorf("too few copies can be read to know what it holds, with %s down; "+
			"try again once the nodes are back", strings.Join(s.down, " and "))
	case len(s.down) > 0 || s.Weak != "":
		return s.Feeds, nil
	default:
		return slices.Clone(s.Feeds[:len(s.Feeds)/2+1]), nil
	}
}
