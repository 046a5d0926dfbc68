//go:build slow

package acceptance

import (
	"net/http"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/drift"
	"terraform-provider-cloudant/internal/testenv"
)

func TestClusterPlansFindDriftThatOneCopyLacks(t *testing.T) {
	const databases = 8
	const forTheAccount = 10
	c := newClustered(t)
	c.config(furnished(databases)).ok("apply")
	c.catchUp()
	c.Proxy.Requests()
	c.settled()
	c.madeAtMost(forTheAccount)
	c.rewriteEach()
	c.catchUp()
	c.ok("apply")
	c.madeAtMost(forTheAccount + databases)
	c.settled()
	c.madeAtMost(forTheAccount)

	// With so many databases, the lagging node answers first for some of them.
	c.lag(1, func() {
		for _, name := range c.Databases() {
			c.Edit("/"+name+"/_design/reports", object{"autoupdate": false})
			c.Remove("/" + name + "/_design/counts")
		}
	})
	c.ok("plan").Has("8 to add, 8 to change")
	c.catchUp()

	// The lagging node now lacks a repair, which must not show as drift.
	c.lag(2, func() { c.ok("apply") })
	c.settled()
	c.catchUp()
	c.settled()
}

// Of two copies that disagree, the server answers with the live revision, and then repairs that copy.
// The first plan must read again.
func TestClusterPlansFindADeletionWhileOneCopyLagsAndOneIsDown(t *testing.T) {
	c := newClustered(t)
	c.config(furnished(4)).ok("apply")
	c.lag(1, func() {
		for _, name := range c.Databases() {
			c.Remove("/" + name + "/_design/counts")
		}
	})
	c.lag(2, func() {
		c.ok("plan").Has("4 to add, 0 to change")
	})
}

func TestClusterMarksHoldWhereCopiesNumberTheirWritesApart(t *testing.T) {
	c := newClustered(t)
	c.Do("PUT /orders?q=1")
	c.Do("PUT "+reportsPath, `{"note":0}`)
	c.lag(0, func() {
		for note := range 3 {
			c.Edit(reportsPath, object{"note": note})
		}
	})
	c.catchUp()
	look := func(earlier *drift.Mark) (*drift.Mark, bool) {
		now, unchanged, err := drift.NewWatcher(c.freshClient()).Check(t.Context(), "orders", earlier)
		check(t, err)
		return now, unchanged
	}
	mark, _ := look(nil)
	for range 20 {
		now, unchanged := look(mark)
		equal(t, unchanged, now != nil)
	}

	// The copy that was away now stands where the others did, with the same counts and size.
	c.Edit(reportsPath, object{"note": 7})
	c.Edit(reportsPath, object{"note": 8})
	for range 20 {
		_, unchanged := look(mark)
		equal(t, unchanged, false)
	}
}

func TestClusterRowsAreComparedWhileACopyLags(t *testing.T) {
	c := newClustered(t)
	c.Do("PUT /one?q=1")
	c.Do("PUT /two?q=2")
	c.Do("PUT /parted?partitioned=true")
	names := c.Databases()
	for _, name := range names {
		check(t, c.deploy(name, mapOnly(byUserMap), nil))
	}
	c.catchUp()
	c.lag(1, func() {
		for _, name := range names {
			c.withOrders(name, 40, 5)
		}
	})
	for _, name := range names {
		t.Log(name)
		c.refusal(c.deploy(name, mapOnly(typoMap), nil)).Has("gives 0 rows where the live one has")
		check(t, c.deploy(name, mapOnly(byUserMap+" // the same rows"), new(1.0)))
	}
}

// To a copy that has none of the documents, any two reduces are alike. It also answers first, having nothing to reduce.
func TestClusterReducesAreComparedWhileACopyLags(t *testing.T) {
	c := newClustered(t)
	c.Do("PUT /orders?q=2")
	check(t, c.deploy("orders", reducing(positiveSum), nil))
	c.catchUp()
	c.lag(1, func() {
		c.withRefund("orders")
		// Once it has caught up, the copy will have had fewer writes than the others.
		c.Do("PUT /orders/often", "{}")
		for n := range 20 {
			c.Edit("/orders/often", object{"type": "order", "total": 0, "n": n})
		}
	})

	var queries atomic.Int64
	c.Proxy.Use(testenv.On(`^POST .*/_view/`, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(w, r)
		queries.Add(1)
	}))
	outcome := make(chan error, 1)
	go func() { outcome <- c.deploy("orders", reducing("_sum"), nil) }()
	c.Eventually("the views are compared", func() bool { return queries.Load() >= 3 })
	c.catchUp()
	c.refusal(<-outcome).Has("the total is 30 where the live one is 150")
	check(t, c.deploy("orders", reducing(positiveSum+" // the same results"), nil))
}
