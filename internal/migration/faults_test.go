//go:build slow

package migration_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/testenv"
)

// faultRun takes a migration through its phases on a cluster, with faults in each.
type faultRun struct {
	boxRun
	*testenv.Chaos
	cluster *testenv.Cluster
	// shards refuses _shards, for a third of the seeds.
	shards testenv.Layer
	// cutover is what the last apply left, once one has cut over.
	cutover *migration.Result
}

func newFaultRun(t *testing.T, seed int, reshapes bool) faultRun {
	t.Helper()
	cluster := testenv.ThreeNodes(t)
	r := faultRun{
		boxRun:  newBoxRun(t, cluster.CouchDB, seed, reshapes),
		Chaos:   testenv.NewChaos(t, cluster, seed),
		cluster: cluster,
		shards:  testenv.PassOn,
		cutover: &migration.Result{},
	}
	if r.Draw(3) == 0 {
		t.Log("_shards is refused")
		r.shards = testenv.HideShards
	}
	return r
}

func TestSeededMigrationFaults(t *testing.T) {
	bothWays(t, func(t *testing.T, reshapes bool) {
		testenv.ForEachSeed(t, func(t *testing.T, seed int) { newFaultRun(t, seed, reshapes).allPhases() })
	})
}

func (r faultRun) allPhases() {
	r.app.Burst(20)
	r.SplitOneCopy(r.sources...)
	if r.reshapes {
		r.useAnotherFunction()
		r.ok(copyStep)
		r.useFinalFunction()
	}
	r.phase(copyStep, copyStep, `^POST /box_./_bulk_docs$`, testenv.NodeLags, testenv.PassOn)

	// One write lands during the cutover, or just after it.
	inCutover, land := r.slowWrite("left", "slow")
	r.phase(r.cutOverOnce, testenv.Pick(r.app.Random, copyStep, cutoverStep),
		testenv.Pick(r.app.Random, `^PUT /left/_security$`, `^POST /left/_bulk_docs$`, `^PUT /box_c/_local/`),
		testenv.Pick(r.app.Random, testenv.NodeLags, testenv.NodeLags, testenv.NodeStops, testenv.NodeReturns),
		testenv.Pick(r.app.Random, inCutover, testenv.PassOn))
	if landed := land(); landed.Rev != "" {
		r.app.Acknowledged["left"] = append(r.app.Acknowledged["left"], landed)
	}
	r.catchUp()
	result := r.ok(r.cutOverOnce)
	r.app.LostNothing()
	r.matchesTheModel(result)
	equal(r.T, r.lapses(), migration.Lapses{})
	r.matchesTheModel(r.ok(retireStep))
}

// cutOverOnce is an apply in the phase cutover. After one has succeeded, the next copies late writes,
// and only if a look at the sources finds any.
func (r faultRun) cutOverOnce(work migration.Migration, ctx context.Context, earlier *migration.Record) (migration.Result, error) {
	if r.cutover.Record.Sources == nil {
		result, err := work.Cutover(ctx, earlier)
		if err == nil {
			*r.cutover = result
		}
		return result, err
	}

	lapses, record, err := work.Watch(ctx, r.cutover.Record)
	if err != nil {
		return migration.Result{}, err
	}
	equal(r.T, lapses.MadeAgain, []string{})
	r.cutover.Record = record
	if len(lapses.Written)+len(lapses.Unfenced) == 0 {
		return *r.cutover, nil
	}
	result, err := r.work().CopyLateWrites(ctx, record)
	if err == nil {
		*r.cutover = result
	}
	return result, err
}

func (r faultRun) catchUp() {
	r.T.Helper()
	check(r.T, r.cluster.CatchUp(r.T.Context()))
}

// slowWrite begins to attach a file to a new document, which belongs in box_a.
func (r faultRun) slowWrite(source, id string) (testenv.Layer, func() testenv.Acknowledgement) {
	r.T.Helper()
	written := testenv.Acknowledgement{ID: id}
	written.Rev = r.Do("PUT /"+source+"/"+id, `{"box":"a","user":"ann"}`)["rev"].(string)
	r.app.Acknowledged[source] = append(r.app.Acknowledged[source], written)
	return r.WriteInFlight(source, written)
}

// secondRun is the same migration in another state. It starts at a random moment, and is cut off after a while.
func (r faultRun) secondRun(run step) (wait func()) {
	work := r.rival().work()
	delay := time.Duration(r.Draw(1500)) * time.Millisecond

	var running sync.WaitGroup
	running.Go(func() {
		time.Sleep(delay)
		ctx, cancel := context.WithTimeout(r.T.Context(), 10*time.Second)
		defer cancel()
		_, err := run(work, ctx, nil)
		r.T.Logf("the second run: %v", err)
	})
	return running.Wait
}

// mayFail runs a step under faults. A kill costs it the record, as it does in Terraform.
func (r faultRun) mayFail(doomed process, run step) {
	r.T.Helper()
	_, err := r.try(doomed.ctx, run)
	r.T.Logf("under faults: %v", err)
	if err != nil {
		failed(r.T, err).Lacks(r.Server.Password)
	}
	if doomed.isKilled() {
		r.record = nil
	}
}

// phase runs a step three times while the application writes: to be killed at a request, under network
// faults beside a second run, and with only the node's fault. Once all is well, it must succeed.
func (r faultRun) phase(run, second step, killedAt string, fault testenv.NodeFault, inFlight testenv.Layer) {
	r.T.Helper()
	r.T.Logf("killed at %s, where %s", killedAt, fault)
	nodeEvent, nodeSettled := r.Disturb(fault, func() { r.app.Burst(15) })

	r.app.During(func() {
		doomed := newProcess(r.T)
		r.Proxy.Use(doomed.silence, nodeEvent, inFlight, r.shards, testenv.On(killedAt, testenv.AfterServing(doomed.kill)))
		r.mayFail(doomed, run)
		r.LapseTurn("box_c", "move")

		r.Forget()
		doomed = newProcess(r.T)
		r.Proxy.Use(doomed.silence, nodeEvent, inFlight, r.DatabaseFaults(doomed.kill), r.shards, r.StaleReads)
		secondRunEnded := r.secondRun(second)
		r.mayFail(doomed, run)
		secondRunEnded()
		r.LapseTurn("box_c", "move")

		r.Proxy.Use(nodeEvent, inFlight, r.shards)
		if fault == testenv.NodeLags {
			r.ok(run) // a lag alone stops neither a copy nor a cutover
		} else {
			r.mayFail(newProcess(r.T), run)
		}
	})

	r.Proxy.Use(r.shards)
	nodeSettled()
	r.catchUp()
	r.ok(run)
}
