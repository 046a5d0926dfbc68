package drift

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"terraform-provider-cloudant/internal/cloudant"
)

const (
	// maxPolls is in how many requests a database is asked about before a majority of its copies is given up on.
	maxPolls = 8
	// maxRepeats is how often one request names a database, where it has room.
	maxRepeats = 6
)

// census is what a database's copies have said of it. A write that was acknowledged is on a majority
// of its shard's copies, so it shows in a census that has heard a majority, whichever copy lags.
type census struct {
	replies []cloudant.Database
	polls   int
	// isOpaque is set if a sequence does not show which copies answered.
	isOpaque bool
	// heard holds the nodes that have answered for each shard.
	heard map[cloudant.Range][]string
	// ends holds the furthest position of each shard.
	ends map[cloudant.Range]int64
}

func newCensus(first cloudant.Database) *census {
	c := &census{heard: map[cloudant.Range][]string{}, ends: map[cloudant.Range]int64{}}
	c.add(first)
	return c
}

func (c *census) add(reply cloudant.Database) {
	c.replies = append(c.replies, reply)
	if !reply.IsClustered() {
		return
	}
	positions, err := cloudant.DecodeSequence(reply.UpdateSeq)
	c.isOpaque = c.isOpaque || err != nil
	for _, at := range positions {
		c.ends[at.Range] = max(c.ends[at.Range], at.Number)
		if !slices.Contains(c.heard[at.Range], at.Node) {
			c.heard[at.Range] = append(c.heard[at.Range], at.Node)
		}
	}
}

// isComplete reports whether a majority of each shard's copies has answered.
func (c *census) isComplete() bool {
	for _, nodes := range c.heard {
		if len(nodes) <= c.replies[0].Cluster.Copies/2 {
			return false
		}
	}
	return !c.isOpaque
}

// isOpen reports whether more answers are wanted. A census that is closed never changes again.
func (c *census) isOpen() bool { return !c.isComplete() && !c.isOpaque && c.polls < maxPolls }

// stamp changes with every write. The counts and the size are in it because copies need not number their writes alike.
func (c *census) stamp() string {
	var lines []string
	for _, reply := range c.replies {
		lines = append(lines, fmt.Sprintln(reply.Documents, reply.DeletedDocuments, reply.Sizes.External, reply.PurgeCount()))
		if !reply.IsClustered() {
			lines = append(lines, reply.WriteCount())
		}
	}
	for span, end := range c.ends {
		lines = append(lines, fmt.Sprintln(span, end))
	}
	slices.Sort(lines)
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", slices.Compact(lines))))
}

// showsOnlyInserts reports whether the database has had one write for each of its documents.
// None of them has then ever been changed or deleted.
func (c *census) showsOnlyInserts() bool {
	return !slices.ContainsFunc(c.replies, func(reply cloudant.Database) bool {
		return reply.WriteCount() != strconv.FormatInt(reply.Documents, 10)
	})
}

// isOtherThan reports whether the database is another of the same name.
func (c *census) isOtherThan(creation cloudant.Creation) bool {
	return slices.ContainsFunc(c.replies, func(reply cloudant.Database) bool {
		return reply.Creation().Differs(creation)
	})
}

// isReachedBy reports whether the copies that gave a sequence had every write that the census saw.
func (c *census) isReachedBy(sequence string) bool {
	if !c.replies[0].IsClustered() {
		return true
	}
	positions, err := cloudant.DecodeSequence(sequence)
	if err != nil || !c.isComplete() || len(positions) != len(c.ends) {
		return false
	}
	return !slices.ContainsFunc(positions, func(at cloudant.Position) bool { return at.Number < c.ends[at.Range] })
}

// census returns a database's, closed.
func (w *Watcher) census(ctx context.Context, database string) (*census, error) {
	info, err := w.client.KnownDatabase(ctx, database)
	if err != nil {
		return nil, err
	}
	w.polling.Lock()
	defer w.polling.Unlock()
	counted := w.censusOf(info)
	for counted.isOpen() {
		if err := w.poll(ctx, database); err != nil {
			counted.polls = maxPolls // its design documents are read by id, which reports any fault that lasts
		}
	}
	return counted, nil
}

func (w *Watcher) censusOf(info cloudant.Database) *census {
	if w.censuses[info.Name] == nil {
		w.censuses[info.Name] = newCensus(info)
	}
	return w.censuses[info.Name]
}

// poll asks again about a database, and in the same request about others that the plan may come to.
func (w *Watcher) poll(ctx context.Context, database string) error {
	names := []string{database}
	for _, info := range w.client.SeenDatabases() {
		isWanted := info.Name != database && (w.only == nil || w.only[info.Name])
		if isWanted && len(names) < cloudant.MaxRecounts && w.censusOf(info).isOpen() {
			names = append(names, info.Name)
		}
	}
	for _, name := range names {
		w.censuses[name].polls++
	}

	replies, err := w.client.Recount(ctx, slices.Repeat(names, min(cloudant.MaxRecounts/len(names), maxRepeats)))
	for _, reply := range replies {
		if slices.Contains(names, reply.Name) {
			w.censuses[reply.Name].add(reply)
		}
	}
	return err
}
