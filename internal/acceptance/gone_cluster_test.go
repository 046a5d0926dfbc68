//go:build slow

package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/testenv"
)

func TestClusterNodeThatWasAwayEmptiesNothing(t *testing.T) {
	c := newClustered(t)
	away := c.cluster.Nodes[2]
	estate := clock + many("shop", 3) + events()
	c.at("2020-01-01").config(estate, orders(force))
	c.lag(2, func() {
		c.ok("apply")
		c.Do("PUT /made_by_hand")
		for _, name := range c.Databases() {
			c.insert(name, 5)
		}
	})
	all := c.Databases()
	c.Proxy.Requests()

	c.Proxy.Use(away.Only())
	c.fails("apply").Has(`"shop_0" is not gone`, `"orders" is not gone`, "Cannot read cloudant_database_series")
	c.config(withProvider(estate, `recreate_missing = ["*"]`), orders(force)).fails("apply").Has("is not gone")
	c.fails("destroy").Has("is not gone")
	err := c.freshClient().CreateDatabase(t.Context(), "made_by_hand", cloudant.Layout{})
	equal(t, cloudant.IsExists(err), true)
	c.createdNothing()

	// Cloudant lets no node be asked. The state has these as empty, which is not enough.
	c.Proxy.Use(testenv.HideNodes, away.Only())
	c.config(estate, orders(force)).fails("apply").Has("The database shop_0 is gone", "does not let each node be asked")
	c.createdNothing()

	check(t, c.cluster.CutOff(t.Context(), away))
	c.Proxy.Use(away.Only())
	c.fails("apply").Has("only 1 of the cluster's 3 nodes answer")
	c.createdNothing()

	c.Proxy.Use()
	c.catchUp()
	c.settled()
	c.lostNothing(all...)
}

func TestClusterCreatesAnEmptyDatabaseAgainOnceAMajorityConfirms(t *testing.T) {
	c := newClustered(t)
	c.config(orders()).ok("apply")
	c.cluster.Nodes[0].Kill()
	c.Do("DELETE /orders")

	c.Proxy.Use(testenv.HideNodes)
	c.fails("plan").Has(ordersIsGone, "It held 0 documents")
	c.Proxy.Use()
	c.ok("apply").Has("1 added")
}

func TestClusterNotesAreReadFromEveryCopyAndWrittenToAMajority(t *testing.T) {
	c := newClustered(t)
	c.at("2020-01-01").config(clock, events(`retain = 0`, deleteExpired)).ok("apply")
	client := c.freshClient()
	write := func() error {
		return cloudant.WriteNote(t.Context(), client, expiring, "terraform-restore", object{"finished": true})
	}
	c.lag(0, func() {
		c.lag(1, func() {
			printed{T: t, Text: fmt.Sprint(write())}.Has("fewer than half of the copies stored it")
		})
	})

	// One copy has the note now.
	for range 20 {
		restored, err := archive.IsRestored(t.Context(), client, expiring)
		check(t, err)
		equal(t, restored, true)
	}

	// A lone copy that lacks the note proves nothing.
	c.cluster.Nodes[2].Kill()
	c.cluster.Nodes[1].Kill()
	c.at("2020-02-01").fails("apply")
	c.catchUp()
	c.ok("apply").Has("A restored database was not expired")
	c.Do("GET /" + expiring)
}

func TestClusterMemberDriftShowsInTheFirstPlan(t *testing.T) {
	c := newClustered(t)
	c.at("2020-08-01").config(clock, events(`start = "2020-01-01"`, `shards = 1`, seriesViews)).ok("apply")
	c.catchUp()
	c.ok("apply", "-refresh-only")
	c.lag(1, func() {
		for _, name := range c.Databases() {
			c.Edit("/"+name+"/_design/reports", object{"views": object{}})
		}
	})

	c.Proxy.Use(c.cluster.Nodes[1].Only())
	equal(t, strings.Count(c.ok("plan").Text, "_design/reports differs"), 9)
}
