package migration

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/transfer"
)

var (
	origin = address{Database: "old@1", ID: "a"}
	here   = address{Database: "new@1", ID: "here"}
	there  = address{Database: "new@1", ID: "there"}
)

// branch makes a leaf from its hashes, the newest first. A leading minus deletes it.
func branch(hashes string) leaf {
	hashes, isDeleted := strings.CutPrefix(hashes, "-")
	ids := strings.Fields(hashes)
	return leaf{
		Rev:     fmt.Sprintf("%d-%s", len(ids), ids[0]),
		Deleted: isDeleted,
		History: cloudant.History{Start: len(ids), IDs: ids},
	}
}

func documentAt(place *address, branches ...string) document {
	made := document{from: origin, place: place}
	for _, hashes := range branches {
		made.leaves = append(made.leaves, branch(hashes))
	}
	return made
}

func holding(at address, revs ...string) stored {
	found := stored{}
	for _, rev := range revs {
		number, hash := parseRev(rev)
		found[at] = append(found[at], cloudant.Leaf{Rev: rev, History: cloudant.History{Start: number, IDs: []string{hash}}})
	}
	return found
}

func describeMove(m *move) string {
	var steps []string
	for _, next := range m.writes {
		if m.document.hasLeaf(next.leaf.Rev) {
			steps = append(steps, "put "+next.to.ID+" "+next.leaf.Rev)
		} else {
			steps = append(steps, "bury "+next.to.ID+" "+next.leaf.History.IDs[1])
		}
	}
	for _, former := range m.lingering {
		steps = append(steps, "wait "+former.At.ID)
	}
	return strings.Join(steps, ", ")
}

func TestPlanOfAMove(t *testing.T) {
	wasThere := new(documentAt(&there, "a").entry())
	for name, test := range map[string]struct {
		document document
		was      *entry
		found    stored
		mayBury  bool
		want     string
	}{
		"new":       {document: documentAt(&here, "a"), want: "put here 1-a"},
		"unchanged": {document: documentAt(&there, "a"), was: wasThere, found: holding(there, "1-a")},
		"updated": {
			document: documentAt(&there, "b a"), was: wasThere, found: holding(there, "1-a"),
			want: "put there 2-b",
		},
		"moved": {
			document: documentAt(&here, "b a"), was: wasThere, found: holding(there, "1-a"),
			want: "bury there a, put here 2-b",
		},
		"now left behind": {
			document: documentAt(nil, "b a"), was: wasThere, found: holding(there, "1-a"),
			want: "bury there a",
		},
		"moved by a conflict": {
			document: documentAt(&here, "a", "z"), was: wasThere, found: holding(there, "1-a"),
			want: "put here 1-a, put here 1-z, wait there",
		},
		"the same under the fence": {
			document: documentAt(&here, "a", "z"), was: wasThere, found: holding(there, "1-a"), mayBury: true,
			want: "bury there a, put here 1-a, put here 1-z",
		},
		"its old copy was edited": {
			document: documentAt(&here, "b a"), was: wasThere, found: holding(there, "2-mine"),
			want: "put here 2-b",
		},
		"deleted, where another has the id": {document: documentAt(&here, "-b a"), found: holding(here, "1-mine")},
	} {
		planned := &move{document: test.document, was: test.was}
		if err := planned.plan(test.found, test.mayBury); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if got := describeMove(planned); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAMoveLeavesAnothersDocumentAlone(t *testing.T) {
	planned := &move{document: documentAt(&here, "b a")}
	err := planned.plan(holding(here, "1-a", "1-mine"), true)
	if err == nil || !strings.Contains(err.Error(), "did not write") || len(planned.writes) > 0 {
		t.Fatalf("got %v, and %d writes", err, len(planned.writes))
	}
}

func TestTheWinnerIsTheServers(t *testing.T) {
	for want, branches := range map[string][]string{
		"1-a":  {"-z y x", "a"},
		"2-c":  {"b a", "c a"},
		"10-a": {"z 8 7 6 5 4 3 2 1", "a 9 8 7 6 5 4 3 2 1"},
	} {
		if got := documentAt(nil, branches...).winner().Rev; got != want {
			t.Errorf("%v: got %s, want %s", branches, got, want)
		}
	}
}

func TestPlaceSeesNeitherHistoryNorAttachmentData(t *testing.T) {
	fetched := branch("a")
	fetched.Body = []byte(`{"_id":"a","n":1.0,"_revisions":{}}`)
	file := transfer.Attachment{Name: "f", Data: io.NewSectionReader(strings.NewReader("x"), 0, 1)}
	file.RevPos = 1
	fetched.Attachments = append(fetched.Attachments, file)
	got, err := asMapSeesIt(fetched)
	if want := `{"_id":"a","n":1.0,"_attachments":{"f":{"revpos":1,"length":1,"stub":true}}}`; string(got) != want {
		t.Fatalf("got %s, %v", got, err)
	}
}

func TestIDs(t *testing.T) {
	for _, test := range []struct {
		id                string
		plain, partitions bool
	}{
		{id: "a:b", plain: true, partitions: true},
		{id: "a:b:_c", plain: true, partitions: true},
		{id: "a", plain: true},
		{id: ":b", plain: true},
		{id: "a:", plain: true},
		{id: "a:_b", plain: true},
		{id: strings.Repeat("é", maxIDLength), plain: true},
		{id: strings.Repeat("e", maxIDLength+1)},
		{id: "_a:b"},
		{id: ""},
	} {
		got := []bool{checkID(placeArgument, test.id, false) == nil, checkID(placeArgument, test.id, true) == nil}
		if !slices.Equal(got, []bool{test.plain, test.partitions}) {
			t.Errorf("%.20q: got %v", test.id, got)
		}
	}
}

// With only the parent, a copy that has the grandparent would keep that as a live conflict.
func TestWhatIsWrittenOverACopyHasItsWholeHistory(t *testing.T) {
	copied := branch("c b a")
	found := stored{there: {{Rev: copied.Rev, History: copied.History}}}
	rewritten := documentAt(nil, "c b a")
	rewritten.outputs = []output{newOutput(there, []byte(`{}`), nil)}

	for _, moved := range []document{rewritten, documentAt(nil, "d c b a")} {
		planned := &move{document: moved, was: new(documentAt(&there, "c b a").entry())}
		err := planned.plan(found, false)
		if err != nil || len(planned.writes) != 1 || !strings.Contains(string(planned.writes[0].leaf.Body), `","c","b","a"]`) {
			t.Errorf("got %v, and %v", err, planned.writes)
		}
	}
}
