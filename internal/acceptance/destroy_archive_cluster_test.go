//go:build cluster

package acceptance

import "testing"

func TestClusterArchiveOnDestroyWaitsForALaggingCopy(t *testing.T) {
	c := newClustered(t)
	c.at("2020-01-01").config(clock, orders(c.archiveOnDestroy()), events(c.archiveOnDestroy())).ok("apply")
	names := c.databases()
	c.lag(0, func() {
		for _, name := range names {
			c.insert(name, 100)
		}
	})

	c.fails("destroy").has(`Cannot delete database "orders" A copy lags`, "stays: a copy lags")
	equal(t, c.databases(), names)

	c.catchUp()
	c.ok("destroy").lacks(weakerCheck)
	equal(t, c.databases(), []string{})
	c.lostNothing(names...)
	c.onlyWholeArchives(names...)
}
