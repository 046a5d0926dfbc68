package main

import (
	"fmt"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	furnishedDatabases = 100
	designsInEach      = 5
	indexesInEach      = 2
)

// furnished gives each database its design documents and indexes.
func furnished() string {
	return databases(furnishedDatabases) + fmt.Sprintf(`
resource "cloudant_design_document" "reports" {
  count    = %[1]d * %[2]d
  database = cloudant_database.shop[count.index %% %[1]d].name
  name     = "reports_${count.index}"
  views    = %[4]s
}

resource "cloudant_index" "sorted" {
  count    = %[1]d * %[3]d
  database = cloudant_database.shop[count.index %% %[1]d].name
  name     = "sorted_${count.index}"
  fields   = ["field_${count.index}"]
}`, furnishedDatabases, designsInEach, indexesInEach, views)
}

// designs measures plans of databases that have several design documents and indexes each.
func (b *bench) designs() {
	defer b.wipe()
	b.planFurnished(b.server, "", func() {})
}

func (b *bench) designsOnCluster() {
	cluster, err := testenv.StartCluster(b.ctx)
	if err != nil {
		b.check(err)
		return
	}
	defer cluster.Stop()
	b.planFurnished(cluster.CouchDB, " on three nodes", func() { b.check(cluster.CatchUp(b.ctx)) })
}

// planFurnished calls settle after writes, before it plans.
func (b *bench) planFurnished(server *testenv.CouchDB, where string, settle func()) {
	proxy := testenv.NewProxy(server.URL)
	defer proxy.Close()
	w := b.workspace(server.Environment(proxy.URL))
	b.configure(w, furnished())
	b.terraform(w, "apply")
	settle()
	proxy.Use(testenv.Latency(latency))

	b.printf("Plan %d databases with %d design documents and %d indexes each%s\n",
		furnishedDatabases, designsInEach, indexesInEach, where)
	b.report("  just created (target: at most 10 requests)", b.emptyPlan(proxy, w))
	for n := range furnishedDatabases {
		b.writeAndDelete(server, fmt.Sprintf("/shop_%d/visit", n))
	}
	settle()
	b.report("  each written to since (target: at most 110)", b.emptyPlan(proxy, w))
	b.terraform(w, "apply")
	b.report("  none since the next apply (target: at most 10)", b.emptyPlan(proxy, w))
}

// writeAndDelete makes the costlier kind of write, since inserts alone show that no design document has changed.
func (b *bench) writeAndDelete(server *testenv.CouchDB, path string) {
	var written struct {
		Rev string `json:"rev"`
	}
	b.check(server.Do(b.ctx, "PUT "+path, []byte("{}"), &written))
	b.check(server.Do(b.ctx, "DELETE "+path+"?rev="+written.Rev, nil, nil))
}
