//go:build cluster

package acceptance

import (
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestClusterBackupsRestoreExactlyTheirLeaves(t *testing.T) {
	c := newClustered(t)
	c.do("PUT /orders?q=2")
	c.catchUp()
	h := newHistory(vaultOf(c.archiving, c.url()), 7)

	// A node that returns passes on what it has, so only the last to lag is sure to be behind.
	for _, node := range []int{2, 0, 1, 2} {
		c.lag(node, h.change)
		c.proxy.Requests()
		h.record()
	}
	c.madeAtMost(10)

	// A backup while a node is away, and one after it is back and has not caught up.
	c.lag(0, func() {
		h.change()
		h.record()
	})
	h.change()
	h.record()

	// What a copy takes late is no newer than what the chain has.
	c.catchUp()
	h.record()

	h.restoreAll()
	c.catchUp()
	h.expectExactRestores()
}

func TestClusterChainsEndWhereTheyMust(t *testing.T) {
	c := newClustered(t)
	v := vaultOf(c.archiving, c.url())
	c.do("PUT /orders")
	c.insert("orders", 20)
	c.catchUp()
	v.next()
	v.incremental()

	c.do("DELETE /orders")
	c.do("PUT /orders")
	c.insert("orders", 30)
	c.catchUp()
	made := v.next()
	equal(t, made.IsIncremental(), false)
	equal(t, made.Counts.Documents, 30)

	// One copy cannot show what has changed, and the backup must not pass for one of no changes.
	c.lag(0, func() {
		c.lag(1, func() {
			_, err := v.archiver.Backup(t.Context(), "orders", nightly)
			printed{t: t, text: plainValue(err).(string)}.has("too few copies")
		})
	})
	equal(t, len(v.listed()), 3)
}

func TestClusterBackupsWithSequencesThatDoNotDecode(t *testing.T) {
	c := newClustered(t)
	c.proxy.Use(testenv.On(`^GET /orders`, opaqueSequences))
	c.do("PUT /orders?q=2")
	v := vaultOf(c.archiving, c.url())
	h := newHistory(v, 8)
	h.change()
	c.catchUp()
	h.record()
	for node := range 3 {
		// A backup may hear only the copy that lags. The next one has what it missed.
		c.lag(node, h.change)
		v.next()
		c.catchUp()
		h.record()
	}
	h.restoreAll()
	c.catchUp()
	h.expectExactRestores()
}
