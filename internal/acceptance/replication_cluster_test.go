//go:build cluster

package acceptance

import (
	"strings"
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
