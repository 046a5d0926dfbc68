package acceptance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// move writes a migration named "move". place is the body of its function, or empty for none.
func move(phase string, sources []string, targets, place string, more ...string) string {
	names, _ := json.Marshal(sources)
	more = append(more,
		`name = "move"`,
		fmt.Sprintf("phase = %q", phase),
		"sources = "+string(names),
		"targets = "+targets,
	)
	if place != "" {
		more = append(more, fmt.Sprintf("place = %q", "function (doc, source) { "+place+" }"))
	}
	return block("migration", "move", more...) + `
output "copied" { value = cloudant_migration.move.copied }
output "skipped" { value = cloudant_migration.move.skipped }
`
}

func (a archiving) archiveURL() string { return fmt.Sprintf("archive_url = %q", a.url()) }

func (e *estate) create(databases ...string) {
	e.T.Helper()
	for _, name := range databases {
		e.Do("PUT /" + name)
	}
}

// tombstone is a write that adds no document.
const tombstone = `{"_deleted":true}`

func (e *estate) takesWrites(database string) bool {
	e.T.Helper()
	return e.Status("POST /"+database, tombstone) != http.StatusForbidden
}

// writeOnceAllowed repeats a write, since a shard goes on using a removed fence or validator for a moment.
func (e *estate) writeOnceAllowed(request, body string) {
	e.T.Helper()
	e.Eventually(request+" is allowed", func() bool { return e.Status(request, body) == http.StatusCreated })
}

// heldLeaf is one leaf of a document, as the server spells it.
type heldLeaf struct {
	ID      string `json:"_id"`
	Rev     string `json:"_rev"`
	Deleted bool   `json:"_deleted"`
	Box     string `json:"box"`
	User    string `json:"user"`
	Date    string `json:"date"`
	text    []byte
}

// contents returns every leaf of every data document, by id.
func (e *estate) contents(database string) map[string][]heldLeaf {
	e.T.Helper()
	wanted := []object{}
	for _, change := range e.Do("GET /" + database + "/_changes")["results"].([]any) {
		if id := change.(object)["id"].(string); !strings.HasPrefix(id, "_design/") {
			wanted = append(wanted, object{"id": id})
		}
	}
	body, err := json.Marshal(object{"docs": wanted})
	check(e.T, err)
	var answer struct {
		Results []struct {
			Docs []struct{ OK json.RawMessage }
		}
	}
	check(e.T, e.Server.Do(e.T.Context(), "POST /"+database+"/_bulk_get?revs=true&attachments=true", body, &answer))

	contents := map[string][]heldLeaf{}
	for _, result := range answer.Results {
		for _, found := range result.Docs {
			held := heldLeaf{text: found.OK}
			check(e.T, json.Unmarshal(found.OK, &held))
			contents[held.ID] = append(contents[held.ID], held)
		}
	}
	return contents
}

// placeModel is a place function in Go. An empty database leaves the document behind.
type placeModel func(source string, winner heldLeaf) (database, id string)

// liveLeaves holds the text of live leaves, by "database id revision".
type liveLeaves map[string]string

func (l liveLeaves) add(database, id string, leaves []heldLeaf) {
	for _, held := range leaves {
		if !held.Deleted {
			_, afterID, _ := bytes.Cut(held.text, []byte(`,"_rev":`))
			l[database+" "+id+" "+held.Rev] = string(afterID)
		}
	}
}

// expectedOf is the model: each live document of the sources, whole, in the place of its winning revision.
func (e *estate) expectedOf(sources []string, place placeModel) (expected liveLeaves, copied, skipped int) {
	e.T.Helper()
	expected = liveLeaves{}
	for _, source := range sources {
		contents := e.contents(source)
		for _, row := range e.Do("GET /" + source + "/_all_docs")["rows"].([]any) {
			leaves := contents[row.(object)["id"].(string)]
			winningRev := row.(object)["value"].(object)["rev"]
			winner := slices.IndexFunc(leaves, func(held heldLeaf) bool { return held.Rev == winningRev })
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

// holdExactly compares the targets with the model, byte for byte but for the ids.
func (e *estate) holdExactly(targets []string, expected liveLeaves) {
	e.T.Helper()
	held := liveLeaves{}
	for _, target := range targets {
		for id, leaves := range e.contents(target) {
			held.add(target, id, leaves)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(expected)) {
		if held[key] != expected[key] {
			e.T.Fatalf("%s:\ngot  %s\nwant %s", key, held[key], expected[key])
		}
	}
	for key := range held {
		if _, isExpected := expected[key]; !isExpected {
			e.T.Fatalf("%s should not be there", key)
		}
	}
}

// isMigrated checks the targets, and the counts that the migration reports.
func (e *estate) isMigrated(sources, targets []string, place placeModel) {
	e.T.Helper()
	expected, copied, skipped := e.expectedOf(sources, place)
	if copied == 0 {
		e.T.Fatal("the sources have nothing to move")
	}
	e.holdExactly(targets, expected)
	equal(e.T, e.output("copied"), copied)
	equal(e.T, e.output("skipped"), skipped)
}

// application adds, edits, deletes and conflicts documents at random. Its ids repeat across sources.
type application struct {
	e       *estate
	sources []string
	random  *rand.Rand
	// leaves holds the live revisions that were acknowledged, by source.
	leaves map[string][]revision
	// acknowledged holds every revision that was.
	acknowledged map[string][]revision
}

func newApplication(e *estate, seed int, sources []string) *application {
	return &application{
		e:            e,
		sources:      sources,
		random:       rand.New(rand.NewPCG(uint64(seed), 1)),
		leaves:       map[string][]revision{},
		acknowledged: map[string][]revision{},
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// body has few variations, so that many documents have the same revisions.
func (a *application) body(id string) object {
	body := object{
		"_id":  id,
		"box":  pick(a.random, "a", "b", "c", "none"),
		"user": pick(a.random, "ann", "bob", "é /+"),
		"date": pick(a.random, "2020-01-31T23:59:59Z", "2020-02-01T00:00:00Z", "2020-03-15T12:00:00Z"),
		"big":  json.RawMessage("9007199254740993123"),
		"one":  json.RawMessage("1.0"),
	}
	if a.random.IntN(8) == 0 {
		body["_attachments"] = object{"a b.png": object{"content_type": "image/png", "data": "AAEC/w=="}}
	}
	return body
}

// act makes one write to a source. A write that is refused or fails changes nothing here.
func (a *application) act(source string) {
	id := fmt.Sprintf("doc %d", a.random.IntN(40))
	request := object{}
	body := a.body(id)
	replaced := -1
	switch leaves, kind := a.leaves[source], a.random.IntN(10); {
	case kind < 4 || len(leaves) == 0:
		// It is new, deleted or refused as a conflict.
	case kind == 4:
		body["_id"] = pick(a.random, leaves...).ID
		body["_rev"] = fmt.Sprintf("%d-%032x", 1+a.random.IntN(3), a.random.Uint64())
		request["new_edits"] = false
	default:
		replaced = a.random.IntN(len(leaves))
		if kind < 7 {
			body = object{"_deleted": true}
		}
		body["_id"] = leaves[replaced].ID
		body["_rev"] = leaves[replaced].Rev
	}
	request["docs"] = []object{body}

	stored, ok := a.send(source, request, body)
	if !ok {
		return
	}
	a.acknowledged[source] = append(a.acknowledged[source], stored)
	if replaced >= 0 {
		a.leaves[source] = slices.Delete(a.leaves[source], replaced, replaced+1)
	}
	if body["_deleted"] == nil {
		a.leaves[source] = append(a.leaves[source], stored)
	}
}

func (a *application) send(source string, request, body object) (revision, bool) {
	text, _ := json.Marshal(request)
	var verdicts []struct{ ID, Rev, Error string }
	if a.e.Server.Do(a.e.T.Context(), "POST /"+source+"/_bulk_docs", text, &verdicts) != nil {
		return revision{}, false
	}
	if len(verdicts) == 0 {
		return revision{ID: body["_id"].(string), Rev: body["_rev"].(string)}, true
	}
	return revision{ID: verdicts[0].ID, Rev: verdicts[0].Rev}, verdicts[0].Error == ""
}

// burst makes a number of writes to each source.
func (a *application) burst(writes int) {
	for _, source := range a.sources {
		for range writes {
			a.act(source)
		}
	}
}

// during writes for as long as some work lasts.
func (a *application) during(work func()) {
	done := make(chan struct{})
	var writer sync.WaitGroup
	writer.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(10 * time.Millisecond):
				a.act(pick(a.random, a.sources...))
			}
		}
	})
	defer writer.Wait()
	defer close(done)
	work()
}

// lostNothing checks that the sources, on which the model rests, have every acknowledged revision.
func (a *application) lostNothing(t *testing.T) {
	t.Helper()
	for source, written := range a.acknowledged {
		var leaves []leaf
		for _, held := range slices.Concat(slices.Collect(maps.Values(a.e.contents(source)))...) {
			var parsed leaf
			check(t, json.Unmarshal(held.text, &parsed))
			leaves = append(leaves, parsed)
		}
		equal(t, lackedBy(leaves, written), []revision{})
	}
}
