package copies

import (
	"encoding/json"
	"errors"
	"flag"
	"log"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/fence"
)

func TestMain(m *testing.M) {
	err := errors.Join(
		flag.Set("rapid.seed", "1"),
		flag.Set("rapid.checks", "200"),
		flag.Set("rapid.nofailfile", "true"),
	)
	if err != nil {
		log.Fatal(err)
	}
	m.Run()
}

type revision struct {
	id  string
	rev string
}

// anyRevision draws from few texts, so that ids and revisions often repeat.
var anyRevision = rapid.Custom(func(t *rapid.T) revision {
	return revision{
		id:  rapid.StringMatching(`[ab]{1,2}`).Draw(t, "id"),
		rev: rapid.StringMatching(`[12]-[ab]{1,2}`).Draw(t, "rev"),
	}
})

func digestOf(revisions ...revision) *Digest {
	digest := &Digest{}
	for _, leaf := range revisions {
		digest.Add(leaf.id, leaf.rev)
	}
	return digest
}

func TestADigestIgnoresOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		revisions := rapid.SliceOf(anyRevision).Draw(t, "revisions")
		shuffled := rapid.Permutation(revisions).Draw(t, "shuffled")
		if !digestOf(revisions...).Equal(digestOf(shuffled...)) {
			t.Fatal("the digests differ")
		}
	})
}

func TestADigestShowsAnyOneDifferenceAndWhereItIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shared := rapid.SliceOf(anyRevision).Draw(t, "shared")
		own := anyRevision.Draw(t, "own")
		whole := digestOf(append(slices.Clone(shared), own)...)
		for name, instead := range map[string][]revision{
			"missing":     nil,
			"twice":       {own, own},
			"three times": {own, own, own},
			"another rev": {{id: own.id, rev: own.rev + "a"}},
			"another id":  {{id: own.id + "a", rev: own.rev}},
		} {
			other := digestOf(slices.Concat(shared, instead)...)
			if whole.Equal(other) || !whole.mayDifferAt(other, own.id) {
				t.Fatalf("%s: it does not show", name)
			}
			if whole.mayDifferAt(other, "elsewhere") {
				t.Fatalf("%s: it shows at another document", name)
			}
		}
	})
}

func TestADigestTiesEachRevisionToItsDocument(t *testing.T) {
	// These two share a bucket, so only the hash can tell them apart.
	const first, second = "plumless", "buckeroo"
	if bucketOf(first) != bucketOf(second) {
		t.Fatal("the ids are in different buckets")
	}
	straight := digestOf(revision{id: first, rev: "1-a"}, revision{id: second, rev: "1-b"})
	swapped := digestOf(revision{id: first, rev: "1-b"}, revision{id: second, rev: "1-a"})
	if straight.Equal(swapped) {
		t.Error("the digests are equal")
	}
}

func TestAddRowsCountsEveryLeafButTheFences(t *testing.T) {
	var rows []cloudant.FeedRow
	err := json.Unmarshal([]byte(`[
		{"id":"conflicted","changes":[{"rev":"2-a"},{"rev":"2-b"}]},
		{"id":"deleted","deleted":true,"changes":[{"rev":"3-c"}]},
		{"id":"_design/app","changes":[{"rev":"1-d"}]},
		{"id":"`+fence.ID+`","changes":[{"rev":"1-e"}]}
	]`), &rows)
	if err != nil {
		t.Fatal(err)
	}
	got := &Digest{}
	got.AddRows(rows)
	want := digestOf(
		revision{id: "conflicted", rev: "2-a"},
		revision{id: "conflicted", rev: "2-b"},
		revision{id: "deleted", rev: "3-c"},
		revision{id: "_design/app", rev: "1-d"},
	)
	if !got.Equal(want) || got.revisions != 4 {
		t.Errorf("got another digest, of %d revisions", got.revisions)
	}
}

func TestReadingsShowWhichCopyLags(t *testing.T) {
	whole := digestOf(revision{id: "a", rev: "1-a"}, revision{id: "b", rev: "1-b"})
	feeds := feedsOver(Feed{}, shardsOn("a b c"))
	readings := Readings{
		{Feed: feeds[0], Digest: whole},
		{Feed: feeds[1], Digest: whole},
		{Feed: feeds[2], Digest: &Digest{}},
	}
	if !readings[:2].AllHold(whole) {
		t.Error("the first two copies do not agree")
	}
	if readings.AllHold(whole) {
		t.Error("the empty copy goes unnoticed")
	}
	const want = "\n  a: 2 revisions\n  b: 2 revisions\n  c: 0 revisions, not the same as the first"
	if err := readings.describeLag(); !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v", err)
	}
}
