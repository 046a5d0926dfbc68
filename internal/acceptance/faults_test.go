package acceptance

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestSeededFaults(t *testing.T) {
	testenv.WatchForRaces(t)
	t.Parallel()
	testenv.ForEachSeed(t, func(t *testing.T, seed int) {
		run := newFaultRun(t, seed)
		run.liveUntilTheExpiry()
		run.checkEstate()
		run.restoreAndDestroy()
	})
}

// faultRun takes one estate through its life on a cluster, with faults at every step.
type faultRun struct {
	*chaos
	// shards refuses _shards, for a third of the seeds.
	shards testenv.Layer
	// inUse lists the databases that the application writes to.
	inUse []string
}

func newFaultRun(t *testing.T, seed int) *faultRun {
	t.Helper()
	c := clusteredEstate(t)
	iam := &testenv.IAM{Server: c.Server}
	c.setenv(iam.Environment(c.Proxy.URL)...)
	c.setenv("CLOUDANT_MAX_RETRIES=3", "CLOUDANT_RETRY_INTERVAL=1")
	run := &faultRun{
		chaos: &chaos{
			clustered: c,
			iam:       iam,
			Chaos:     testenv.NewChaos(t, c.cluster, seed),
		},
		shards: testenv.PassOn,
	}
	if run.Draw(3) == 0 {
		t.Log("_shards is refused")
		run.shards = testenv.HideShards
	}
	return run
}

func (r *faultRun) shop(view string, more ...string) string {
	return orders(more...) +
		reports(view) +
		block("index", "i", inOrders, `name = "i"`, `fields = ["total"]`) +
		r.series(append(more, `design_documents = { reports = { `+view+` } }`)...)
}

// liveUntilTheExpiry creates the estate, changes its views, and rolls its series.
func (r *faultRun) liveUntilTheExpiry() {
	r.T.Helper()
	r.at("2020-01-01")
	if r.Draw(3) == 0 {
		r.createWhileANodeIsAway()
	}
	r.step("apply", r.shop(totalsView), r.rareNodeFault())
	r.checkEstate()

	r.inUse = []string{"orders", expiring}
	r.step("apply", r.shop(countsView), r.rareNodeFault())
	r.checkEstate()

	r.inUse = append(r.inUse, "events_2020_02")
	r.SplitOneCopy(expiring)
	r.at("2020-02-01")
	faults := []testenv.NodeFault{testenv.NodeStops, testenv.NodeReturns, testenv.NodeLags, testenv.NodeLags}
	r.step("apply", r.shop(countsView), faults[r.Draw(len(faults))])
	equal(r.T, r.Databases(), append(months("2020_02", "2020_03"), "orders"))
}

// createWhileANodeIsAway creates and fills the estate, and then applies it unchanged through a node that knows none of it.
func (r *faultRun) createWhileANodeIsAway() {
	r.T.Helper()
	number := r.Draw(len(r.cluster.Nodes))
	r.config(r.shop(totalsView))
	r.Proxy.Use(r.iam.Layer, r.shards)
	r.lag(number, func() {
		r.ok("apply")
		r.insert("orders", 20)
		r.insert(expiring, 20)
	})

	nodes := []testenv.Layer{testenv.PassOn, testenv.HideNodes}[r.Draw(2)]
	r.Proxy.Use(r.iam.Layer, r.shards, nodes, r.cluster.Nodes[number].Only())
	r.Proxy.Requests()
	r.runTraced("apply")
	r.createdNothing()
	r.catchUp()
}

func (r *faultRun) restoreAndDestroy() {
	r.T.Helper()
	keys := r.archivesOf(expiring)
	newest := keys[len(keys)-1]
	r.manifestOf(newest).Has(fmt.Sprintf("%x", sha256.Sum256(r.read(newest))))

	config := r.shop(countsView, force) + r.restoredFrom("copy", newest)
	r.inUse = []string{"orders", "events_2020_02"}
	r.step("apply", config, r.rareNodeFault())
	r.written.add("copy", r.written.of(expiring)...)
	r.checkEstate()

	r.inUse = nil
	r.step("destroy", config, r.rareNodeFault())
	equal(r.T, r.Databases(), []string{})
}

// rareNodeFault leaves the nodes alone more often than not, since each restart takes a second or two.
func (r *faultRun) rareNodeFault() testenv.NodeFault {
	faults := []testenv.NodeFault{testenv.NodeStops, testenv.NodeReturns, testenv.NodeLags}
	if n := r.Draw(4 * len(faults)); n < len(faults) {
		return faults[n]
	}
	return testenv.NoNodeFault
}

// step runs a command under faults, while the application writes. Once the faults are over, it must succeed.
func (r *faultRun) step(command, config string, fault testenv.NodeFault) {
	r.T.Helper()
	r.T.Logf("%s, where %s", command, fault)
	r.config(config)
	nodeEvent, nodeSettled := r.Disturb(fault, func() {
		for _, database := range r.inUse {
			r.update(database, r.insert(database, 20)[:5])
		}
	})
	inFlight := testenv.Layer(testenv.PassOn)
	land := func() revision { return revision{} }
	if len(r.inUse) > 0 {
		// That is the expiring member, for as long as there is one.
		inFlight, land = r.writeInFlight(r.inUse[1], revision{ID: fmt.Sprint("slow-", r.Draw(1<<30))})
	}
	stopWriting := r.keepWriting(r.inUse)
	defer stopWriting()

	r.Forget()
	r.Proxy.Use(nodeEvent, inFlight, r.databaseFaults(), r.iam.Layer, r.shards, r.StaleReads)
	r.store.Use(r.storeFaults())
	finished := r.runTraced(command)

	r.Proxy.Use(nodeEvent, inFlight, r.iam.Layer, r.shards)
	r.store.Use()
	// A kill usually ends the first run early. This one meets the node's fault alone.
	if !finished && fault != testenv.NoNodeFault {
		r.runTraced(command)
	}
	stopWriting()
	r.Proxy.Use(inFlight, r.iam.Layer, r.shards)
	defer land()
	nodeSettled()
	if fault != testenv.NoNodeFault {
		r.catchUp()
	}
	r.ok(command)
}

// runTraced reports whether a command succeeded. Either way, it must print no secret and not crash.
func (r *faultRun) runTraced(command string) bool {
	r.T.Helper()
	traced := r.Command(r.T.Context(), command)
	traced.Env = append(traced.Env, "TF_LOG=TRACE", "TF_LOG_PATH=trace.log")
	output, runErr := traced.CombinedOutput()
	r.T.Logf("%s under faults: %v\n%s", command, runErr, output)

	tracePath := filepath.Join(r.Dir, "trace.log")
	trace, err := os.ReadFile(tracePath)
	check(r.T, err)
	check(r.T, os.Remove(tracePath))
	for _, secret := range []string{testenv.APIKey, testenv.TokenPrefix, r.s3.SecretAccessKey, r.Server.Password} {
		if bytes.Contains(trace, []byte(secret)) || bytes.Contains(output, []byte(secret)) {
			r.T.Fatalf("%s was printed", secret)
		}
	}
	printed{T: r.T, Text: string(output)}.Lacks("panic:", "bug in the provider")
	return runErr == nil
}

// checkEstate wants nothing left to do, nothing left over, and every acknowledged revision.
func (r *faultRun) checkEstate() {
	r.T.Helper()
	r.settled()
	for _, name := range r.Databases() {
		printed{T: r.T, Text: fmt.Sprint(r.Designs(name))}.Lacks("fence", "staged")
	}
	r.lostNothing("orders", expiring, "events_2020_02", "copy")
}
