package migration_test

import (
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestALaggingNodeHidesNoWrite(t *testing.T) {
	bothWays(t, func(t *testing.T, reshapes bool) {
		cluster := testenv.ThreeNodes(t)
		r := newBoxRun(t, cluster.CouchDB, 1, reshapes)
		r.app.Burst(20)
		r.ok(copyStep)

		// The node that misses the writes gets every request. Only a migration that reads the other copies sees them.
		lagging := cluster.Nodes[0]
		check(t, cluster.Lag(t.Context(), lagging, func() { r.app.Burst(20) }))
		r.Proxy.Use(lagging.Only())
		result := r.ok(cutoverStep)
		equal(t, result.WeakCheck, "")
		equal(t, r.takesWrites("left"), false)

		check(t, cluster.CatchUp(t.Context()))
		r.app.LostNothing()
		r.matchesTheModel(result)
		r.matchesTheModel(r.ok(retireStep))
	})
}
