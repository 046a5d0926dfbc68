package acceptance

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

var (
	seedCount = flag.Int("seeds", 1, "how many seeds each seeded test runs")
	firstSeed = flag.Int("first-seed", 1, "the first of them")
)

func TestFaults(t *testing.T) {
	t.Parallel()
	forEachSeed(t, func(t *testing.T, seed int) {
		run := newFaultRun(t, seed)
		run.liveUntilTheExpiry()
		run.checkEstate()
		run.restoreAndDestroy()
	})
}

func forEachSeed(t *testing.T, run func(t *testing.T, seed int)) {
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			run(t, seed)
		})
	}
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
			random:    rand.New(rand.NewPCG(uint64(seed), 0)),
		},
		shards: passOn,
	}
	if run.draw(3) == 0 {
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
	if r.draw(3) == 0 {
		r.createWhileANodeIsAway()
	}
	r.step("apply", r.shop(totalsView), r.rareNodeFault())
	r.checkEstate()

	r.inUse = []string{"orders", expiring}
	r.step("apply", r.shop(countsView), r.rareNodeFault())
	r.checkEstate()

	r.inUse = append(r.inUse, "events_2020_02")
	r.splitOneCopy(expiring)
	r.at("2020-02-01")
	faults := []nodeFault{nodeStops, nodeReturns, nodeLags, nodeLags}
	r.step("apply", r.shop(countsView), faults[r.draw(len(faults))])
	equal(r.T, r.Databases(), append(months("2020_02", "2020_03"), "orders"))
}

// createWhileANodeIsAway creates and fills the estate, and then applies it unchanged through a node that knows none of it.
func (r *faultRun) createWhileANodeIsAway() {
	r.T.Helper()
	number := r.draw(len(r.cluster.Nodes))
	r.config(r.shop(totalsView))
	r.Proxy.Use(r.iam.Layer, r.shards)
	r.lag(number, func() {
		r.ok("apply")
		r.insert("orders", 20)
		r.insert(expiring, 20)
	})

	nodes := []testenv.Layer{passOn, testenv.HideNodes}[r.draw(2)]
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
	manifest := r.read(strings.Replace(newest, ".jsonl.gz", ".manifest.json", 1))
	printed{T: r.T, Text: string(manifest)}.Has(fmt.Sprintf("%x", sha256.Sum256(r.read(newest))))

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
func (r *faultRun) rareNodeFault() nodeFault {
	faults := []nodeFault{nodeStops, nodeReturns, nodeLags}
	if n := r.draw(4 * len(faults)); n < len(faults) {
		return faults[n]
	}
	return noNodeFault
}

// step runs a command under faults, while the application writes. Once the faults are over, it must succeed.
func (r *faultRun) step(command, config string, fault nodeFault) {
	r.T.Helper()
	r.T.Logf("%s, where %s", command, fault)
	r.config(config)
	nodeEvent, nodeSettled := r.disturb(fault, func() {
		for _, database := range r.inUse {
			r.update(database, r.insert(database, 20)[:5])
		}
	})
	inFlight := testenv.Layer(passOn)
	land := func() revision { return revision{} }
	if len(r.inUse) > 0 {
		// That is the expiring member, for as long as there is one.
		inFlight, land = r.writeInFlight(r.inUse[1], revision{ID: fmt.Sprint("slow-", r.draw(1<<30))})
	}
	stopWriting := r.keepWriting(r.inUse)
	defer stopWriting()

	r.earlier = map[string]*httptest.ResponseRecorder{}
	r.justWritten = map[string]bool{}
	r.Proxy.Use(nodeEvent, inFlight, r.databaseFaults(), r.iam.Layer, r.shards, r.staleReads)
	r.store.Use(r.sometimes(r.networkFaults()...))
	finished := r.runTraced(command)

	r.Proxy.Use(nodeEvent, inFlight, r.iam.Layer, r.shards)
	r.store.Use()
	// A kill usually ends the first run early. This one meets the node's fault alone.
	if !finished && fault != noNodeFault {
		r.runTraced(command)
	}
	stopWriting()
	r.Proxy.Use(inFlight, r.iam.Layer, r.shards)
	defer land()
	nodeSettled()
	if fault != noNodeFault {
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
