package acceptance

import (
	"flag"
	"fmt"
	"strings"
	"testing"
)

var userCount = flag.Int("users", 8, "how many databases the test of a merge has")

// job is one of the things that a migration is for.
type job struct {
	sources []string
	// estate declares the targets, and targetsHCL refers to them.
	estate     string
	targetsHCL string
	targets    []string
	place      string
	model      placeModel
	// writes is how many each source gets at the start.
	writes int
}

// do takes a job through its phases, while the application writes until the fence.
func (j job) do(t *testing.T) {
	// A date is read in UTC, wherever the provider runs.
	a := newEstate(t).at("2020-03-01").setenv("TZ=Asia/Tokyo")
	store := withStore(a)
	inPhase := func(phase string) *estate {
		return a.config(clock, j.estate, move(phase, j.sources, j.targetsHCL, j.place, store.archiveURL()))
	}
	a.create(j.sources...)
	app := newApplication(a, 1, j.sources)
	app.burst(j.writes)

	app.during(func() { inPhase("copy").ok("apply").Has("to copy") })
	a.converge()
	a.madeAtMostInAPlan(10)

	app.during(func() { inPhase("cutover").ok("apply").Has("A cutover makes its sources read-only") })
	app.lostNothing(t)
	a.isMigrated(j.sources, j.targets, j.model)
	a.madeAtMostInAPlan(10)
	expected, _, _ := a.expectedOf(j.sources, j.model)
	equal(t, a.takesWrites(j.sources[0]), false)

	inPhase("retire").converge().Has("A migration will retire")
	equal(t, a.Databases(), j.targets)
	a.holdExactly(j.targets, expected)
	equal(t, len(store.archives()), len(j.sources))
	for _, source := range []string{j.sources[0], j.sources[len(j.sources)-1]} {
		archived := store.archivedLeaves(store.archivesOf(source)[0])
		equal(t, lackedBy(archived, app.acknowledged[source]), []revision{})
	}
	for _, target := range j.targets {
		printed{T: t, Text: fmt.Sprint(a.IDs("/" + target + "/_local_docs"))}.Lacks("migration")
	}
}

func (e *estate) madeAtMostInAPlan(requests int) {
	e.T.Helper()
	e.Proxy.Requests()
	e.settled()
	e.madeAtMost(requests)
}

func TestMigrationMergesPerUserDatabases(t *testing.T) {
	var users []string
	for i := range *userCount {
		users = append(users, fmt.Sprintf("userdb-%06x", i))
	}
	job{
		sources:    users,
		estate:     block("database", "users", `name = "users"`, `partitioned = true`),
		targetsHCL: "[cloudant_database.users.name]",
		targets:    []string{"users"},
		place:      `return { id: source.slice("userdb-".length) + ":" + doc._id };`,
		model: func(source string, winner heldLeaf) (string, string) {
			return "users", strings.TrimPrefix(source, "userdb-") + ":" + winner.ID
		},
		writes: 3,
	}.do(t)
}

func TestMigrationPartitionsByAField(t *testing.T) {
	job{
		sources:    []string{"plain"},
		estate:     orders(`partitioned = true`),
		targetsHCL: "[cloudant_database.orders.name]",
		targets:    []string{"orders"},
		place:      `return doc.box === "none" ? null : { id: doc.user + ":" + doc._id };`,
		model: func(_ string, winner heldLeaf) (string, string) {
			if winner.Box == "none" {
				return "", ""
			}
			return "orders", winner.User + ":" + winner.ID
		},
		writes: 100,
	}.do(t)
}

func TestMigrationSplitsIntoASeries(t *testing.T) {
	job{
		sources:    []string{"history"},
		estate:     events(`start = "2020-01-01"`, seriesViews),
		targetsHCL: "cloudant_database_series.events.databases",
		targets:    months("2020_01", "2020_02", "2020_03", "2020_04"),
		place:      `return { database: "events_2020_0" + (new Date(doc.date).getMonth() + 1) };`,
		model: func(_ string, winner heldLeaf) (string, string) {
			return "events_2020_" + winner.Date[5:7], winner.ID
		},
		writes: 100,
	}.do(t)
}

func TestMigrationRenamesAndReshards(t *testing.T) {
	job{
		sources:    []string{"old"},
		estate:     orders(`shards = 5`),
		targetsHCL: "[cloudant_database.orders.name]",
		targets:    []string{"orders"},
		model:      func(_ string, winner heldLeaf) (string, string) { return "orders", winner.ID },
		writes:     100,
	}.do(t)
}
