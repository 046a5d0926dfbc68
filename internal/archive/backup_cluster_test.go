//go:build slow

package archive_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
	"terraform-provider-cloudant/internal/testenv/expect"
)

func TestClusterBackupsRestoreExactlyTheirLeaves(t *testing.T) {
	c := onThreeNodes(t)
	c.Do("PUT /orders?q=2")
	c.CatchUp()
	h := newHistory(vaultOf(c.site, c.URL()), 7)

	// A node that returns passes on what it has, so only the last to lag is sure to be behind.
	for _, node := range []int{2, 0, 1, 2} {
		c.Lag(node, h.change)
		c.Proxy.Requests()
		h.record()
	}
	expect.Between(t, len(c.Proxy.Requests()), 1, 10)

	// A backup while a node is away, and one after it is back and has not caught up.
	c.Lag(0, func() {
		h.change()
		h.record()
	})
	h.change()
	h.record()

	// What a copy takes late is no newer than what the chain has.
	c.CatchUp()
	h.record()

	h.restoreAll()
	c.CatchUp()
	h.expectExactRestores()
}

func TestClusterChainsEndWhereTheyMust(t *testing.T) {
	c := onThreeNodes(t)
	v := vaultOf(c.site, c.URL())
	c.Do("PUT /orders")
	c.Insert("orders", 20)
	c.CatchUp()
	v.Next()
	v.Incremental()

	c.Do("DELETE /orders")
	c.Do("PUT /orders")
	c.Insert("orders", 30)
	c.CatchUp()
	made := v.Next()
	equal(t, made.IsIncremental(), false)
	equal(t, made.Counts.Documents, 30)

	// One copy cannot show what has changed, and the backup must not pass for one of no changes.
	c.Lag(0, func() {
		c.Lag(1, func() {
			_, err := v.Archiver.Backup(t.Context(), "orders", archivetest.Nightly)
			failed(t, err).Has("too few copies")
		})
	})
	equal(t, len(v.Listed()), 3)
}

func TestClusterBackupsWithSequencesThatDoNotDecode(t *testing.T) {
	c := onThreeNodes(t)
	c.Proxy.Use(testenv.On(`^GET /orders`, testenv.OpaqueSequences))
	c.Do("PUT /orders?q=2")
	v := vaultOf(c.site, c.URL())
	v.Archiver.AllowWeakerCheck = true
	h := newHistory(v, 8)
	h.change()
	c.CatchUp()
	h.record()
	for node := range 3 {
		// A backup may hear only the copy that lags. The next one has what it missed.
		c.Lag(node, h.change)
		v.Next()
		c.CatchUp()
		h.record()
	}
	h.restoreAll()
	c.CatchUp()
	h.expectExactRestores()
}

func TestClusterBackupsAreWholeWhereShardsAreHiddenOrHalfSplit(t *testing.T) {
	c := onThreeNodes(t)
	v := vaultOf(c.site, c.URL())
	c.Do("PUT /orders")
	c.Insert("orders", 20)
	c.CatchUp()
	check(t, c.Cluster.Nodes[0].SplitShard(t.Context(), "orders"))
	c.Lag(0, func() { c.Insert("orders", 140) })

	for _, layers := range [][]testenv.Layer{nil, {testenv.HideShards}, {testenv.HideShards, c.Cluster.Nodes[0].Only()}} {
		c.Proxy.Use(layers...)
		for range 3 {
			equal(t, v.Full().HadWeakerCheck(), false)
		}
	}
	c.OnlyWholeArchives("orders")

	c.Proxy.Use()
	v.Next()
	c.Lag(1, func() { c.Insert("orders", 30) })
	equal(t, v.Incremental().Counts.Documents >= 30, true)
}

// The other nodes wait over a minute for one that is frozen.
func TestClusterBackupOutlastsAFrozenNode(t *testing.T) {
	c := onThreeNodes(t)
	v := vaultOf(c.site, c.URL())
	c.Do("PUT /orders")
	c.Update("orders", c.Insert("orders", 100))
	c.CatchUp()

	var reads atomic.Int64
	c.Proxy.Use(testenv.On(`/_changes$`, testenv.First(func() {
		if reads.Add(1) == 4 {
			check(t, c.Cluster.Nodes[0].Freeze())
		}
	})))
	v.Next()

	c.OnlyWholeArchives("orders")
	equal(t, len(c.Archives()), 1)
}

func TestClusterBackupsByAReaderMissNothing(t *testing.T) {
	c := onThreeNodes(t)
	c.Do("PUT /orders?q=2")
	c.CatchUp()
	grant := &testenv.Grant{Roles: []testenv.Role{testenv.Reader}}
	c.Proxy.Use(grant.Layer)
	h := newHistory(vaultOf(c.site, c.URL()), 11)
	for _, node := range []int{2, 0} {
		c.Lag(node, h.change)
		h.record()
	}
	printed{T: t, Text: fmt.Sprint(grant.Refused())}.Has("GET /orders/_security", "GET /orders/_shards")

	c.Proxy.Use()
	c.CatchUp()
	h.restoreAll()
	c.CatchUp()
	h.expectExactRestores()
}
