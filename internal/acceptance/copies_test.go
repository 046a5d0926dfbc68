package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

const weakerCheck = "The check of copies was the weaker one"

func TestLaggingCopyIsNeverArchivedShort(t *testing.T) {
	c := newClustered(t)
	missedInserts, missedUpdates := "events_2020_01", "events_2020_02"
	c.at("2020-01-01").config(c.series()).ok("apply")
	old := c.insert(missedUpdates, 150)
	c.catchUp()
	c.lag(0, func() {
		c.insert(missedInserts, 200)
		c.update(missedUpdates, old[:100])
	})

	// The count is that of whichever copy of each shard answers. It only must not be zero.
	c.at("2020-03-01").fails("apply").
		Lacks(missedInserts+" (0 documents)").
		Has(missedInserts+" (", "is still a member", "a copy lags behind the others").
		Has("The copies hold:", "n1@127.0.0.1:", "revisions, not the same as the first").
		Lacks("design documents")
	equal(t, c.archivesOf(missedInserts), []string{})
	c.onlyWholeArchives(missedUpdates)
	c.insert(missedInserts, 1)

	c.catchUp()
	c.converge().Lacks(weakerCheck)
	equal(t, c.Databases(), months("2020_03", "2020_04"))
	c.lostNothing(missedInserts, missedUpdates)
	c.onlyWholeArchives(missedInserts, missedUpdates)
}

func TestLaggingCopyNeverPassesForEmpty(t *testing.T) {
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

func TestNodeThatIsDownStopsAnExpiry(t *testing.T) {
	c := newClustered(t)
	nodes := c.cluster.Nodes
	c.at("2020-01-01").config(c.series(), many("shop", 2)).ok("apply")
	// Only the third node takes this write, which is answered 202.
	c.lag(0, func() {
		c.lag(1, func() { c.insert(expiring, 1) })
	})

	c.store.Use(testenv.Times(1, first(nodes[2].Kill)))
	c.at("2020-02-01").fails("apply").Has("is still a member", "the copy on n3@127.0.0.1 cannot be read")
	equal(t, c.archives(), []string{})
	c.insert(expiring, 1)

	// A plan needs a majority of the copies, and the destroy itself needs all.
	c.at("2020-01-01").config(c.series(), many("shop", 1)).ok("plan").Has("1 to destroy")
	c.fails("apply").Has("The copy on n3@127.0.0.1 cannot be read")
	equal(t, c.takesWrites("shop_1"), true)
	nodes[1].Kill()
	c.config(c.series()).fails("plan").Has("Cannot check that there is no data to lose", "Too few copies")

	c.catchUp()
	c.at("2020-02-01").converge()
	equal(t, c.Databases(), months("2020_02", "2020_03"))
	c.lostNothing(expiring)
}

func TestSequencesThatDoNotDecodeGetTheWeakerCheck(t *testing.T) {
	c := newClustered(t)
	c.Proxy.Use(testenv.OpaqueSequences)
	c.at("2020-01-01").config(c.series(`shards = 16`)).ok("apply")
	// With sixteen shards, no read is likely to miss the lagging node, or to hear only that one.
	c.lag(2, func() { c.insert(expiring, 200) })
	c.at("2020-02-01").fails("apply").Has("is still a member", "do not show which copy answered", allowWeakerCheck)
	c.config(allowingWeakerCheck(c.series(`shards = 16`))).fails("apply").Has("a copy lags behind the others")
	equal(t, c.archives(), []string{})

	c.catchUp()
	c.converge().Has(weakerCheck, "do not show which copy answered")
	equal(t, c.Databases(), months("2020_02", "2020_03"))
	c.lostNothing(expiring)
}

func TestBackupHearsAMajority(t *testing.T) {
	needsTerraform(t)
	c := newClustered(t)
	c.Do("PUT /orders")
	c.catchUp()
	c.insert("orders", 50)
	c.lag(0, func() { c.insert("orders", 50) })
	c.config(fmt.Sprintf(`action "cloudant_archive" "now" {
  config {
    database    = "orders"
    archive_url = %q
  }
}`, c.url())).ok("apply", "-invoke=action.cloudant_archive.now")
	equal(t, len(c.archives()), 1)
	c.onlyWholeArchives("orders")
}
