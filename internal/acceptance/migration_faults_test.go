//go:build cluster

package acceptance

import (
	"context"
	"maps"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/migration"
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

		r.splitOneCopy(boxSources...)
		r.phase("copy", `^POST /box_./_bulk_docs$`, nodeLags, passOn)

		// One write lands during the cutover or just after it, and one during the retirement.
		inCutover, landInCutover := r.slowWrite("left", "slow")
		inRetirement, landInRetirement := r.slowWrite("right", "slower")
		r.phase("cutover", pick(r.random, `^PUT /left/_security$`, `^POST /left/_bulk_docs$`, `^PUT /box_c/_local/`),
			pick(r.random, nodeLags, nodeLags, nodeStops, nodeReturns), pick(r.random, inCutover, passOn))
		if landed := landInCutover(); landed.Rev != "" {
			r.app.acknowledged["left"] = append(r.app.acknowledged["left"], landed)
		}
		r.catchUp()
		r.ok("apply")
		r.app.lostNothing(t)
		r.isMigrated(boxSources, boxes, boxModel)
		r.settled().Lacks("Warning")

		expected, _, _ := r.expectedOf(boxSources, boxModel)
		r.phase("retire", pick(r.random, `^DELETE /left$`, `^PUT /right/_security$`, `^DELETE /box_c/_local/`),
			r.rareNodeFault(), inRetirement)
		equal(t, r.Databases(), boxes)
		r.expectLate(expected, "right/ann:slower", landInRetirement())
		r.holdExactly(boxes, expected)
		for _, source := range boxSources {
			r.written.add(source, r.app.acknowledged[source]...)
		}
		r.lostNothing(boxSources...)
	})
}

// slowWrite begins to attach a file to a new document, which belongs in box_a.
func (r migrationRun) slowWrite(source, id string) (testenv.Layer, func() revision) {
	r.T.Helper()
	return r.writeInFlight(source, r.write(source, []object{{"_id": id, "box": "a", "user": "ann"}})[0])
}

// expectLate wants a target to have a write that came after the model was read, if that was acknowledged.
func (r migrationRun) expectLate(expected liveLeaves, id string, landed revision) {
	r.T.Helper()
	held := r.contents("box_a")[id]
	equal(r.T, len(held), 1)
	if landed.Rev != "" {
		equal(r.T, held[0].Rev, landed.Rev)
	}
	maps.DeleteFunc(expected, func(key, _ string) bool { return strings.HasPrefix(key, "box_a "+id+" ") })
	expected.add("box_a", id, held)
}

// secondRun is the same migration in another state. It starts at a random moment, and is cut off after a while.
func (r migrationRun) secondRun(phase string) (wait func()) {
	client, err := cloudant.New(cloudant.Settings{URL: r.Server.URL, Username: r.Server.Username, Password: r.Server.Password})
	check(r.T, err)
	work := migration.Migration{
		Client:   client,
		Name:     "move",
		Sources:  boxSources,
		Targets:  boxes,
		Place:    "function (doc, source) { " + intoBoxes + " }",
		Progress: func(string) {},
	}
	run := work.Copy
	if phase != "copy" && r.draw(2) == 0 {
		run = work.Cutover
	}
	delay := time.Duration(r.draw(3000)) * time.Millisecond

	var running sync.WaitGroup
	running.Go(func() {
		time.Sleep(delay)
		ctx, cancel := context.WithTimeout(r.T.Context(), 10*time.Second)
		defer cancel()
		_, err := run(ctx, nil)
		r.T.Logf("the second run: %v", err)
	})
	return running.Wait
}

// phase applies three times while the application writes: to be killed at a request, under network
// faults beside a second run, and with only the node's fault. Once all is well, it must succeed.
func (r migrationRun) phase(phase, killedAt string, fault nodeFault, inFlight testenv.Layer) {
	r.T.Helper()
	r.T.Logf("%s, killed at %s, where %s", phase, killedAt, fault)
	r.config(move(phase, boxSources, `["box_a", "box_b", "box_c"]`, intoBoxes, r.archiveURL()))
	nodeEvent, nodeSettled := r.disturb(fault, func() { r.app.burst(15) })

	r.app.during(func() {
		r.Proxy.Use(nodeEvent, inFlight, r.iam.Layer, r.shards, testenv.On(killedAt, testenv.AfterServing(r.KillProvider)))
		r.runTraced("apply")
		r.lapseTurn("box_c")

		r.earlier = map[string]*httptest.ResponseRecorder{}
		r.justWritten = map[string]bool{}
		r.Proxy.Use(nodeEvent, inFlight, r.databaseFaults(), r.iam.Layer, r.shards, r.staleReads)
		r.store.Use(r.sometimes(r.networkFaults()...))
		secondRunEnded := r.secondRun(phase)
		r.runTraced("apply")
		secondRunEnded()
		r.lapseTurn("box_c")

		r.Proxy.Use(nodeEvent, inFlight, r.iam.Layer, r.shards)
		r.store.Use()
		if fault == nodeLags && phase != "retire" {
			r.ok("apply") // a lag alone stops neither a copy nor a cutover
		} else {
			r.runTraced("apply")
		}
	})

	r.Proxy.Use(r.iam.Layer, r.shards)
	nodeSettled()
	r.catchUp()
	r.ok("apply")
}
