//go:build cluster

package acceptance

import "testing"

func TestClusterKeepsLargeAttachmentsThatOneCopyLacks(t *testing.T) {
	c := newClustered(t)
	c.withData("orders")
	c.lag(0, func() { c.plantAttachments("orders") })
	made := c.backUp("orders")

	c.do("PUT /copy")
	c.proxy.Use(requestCap(11_000_000))
	c.lag(1, func() { c.mustRestore(made.At.String(), "copy") })
	c.catchUp()
	c.sameLeaves("copy", "orders")
}
