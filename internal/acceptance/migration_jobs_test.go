package acceptance

import (
	"fmt"
	"strings"
	"testing"
)

// The application writes until the fence.
func TestMigrationMergesPerUserDatabases(t *testing.T) {
	a := withStore(newEstate(t))
	var users []string
	for i := range 8 {
		users = append(users, fmt.Sprintf("userdb-%06x", i))
	}
	targets := []string{"users"}
	const place = `return { id: source.slice("userdb-".length) + ":" + doc._id };`
	model := func(source string, winner heldLeaf) (string, string) {
		return "users", strings.TrimPrefix(source, "userdb-") + ":" + winner.ID
	}
	inPhase := func(phase string) *estate {
		return a.config(
			block("database", "users", `name = "users"`, `partitioned = true`),
			move(phase, users, "[cloudant_database.users.name]", place, a.archiveURL()),
		)
	}
	a.create(users...)
	app := newApplication(a.estate, 1, users)
	app.Burst(3)

	app.During(func() { inPhase("copy").ok("apply").Has("to copy", "Access lists do not survive a merge") })
	a.ok("apply")
	a.madeAtMostInAPlan(10)

	app.During(func() { inPhase("cutover").ok("apply").Has("A cutover makes its sources read-only") })
	app.LostNothing()
	a.isMigrated(users, targets, model)
	a.madeAtMostInAPlan(10)
	expected, _, _ := a.ExpectedOf(users, model)
	equal(t, a.takesWrites(users[0]), false)

	inPhase("retire").converge().Has("A migration will retire")
	equal(t, a.Databases(), targets)
	a.HoldExactly(targets, expected)
	equal(t, len(a.archives()), len(users))
	for _, source := range users {
		archived := a.archivedLeaves(a.archivesOf(source)[0])
		equal(t, lackedBy(archived, app.acknowledged(source)), []revision{})
	}
	printed{T: t, Text: fmt.Sprint(a.IDs("/users/_local_docs"))}.Lacks("migration")
}

func (e *estate) madeAtMostInAPlan(requests int) {
	e.T.Helper()
	e.Proxy.Requests()
	e.settled()
	e.madeAtMost(requests)
}

func TestMigrationSplitsIntoASeries(t *testing.T) {
	// A date is read in UTC, wherever the provider runs.
	a := withStore(newEstate(t).at("2020-03-01").setenv("TZ=Asia/Tokyo"))
	targets := months("2020_01", "2020_02", "2020_03", "2020_04")
	const place = `return { database: "events_2020_0" + (new Date(doc.date).getMonth() + 1) };`
	inPhase := func(phase string) *estate {
		return a.config(
			clock,
			events(`start = "2020-01-01"`, seriesViews),
			move(phase, fromOld, "cloudant_database_series.events.databases", place, a.archiveURL()),
		)
	}
	a.create("old")
	newApplication(a.estate, 1, fromOld).Burst(100)
	expected, _, _ := a.ExpectedOf(fromOld, func(_ string, winner heldLeaf) (string, string) {
		return "events_2020_" + winner.Date[5:7], winner.ID
	})

	inPhase("cutover").ok("apply")
	a.madeAtMostInAPlan(10)
	inPhase("retire").converge()
	equal(t, a.Databases(), targets)
	a.HoldExactly(targets, expected)
}
