//go:build slow

package acceptance

import "testing"

func TestClusterArchiveOnDestroyWaitsForALaggingCopy(t *testing.T) {
	c := newClustered(t)
	c.at("2020-01-01").config(clock, orders(c.archiveOnDestroy()), events(c.archiveOnDestroy())).ok("apply")
	names := c.Databases()
	c.lag(0, func() {
		for _, name := range names {
			c.insert(name, 100)
		}
	})

	c.fails("destroy").Has(`Cannot delete database "orders" A copy lags`, "stays: a copy lags")
	equal(t, c.Databases(), names)

	c.catchUp()
	c.ok("destroy").Lacks(weakerCheck)
	equal(t, c.Databases(), []string{})
	c.lostNothing(names...)
	c.onlyWholeArchives(names...)
}

func TestClusterPlacementStaysThoughOneCopyLooksEmpty(t *testing.T) {
	c := newClustered(t)
	c.config(orders(`placement = "1 of 3"`)).ok("apply")
	c.lag(0, func() { c.insert("orders", 1) })

	// The nodes answer in turn.
	c.config(orders(`placement = "1 of 4"`))
	for range 3 {
		c.fails("plan").Has("Documents would be in the wrong database")
	}
}
