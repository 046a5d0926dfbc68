package testenv

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/testenv/expect"
)

// HeldLeaf is one leaf of a document, with the fields that an Application writes.
type HeldLeaf struct {
	ID      string `json:"_id"`
	Rev     string `json:"_rev"`
	Deleted bool   `json:"_deleted"`
	History struct {
		Start int      `json:"start"`
		IDs   []string `json:"ids"`
	} `json:"_revisions"`
	Box  string `json:"box"`
	User string `json:"user"`
	Date string `json:"date"`

	// text is the leaf as the server spells it.
	text []byte
}

// HeldLeaves returns every leaf of every data document, by id.
func (a *Account) HeldLeaves(database string) map[string][]HeldLeaf {
	a.T.Helper()
	var feed struct{ Results []struct{ ID string } }
	expect.NoError(a.T, a.Server.Do(a.T.Context(), "GET /"+database+"/_changes", nil, &feed))
	wanted := []Object{}
	for _, change := range feed.Results {
		if !strings.HasPrefix(change.ID, "_design/") {
			wanted = append(wanted, Object{"id": change.ID})
		}
	}
	body, err := json.Marshal(Object{"docs": wanted})
	expect.NoError(a.T, err)
	var answer struct {
		Results []struct {
			Docs []struct{ OK json.RawMessage }
		}
	}
	request := "POST /" + database + "/_bulk_get?revs=true&attachments=true"
	expect.NoError(a.T, a.Server.Do(a.T.Context(), request, body, &answer))

	leaves := map[string][]HeldLeaf{}
	for _, result := range answer.Results {
		for _, found := range result.Docs {
			held := HeldLeaf{text: found.OK}
			expect.NoError(a.T, json.Unmarshal(found.OK, &held))
			leaves[held.ID] = append(leaves[held.ID], held)
		}
	}
	return leaves
}

// PlaceModel is a migration's place function in Go. An empty database leaves the document behind.
type PlaceModel func(source string, winner HeldLeaf) (database, id string)

// LiveLeaves holds the text of live leaves, by "database id revision".
type LiveLeaves map[string]string

// Put makes the live ones of some leaves all that a place has.
func (l LiveLeaves) Put(database, id string, leaves []HeldLeaf) {
	maps.DeleteFunc(l, func(key, _ string) bool { return strings.HasPrefix(key, database+" "+id+" ") })
	l.add(database, id, leaves)
}

func (l LiveLeaves) add(database, id string, leaves []HeldLeaf) {
	for _, held := range leaves {
		if !held.Deleted {
			_, afterID, _ := bytes.Cut(held.text, []byte(`,"_rev":`))
			l[database+" "+id+" "+held.Rev] = string(afterID)
		}
	}
}

// ExpectedOf is the model of a migration: each live document of the sources, whole,
// in the place of its winning revision.
func (a *Account) ExpectedOf(sources []string, place PlaceModel) (expected LiveLeaves, copied, skipped int) {
	a.T.Helper()
	expected = LiveLeaves{}
	for _, source := range sources {
		contents := a.HeldLeaves(source)
		var listing struct {
			Rows []struct {
				ID    string
				Value struct{ Rev string }
			}
		}
		expect.NoError(a.T, a.Server.Do(a.T.Context(), "GET /"+source+"/_all_docs", nil, &listing))
		for _, row := range listing.Rows {
			leaves := contents[row.ID]
			winner := slices.IndexFunc(leaves, func(held HeldLeaf) bool { return held.Rev == row.Value.Rev })
			if winner < 0 {
				continue // a design document
			}
			if database, id := place(source, leaves[winner]); database != "" {
				expected.add(database, id, leaves)
				copied++
			} else {
				skipped++
			}
		}
	}
	return expected, copied, skipped
}

// HoldExactly compares the targets with the model, byte for byte but for the ids.
func (a *Account) HoldExactly(targets []string, expected LiveLeaves) {
	a.T.Helper()
	held := LiveLeaves{}
	for _, target := range targets {
		for id, leaves := range a.HeldLeaves(target) {
			held.add(target, id, leaves)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(expected)) {
		if held[key] != expected[key] {
			a.T.Fatalf("%s:\ngot  %s\nwant %s", key, held[key], expected[key])
		}
	}
	for key := range held {
		if _, isExpected := expected[key]; !isExpected {
			a.T.Fatalf("%s should not be there", key)
		}
	}
}

// IntoBoxes is the body of a place function for the documents of an Application.
// An edit of box moves a document to another database, and one of user to another id.
const IntoBoxes = `if (doc.box === "none") return null;
  return { database: "box_" + doc.box, id: source + "/" + doc.user + ":" + doc._id };`

// BoxModel is the model of IntoBoxes.
func BoxModel(source string, winner HeldLeaf) (database, id string) {
	if winner.Box == "none" {
		return "", ""
	}
	return "box_" + winner.Box, source + "/" + winner.User + ":" + winner.ID
}
