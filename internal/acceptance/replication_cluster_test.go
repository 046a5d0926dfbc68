//go:build cluster

package acceptance

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

func TestClusterReplicationCatchesUpPastALaggingCopy(t *testing.T) {
	c := newClustered(t)
	for _, database := range []string{"orders", "copy", "strict"} {
		c.do("PUT /" + database)
	}
	c.do("PUT /strict/_design/strict", refusesOdd)
	c.addNumbered("orders", 600)
	c.lag(2, func() { c.addNumbered("orders", 100) })
	// Each node salts the administrator's password by itself, so a session lasts only on one.
	job := func(name, target string, attributes ...string) string {
		config := c.replication(name, "orders", target, c.server.Password, attributes...)
		return strings.ReplaceAll(config, c.server.URL, c.cluster.Nodes[2].URL)
	}
	const soon = `timeouts = { create = "1m" }`
	live := job("copy", "copy", continuous, untilCaught, soon)
	once := job("once", "strict", soon)

	// A pass may read the copy that lags. What every copy has must be there at once, and the rest in the end.
	c.config(live, once).fails("apply").has("so the copy is not whole")
	c.catchUp()
	if copied := len(c.ids("/copy/_all_docs")); copied < 600 {
		t.Errorf("apply returned with %d documents copied", copied)
	}
	c.eventually("the late writes are copied", func() bool { return len(c.ids("/copy/_all_docs")) == 700 })

	c.remove("/strict/_design/strict")
	c.catchUp()
	c.converge()
	c.catchUp()
	equal(t, len(c.ids("/strict/_all_docs")), 700)
}

func TestClusterReplicationThatEndsDuringAPollKeepsItsCredentials(t *testing.T) {
	c := newClustered(t)
	c.do("PUT /orders")
	c.do("PUT /copy")
	c.addNumbered("orders", 20)
	// The job's end is written to one copy, and stays there while the nodes do not sync.
	c.lag(2, func() {})
	c.proxy.Use(testenv.On(`^GET /_scheduler`, testenv.Latency(3*time.Second)))
	config := c.replication("polled", "orders", "copy", c.server.Password)
	c.config(strings.ReplaceAll(config, c.server.URL, c.cluster.Nodes[0].URL)).ok("apply")

	c.proxy.Use()
	c.catchUp()
	equal(t, c.do("GET /_replicator/polled?conflicts=true&r=3")["_conflicts"], nil)
	c.settled()
	equal(t, c.documentsIn("copy"), 20)
}

// inOwnAccount gives the provider and its jobs one URL. That is a node's, since a session lasts only on one.
func (c clustered) inOwnAccount(jobs ...string) *estate {
	url := c.cluster.Nodes[0].URL
	config := fmt.Sprintf("provider \"cloudant\" { url = %q }\n%s", url, strings.Join(jobs, "\n"))
	return c.config(strings.ReplaceAll(config, c.server.URL, url))
}

func TestClusterReplicationWaitsForEveryCopyOfItsSource(t *testing.T) {
	c := newClustered(t)
	for _, database := range []string{"orders", "once", "live"} {
		c.do("PUT /" + database)
	}
	c.addNumbered("orders", 50)
	c.lag(2, func() { c.addNumbered("orders", 650) })
	once := c.replication("once", "orders", "once", c.server.Password)
	live := c.replication("live", "orders", "live", c.server.Password, continuous, untilCaught)

	c.inOwnAccount(once, live).fails("apply").has(
		`Cannot create replication "once"`,
		`Cannot create replication "live"`,
		`only a part of its source "orders"`,
		"It has 50 of 700 documents",
	)
	equal(t, c.status("GET /_replicator/once"), 404)
	equal(t, c.status("GET /_replicator/live"), 404)

	c.catchUp()
	c.converge()
	c.catchUp()
	equal(t, len(c.ids("/once/_all_docs")), 700)
	equal(t, len(c.ids("/live/_all_docs")), 700)
}

func TestClusterReplicationStartsFromABusySourceAndWithANodeDown(t *testing.T) {
	c := newClustered(t)
	for _, database := range []string{"orders", "busy", "short"} {
		c.do("PUT /" + database)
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
	c.inOwnAccount(c.replication("busy", "orders", "busy", c.server.Password)).ok("apply")
	stop()
	application.Wait()
	c.catchUp()
	if copied := len(c.ids("/busy/_all_docs")); copied <= 50 {
		t.Errorf("%d documents were copied, so none of the application's", copied)
	}

	c.cluster.Nodes[2].Kill()
	c.inOwnAccount(c.replication("short", "orders", "short", c.server.Password)).ok("apply")
	c.catchUp()
	equal(t, len(c.ids("/short/_all_docs")), len(c.written.of("orders")))
}
