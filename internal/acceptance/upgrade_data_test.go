//go:build slow

package acceptance

import (
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/testenv"
)

// Backups and migrations came with version 0.2.0.

func TestUpgradeGoesOnWithAChainOfIncrementals(t *testing.T) {
	a := withStore(released(t, testenv.Release020))
	a.WithData("orders")
	a.plant("orders")
	v := vaultOf(a, a.url())
	var links []archive.Archive
	var contents []any
	backup := func(day int) string { return v.backup(day, `incremental = true`, `keep_days = 30`) }
	night := func(day int) {
		v.Edit("/orders/p:kept", object{"total": day})
		v.Do("POST /orders", `{"total":1}`)
		v.config(backup(day)).converge()
		links = append(links, v.newest())
		contents = append(contents, v.everything("orders"))
		equal(t, v.newest().IsIncremental(), day > 1)
	}
	for day := 1; day <= 3; day++ {
		night(day)
	}

	v.upgrade()
	v.settled().Lacks("Warning")
	night(4)

	v.config(backup(4), restoreEach(urlsOf(links...))).converge()
	for index, name := range []string{"restored0", "restored1", "restored2", "restored3"} {
		equal(t, v.everything(name), contents[index])
	}

	// The resource that took the release's backups still prunes them.
	v.age(40, links...)
	v.config(v.backup(5, `keep_days = 30`), restoreEach(urlsOf(links...))).converge()
	equal(t, v.listed(), urlsOf(v.newest()))
}

func TestTheReleaseRestoresAndKeepsARetirementsArchive(t *testing.T) {
	a := withStore(released(t, testenv.Release020))
	a.WithData("orders")
	v := vaultOf(a, a.url())
	retired := v.full()
	v.SetInManifest(retired, "reason", archive.Retire)
	v.config(restoreEach(urlsOf(retired)), v.backup(1, `keep_days = 1`)).ok("apply")
	equal(t, v.everything("restored0"), v.everything("orders"))

	v.age(40, retired)
	v.config(restoreEach(urlsOf(retired)), v.backup(2, `keep_days = 1`)).ok("apply")
	equal(t, len(v.listed()), 3)
}

// releasedMove takes a migration of the release through some phases, while the application writes.
func releasedMove(t *testing.T, phases ...string) archiving {
	t.Helper()
	a := withStore(released(t, testenv.Release020))
	a.create("old", "new")
	a.Do("PUT /old/a", `{"key":"x"}`)
	writer := newApplication(a.estate, 1, fromOld)
	for _, phase := range phases {
		writer.burst(40)
		a.moving(phase, bySource).converge()
	}
	return a
}

func placedBySource(source string, winner heldLeaf) (string, string) {
	return "new", source + ":" + winner.ID
}

func TestUpgradeOfAMigrationThatCopies(t *testing.T) {
	a := releasedMove(t, "copy", "copy")
	check(t, a.Server.Fill(t.Context(), "old", 100))
	a.converge()

	a.upgrade()
	a.settled().Lacks("Warning")
	a.Remove("/old/a")
	a.Edit("/old/c000:00000007", object{"total": -1})
	var read testenv.Tally
	a.Proxy.Use(countDocuments(&read))
	a.moving("cutover", bySource).converge()

	// The release's ledger spares a second copy, and still knows where the deleted document went.
	equal(t, read.Take(), 1)
	a.isMigrated(fromOld, []string{"new"}, placedBySource)
	a.moving("retire", bySource).converge()
	equal(t, a.Databases(), []string{"new"})
}

func TestUpgradeOfAMigrationAfterItsCutover(t *testing.T) {
	a := releasedMove(t, "copy", "cutover")
	expected, _, _ := a.expectedOf(fromOld, placedBySource)

	a.upgrade()
	a.settled().Lacks("Warning")
	equal(t, a.takesWrites("old"), false)
	a.moving("retire", bySource).converge()

	equal(t, a.Databases(), []string{"new"})
	a.holdExactly([]string{"new"}, expected)
	equal(t, len(a.archives()), 1)
}

func TestUpgradeCopiesAWriteThatTheReleasesCutoverMissed(t *testing.T) {
	a := releasedMove(t, "copy")
	upload, err := a.Server.BeginUpload(t.Context(), "old", "slow", "")
	check(t, err)
	a.moving("cutover", bySource).ok("apply")
	if upload.Finish() == "" {
		t.Fatal("the write in flight was refused")
	}
	a.converge()

	a.upgrade()
	a.converge().Has("It copied 1 document")
	a.isMigrated(fromOld, []string{"new"}, placedBySource)
}

func TestUpgradeOfARetiredMigration(t *testing.T) {
	a := releasedMove(t, "copy", "cutover", "retire")
	moved := a.everything("new")
	archives := a.archives()

	a.upgrade()
	a.settled().Lacks("Warning")
	a.ok("apply").Has("0 added, 0 changed, 0 destroyed")
	equal(t, a.Writes(), []string{})

	a.config(a.restoredFrom("copy", archives[0])).converge()
	equal(t, a.Do("GET /copy/a")["key"], "x")
	equal(t, a.everything("new"), moved)
	equal(t, a.archives(), archives)
}
