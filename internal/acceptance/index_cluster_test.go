//go:build cluster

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
		c.do("POST /orders/_index", `{"ddoc":"main","name":"main","index":{"fields":["type"]}}`)
		check(t, c.server.Fill(t.Context(), "orders", 200))
	})

	c.config(index(`fields = ["type"]`, servesType)).converge()
	rev := c.rev("/orders/_design/main")
	c.config(index(`fields = ["total"]`, servesInDoubt)).fails("apply").has("[unindexed_query]")
	equal(t, c.rev("/orders/_design/main"), rev)

	c.proxy.Requests()
	c.config(index(`fields = ["type", "total"]`, `serves = [jsonencode(`+byTypeAndTotal+`)]`)).converge()
	equal(t, c.sent(stagedSuffix+"/_view/") > 0, true)

	c.catchUp()
	equal(t, c.designs("orders"), []string{"_design/main"})
	equal(t, c.do("GET /orders/_design/main?conflicts=true")["_conflicts"], nil)
	for range c.cluster.Nodes {
		c.eventually("the index has every document", func() bool {
			return len(c.ids("/orders/_design/main/_view/main?reduce=false")) == 200
		})
	}
}
