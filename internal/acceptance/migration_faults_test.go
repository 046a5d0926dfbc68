//go:build cluster

package acceptance

import (
	"net/http/httptest"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

// migrationRun takes a migration through its phases on a cluster, with faults in each.
type migrationRun struct {
	*faultRun
	app *application
}

func TestClusterMigrationFaults(t *testing.T) {
	t.Parallel()
	forEachSeed(t, func(t *testing.T, seed int) {
		r := migrationRun{faultRun: newFaultRun(t, seed)}
		r.app = newApplication(r.estate, seed, boxSources)
		r.create(append(boxSources, boxes...)...)
		r.app.burst(20)

		r.phase("copy", `^POST /box_./_bulk_docs$`, nodeLags)
		r.phase("cutover", pick(r.random, `^PUT /left/_security$`, `^POST /left/_bulk_docs$`, `^PUT /box_c/_local/`),
			pick(r.random, nodeLags, nodeLags, nodeStops, nodeReturns))
		r.app.lostNothing(t)
		r.isMigrated(boxSources, boxes, boxModel)
		r.settled().lacks("Warning")
		expected, _, _ := r.expectedOf(boxSources, boxModel)

		r.phase("retire", pick(r.random, `^DELETE /left$`, `^PUT /right/_security$`, `^DELETE /box_c/_local/`),
			r.rareNodeFault())
		equal(t, r.databases(), boxes)
		r.holdExactly(boxes, expected)
		for _, source := range boxSources {
			r.written.add(source, r.app.acknowledged[source]...)
		}
		r.lostNothing(boxSources...)
	})
}

// phase applies three times while the application writes: to be killed at a request,
// under network faults, and with only the node's fault. Once all is well, it must succeed.
func (r migrationRun) phase(phase, killedAt string, fault nodeFault) {
	r.t.Helper()
	r.t.Logf("%s, killed at %s, where %s", phase, killedAt, fault)
	r.config(move(phase, boxSources, `["box_a", "box_b", "box_c"]`, intoBoxes, r.archiveURL()))
	nodeEvent, nodeSettled := r.disturb(fault, func() { r.app.burst(15) })

	r.app.during(func() {
		r.proxy.Use(nodeEvent, r.iam.Layer, testenv.On(killedAt, testenv.AfterServing(r.KillProvider)))
		r.runTraced("apply")

		r.earlier = map[string]*httptest.ResponseRecorder{}
		r.justWritten = map[string]bool{}
		r.proxy.Use(nodeEvent, r.databaseFaults(), r.iam.Layer, r.staleReads)
		r.store.Use(r.sometimes(r.networkFaults()...))
		r.runTraced("apply")

		r.proxy.Use(nodeEvent, r.iam.Layer)
		r.store.Use()
		if fault == nodeLags && phase != "retire" {
			r.ok("apply") // a lag alone stops neither a copy nor a cutover
		} else {
			r.runTraced("apply")
		}
	})
	r.proxy.Use(r.iam.Layer)
	nodeSettled()
	r.catchUp()
	r.ok("apply")
}
