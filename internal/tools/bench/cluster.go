package main

import (
	"fmt"
	"regexp"
	"slices"

	"terraform-provider-cloudant/internal/testenv"
)

// aboutCopies matches a request for the shard map, or one that starts to read a named copy.
var aboutCopies = regexp.MustCompile(`/_shards|[?&]since=0-`)

// cluster measures what the check of copies costs on three nodes, and on one.
func (b *bench) cluster() {
	if !b.startStore() {
		return
	}
	b.expiryOnOneNode()

	cluster, err := testenv.StartCluster(b.ctx)
	if err != nil {
		b.check(err)
		return
	}
	defer cluster.Stop()
	b.compareExpiries(cluster)
}

func (b *bench) expiryOnOneNode() {
	defer b.wipe()
	proxy := testenv.NewProxy(b.server.URL)
	defer proxy.Close()

	w, _ := b.readyToExpire(b.server, proxy.URL, b.documents)
	expiry := b.expire(proxy, w)
	b.report(fmt.Sprintf("Expire %d documents to S3 on one node", b.documents), expiry)
	b.printf("  requests about copies (target: none): %d\n", countAboutCopies(expiry))
}

// compareExpiries times an expiry with the check of copies and without it, by turns.
func (b *bench) compareExpiries(cluster *testenv.Cluster) {
	var withCheck, withoutCheck []cost
	for range repeats {
		withCheck = append(withCheck, b.expiryOnCluster(cluster))
		withoutCheck = append(withoutCheck, b.expiryOnCluster(cluster, testenv.HideCopies))
	}
	checked := median(withCheck)
	unchecked := median(withoutCheck)

	b.report("The same on three nodes", checked)
	b.report("  without the check of copies", unchecked)
	b.reportRatio("ratio (target: at most 1.5)", checked.wall, unchecked.wall)
	b.printf("  highest peak in %d runs (target: under 100 MB): %.0f MB\n", repeats, megabytes(highestPeak(withCheck)))
	b.printf("  requests about copies: %d with the check, %d without\n",
		countAboutCopies(checked), countAboutCopies(unchecked))
}

func (b *bench) expiryOnCluster(cluster *testenv.Cluster, layers ...testenv.Layer) cost {
	proxy := testenv.NewProxy(cluster.URL)
	defer proxy.Close()
	proxy.Use(layers...)

	w, _ := b.readyToExpire(cluster.CouchDB, proxy.URL, b.documents)
	b.check(cluster.CatchUp(b.ctx))
	expiry := b.expire(proxy, w)
	b.check(cluster.Wipe(b.ctx))
	return expiry
}

// expire measures an apply, which must delete the member.
func (b *bench) expire(proxy *testenv.Proxy, w *testenv.Workspace) cost {
	expiry := b.through(proxy, w, "apply")
	if !slices.Contains(expiry.requests, "DELETE /"+member) {
		b.check(fmt.Errorf("the apply did not delete %s", member))
	}
	return expiry
}

func countAboutCopies(measured cost) int {
	count := 0
	for _, request := range measured.requests {
		if aboutCopies.MatchString(request) {
			count++
		}
	}
	return count
}

// idleYear plans a daily series on three nodes.
func (b *bench) idleYear() {
	cluster, err := testenv.StartCluster(b.ctx)
	if err != nil {
		b.check(err)
		return
	}
	defer cluster.Stop()
	proxy := testenv.NewProxy(cluster.URL)
	defer proxy.Close()

	w := b.workspace(cluster.Environment(proxy.URL))
	b.configure(w, dailySeries(365, "shards = 1"))
	b.terraform(w, "apply")
	b.check(cluster.CatchUp(b.ctx))

	// Which copies answer differs from plan to plan, and the number of requests may too.
	var plans []cost
	most := 0
	for range repeats {
		plan := b.emptyPlan(proxy, w)
		plans = append(plans, plan)
		most = max(most, len(plan.requests))
	}
	b.report("Plan an idle series of 365 on three nodes", median(plans))
	b.printf("  most requests in %d plans (target: at most 10): %d\n", repeats, most)
}
