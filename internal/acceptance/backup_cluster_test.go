//go:build slow

package acceptance

import (
	"math"
	"net/http"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/testenv"
)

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
