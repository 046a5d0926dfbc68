//go:build cluster

package acceptance

import (
	"strings"
	"testing"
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
