package copies

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/erlang"
)

// shardsOn returns a shard for each list of nodes, such as "a b c".
func shardsOn(lists ...string) []cloudant.Shard {
	var shards []cloudant.Shard
	for i, nodes := range lists {
		shards = append(shards, cloudant.Shard{
			Range: cloudant.Range{From: uint32(i), To: uint32(i)},
			Nodes: strings.Fields(nodes),
		})
	}
	return shards
}

// describe gives for each feed the node that it reads of each shard, such as "a b".
func describe(feeds []Feed) []string {
	var lines []string
	for _, feed := range feeds {
		var nodes []string
		for _, named := range feed.named {
			nodes = append(nodes, named.Node)
		}
		lines = append(lines, strings.Join(nodes, " "))
	}
	return lines
}

// roundOver returns the round in which some nodes are answered for by others.
func roundOver(shards []cloudant.Shard, standIns map[string]string) round {
	result := newRound()
	for _, feed := range feedsOver(Feed{}, shards) {
		var answered []cloudant.Position
		for _, named := range feed.named {
			if standIn, ok := standIns[named.Node]; ok {
				named.Node = standIn
			}
			answered = append(answered, cloudant.Position{Copy: named})
		}
		result.add(feed.named, answered)
	}
	return result
}

func TestFeedsOverReadsEveryCopyWithFewFeeds(t *testing.T) {
	for _, test := range []struct {
		shards []string
		want   []string
	}{
		{shards: []string{"a"}, want: []string{"a"}},
		{shards: []string{"a b c", "a b c"}, want: []string{"a a", "b b", "c c"}},
		{shards: []string{"a b c", "d e f"}, want: []string{"a d", "b e", "c f"}},
		{shards: []string{"a b", "a b c", "d"}, want: []string{"a a d", "b b d", "a c d"}},
	} {
		got := describe(feedsOver(Feed{}, shardsOn(test.shards...)))
		if !slices.Equal(got, test.want) {
			t.Errorf("%q gives %q, want %q", test.shards, got, test.want)
		}
	}
}

func TestAFeedStartsOnItsOwnCopies(t *testing.T) {
	shards := shardsOn("a b", "c d")
	got, err := cloudant.DecodeSequence(feedsOver(Feed{}, shards)[1].Start())
	want := []cloudant.Position{
		{Copy: cloudant.Copy{Node: "b", Range: shards[0].Range}},
		{Copy: cloudant.Copy{Node: "d", Range: shards[1].Range}},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestARoundTellsNodesThatAreDownFromDisobedience(t *testing.T) {
	shards := shardsOn("a b c", "a b c")
	for name, test := range map[string]struct {
		standIns map[string]string
		want     bool
	}{
		"all answer":   {},
		"one is down":  {standIns: map[string]string{"c": "a"}},
		"two are down": {standIns: map[string]string{"b": "a", "c": "a"}},
		"a node that is up is passed over": {
			standIns: map[string]string{"a": "b", "b": "a"},
			want:     true,
		},
		"only a node that holds no copy answers": {
			standIns: map[string]string{"a": "x", "b": "x", "c": "x"},
			want:     true,
		},
	} {
		if got := roundOver(shards, test.standIns).showsAnyCopyAnswering(shards); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

// halfSplit has three copies of each half of the ids, of which node a has split the first.
func halfSplit() []cloudant.Shard {
	return []cloudant.Shard{
		{Range: cloudant.Range{From: 0, To: 0}, Nodes: []string{"a"}},
		{Range: cloudant.Range{From: 0, To: 1}, Nodes: []string{"b", "c"}},
		{Range: cloudant.Range{From: 1, To: 1}, Nodes: []string{"a"}},
		{Range: cloudant.Range{From: 2, To: 3}, Nodes: []string{"a", "b", "c"}},
	}
}

func TestFeedsOverAHalfSplitShardAreWholeRings(t *testing.T) {
	if got, want := describe(feedsOver(Feed{}, halfSplit())), []string{"a a a", "b b", "c c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAHalfSplitShardHasAMajorityWithOneNodeDown(t *testing.T) {
	for down, want := range map[string][]string{"a": {"b b", "c c"}, "b": {"a a a", "c c"}} {
		set := setWithout(halfSplit(), down)
		feeds, err := set.Majority()
		if got := describe(feeds); err != nil || !slices.Equal(got, want) || set.RequireAll(true) == nil {
			t.Errorf("without %s: got %q, %v", down, got, err)
		}
	}
	if _, err := setWithout(halfSplit(), "a", "b").Majority(); err == nil {
		t.Error("one copy passes for a majority")
	}
}

func TestFeedsOverAnySplitsCoverEachIDOnceAndReadEveryCopy(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		held := cloudant.Bookmarks{}
		var split func(node string, from, size uint32)
		split = func(node string, from, size uint32) {
			if size > 1 && random.IntN(2) == 0 {
				split(node, from, size/2)
				split(node, from+size/2, size/2)
				return
			}
			held[cloudant.Copy{Node: node, Range: cloudant.Range{From: from, To: from + size - 1}}] = erlang.Term{}
		}
		for _, node := range []string{"a", "b", "c"} {
			split(node, 0, 16)
		}

		unread := maps.Clone(held)
		for _, feed := range feedsOver(Feed{}, held.Shards()) {
			next := uint32(0)
			for _, named := range feed.named {
				if named.Range.From != next {
					t.Fatalf("%v is no ring", feed.named)
				}
				next = named.Range.To + 1
				delete(unread, named)
			}
			if next != 16 {
				t.Fatalf("%v ends early", feed.named)
			}
		}
		if len(unread) > 0 {
			t.Fatalf("%v are not read", unread)
		}
	}
}
