package copies

import (
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
)

// setWithout returns the set of the shards' copies while some nodes are down.
func setWithout(shards []cloudant.Shard, down ...string) Set {
	standIns := map[string]string{}
	for _, node := range down {
		standIns[node] = "another"
	}
	return roundOver(shards, standIns).withoutDown(Feed{}, shards)
}

func TestMajorityReadsMoreThanHalfOfEachShardsCopies(t *testing.T) {
	for _, test := range []struct {
		shards []string
		down   []string
		want   []string
	}{
		{shards: []string{"a"}, want: []string{"a"}},
		{shards: []string{"a b"}, want: []string{"a", "b"}},
		{shards: []string{"a b c"}, want: []string{"a", "b"}},
		{shards: []string{"a b c d"}, want: []string{"a", "b", "c"}},
		{shards: []string{"a b c"}, down: []string{"a"}, want: []string{"b", "c"}},
		{shards: []string{"a b c d e"}, down: []string{"a", "b"}, want: []string{"c", "d", "e"}},
		{shards: []string{"a b c", "d e f"}, down: []string{"a", "e"}, want: []string{"b d", "c f"}},
	} {
		feeds, err := setWithout(shardsOn(test.shards...), test.down...).Majority()
		if got := describe(feeds); err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%q without %q gives %q, %v", test.shards, test.down, got, err)
		}
	}
}

func TestMajorityFailsIfHalfOfAnyShardsCopiesAreDown(t *testing.T) {
	for want, set := range map[string]Set{
		"with b down":       setWithout(shardsOn("a b"), "b"),
		"with b and c down": setWithout(shardsOn("a b c", "a b c"), "c", "b"),
		"with c and d down": setWithout(shardsOn("a b c", "b c d", "a b e"), "c", "d"),
	} {
		if _, err := set.Majority(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRequireAllNamesEachNodeThatIsDownOnce(t *testing.T) {
	shards := shardsOn("a b c", "a b c")
	if err := setWithout(shards).RequireAll(false); err != nil {
		t.Errorf("with every node up: %v", err)
	}
	for want, set := range map[string]Set{
		"the copy on b cannot":       setWithout(shards, "b"),
		"the copy on a and c cannot": setWithout(shards, "c", "a"),
	} {
		if err := set.RequireAll(false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// findAlone is Find for a database that needs no request. With no client, one would panic.
func findAlone(t *testing.T, copies int) Set {
	t.Helper()
	database := cloudant.Database{Name: "orders", UpdateSeq: "12-opaque"}
	database.Cluster.Copies = copies
	set, err := Find(t.Context(), nil, database)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestASingleCopyIsReadOnce(t *testing.T) {
	set := findAlone(t, 1)
	if set.Weak != "" || len(set.Feeds) != 1 || set.Feeds[0].Start() != cloudant.StartSequence {
		t.Errorf("got %+v", set)
	}
}

func TestCopiesThatCannotBeToldApartAreReadAtSeveralTimes(t *testing.T) {
	set := findAlone(t, 3)
	if set.Weak != undecodable {
		t.Errorf("the reason is %q", set.Weak)
	}
	feeds, err := set.Majority()
	if err != nil || len(feeds) != weakReads {
		t.Fatalf("got %d feeds, %v", len(feeds), err)
	}
	for i := 1; i < len(feeds); i++ {
		if feeds[i].delay <= feeds[i-1].delay {
			t.Errorf("read %d comes no later than the one before", i+1)
		}
	}
}
