package migration_test

import (
	"fmt"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/testenv"
)

func TestTwoDocumentsNeverBecomeAConflict(t *testing.T) {
	m := newMoverWithData(t, "")
	m.create("other")
	m.sources = []string{"old", "other"}
	m.copy()

	// It has the same content, and so the same revision.
	m.Do("PUT /other/a", `{"key":"x","secret":"hunter2"}`)
	equal(t, m.pending().HasWork, true)
	m.previewFails().Has(`"a" of "other"`, `"a" of "old" has the same place`)
	m.Remove("/other/a")

	check(t, m.Server.Fill(t.Context(), "other", 50))
	m.Do("PUT /old/"+unsampledID, `{"side":"old"}`)
	m.previewPasses()
	m.copy()
	m.Do("PUT /other/"+unsampledID, `{"side":"other"}`)
	m.fails(copyStep).Has(`"zz" of "other"`, `"zz" of "old" has the same place`)
	equal(t, len(m.HeldLeaves("new")[unsampledID]), 1)

	m.place = bySource
	m.previewPasses()
	m.isMigrated(m.cutOver(), func(source string, winner testenv.HeldLeaf) (string, string) {
		return "new", source + ":" + winner.ID
	})
}

func TestDocumentsMayTradePlaces(t *testing.T) {
	m := newMoverWithData(t, byKey)
	m.Do("PUT /old/b", `{"key":"y"}`)
	m.Do("PUT /old/c", `{"key":"z"}`)
	m.copy()

	m.Edit("/old/a", object{"key": "y"})
	m.Edit("/old/b", object{"key": "x"})
	m.Remove("/old/c")
	m.Do("PUT /old/d", `{"key":"z","second":true}`)
	m.previewPasses()
	m.cutOver()
	equal(t, m.IDs("/new/_all_docs"), []string{"x", "y", "z"})
	for id, source := range map[string]string{"x": "b", "y": "a", "z": "d"} {
		equal(t, m.Do("GET /new/" + id + "?conflicts=true")["_conflicts"], nil)
		equal(t, m.Rev("/new/"+id), m.Rev("/old/"+source))
	}
	m.ok(retireStep)
}

func TestAMigrationChangesOnlyWhatItWrote(t *testing.T) {
	m := newMoverWithData(t, byKey)
	// The first has the revision of the source's document, and the second its place.
	m.Do("PUT /new/twin", `{"key":"x","secret":"hunter2"}`)
	m.Do("PUT /new/x", `{"mine":true}`)
	m.fails(copyStep).Has(`"a" of "old"`, `has a document "x" that this migration did not write`)
	equal(t, len(m.HeldLeaves("new")["x"]), 1)

	m.Edit("/old/a", object{"key": "y"})
	m.copy()
	m.Edit("/new/y", object{"mine": true})
	m.fails(cutoverStep).Has("or that was edited there")

	m.Edit("/old/a", object{"key": "z"})
	m.cutOver()
	equal(t, m.IDs("/new/_all_docs"), []string{"twin", "x", "y", "z"})
}

func TestACutoverSaysWhenNoRepeatCanHelp(t *testing.T) {
	m := newMoverWithData(t, "")
	m.copy()
	m.Remove("/new/a")
	m.fails(cutoverStep).Has(`"a" of "old"`, "no repeat can store it again")
	equal(t, m.takesWrites("old"), true)

	m.Edit("/old/a", object{})
	m.cutOver()
	equal(t, m.Rev("/new/a"), m.Rev("/old/a"))
}

func TestADocumentIsFollowedPastItsHistory(t *testing.T) {
	m := newMoverWithData(t, "")
	m.Do("PUT /old/_revs_limit", "2")
	m.copy()
	for count := range 4 {
		m.Edit("/old/a", object{"count": count})
	}
	m.isMigrated(m.cutOver(), underItsOwnID)
}

// withAndWithoutRecord runs a test twice. The second time, forget drops the record, as Terraform does after a kill.
func withAndWithoutRecord(t *testing.T, test func(t *testing.T, forget func(*mover))) {
	t.Parallel()
	t.Run("with the record", func(t *testing.T) { test(t, func(*mover) {}) })
	t.Run("without the record", func(t *testing.T) { test(t, func(m *mover) { m.record = nil }) })
}

func TestAPurgedDocumentLeavesTheTarget(t *testing.T) {
	withAndWithoutRecord(t, func(t *testing.T, forget func(*mover)) {
		m := newMover(t, bySource)
		purge := func(id string) {
			m.Do("POST /old/_purge", fmt.Sprintf(`{%q:[%q]}`, id, m.Rev("/old/"+id)))
		}
		for _, id := range []string{"kept", "early", "late", "last"} {
			m.Do("PUT /old/"+id, "{}")
		}
		m.copy()

		purge("early")
		equal(t, m.pending().HasWork, true)
		forget(m)
		equal(t, m.copy().Copied, 3)

		purge("late")
		forget(m)
		m.Proxy.Use(once(`^PUT /old/_security$`, func() { purge("last") }))
		equal(t, m.cutOver().Copied, 1)
		equal(t, m.IDs("/new/_all_docs"), []string{"old:kept"})
	})
}

func TestACopyResumesAndReadsOnlyChanges(t *testing.T) {
	m := newMoverWithData(t, bySource)
	check(t, m.Server.Fill(t.Context(), "old", 12_000))
	equal(t, m.pending().Documents, 12_001)
	equal(t, m.previewPasses().Examples[0], migration.Example{
		Source: "old",
		ID:     "c000:00000012",
		Places: []migration.Place{{Target: "new", ID: "old:c000:00000012"}},
	})
	m.killAt(copyStep, `^POST /new/_bulk_docs$`, 22)
	m.LapseTurn("new", "move")

	// Only the bodies of filled documents have a note.
	var read testenv.Tally
	m.Proxy.Use(testenv.On(`^(GET|POST) /old/_(changes|bulk_get)$`, read.InReplies(`"note":`)))
	m.copy()
	equal(t, m.Do("GET /new")["doc_count"], 12_001)
	if again := read.Take(); again > 8000 {
		t.Fatalf("the second run read %d documents", again)
	}

	for number := range 10 {
		m.Edit(fmt.Sprintf("/old/c000:%08d", number), object{"total": -1})
	}
	equal(t, m.pending().Documents, 10)
	m.copy()
	equal(t, read.Take(), 10)

	equal(t, m.cutOver().Copied, 12_001)
	equal(t, read.Take(), 0)
}

func TestAMigrationKeepsToTheAccountsLimits(t *testing.T) {
	m := newMoverWithData(t, "")
	check(t, m.Server.Fill(t.Context(), "old", 250))
	meter := testenv.StandardBlock()
	m.Proxy.Use(meter.Layer)
	m.ok(cutoverStep)
	equal(t, m.Do("GET /new")["doc_count"], 251)
	if total, denied := meter.Counts(); 10*denied > total {
		t.Fatalf("%d of %d requests were refused", denied, total)
	}
}

func TestACopyIsRefusedWithoutAPageOfTheLedger(t *testing.T) {
	m := newMoverWithData(t, "")
	m.copy()
	m.Do("DELETE /new/_local/terraform-migration-move-0")
	m.Do("PUT /old/b", "{}")
	m.fails(copyStep).Has("is gone or short", "replace the targets")
}

func TestAValidatorsReasonIsShownOnlyIfItQuotesNoDocument(t *testing.T) {
	m := newMover(t, "")
	m.Do("PUT /old/a", `{"secret":"hunter2"}`)
	for refusal, want := range map[string]string{
		`throw { forbidden: 'no secrets' };`:               "no secrets",
		`throw { forbidden: 'it has ' + doc.secret };`:     "the reason is left out",
		`throw { unauthorized: { field: doc.secret } };`:   "the reason is left out",
		`throw new TypeError('cannot use ' + doc.secret);`: "the reason is left out",
	} {
		m.Do("PUT /new/_design/strict", fmt.Sprintf(`{"validate_doc_update":"function (doc) { %s }"}`, refusal))
		m.Eventually("the validator is loaded", func() bool { return m.Status("POST /new", tombstone) != 201 })
		m.fails(copyStep).Has(want).Lacks("hunter2")
		_, err := m.client().PutDocument(t.Context(), cloudant.Write{
			Database: "new",
			ID:       "b",
			Body:     jsonvalue.From(object{"secret": "hunter2"}),
			Private:  true,
		})
		failed(t, err).Has(want).Lacks("hunter2")
		m.Remove("/new/_design/strict")
		m.writeOnceAllowed("POST /new", tombstone)
	}
}
