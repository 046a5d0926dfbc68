// Package copies reads each copy of a database's shards by itself.
//
// A cluster answers a count, a listing or a changes feed from one copy of each shard,
// and that copy may lag. So no single read shows that a database is empty, or that an
// archive of it is whole. A database with one copy is read once, as it is.
package copies

import (
	"cmp"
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

// WeakerCheckLine is the setting with which a run goes on although the full check is impossible.
const WeakerCheckLine = "allow_weaker_check = true"

// WeakerCheckError says that a check could not be made in full.
type WeakerCheckError struct {
	// Doubt says what could not be proved, and why.
	Doubt string
}

func (e *WeakerCheckError) Error() string {
	return fmt.Sprintf("the full check is not possible: %s. "+
		"To go on all the same, and accept that risk, add this to the provider block:\n\n  %s", e.Doubt, WeakerCheckLine)
}

// NewWeakerCheckError returns the error of copies that cannot be told apart, for a Set's reason.
func NewWeakerCheckError(reason string) error {
	return &WeakerCheckError{Doubt: reason + ", so a copy that lags could hide writes that were acknowledged"}
}

// Set is the copies of one database.
type Set struct {
	// Feeds read every copy that answers. The first has the most documents.
	Feeds []Feed
	// Weak, if set, says why the copies cannot be told apart. The feeds then read whichever answer.
	Weak string
	// Ranges are those of all the copies. They overlap while a shard is split on some nodes only.
	Ranges []cloudant.Range

	// down names the nodes that hold a copy which no feed reads.
	down []string
	// hasUnknown is set if the server did not show where some copy is.
	hasUnknown bool
	// lacksMajority is set if the feeds read half of some shard's copies, or fewer.
	lacksMajority bool
	// isEven is set if every copy is in exactly one feed.
	isEven bool
}

// Find works out how to read the copies of a database.
func Find(ctx context.Context, client *cloudant.Client, database cloudant.Database) (Set, error) {
	set, err := find(ctx, AnyCopy(client, database.Name), database)
	if len(set.Ranges) == 0 {
		set.Ranges = database.Ranges()
	}
	return set, err
}

func find(ctx context.Context, anyCopy Feed, database cloudant.Database) (Set, error) {
	if !database.IsClustered() {
		return Set{Feeds: []Feed{anyCopy}}, nil
	}
	if _, err := cloudant.DecodeSequence(database.UpdateSeq); err != nil {
		return weakSet(anyCopy, undecodable), nil //nolint:nilerr // that is what the weak set is for
	}

	shards, err := anyCopy.client.Shards(ctx, database.Name)
	if cloudant.IsForbidden(err) || cloudant.IsUnsupported(err) {
		return findBySequences(ctx, anyCopy, database)
	}
	if err != nil {
		return Set{}, err
	}
	return survey(ctx, anyCopy, shards)
}

// newSet describes feeds over some of the copies that a database has.
func newSet(feeds []Feed, all []cloudant.Shard) Set {
	var read []cloudant.Copy
	for _, feed := range feeds {
		read = append(read, feed.named...)
	}
	unread := copiesOf(without(all, read))
	set := Set{
		Feeds:  feeds,
		down:   nodesOf(unread),
		isEven: len(unread) == 0 && len(read) == len(copiesOf(all)),
	}

	reachable := without(all, unread)
	for _, shard := range all {
		set.Ranges = append(set.Ranges, shard.Range)
		if 2*copiesAt(reachable, shard.Range.From) <= copiesAt(all, shard.Range.From) {
			set.lacksMajority = true
		}
	}
	return set
}

func weakSet(anyCopy Feed, reason string) Set {
	set := Set{Weak: reason}
	for i := range weakReads {
		anyCopy.delay = time.Duration(i) * weakInterval
		set.Feeds = append(set.Feeds, anyCopy)
	}
	return set
}

// RequireAll fails unless the feeds read every copy. allowWeaker accepts copies that cannot be told apart or found.
func (s Set) RequireAll(allowWeaker bool) error {
	switch {
	case len(s.down) > 0:
		return fmt.Errorf("the copy on %s cannot be read, and may hold writes that no other has; "+
			"apply again once that node is back", strings.Join(s.down, " and "))
	case s.lacksMajority:
		return s.tooFew()
	case s.Doubt() == "" || allowWeaker:
		return nil
	default:
		return NewWeakerCheckError(s.Doubt())
	}
}

// Doubt says why the feeds may not read every copy that is up, or returns "".
func (s Set) Doubt() string {
	if s.hasUnknown {
		return "one of the copies never answered, as when its node is down, and the server does not list them"
	}
	return s.Weak
}

// Majority returns feeds that read more than half of each shard's copies.
// Between them they have every write that was answered 201.
func (s Set) Majority() ([]Feed, error) {
	switch {
	case s.lacksMajority:
		return nil, s.tooFew()
	case s.isEven:
		return slices.Clone(s.Feeds[:len(s.Feeds)/2+1]), nil
	default:
		return s.Feeds, nil
	}
}

func (s Set) tooFew() error {
	return fmt.Errorf("too few copies can be read to know what it holds, with %s down; "+
		"try again once the nodes are back", cmp.Or(strings.Join(s.down, " and "), "some nodes"))
}

// RequireMajority fails if half of some shard's copies are down. What a read then lacks, such as a note, may exist.
func RequireMajority(ctx context.Context, client *cloudant.Client, database cloudant.Database) error {
	set, err := Find(ctx, client, database)
	if err == nil {
		_, err = set.Majority()
	}
	return err
}
