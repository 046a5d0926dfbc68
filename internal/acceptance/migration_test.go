package acceptance

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/testenv"
)

const (
	intoNew   = `["new"]`
	bySource  = `return { id: source + ":" + doc._id };`
	byKey     = `return { id: doc.key };`
	moveFence = "/old/_design/terraform-migration-fence-move"
)

var fromOld = []string{"old"}

// newMove has a source with one document, and an empty target.
func newMove(t *testing.T) archiving {
	t.Helper()
	a := withStore(newEstate(t))
	a.create("old", "new")
	a.Do("PUT /old/a", `{"key":"x","secret":"hunter2"}`)
	return a
}

func (a archiving) moving(phase, place string) *estate {
	return a.config(move(phase, fromOld, intoNew, place, a.archiveURL()))
}

func TestMigrationRefusesBadConfiguration(t *testing.T) {
	e := offline(t)
	for config, message := range map[string]string{
		move("copy", fromOld, `["old"]`, ""):            "cannot be both a source and a target, as old would be",
		move("copy", fromOld, `["a", "b"]`, ""):         "place must choose one",
		move("retire", fromOld, intoNew, ""):            "set archive_url",
		move("copy", fromOld, intoNew, "return {"):      "Line 1, column",
		move("copy", []string{"_users"}, intoNew, ""):   "cannot use a system database",
		move("move", fromOld, intoNew, ""):              "must be one of",
		move("copy", fromOld, `["new", null]`, byKey):   "null",
		move("copy", []string{"Capitals"}, intoNew, ""): "Capitals",
	} {
		e.config(config).fails("validate").Has(message)
	}
}

// The plan's sample has only the first forty documents, so the apply meets this one.
const lateID = "zz"

func TestMigrationNeverMakesAConflictOfTwoDocuments(t *testing.T) {
	a := newMove(t)
	a.create("other")
	both := []string{"old", "other"}
	a.config(move("copy", both, intoNew, "")).converge().Has("Access lists do not survive a merge")

	// It has the same content, and so the same revision.
	a.Do("PUT /other/a", `{"key":"x","secret":"hunter2"}`)
	a.fails("plan").Has(`"a" of "other"`, `"a" of "old" has the same place`)
	a.Remove("/other/a")

	check(t, a.Server.Fill(t.Context(), "other", 50))
	a.Do("PUT /old/"+lateID, `{"side":"old"}`)
	a.converge()
	a.Do("PUT /other/"+lateID, `{"side":"other"}`)
	a.fails("apply").Has(`"zz" of "other"`, `"zz" of "old" has the same place`)
	equal(t, len(a.contents("new")[lateID]), 1)

	a.config(move("cutover", both, intoNew, bySource)).converge()
	a.isMigrated(both, []string{"new"}, func(source string, winner heldLeaf) (string, string) {
		return "new", source + ":" + winner.ID
	})
}

func TestMigrationLetsDocumentsTradePlaces(t *testing.T) {
	a := newMove(t)
	a.Do("PUT /old/b", `{"key":"y"}`)
	a.Do("PUT /old/c", `{"key":"z"}`)
	a.moving("copy", byKey).converge()

	a.Edit("/old/a", object{"key": "y"})
	a.Edit("/old/b", object{"key": "x"})
	a.Remove("/old/c")
	a.Do("PUT /old/d", `{"key":"z","second":true}`)
	a.moving("cutover", byKey).converge()
	equal(t, a.IDs("/new/_all_docs"), []string{"x", "y", "z"})
	for id, source := range map[string]string{"x": "b", "y": "a", "z": "d"} {
		equal(t, a.Do("GET /new/" + id + "?conflicts=true")["_conflicts"], nil)
		equal(t, a.Rev("/new/"+id), a.Rev("/old/"+source))
	}
	a.moving("retire", byKey).converge()
}

func TestMigrationChangesOnlyWhatItWrote(t *testing.T) {
	a := newMove(t)
	// The first has the revision of the source's document, and the second its place.
	a.Do("PUT /new/twin", `{"key":"x","secret":"hunter2"}`)
	a.Do("PUT /new/x", `{"mine":true}`)
	a.moving("copy", byKey).fails("apply").Has(`"a" of "old"`, `has a document "x" that this migration did not write`)
	equal(t, len(a.contents("new")["x"]), 1)

	a.Edit("/old/a", object{"key": "y"})
	a.converge()
	a.Edit("/new/y", object{"mine": true})
	a.moving("cutover", byKey).fails("apply").Has("or that was edited there")

	a.Edit("/old/a", object{"key": "z"})
	a.converge()
	equal(t, a.IDs("/new/_all_docs"), []string{"twin", "x", "y", "z"})
}

func TestMigrationSaysWhenNoRepeatCanHelp(t *testing.T) {
	a := newMove(t)
	a.moving("copy", "").converge()
	a.Remove("/new/a")
	a.moving("cutover", "").fails("apply").Has(`"a" of "old"`, "no repeat can store it again")
	equal(t, a.takesWrites("old"), true)

	a.Edit("/old/a", object{})
	a.converge()
	equal(t, a.Rev("/new/a"), a.Rev("/old/a"))
}

func TestMigrationFollowsADocumentPastItsHistory(t *testing.T) {
	a := newMove(t)
	a.Do("PUT /old/_revs_limit", "2")
	a.moving("copy", "").converge()
	for count := range 4 {
		a.Edit("/old/a", object{"count": count})
	}
	a.moving("cutover", "").converge()
	a.isMigrated(fromOld, []string{"new"}, func(_ string, winner heldLeaf) (string, string) { return "new", winner.ID })
}

// countDocuments counts the bodies of filled documents that are read from the source.
func countDocuments(count *testenv.Tally) testenv.Layer {
	return testenv.On(`^(GET|POST) /old/_(changes|bulk_get)$`, count.InReplies(`"note":`))
}

func TestMigrationResumesAndReadsOnlyChanges(t *testing.T) {
	a := newMove(t)
	check(t, a.Server.Fill(t.Context(), "old", 12_000))
	a.Proxy.Use(testenv.On(`^POST /new/_bulk_docs$`, atRequest(22, a.KillProvider)))
	a.moving("copy", bySource).fails("apply").Has("A migration has 12001 documents to copy", `old "a" -> new "old:a"`)
	check(t, a.ClearCache())
	a.lapseTurn("new")

	var read testenv.Tally
	a.Proxy.Use(countDocuments(&read))
	a.converge()
	equal(t, a.Do("GET /new")["doc_count"], 12_001)
	if again := read.Take(); again > 8000 {
		t.Fatalf("the second run read %d documents", again)
	}

	for number := range 10 {
		a.Edit(fmt.Sprintf("/old/c000:%08d", number), object{"total": -1})
	}
	a.setenv("TF_LOG=INFO").ok("apply").Has("A migration has 10 documents to copy", "has copied or checked 10 documents")
	equal(t, read.Take(), 10)
	a.setenv("TF_LOG=")

	// As saved on Windows, it is the same function.
	a.file("place.js", "\uFEFFfunction (doc, source) { "+bySource+" }\r\n")
	a.config(move("cutover", fromOld, intoNew, "", `place = file("place.js")`)).ok("apply")
	equal(t, read.Take(), 0)
	equal(t, a.output("copied"), 12_001)
}

func TestMigrationKeepsToTheAccountsLimits(t *testing.T) {
	a := newMove(t)
	check(t, a.Server.Fill(t.Context(), "old", 250))
	meter := testenv.StandardBlock()
	a.Proxy.Use(meter.Layer)
	a.moving("cutover", "").ok("apply")
	equal(t, a.Do("GET /new")["doc_count"], 251)
	if total, denied := meter.Counts(); 10*denied > total {
		t.Fatalf("%d of %d requests were refused", denied, total)
	}
}

func TestMigrationKeepsToDocumentsPerSecond(t *testing.T) {
	a := newMove(t)
	check(t, a.Server.Fill(t.Context(), "old", 99))
	a.config(`provider "cloudant" { documents_per_second = 100 }`, move("copy", fromOld, intoNew, "")).ok("apply")
	requests := strings.Join(a.Proxy.Requests(), "\n")
	equal(t, strings.Count(requests, "POST /old/_bulk_get"), 10)
	equal(t, strings.Count(requests, "POST /new/_bulk_docs"), 10)
}

func TestMigrationPhasesOnlyGoForward(t *testing.T) {
	a := newMove(t)
	a.moving("retire", "").fails("plan").Has(`apply phase = "cutover" first`)
	a.moving("copy", "").converge()
	a.moving("retire", "").fails("plan").Has(`apply phase = "cutover" first`)
	a.moving("cutover", "").converge()
	a.moving("copy", "").fails("plan").Has("Phases only go forward")
	a.moving("cutover", "").fails("plan", "-replace=cloudant_migration.move").Has("cannot be replaced after its cutover")

	// The targets are the application's now, even if the state is lost.
	a.Edit("/new/a", object{"mine": true})
	a.create("late")
	a.Writes()
	a.config(move("cutover", []string{"old", "late"}, intoNew, bySource)).converge().Has("came after the cutover")
	check(t, os.Remove(filepath.Join(a.Dir, "terraform.tfstate")))
	a.moving("copy", "").fails("apply").Has("An earlier run finished its cutover")
	a.moving("cutover", "").converge()
	// All that it writes is the note of its turn, and a test of the fence.
	equal(t, nameset.Without(a.Writes(), []string{"PUT /new/_local/terraform-turn-move", "POST /old/_bulk_docs"}), []string{})

	a.ok("destroy").Has("makes its sources writable")
	equal(t, a.takesWrites("old"), true)
	equal(t, a.Do("GET /old/_security")["terraform_migration_move"], nil)
	equal(t, a.Databases(), []string{"late", "new", "old"})
	equal(t, a.Do("GET /new/a")["mine"], true)
}

func TestMigrationLiftsItsFencesAfterAFailure(t *testing.T) {
	a := newMove(t)
	a.moving("copy", byKey).converge()

	// This document gets in just ahead of the fence, and has no key.
	a.Proxy.Use(testenv.On(`^PUT /old/_security$`, testenv.Times(1, first(func() { a.Do("PUT /old/b", "{}") }))))
	a.moving("cutover", byKey).fails("apply").Has(`"b" of "old"`, "is not a string")
	equal(t, a.takesWrites("old"), true)
	a.Remove("/old/b")

	for _, undo := range []func(){
		func() { a.moving("copy", byKey).converge() },
		func() { a.ok("destroy") },
	} {
		a.Proxy.Use(testenv.On(`^POST /old/_bulk_docs$`, a.KillProvider))
		a.moving("cutover", byKey).fails("apply")
		equal(t, a.takesWrites("old"), false)
		a.Proxy.Use()
		a.lapseTurn("new")
		undo()
		equal(t, a.takesWrites("old"), true)
	}
}

func TestMigrationsFenceHoldsOnlyWhereItShould(t *testing.T) {
	a := newMove(t)
	security := func(name string) string {
		return block("database_security", "old", `database = "old"`, `members = { names = ["`+name+`"] }`)
	}
	a.config(security("ann")).ok("apply")
	a.Do("PUT /new/_security", `{"members":{"names":["ann"]}}`)
	a.config(security("ann"), move("cutover", fromOld, intoNew, "")).converge()
	a.config(security("bob"), move("cutover", fromOld, intoNew, "")).converge()
	equal(t, a.takesWrites("old"), false)

	// Replication would carry the fence to a replica.
	fence := a.Do("GET " + moveFence)
	a.create("replica")
	a.Do("PUT /replica/_design/fence", fmt.Sprintf(`{"validate_doc_update":%q}`, fence["validate_doc_update"]))
	equal(t, a.takesWrites("replica"), true)
}

func TestMigrationRetiresOnlyWhatItCopied(t *testing.T) {
	a := newMove(t)
	a.Do("PUT /old/left", `{"stays":true}`)
	const place = `return doc.stays ? null : {};`
	managed := block("database", "old", `name = "old"`)
	a.config(managed, importBlock("cloudant_database.old", "old"), move("cutover", fromOld, intoNew, place)).
		converge().
		Has("A migration left 1 document behind", "old (1 document)")
	retire := move("retire", fromOld, intoNew, place, a.archiveURL())
	a.config(managed, retire).fails("plan").Has("Refusing to retire a managed database", "removed block")
	a.ok("state", "rm", "cloudant_database.old")

	// A failed archive leaves the source read-only.
	a.store.Use(testenv.Reply(http.StatusForbidden, ""))
	a.config(retire).fails("apply").Has(`"old" stays`)
	equal(t, a.takesWrites("old"), false)
	a.store.Use()

	a.Remove(moveFence)
	a.writeOnceAllowed("PUT /old/late", "{}")

	// Terraform drops the private state of a provider that is killed.
	a.Proxy.Use(testenv.On(`^DELETE /old$`, a.KillProvider))
	a.fails("apply")
	a.Proxy.Use()
	a.converge().Has("will retire 1 database", "1 document, will be only in the archives")
	a.Do("GET /new/late")
	equal(t, a.Databases(), []string{"new"})
	printed{T: t, Text: a.unzipped(a.archives()[0])}.Has(`"stays":true`).Lacks("fence")
}

func TestMigrationDoesNotRetireASeriesMember(t *testing.T) {
	a := withStore(newEstate(t))
	a.at("2020-01-01").config(clock, events()).ok("apply")
	a.WithData(expiring, "other")
	sources := []string{expiring}
	a.config(clock, events(), move("cutover", sources, `["other"]`, bySource)).converge()
	a.config(clock, events(), move("retire", sources, `["other"]`, bySource, a.archiveURL())).
		fails("plan").
		Has("Refusing to retire a managed database", "cloudant_database_series")
}

func TestMigrationRetiresNoOtherDatabaseOfTheName(t *testing.T) {
	t.Parallel()
	here, there := testenv.TwoServers(t)
	a := withStore(estateOn(t, here))
	other := estateOn(t, there)
	a.WithData("old")
	a.create("new")
	other.WithData("old", "new")
	a.moving("cutover", "").converge()

	a.setenv(there.Environment(other.Proxy.URL)...)
	a.moving("retire", "").fails("apply").Has("The state belongs to another account")
	equal(t, other.Writes(), []string{})

	a.setenv(here.Environment(a.Proxy.URL)...)
	made := a.Do("GET /old")["instance_start_time"]
	a.Eventually("it has another creation", func() bool {
		a.Do("DELETE /old")
		a.WithData("old")
		return a.Do("GET /old")["instance_start_time"] != made
	})
	a.fails("apply").Has("made again after the cutover")
	equal(t, a.takesWrites("old"), true)
}

func TestMigrationNoticesChangedSourcesAndTargets(t *testing.T) {
	a := newMove(t)
	a.WithData("other")
	target := block("database", "parts", `name = "parts"`, `partitioned = true`, force)
	into := func(sources ...string) *estate {
		return a.config(target,
			move("copy", sources, "[cloudant_database.parts.name]", `return { id: doc.key + ":" + doc._id };`),
			`output "largest" { value = [for p in cloudant_migration.move.largest_partitions : "${p.key} ${p.documents}"] }`)
	}
	a.Do("PUT /old/b", `{"key":"x"}`)
	into("old", "other").converge().Has("looks like a missing field")
	equal(t, a.output("largest"), []string{"x 2", "undefined 1"})

	into("old").converge().Has("copies from former sources", "other (1 document)")
	equal(t, a.IDs("/parts/_all_docs"), []string{"undefined:p:kept", "x:a", "x:b"})

	a.ok("apply", "-replace=cloudant_database.parts")
	a.settled()
	equal(t, a.IDs("/parts/_all_docs"), []string{"x:a", "x:b"})

	a.Do("DELETE /parts/_local/terraform-migration-move-0")
	a.Do("PUT /old/c", `{"key":"x"}`)
	a.fails("apply").Has("is gone or short", "replace the targets")
}
