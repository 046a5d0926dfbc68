package main

import (
	"fmt"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	latency      = 50 * time.Millisecond
	largeAccount = 5000
)

// requests measures estates of many databases, on a server that is some way off.
func (b *bench) requests() {
	proxy := testenv.NewProxy(b.server.URL)
	defer proxy.Close()
	proxy.Use(testenv.Latency(latency))

	b.manyDatabases(proxy, 50)
	b.manyDatabases(proxy, 500)
	b.oneDatabaseAmongMany(proxy)
}

func (b *bench) manyDatabases(proxy *testenv.Proxy, count int) {
	defer b.wipe()
	w := b.workspace(b.server.Environment(proxy.URL))
	b.configure(w, databases(count)+designDocuments(count))
	created := b.through(proxy, w, "apply")
	b.report(fmt.Sprintf("Create %d databases with a design document each", count), created)
	b.report("  plan them", b.medianEmptyPlan(proxy, w))

	b.terraform(w, "state", "rm", "cloudant_design_document.reports")
	b.configure(w, databases(count))
	// These plans are short, so they take turns, and there are more of them.
	var refreshed, unrefreshed []cost
	for range 3 * repeats {
		refreshed = append(refreshed, b.emptyPlan(proxy, w))
		unrefreshed = append(unrefreshed, b.through(proxy, w, "plan", "-refresh=false"))
	}
	b.report("  plan the databases alone", median(refreshed))
	b.report("  the same with -refresh=false", median(unrefreshed))
	b.reportRatio("ratio", median(refreshed).wall, median(unrefreshed).wall)
}

func (b *bench) oneDatabaseAmongMany(proxy *testenv.Proxy) {
	defer b.wipe()
	w := b.workspace(b.server.Environment(proxy.URL))
	limit := fmt.Sprintf(`provider "cloudant" { policy = { max_databases = %d } }`, largeAccount)
	b.configure(w, limit+databases(1))
	for n := 1; n < largeAccount && b.err == nil; n++ {
		b.do(fmt.Sprintf("PUT /other_%d?q=1", n))
	}

	b.report("Plan one new database in an account of 5,000", b.through(proxy, w, "plan"))
	b.terraform(w, "apply")
	b.report("  plan it again, once it exists", b.emptyPlan(proxy, w))
}
