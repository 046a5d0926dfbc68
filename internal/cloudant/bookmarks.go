package cloudant

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/erlang"
)

// Bookmarks say how far each copy of a database has been read. Each is the server's own
// entry from a sequence, so copies that were read in one feed can go on in different ones.
type Bookmarks map[Copy]erlang.Term

// Add moves the bookmarks of a sequence's copies to it.
func (b Bookmarks) Add(sequence string) error {
	entries, err := entriesOf(sequence)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		position, ok := positionOf(entry)
		if !ok {
			return errors.New("an entry of the sequence is not a node, a range and a position")
		}
		b[position.Copy] = entry
	}
	return nil
}

// Sequence returns the sequence that reads on from the bookmarks of some copies, one for each shard.
func (b Bookmarks) Sequence(copies []Copy) string {
	var entries []erlang.Term
	for _, named := range copies {
		entries = append(entries, b[named])
	}
	return sequenceOf(entries)
}

// Shards returns the shards in order, each with those of its nodes that have a bookmark.
func (b Bookmarks) Shards() []Shard {
	copies := slices.SortedFunc(maps.Keys(b), func(a, b Copy) int {
		return cmp.Or(
			cmp.Compare(a.Range.From, b.Range.From),
			cmp.Compare(a.Range.To, b.Range.To),
			cmp.Compare(a.Node, b.Node),
		)
	})
	var shards []Shard
	for _, held := range copies {
		if len(shards) == 0 || shards[len(shards)-1].Range != held.Range {
			shards = append(shards, Shard{Range: held.Range})
		}
		last := &shards[len(shards)-1]
		last.Nodes = append(last.Nodes, held.Node)
	}
	return shards
}

// AreVoidedBy reports whether a later sequence shows a copy to be another file than
// the one that was read, or to have gone back, as when a disk is restored from a snapshot.
func (b Bookmarks) AreVoidedBy(later string) bool {
	positions, _ := DecodeSequence(later) // one that does not decode shows nothing
	return slices.ContainsFunc(positions, func(now Position) bool {
		then, known := positionOf(b[now.Copy])
		isOtherFile := then.File != "" && now.File != "" && then.File != now.File
		return known && (isOtherFile || now.Number < then.Number)
	})
}
