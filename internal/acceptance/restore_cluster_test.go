//go:build cluster

package acceptance

import "testing"

func TestClusterKeepsLargeAttachmentsThatOneCopyLacks(t *testing.T) {
	c := newClustered(t)
	c.WithData("orders")
	c.lag(0, func() { c.plantAttachments("orders") })
	made := c.backUp("orders")

	c.Do("PUT /copy")
	c.Proxy.Use(requestCap(11_000_000))
	c.lag(1, func() { c.mustRestore(made.At.String(), "copy") })
	c.catchUp()
	c.sameLeaves("copy", "orders")
}
