package migration_test

import (
	"fmt"
	"testing"

	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/expect"
)

// job is one of the things that a migration is for.
type job struct {
	sources []string
	targets []string
	// options is the query with which the targets are created.
	options string
	place   string
	model   testenv.PlaceModel
	// writes is how many each source gets at the start.
	writes int
}

// requestsInAnIdlePlan holds for any number of sources up to 200.
const requestsInAnIdlePlan = 10

// do takes a job through its phases, while the application writes until the fence.
func (j job) do(t *testing.T) {
	t.Parallel()
	m := moverOn(t, testenv.Server(t), j.place)
	m.sources = j.sources
	m.targets = j.targets
	m.create(j.sources...)
	for _, target := range j.targets {
		m.create(target + j.options)
	}
	app := testenv.NewApplication(m.Account, 1, j.sources)
	app.Burst(j.writes)

	equal(t, m.pending().HasWork, true)
	m.previewPasses()
	app.During(func() { m.ok(copyStep) })
	m.ok(copyStep)
	m.Proxy.Requests()
	equal(t, m.pending(), migration.Pending{})
	m.madeAtMost(requestsInAnIdlePlan)

	var result migration.Result
	app.During(func() { result = m.ok(cutoverStep) })
	app.LostNothing()
	m.isMigrated(result, j.model)
	m.Proxy.Requests()
	equal(t, m.lapses(), migration.Lapses{})
	m.madeAtMost(requestsInAnIdlePlan)
	equal(t, m.takesWrites(j.sources[0]), false)

	m.isMigrated(m.ok(retireStep), j.model)
	check(t, m.work().RemoveLedger(t.Context(), *m.record))
	for _, target := range j.targets {
		expect.Printed{T: t, Text: fmt.Sprint(m.IDs("/" + target + "/_local_docs"))}.Lacks("migration")
	}
}

func TestPartitioningByAField(t *testing.T) {
	job{
		sources: []string{"plain"},
		targets: []string{"orders"},
		options: "?partitioned=true",
		place:   `return doc.box === "none" ? null : { id: doc.user + ":" + doc._id };`,
		model: func(_ string, winner testenv.HeldLeaf) (string, string) {
			if winner.Box == "none" {
				return "", ""
			}
			return "orders", winner.User + ":" + winner.ID
		},
		writes: 100,
	}.do(t)
}

func TestSplittingByMonth(t *testing.T) {
	job{
		sources: []string{"history"},
		targets: []string{"events_2020_01", "events_2020_02", "events_2020_03", "events_2020_04"},
		place:   `return { database: "events_2020_0" + (new Date(doc.date).getMonth() + 1) };`,
		model: func(_ string, winner testenv.HeldLeaf) (string, string) {
			return "events_2020_" + winner.Date[5:7], winner.ID
		},
		writes: 100,
	}.do(t)
}

func TestRenamingAndResharding(t *testing.T) {
	job{
		sources: fromOld,
		targets: intoNew,
		options: "?q=5",
		model:   underItsOwnID,
		writes:  100,
	}.do(t)
}
