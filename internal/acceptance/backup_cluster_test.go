//go:build cluster

package acceptance

import (
	"math"
	"net/http"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/testenv"
)

func TestClusterBackupsRestoreExactlyTheirLeaves(t *testing.T) {
	c := newClustered(t)
	c.Do("PUT /orders?q=2")
	c.catchUp()
	h := newHistory(vaultOf(c.archiving, c.url()), 7)

	// A node that returns passes on what it has, so only the last to lag is sure to be behind.
	for _, node := range []int{2, 0, 1, 2} {
		c.lag(node, h.change)
		c.Proxy.Requests()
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
	c.Do("PUT /orders")
	c.insert("orders", 20)
	c.catchUp()
	v.next()
	v.incremental()

	c.Do("DELETE /orders")
	c.Do("PUT /orders")
	c.insert("orders", 30)
	c.catchUp()
	made := v.next()
	equal(t, made.IsIncremental(), false)
	equal(t, made.Counts.Documents, 30)

	// One copy cannot show what has changed, and the backup must not pass for one of no changes.
	c.lag(0, func() {
		c.lag(1, func() {
			_, err := v.archiver.Backup(t.Context(), "orders", nightly)
			failed(t, err).Has("too few copies")
		})
	})
	equal(t, len(v.listed()), 3)
}

func TestClusterBackupsWithSequencesThatDoNotDecode(t *testing.T) {
	c := newClustered(t)
	c.Proxy.Use(testenv.On(`^GET /orders`, testenv.OpaqueSequences))
	c.Do("PUT /orders?q=2")
	v := vaultOf(c.archiving, c.url())
	v.archiver.AllowWeakerCheck = true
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

func TestClusterBackupsAreWholeWhereShardsAreHiddenOrHalfSplit(t *testing.T) {
	c := newClustered(t)
	v := vaultOf(c.archiving, c.url())
	c.Do("PUT /orders")
	c.insert("orders", 20)
	c.catchUp()
	check(t, c.cluster.Nodes[0].SplitShard(t.Context(), "orders"))
	c.lag(0, func() { c.insert("orders", 140) })

	for _, layers := range [][]testenv.Layer{nil, {testenv.HideShards}, {testenv.HideShards, c.cluster.Nodes[0].Only()}} {
		c.Proxy.Use(layers...)
		for range 3 {
			equal(t, v.full().HadWeakerCheck(), false)
		}
	}
	c.onlyWholeArchives("orders")

	c.Proxy.Use()
	v.next()
	c.lag(1, func() { c.insert("orders", 30) })
	equal(t, v.incremental().Counts.Documents >= 30, true)
}

func TestClusterBackupWithTheWeakerCheckFailsAndPrunesNothing(t *testing.T) {
	c := newClustered(t)
	v := vaultOf(c.archiving, c.url())
	c.Do("PUT /orders?q=1")
	c.insert("orders", 20)
	nightly := func(day int) string { return v.backup(day, `keep_days = 7`, `incremental = true`) }
	c.config(nightly(1)).ok("apply")
	v.age(30, v.newest())
	c.lag(0, func() { c.insert("orders", 140) })

	// Only one of the reads hears a copy that has everything.
	lagging := cloudant.StartOf([]cloudant.Copy{{Node: c.cluster.Nodes[0].Name, Range: cloudant.Range{To: math.MaxUint32}}})
	whole := cloudant.StartOf([]cloudant.Copy{{Node: c.cluster.Nodes[1].Name, Range: cloudant.Range{To: math.MaxUint32}}})
	var reads atomic.Int64
	c.Proxy.Use(testenv.OpaqueSequences, testenv.On(`/_changes$`, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if query := r.URL.Query(); query.Get("since") == "0" {
			query.Set("since", map[bool]string{false: lagging, true: whole}[reads.Add(1) == 3])
			r.URL.RawQuery = query.Encode()
		}
		next.ServeHTTP(w, r)
	}))
	c.config(nightly(2)).fails("apply").Has("was written, and no older backup was removed", allowWeakerCheck)
	equal(t, len(v.listed()), 2)
	printed{T: t, Text: v.newest().WeakerCheck}.Has("do not show which copy answered")
	c.newestArchiveIsWhole("orders")

	c.fails("apply").Has(allowWeakerCheck)
	c.config(providerBlockWith(allowWeakerCheck), nightly(2)).ok("apply")
	equal(t, len(v.listed()), 3)

	c.Proxy.Use()
	c.config(nightly(3)).ok("apply")
	equal(t, []bool{v.newest().IsIncremental(), v.newest().HadWeakerCheck()}, []bool{false, false})
}

func (c clustered) newestArchiveIsWhole(database string) {
	c.T.Helper()
	keys := c.archivesOf(database)
	equal(c.T, lackedBy(c.archivedLeaves(keys[len(keys)-1]), c.written.of(database)), []revision{})
}

// The other nodes wait over a minute for one that is frozen.
func TestClusterBackupOutlastsAFrozenNode(t *testing.T) {
	c := newClustered(t)
	v := vaultOf(c.archiving, c.url())
	c.Do("PUT /orders")
	c.update("orders", c.insert("orders", 100))
	c.catchUp()

	c.Proxy.Use(testenv.On(`/_changes$`, atRequest(4, first(func() { check(t, c.cluster.Nodes[0].Freeze()) }))))
	v.next()

	c.onlyWholeArchives("orders")
	equal(t, len(c.archives()), 1)
}
