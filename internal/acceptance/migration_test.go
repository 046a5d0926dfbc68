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

func TestMigrationReportsABadPlace(t *testing.T) {
	a := newMove(t)
	check(t, a.Server.Fill(t.Context(), "old", 50))
	a.Do("PUT /old/zz", `{"secret":"hunter2"}`)
	const throws, cause = `if (doc._id === %q) throw doc; return null;`, "an object that is not an Error"
	a.moving("cutover", fmt.Sprintf(throws, "a")).fails("plan").Has(`"a" of "old"`, cause).Lacks("hunter2")

	// The plan's sample has only the first forty documents, so the apply meets this one.
	a.moving("cutover", fmt.Sprintf(throws, "zz")).fails("apply").Has(`"zz" of "old"`, cause).Lacks("hunter2")
}

// countDocuments counts the bodies of filled documents that are read from the source.
func countDocuments(count *testenv.Tally) testenv.Layer {
	return testenv.On(`^(GET|POST) /old/_(changes|bulk_get)$`, count.InReplies(`"note":`))
}

func TestMigrationResumesAndReadsOnlyChanges(t *testing.T) {
	testenv.WatchForRaces(t)
	a := newMove(t)
	check(t, a.Server.Fill(t.Context(), "old", 50))
	a.Proxy.Use(testenv.On(`^POST /new/_bulk_docs$`, testenv.AfterServing(a.KillProvider)))
	a.moving("copy", bySource).fails("apply").Has("A migration has 51 documents to copy", `old "a" -> new "old:a"`)
	check(t, a.ClearCache())
	a.LapseTurn("new", "move")

	var read testenv.Tally
	a.Proxy.Use(countDocuments(&read))
	a.converge()
	equal(t, a.Do("GET /new")["doc_count"], 51)
	read.Take()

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
	equal(t, a.output("copied"), 51)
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

func TestDestroyLiftsTheFencesOfAKilledCutover(t *testing.T) {
	a := newMove(t)
	a.moving("copy", byKey).ok("apply")
	a.Proxy.Use(testenv.On(`^POST /old/_bulk_docs$`, a.KillProvider))
	a.moving("cutover", byKey).fails("apply")
	equal(t, a.takesWrites("old"), false)

	a.Proxy.Use()
	a.LapseTurn("new", "move")
	a.ok("destroy")
	equal(t, a.takesWrites("old"), true)
}

func TestMigrationsFenceOutlastsANewAccessList(t *testing.T) {
	a := newMove(t)
	security := func(name string) string {
		return block("database_security", "old", `database = "old"`, `members = { names = ["`+name+`"] }`)
	}
	a.config(security("ann")).ok("apply")
	a.Do("PUT /new/_security", `{"members":{"names":["ann"]}}`)
	a.config(security("ann"), move("cutover", fromOld, intoNew, "")).converge()
	a.config(security("bob"), move("cutover", fromOld, intoNew, "")).converge()
	equal(t, a.takesWrites("old"), false)
}

func TestMigrationRetiresOnlyWhatItCopied(t *testing.T) {
	a := newMove(t)
	a.Do("PUT /old/left", `{"stays":true}`)
	const place = `return doc.stays ? null : {};`
	managed := block("database", "old", `name = "old"`)
	a.config(managed, importBlock("cloudant_database.old", "old"), move("cutover", fromOld, intoNew, place, a.archiveURL())).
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
}
