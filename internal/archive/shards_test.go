//go:build slow

package archive_test

import "testing"

// Each shard's entry in a sequence names a node twice, and the server refuses a URL of over 8,200 characters.
func TestIncrementalsGoOnWithManyShards(t *testing.T) {
	c := onThreeNodes(t)
	c.Do("PUT /orders?q=64")
	c.Insert("orders", 300)
	v := vaultOf(c.site, c.URL())
	v.Next()

	c.Lag(0, func() { c.Insert("orders", 5) })
	made := v.Incremental()
	equal(t, made.Counts.Documents, 5)

	c.CatchUp()
	c.mustRestore(made.At.String(), "copy")
	c.CatchUp()
	c.sameLeaves("copy", "orders")
}
