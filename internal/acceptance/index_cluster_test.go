//go:build slow

package acceptance

import "testing"

func TestClusterIndexIsConfirmedAndStagedPastALaggingCopy(t *testing.T) {
	c := newClustered(t)
	index := func(attributes ...string) string {
		return orders(force, `shards = 1`) + block("index", "main", append(attributes, inOrders, `name = "main"`)...)
	}
	c.config(orders(force, `shards = 1`)).ok("apply")
	// One copy misses both the index and the documents.
	c.lag(0, func() {
		c.Do("POST /orders/_index", `{"ddoc":"main","name":"main","index":{"fields":["type"]}}`)
		check(t, c.Server.Fill(t.Context(), "orders", 200))
	})

	c.config(index(`fields = ["type"]`, servesType)).converge()
	rev := c.Rev("/orders/_design/main")
	c.config(index(`fields = ["total"]`, servesInDoubt)).fails("apply").Has("[unindexed_query]")
	equal(t, c.Rev("/orders/_design/main"), rev)

	c.Proxy.Requests()
	c.config(index(`fields = ["type", "total"]`, `serves = [jsonencode(`+byTypeAndTotal+`)]`)).converge()
	equal(t, c.Sent(stagedSuffix+"/_view/") > 0, true)

	c.catchUp()
	equal(t, c.Designs("orders"), []string{"_design/main"})
	equal(t, c.Do("GET /orders/_design/main?conflicts=true")["_conflicts"], nil)
	for range c.cluster.Nodes {
		c.Eventually("the index has every document", func() bool {
			return len(c.IDs("/orders/_design/main/_view/main?reduce=false")) == 200
		})
	}
}
