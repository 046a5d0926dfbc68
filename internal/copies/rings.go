package copies

import (
	"cmp"
	"math"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
)

// A ring is copies whose ranges follow each other and cover every id once. A feed reads one ring.
// While a shard is split on some nodes only, ranges overlap, and rings differ in their lengths.

// feedsOver returns few feeds that between them read every copy of the shards.
// It leaves out a copy that no ring goes through.
func feedsOver(anyCopy Feed, shards []cloudant.Shard) []Feed {
	builder := newRingBuilder(shards)
	var feeds []Feed
	for _, wanted := range copiesOf(shards) {
		if builder.uses[wanted] > 0 {
			continue
		}
		if anyCopy.named = builder.ringThrough(wanted); anyCopy.named != nil {
			feeds = append(feeds, anyCopy)
		}
	}
	return feeds
}

func copiesOf(shards []cloudant.Shard) []cloudant.Copy {
	var all []cloudant.Copy
	for _, shard := range shards {
		for _, node := range shard.Nodes {
			all = append(all, cloudant.Copy{Node: node, Range: shard.Range})
		}
	}
	return all
}

type ringBuilder struct {
	// start and end bound the hashes. end is one past the last.
	start int64
	end   int64
	// startingAt holds the copies by the first hash of their range.
	startingAt map[int64][]cloudant.Copy
	// uses counts the rings that have each copy.
	uses map[cloudant.Copy]int
}

func newRingBuilder(shards []cloudant.Shard) *ringBuilder {
	b := &ringBuilder{
		start:      math.MaxInt64,
		startingAt: map[int64][]cloudant.Copy{},
		uses:       map[cloudant.Copy]int{},
	}
	for _, shard := range shards {
		b.start = min(b.start, int64(shard.Range.From))
		b.end = max(b.end, endOf(shard.Range))
	}
	for _, held := range copiesOf(shards) {
		from := int64(held.Range.From)
		b.startingAt[from] = append(b.startingAt[from], held)
	}
	return b
}

func endOf(span cloudant.Range) int64 { return int64(span.To) + 1 }

// ringThrough returns a ring that has a copy, and otherwise the least used ones, or nil.
func (b *ringBuilder) ringThrough(wanted cloudant.Copy) []cloudant.Copy {
	before, hasBefore := b.cover(b.start, int64(wanted.Range.From), map[int64]bool{})
	after, hasAfter := b.cover(endOf(wanted.Range), b.end, map[int64]bool{})
	if !hasBefore || !hasAfter {
		return nil
	}

	ring := slices.Concat(before, []cloudant.Copy{wanted}, after)
	for _, used := range ring {
		b.uses[used]++
	}
	return ring
}

// cover returns copies that cover the hashes from one up to another. deadEnds are starts that have failed.
func (b *ringBuilder) cover(from, end int64, deadEnds map[int64]bool) ([]cloudant.Copy, bool) {
	if from >= end || deadEnds[from] {
		return nil, from == end
	}

	byUse := func(first, second cloudant.Copy) int { return cmp.Compare(b.uses[first], b.uses[second]) }
	for _, next := range slices.SortedStableFunc(slices.Values(b.startingAt[from]), byUse) {
		if rest, isCovered := b.cover(endOf(next.Range), end, deadEnds); isCovered {
			return append([]cloudant.Copy{next}, rest...), true
		}
	}
	deadEnds[from] = true
	return nil, false
}

// copiesAt returns how many copies hold the ids that have a hash.
func copiesAt(shards []cloudant.Shard, hash uint32) int {
	count := 0
	for _, shard := range shards {
		if shard.Range.From <= hash && hash <= shard.Range.To {
			count += len(shard.Nodes)
		}
	}
	return count
}

// fewestCopies returns how many copies hold the ids that are worst off.
func fewestCopies(shards []cloudant.Shard) int {
	fewest := math.MaxInt
	for _, shard := range shards {
		fewest = min(fewest, copiesAt(shards, shard.Range.From))
	}
	return fewest
}

// without returns the shards with some of their copies left out.
func without(shards []cloudant.Shard, leftOut []cloudant.Copy) []cloudant.Shard {
	var left []cloudant.Shard
	for _, shard := range shards {
		shard.Nodes = slices.DeleteFunc(slices.Clone(shard.Nodes), func(node string) bool {
			return slices.Contains(leftOut, cloudant.Copy{Node: node, Range: shard.Range})
		})
		left = append(left, shard)
	}
	return left
}
