package acceptance

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"

	"terraform-provider-cloudant/internal/testenv"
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

// takeFenceOff does what a script does that writes a source's access list.
func (e *estate) takeFenceOff(source string) {
	e.T.Helper()
	e.Do("PUT /"+source+"/_security", `{"members":{"roles":["_admin"]}}`)
	e.Eventually("the fence is off", func() bool { return e.takesWrites(source) })
}

type heldLeaf = testenv.HeldLeaf

func (e *estate) expectedOf(sources []string, place testenv.PlaceModel) (expected testenv.LiveLeaves, copied, skipped int) {
	e.T.Helper()
	return e.ExpectedOf(sources, place)
}

func (e *estate) holdExactly(targets []string, expected testenv.LiveLeaves) {
	e.T.Helper()
	e.HoldExactly(targets, expected)
}

// isMigrated checks the targets, and the counts that the migration reports.
func (e *estate) isMigrated(sources, targets []string, place testenv.PlaceModel) {
	e.T.Helper()
	expected, copied, skipped := e.expectedOf(sources, place)
	if copied == 0 {
		e.T.Fatal("the sources have nothing to move")
	}
	e.holdExactly(targets, expected)
	equal(e.T, e.output("copied"), copied)
	equal(e.T, e.output("skipped"), skipped)
}

type application struct{ *testenv.Application }

func newApplication(e *estate, seed int, sources []string) application {
	return application{testenv.NewApplication(e.Account, seed, sources)}
}

func (a application) burst(writes int) { a.Burst(writes) }

// acknowledged returns every revision that a source said it had stored.
func (a application) acknowledged(source string) (revisions []revision) {
	for _, stored := range a.Acknowledged[source] {
		revisions = append(revisions, revision{ID: stored.ID, Rev: stored.Rev})
	}
	return revisions
}

func pick[T any](random *rand.Rand, choices ...T) T { return testenv.Pick(random, choices...) }
