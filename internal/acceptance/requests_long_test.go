//go:build slow

package acceptance

import "testing"

func TestLongRequestsAtFiveHundredDatabases(t *testing.T) {
	e := newEstate(t)
	e.config(shops(500)).ok("apply")
	e.madeAtMost(1600)
	e.settled()
	e.madeAtMost(510)
	e.ok("state", "rm", "cloudant_design_document.shop")
	e.config(many("shop", 500)).settled()
	e.madeAtMost(10)
	e.ok("plan", "-target=cloudant_database.shop[250]")
	e.madeAtMost(1)
}

func TestLongRequestsOfAYearOfDays(t *testing.T) {
	e := newEstate(t)
	e.at("2021-12-30").
		config(
			clock,
			daily("d", 365, `start = "2021-01-01"`, `shards = 1`, seriesViews),
		).ok("apply")
	equal(t, len(e.Databases()), 365)
	e.Proxy.Requests()
	e.settled()
	e.madeAtMost(10)
	e.WithData("d_2021_12_30")
	e.Remove("/d_2021_06_01/_design/reports")
	e.ok("plan").Has("d_2021_06_01", "is missing")
	e.madeAtMost(12)
}
