//go:build slow

package acceptance

import (
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestClusterMemberWithALaggingCopyIsExpiredByALaterApply(t *testing.T) {
	c := newClustered(t)
	c.at("2020-01-01").config(c.series()).ok("apply")
	c.lag(0, func() { c.insert(expiring, 200) })

	// The count is that of whichever copy of each shard answers. It only must not be zero.
	c.at("2020-02-01").fails("apply").
		Lacks(expiring+" (0 documents)").
		Has(expiring+" (", "is still a member", "a copy lags behind the others")

	c.catchUp()
	c.converge().Lacks(weakerCheck)
	equal(t, c.Databases(), months("2020_02", "2020_03"))
	c.lostNothing(expiring)
}

func TestClusterLaggingCopyNeverPassesForEmpty(t *testing.T) {
	c := newClustered(t)
	shops := many("shop", 10, `shards = 1`)
	c.config(shops).ok("apply")
	c.ok("plan", "-destroy", "-out=destroy.plan")
	c.Status("PUT /" + expiring + "?q=1")
	names := c.Databases()
	c.lag(1, func() {
		for _, name := range names {
			c.insert(name, 200)
		}
	})

	refusals := c.fails("apply", "destroy.plan").Flat()
	equal(t, strings.Count(refusals, "Refusing to destroy data"), 10)
	equal(t, strings.Count(c.fails("plan", "-destroy").Flat(), "(200 documents)"), 10)
	equal(t, c.Databases(), names)

	c.at("2020-01-01").config(shops, c.series()).fails("plan").Has(expiring+" (200 documents)", "adopt_existing")
}

func TestClusterPlanNeedsAMajorityAndADestroyEveryCopy(t *testing.T) {
	c := newClustered(t)
	c.config(many("shop", 2)).ok("apply")
	c.catchUp()

	c.cluster.Nodes[2].Kill()
	c.config(many("shop", 1)).ok("plan").Has("1 to destroy")
	c.fails("apply").Has("The copy on dbcore-of-a-cluster-far-away-n3@127.0.0.1 cannot be read")
	equal(t, c.takesWrites("shop_1"), true)

	c.cluster.Nodes[1].Kill()
	c.config().fails("plan").Has("Cannot check that there is no data to lose", "Too few copies")

	c.catchUp()
	c.converge()
	equal(t, c.Databases(), []string{})
}

func TestClusterWeakerCheckIsAllowedInTheProviderAndWarnedOf(t *testing.T) {
	const reason = "do not show which copy answered"
	c := newClustered(t)
	c.Proxy.Use(testenv.OpaqueSequences)
	c.at("2020-01-01").config(c.series(), orders()).ok("apply")
	c.insert(expiring, 20)
	c.catchUp()

	c.at("2020-02-01").fails("apply").Has("is still a member", reason, allowWeakerCheck)
	c.config(allowingWeakerCheck(c.series()), orders()).converge().Has(weakerCheck, reason)
	equal(t, c.Databases(), append(months("2020_02", "2020_03"), "orders"))
	c.lostNothing(expiring)

	c.config(c.series()).fails("apply").Has(allowWeakerCheck)
	c.Do("GET /orders")
	c.config(allowingWeakerCheck(c.series())).ok("apply").Has(weakerCheck, reason)
	equal(t, c.Databases(), months("2020_02", "2020_03"))
}

func TestClusterIdleSeries(t *testing.T) {
	c := newClustered(t)
	c.at("2020-08-01").config(clock, events(`start = "2019-01-01"`, seriesViews)).ok("apply")
	equal(t, len(c.Databases()), 21)
	c.catchUp()
	c.ok("apply", "-refresh-only")
	c.Proxy.Requests()
	c.settled()
	c.madeAtMost(5) // up to three of them hear a majority of the copies

	// Another URL is known for the same account, whichever copy answers.
	c.setenv("CLOUDANT_URL=" + c.cluster.URL).settled().Lacks("Warning")

	c.Edit("/events_2019_07/_design/reports", object{"views": object{}})
	c.catchUp()
	c.ok("plan").Has("events_2019_07", "_design/reports differs")
}

func TestClusterMigrationWaitsForEveryCopy(t *testing.T) {
	c := newClustered(t)
	c.create("old", "new")
	c.catchUp()
	// Each write is on two nodes, and no node has them all.
	for node := range c.cluster.Nodes {
		c.lag(node, func() { c.insert("old", 20) })
	}
	c.moving("copy", "").ok("apply")
	equal(t, c.output("copied"), 60)

	c.cluster.Nodes[1].Kill()
	c.insert("old", 5)
	c.ok("apply")
	c.moving("cutover", "").fails("apply").Has("cannot be read", "once that node is back")
	equal(t, c.takesWrites("old"), true)

	c.catchUp()
	c.Proxy.Use(testenv.OpaqueSequences)
	c.fails("apply").Has(allowWeakerCheck)
	equal(t, c.takesWrites("old"), true)
	c.config(providerBlockWith(allowWeakerCheck), move("cutover", fromOld, intoNew, "")).converge().Has(weakerCheck)
	equal(t, lackedBy(c.storedLeaves("new", c.written.of("old")), c.written.of("old")), []revision{})
}
