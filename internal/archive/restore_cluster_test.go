//go:build slow

package archive_test

import (
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestClusterKeepsLargeAttachmentsThatOneCopyLacks(t *testing.T) {
	c := onThreeNodes(t)
	c.WithData("orders")
	c.Lag(0, func() { c.plantAttachments("orders") })
	made := c.fullBackup()

	c.Do("PUT /copy")
	c.Proxy.Use(testenv.RequestCap(11_000_000))
	c.Lag(1, func() { c.mustRestore(made.At.String(), "copy") })
	c.CatchUp()
	c.sameLeaves("copy", "orders")
}
