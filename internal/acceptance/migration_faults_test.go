//go:build slow

package acceptance

import (
	"context"
	"sync"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/testenv"
)

var (
	boxSources = []string{"left", "right"}
	boxes      = []string{"box_a", "box_b", "box_c"}
)

// retirementRun retires the sources of a migration on a cluster, under faults.
// The package migration has the faults of the earlier phases.
type retirementRun struct {
	*faultRun
	app application
}

func TestSeededRetirementFaults(t *testing.T) {
	t.Parallel()
	testenv.ForEachSeed(t, func(t *testing.T, seed int) {
		r := retirementRun{faultRun: newFaultRun(t, seed)}
		r.app = newApplication(r.estate, seed, boxSources)
		r.create(append(boxSources, boxes...)...)
		r.app.Burst(20)
		r.SplitOneCopy(boxSources...)
		inRetirement, land := r.slowWrite("right", "slow")

		r.inPhase("cutover")
		r.app.During(func() { r.applyUnderNetworkFaults(testenv.PassOn, testenv.PassOn) })
		r.Proxy.Use(r.iam.Layer, r.shards)
		r.catchUp()
		r.ok("apply")
		r.app.LostNothing()
		r.isMigrated(boxSources, boxes, testenv.BoxModel)
		r.settled().Lacks("Warning")

		expected, _, _ := r.ExpectedOf(boxSources, testenv.BoxModel)
		killedAt := pick(r.app.Random, `^DELETE /left$`, `^PUT /right/_security$`, `^DELETE /box_c/_local/`)
		r.retire(killedAt, r.rareNodeFault(), inRetirement)
		equal(t, r.Databases(), boxes)
		r.expectLate(expected, "right/ann:slow", land())
		r.HoldExactly(boxes, expected)
		for _, source := range boxSources {
			r.written.add(source, r.app.acknowledged(source)...)
		}
		r.lostNothing(boxSources...)
	})
}

func (r retirementRun) inPhase(phase string) {
	r.T.Helper()
	r.config(move(phase, boxSources, `["box_a", "box_b", "box_c"]`, testenv.IntoBoxes, r.archiveURL()))
}

// slowWrite begins to attach a file to a new document, which belongs in box_a.
func (r retirementRun) slowWrite(source, id string) (testenv.Layer, func() revision) {
	r.T.Helper()
	return r.writeInFlight(source, r.write(source, []object{{"_id": id, "box": "a", "user": "ann"}})[0])
}

// expectLate wants a target to have a write that came after the model was read, if that was acknowledged.
func (r retirementRun) expectLate(expected testenv.LiveLeaves, id string, landed revision) {
	r.T.Helper()
	held := r.HeldLeaves("box_a")[id]
	equal(r.T, len(held), 1)
	if landed.Rev != "" {
		equal(r.T, held[0].Rev, landed.Rev)
	}
	expected.Put("box_a", id, held)
}

// secondRun is the same migration in another state. It starts at a random moment, and is cut off after a while.
func (r retirementRun) secondRun() (wait func()) {
	client, err := cloudant.New(cloudant.Settings{URL: r.Server.URL, Username: r.Server.Username, Password: r.Server.Password})
	check(r.T, err)
	work := migration.Migration{
		Client:   client,
		Name:     "move",
		Sources:  boxSources,
		Targets:  boxes,
		Recipe:   migration.Recipe{Place: "function (doc, source) { " + testenv.IntoBoxes + " }"},
		Progress: func(string) {},
	}
	run := work.Copy
	if r.Draw(2) == 0 {
		run = work.Cutover
	}
	delay := time.Duration(r.Draw(3000)) * time.Millisecond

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

func (r retirementRun) applyUnderNetworkFaults(nodeEvent, inFlight testenv.Layer) {
	r.T.Helper()
	r.Forget()
	r.Proxy.Use(nodeEvent, inFlight, r.databaseFaults(), r.iam.Layer, r.shards, r.StaleReads)
	r.store.Use(r.storeFaults())
	secondRunEnded := r.secondRun()
	r.runTraced("apply")
	secondRunEnded()
	r.LapseTurn("box_c", "move")
	r.store.Use()
}

// retire applies three times while the application tries to write: to be killed at a request, under network
// faults beside a second run, and with only the node's fault. Once all is well, it must succeed.
func (r retirementRun) retire(killedAt string, fault testenv.NodeFault, inFlight testenv.Layer) {
	r.T.Helper()
	r.T.Logf("killed at %s, where %s", killedAt, fault)
	r.inPhase("retire")
	nodeEvent, nodeSettled := r.Disturb(fault, func() { r.app.Burst(15) })

	r.app.During(func() {
		r.Proxy.Use(nodeEvent, inFlight, r.iam.Layer, r.shards, testenv.On(killedAt, testenv.AfterServing(r.KillProvider)))
		r.runTraced("apply")
		r.LapseTurn("box_c", "move")

		r.applyUnderNetworkFaults(nodeEvent, inFlight)

		r.Proxy.Use(nodeEvent, inFlight, r.iam.Layer, r.shards)
		r.runTraced("apply")
	})

	r.Proxy.Use(r.iam.Layer, r.shards)
	nodeSettled()
	r.catchUp()
	r.ok("apply")
}
