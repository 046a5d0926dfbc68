//go:build slow

package archive_test

import (
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/testenv"
)

func TestClusterCopyThatLagsHidesNoChangeFromTheAccountsBackup(t *testing.T) {
	c := onThreeNodes(t)
	n := nightsOn(c.site, archive.Keeping{Days: 1, DepartedDays: 1}, "*")
	c.Do("PUT /idle?q=2")
	c.Do("PUT /orders?q=2")
	c.Insert("idle", 5)
	revisions := c.Insert("orders", 5)
	c.CatchUp()
	n.writes("idle", "orders")
	n.writes()

	// An update changes no count, and the node that is asked is the one that lacks it.
	for node := range 3 {
		c.Lag(node, func() { c.Update("orders", revisions[node:node+1]) })
		c.Proxy.Use(c.Cluster.Nodes[node].Only())
		made := n.writes("orders").of["orders"].Backup
		equal(t, made.IsIncremental(), true)
		c.Proxy.Use()
		c.CatchUp()
	}
	c.Lag(0, func() {
		c.Insert("orders", 1)
		n.writes("orders")
	})
	c.CatchUp()

	n.mustRestore(n.job.Previous["orders"].String(), "copy")
	c.CatchUp()
	n.sameLeaves("copy", "orders")
}

func TestClusterNodeThatHasNotHeardOfADatabaseDoesNotEndItsBackups(t *testing.T) {
	c := onThreeNodes(t)
	n := nightsOn(c.site, archive.Keeping{Days: 1, DepartedDays: 1}, "*")
	c.WithData("idle", "orders")
	c.CatchUp()
	n.writes("idle", "orders")
	before := n.objects()

	clear(n.job.Previous)
	c.Proxy.Use(testenv.On(`^GET /_all_dbs`, testenv.Reply(200, `["idle"]`)))
	for range 2 {
		equal(t, len(n.writes().of["orders"].Pruning.Departed), 0)
		n.pass(10)
	}
	equal(t, n.objects(), before)
}
