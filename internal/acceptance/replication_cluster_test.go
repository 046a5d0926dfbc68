//go:build slow

package acceptance

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/testenv"
)

func TestClusterReplicationCatchesUpPastALaggingCopy(t *testing.T) {
	c := newClustered(t)
	for _, database := range []string{"orders", "copy", "strict"} {
		c.Do("PUT /" + database)
	}
	c.Do("PUT /strict/_design/strict", refusesOdd)
	c.addNumbered("orders", 600)
	c.lag(2, func() { c.addNumbered("orders", 100) })
	// Each node salts the administrator's password by itself, so a session lasts only on one.
	job := func(name, target string, attributes ...string) string {
		config := c.replication(name, "orders", target, c.Server.Password, attributes...)
		return strings.ReplaceAll(config, c.Server.URL, c.cluster.Nodes[2].URL)
	}
	const soon = `timeouts = { create = "1m" }`
	live := job("copy", "copy", continuous, untilCaught, soon)
	once := job("once", "strict", soon)

	// A pass may read the copy that lags. What every copy has must be there at once, and the rest in the end.
	c.config(live, once).fails("apply").Has("so the copy is not whole")
	c.catchUp()
	if copied := len(c.IDs("/copy/_all_docs")); copied < 600 {
		t.Errorf("apply returned with %d documents copied", copied)
	}
	c.Eventually("the late writes are copied", func() bool { return len(c.IDs("/copy/_all_docs")) == 700 })

	c.Remove("/strict/_design/strict")
	c.catchUp()
	c.converge()
	c.catchUp()
	equal(t, len(c.IDs("/strict/_all_docs")), 700)
}

func TestClusterReplicationThatEndsDuringAPollKeepsItsCredentials(t *testing.T) {
	c := newClustered(t)
	c.Do("PUT /orders")
	c.Do("PUT /copy")
	c.addNumbered("orders", 20)
	// The job's end is written to one copy, and stays there while the nodes do not sync.
	c.lag(2, func() {})
	c.Proxy.Use(testenv.On(`^GET /_scheduler`, testenv.Latency(3*time.Second)))
	config := c.replication("polled", "orders", "copy", c.Server.Password)
	c.config(strings.ReplaceAll(config, c.Server.URL, c.cluster.Nodes[0].URL)).ok("apply")

	c.Proxy.Use()
	c.catchUp()
	equal(t, c.Do("GET /_replicator/polled?conflicts=true&r=3")["_conflicts"], nil)
	c.settled()
	equal(t, c.documentsIn("copy"), 20)
}

// inOwnAccount gives the provider and its jobs one URL. That is a node's, since a session lasts only on one.
func (c clustered) inOwnAccount(jobs ...string) *estate {
	url := c.cluster.Nodes[0].URL
	config := fmt.Sprintf("provider \"cloudant\" { url = %q }\n%s", url, strings.Join(jobs, "\n"))
	return c.config(strings.ReplaceAll(config, c.Server.URL, url))
}

// fromLaggingCopy is a layer that has the replicator read the changes of one node's copies, as it may by chance.
func fromLaggingCopy(node *testenv.Node) testenv.Layer {
	ring := cloudant.StartOf([]cloudant.Copy{{Node: node.Name, Range: cloudant.Range{To: math.MaxUint32}}})
	return testenv.On(`/_changes$`, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if query := r.URL.Query(); query.Get("since") == "0" {
			query.Set("since", ring)
			r.URL.RawQuery = query.Encode()
		}
		next.ServeHTTP(w, r)
	})
}

func TestClusterReplicationFromALaggingCopyIsWholeOrAnError(t *testing.T) {
	c := newClustered(t)
	// The provider's own account is another, which runs the jobs.
	e := estateOn(t, testenv.Server(t))
	password := c.Server.Password
	job := func(name string, attributes ...string) string {
		return block("replication", name, append(attributes,
			fmt.Sprintf("name = %q", name),
			`create_target = true`,
			fmt.Sprintf(`source = { url = "%s/%s", username = %q, password_wo = %q }`, c.Proxy.URL, name, c.Server.Username, password),
			fmt.Sprintf(`target = { url = "%s/%s", username = %q, password_wo = %q }`, e.Server.URL, name, e.Server.Username, e.Server.Password),
		)...)
	}
	first := map[string][]revision{}
	for _, name := range []string{"added", "edited", "chosen", "live", "since", "hidden"} {
		c.Do("PUT /" + name + "?q=1")
		first[name] = c.insert(name, 100)
	}
	c.lag(2, func() {
		c.update("edited", first["edited"])
		c.write("chosen", slices.Repeat([]object{{"type": "note"}}, 10))
		for _, name := range []string{"added", "chosen", "live", "since", "hidden"} {
			c.insert(name, 100)
		}
	})

	// Each node salts the administrator's password itself, so a session holds only at one.
	oneNode := c.cluster.Nodes[0].Only()
	c.Proxy.Use(fromLaggingCopy(c.cluster.Nodes[2]), testenv.HideShards, oneNode)
	e.config(
		job("added"),
		job("edited"),
		job("chosen", `selector = jsonencode({ type = "order" })`),
		job("live", continuous, untilCaught),
		job("since", `since_seq = "0"`),
	).converge()
	for _, name := range []string{"added", "chosen", "live", "since"} {
		equal(t, []any{name, e.Do("GET /" + name)["doc_count"]}, []any{name, 200})
	}
	for _, old := range first["edited"] {
		equal(t, e.Rev("/edited/" + old.ID)[:2], "2-")
	}

	c.Proxy.Use(testenv.OpaqueSequences, oneNode)
	e.config(job("hidden")).fails("apply").Has("could not be compared with its source", allowWeakerCheck).Lacks(password)
	equal(t, e.Status("GET /_replicator/hidden"), 404)
	e.config(providerBlockWith(allowWeakerCheck), job("hidden")).ok("apply")
}

func TestClusterReplicationStartsFromABusySourceAndWithANodeDown(t *testing.T) {
	c := newClustered(t)
	for _, database := range []string{"orders", "busy", "short"} {
		c.Do("PUT /" + database)
	}
	c.insert("orders", 50)
	c.catchUp()

	writing, stop := context.WithCancel(t.Context())
	defer stop()
	var application sync.WaitGroup
	application.Go(func() {
		for writing.Err() == nil {
			_, _ = c.tryWrite("orders", []object{{"type": "order"}}) // only the receipts count
		}
	})
	c.inOwnAccount(c.replication("busy", "orders", "busy", c.Server.Password)).ok("apply")
	stop()
	application.Wait()
	c.catchUp()
	if copied := len(c.IDs("/busy/_all_docs")); copied <= 50 {
		t.Errorf("%d documents were copied, so none of the application's", copied)
	}

	c.cluster.Nodes[2].Kill()
	c.inOwnAccount(c.replication("short", "orders", "short", c.Server.Password)).ok("apply")
	c.catchUp()
	equal(t, len(c.IDs("/short/_all_docs")), len(c.written.of("orders")))
}

func TestClusterReplicationsLeaveNoConflictWithoutReadRepair(t *testing.T) {
	for name, refused := range map[string]string{"CouchDB": `^GET /_scheduler/docs/`, "IAM": `^GET /_scheduler/docs/|^POST /_replicator/_`} {
		t.Run(name, func(t *testing.T) {
			c := newClustered(t)
			c.Do("PUT /orders")
			c.addNumbered("orders", 20)
			var jobs []string
			for n := range 4 {
				name := fmt.Sprint("copy", n)
				c.Do("PUT /" + name)
				jobs = append(jobs, c.replication(name, "orders", name, c.Server.Password, continuous, untilCaught, `timeouts = { create = "1m" }`))
			}
			// The end of each pass is written to one copy, and stays there while the nodes do not sync.
			c.lag(2, func() {})
			c.Proxy.Use(
				testenv.On(refused, testenv.Reply(http.StatusForbidden, `{"error":"forbidden","reason":"No."}`)),
				c.cluster.WithoutReplicatorRepair(),
			)
			c.config(strings.ReplaceAll(strings.Join(jobs, ""), c.Server.URL, c.cluster.Nodes[0].URL)).ok("apply")
			c.catchUp()
			for n := range jobs {
				stored := c.Do(fmt.Sprintf("GET /_replicator/copy%d?conflicts=true&deleted_conflicts=true&r=3", n))
				equal(t, []any{stored["_conflicts"], stored["_deleted_conflicts"], stored["continuous"]}, []any{nil, nil, true})
			}
			c.settled()

			c.ok("destroy")
			c.catchUp()
			equal(t, c.IDs(`/_replicator/_all_docs?start_key="a"`), []string{})
		})
	}
}
