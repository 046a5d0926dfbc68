package migration_test

import (
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestALaggingNodeHidesNoWrite(t *testing.T) {
	t.Parallel()
	cluster := testenv.ThreeNodes(t)
	m, app := boxMover(t, cluster.CouchDB, 1)
	app.Burst(20)
	m.ok(copyStep)

	// The node that misses the writes gets every request. Only a migration that reads the other copies sees them.
	lagging := cluster.Nodes[0]
	check(t, cluster.Lag(t.Context(), lagging, func() { app.Burst(20) }))
	m.Proxy.Use(lagging.Only())
	result := m.ok(cutoverStep)
	equal(t, result.WeakCheck, "")
	equal(t, m.takesWrites("left"), false)

	check(t, cluster.CatchUp(t.Context()))
	app.LostNothing()
	m.isMigrated(result, testenv.BoxModel)
	m.isMigrated(m.ok(retireStep), testenv.BoxModel)
}
