package archive_test

import (
	"testing"

	"terraform-provider-cloudant/internal/testenv/archivetest"
)

func TestBackupHearsAMajority(t *testing.T) {
	c := onThreeNodes(t)
	c.Do("PUT /orders")
	c.CatchUp()
	c.Insert("orders", 50)
	c.Lag(0, func() { c.Insert("orders", 50) })

	c.fullBackup()

	equal(t, len(c.Archives()), 1)
	c.OnlyWholeArchives("orders")
}

func TestARestoreReachesACopyThatWasAway(t *testing.T) {
	c := onThreeNodes(t)
	c.WithData("orders")
	archivetest.Plant(c.Account, "orders")
	c.Do("PUT /copy")
	c.CatchUp()
	made := c.fullBackup()

	c.Lag(1, func() { c.mustRestore(made.At.String(), "copy") })

	c.CatchUp()
	c.sameLeaves("copy", "orders")
}
