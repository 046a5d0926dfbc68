package migration

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
)

func replayed(t *testing.T, pages ...page) *ledger {
	t.Helper()
	index, err := newIndex()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(index.Close)
	l := &ledger{index: index}
	l.forgetProgress("")
	for _, read := range pages {
		if err := l.replay(read); err != nil {
			t.Fatal(err)
		}
	}
	l.firstOwnStep = l.pages
	return l
}

func TestTheLedgerTrustsOnlyWhatWasWritten(t *testing.T) {
	announced := page{Step: 0, Entries: []entry{documentAt(&here, "a").entry()}}
	written := page{Step: 1, Written: []int{0}}
	for name, test := range map[string]struct {
		pages []page
		rev   string
		want  bool
	}{
		"written":       {pages: []page{announced, written}, rev: "1-a", want: true},
		"changed since": {pages: []page{announced, written}, rev: "2-b"},
		"killed":        {pages: []page{announced}, rev: "1-a"},
		"restarted":     {pages: []page{announced, written, {Step: 2, Restart: "x"}}, rev: "1-a"},
	} {
		l := replayed(t, test.pages...)
		recorded, err := l.index.entries.get(origin)
		if got := l.trusts(recorded, []string{test.rev}); got != test.want || err != nil {
			t.Errorf("%s: got %t, %v", name, got, err)
		}
	}
}

func TestALaterEntryFreesItsPlaceAndItsCount(t *testing.T) {
	l := replayed(t, page{Entries: []entry{
		documentAt(&there, "a").entry(),
		documentAt(nil, "b a").entry(),
	}})
	if held, err := l.index.reservations.get(there); held != nil || err != nil {
		t.Errorf("got %v, %v", held, err)
	}
	if got := l.index.counts[origin.Database]; got != (Counts{Skipped: 1}) {
		t.Errorf("got %+v", got)
	}
}

func TestLongIDsAreSpreadOverPages(t *testing.T) {
	whole := page{Step: 7, Written: []int{6}}
	for range 500 {
		whole.Entries = append(whole.Entries, entry{From: address{ID: strings.Repeat("x", maxIDLength)}})
	}
	entries, confirmations := 0, 0
	for _, part := range whole.split() {
		if size := len(encode(part)); size > maxPageBytes || part.Step != whole.Step {
			t.Errorf("a page of step %d has %d bytes", part.Step, size)
		}
		entries += len(part.Entries)
		confirmations += len(part.Written)
	}
	if entries != 500 || confirmations != 1 {
		t.Errorf("got %d entries and %d confirmations", entries, confirmations)
	}
}

// A ledger outlives the release that wrote it.
func TestFormatOneStaysReadable(t *testing.T) {
	const text = `{"restart":"h","step":2,"entries":[{"from":{"db":"old@1","id":"a"},"leaves":["L"],"deleted":true,` +
		`"bytes":9,"place":{"db":"new@1","id":"here"},"former":[{"at":{"db":"new@1","id":"there"},"leaves":["M"]}]}],` +
		`"written":[1],"reached":[{"feed":{"source":"old@1","copies":"c"},"since":"5-x"}],` +
		`"fences":{"sources":["old"],"final":true}}`
	want := page{
		Restart: "h",
		Step:    2,
		Entries: []entry{{
			From:    origin,
			Leaves:  revisionSet{"L"},
			Deleted: true,
			Bytes:   9,
			Place:   &here,
			Former:  []formerPlace{{At: there, Leaves: revisionSet{"M"}}},
		}},
		Written: []int{1},
		Reached: []checkpoint{{Feed: feedKey{Source: "old@1", Copies: "c"}, Since: "5-x"}},
		Fences:  &fences{Sources: []string{"old"}, AreFinal: true},
	}
	var got page
	if err := jsonvalue.DecodeBulk([]byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if got := shortHash("1-a"); got != "xwAcCtaGxs34" {
		t.Fatalf("a revision's hash is now %s", got)
	}
}

func TestTheLargestPartitionsComeFirst(t *testing.T) {
	var partitions Partitions
	for i, key := range []string{"undefined", "b", "c", "d", "e", "f"} {
		partitions.add(Partition{Key: key, Documents: 1, Bytes: int64(i)})
	}
	partitions.add(Partition{Key: "null"})
	largest := partitions.Largest
	if len(largest) != 5 || largest[0].Key != "f" || largest[4].Key != "b" || len(partitions.Suspect) != 1 {
		t.Fatalf("got %+v", partitions)
	}
}

func TestALongEntryIsSpreadOverPagesAndCountsOnlyWhole(t *testing.T) {
	long := documentAt(nil, "a").entry()
	for i := range 300 {
		at := address{Database: "new@1", ID: fmt.Sprint(i, strings.Repeat("x", 7000))}
		long.Outputs = append(long.Outputs, outputEntry{At: at, Rev: "1-a"})
	}
	parts := page{Step: 1, Entries: []entry{long}}.split()
	for _, part := range parts {
		if size := len(encode(part)); size > maxPageBytes || part.format() != outputsFormat {
			t.Errorf("a page has %d bytes, and format %d", size, part.format())
		}
	}

	earlier := page{Entries: []entry{documentAt(&here, "a").entry()}}
	later := page{Step: 9, Entries: earlier.Entries}
	for name, test := range map[string]struct {
		pages []page
		want  []address
	}{
		"whole":         {pages: parts, want: long.places()},
		"killed":        {pages: parts[:2], want: []address{here}},
		"killed, again": {pages: append(parts[:2:2], later), want: []address{here}},
	} {
		recorded, err := replayed(t, slices.Concat([]page{earlier}, test.pages)...).index.entries.get(origin)
		if err != nil || !slices.Equal(recorded.places(), test.want) {
			t.Errorf("%s: got %d places, %v", name, len(recorded.places()), err)
		}
	}
}

// The revisions of outputs, and the hashes of recipes, outlive the release that made them.
func TestSignaturesStayTheSame(t *testing.T) {
	made := newOutput(here, []byte(`{"n":1}`), nil)
	by := signer{migration: "move", from: origin}
	made.follow(cloudant.History{}, by)
	got := []string{made.rev, Recipe{Place: "1-a"}.recipeHash(), Recipe{Transform: "f", AttachmentsURL: "u"}.recipeHash()}
	if want := []string{"1-5cc5204090f6f973a197b9bf38c9244f", "xwAcCtaGxs34", "d1HxZJy_BTBA"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if !by.hasSigned(made.rev) || (signer{migration: "other", from: origin}).hasSigned(made.rev) {
		t.Error("the signature does not tell whose the revision is")
	}
}
