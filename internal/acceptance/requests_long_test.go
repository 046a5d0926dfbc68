//go:build long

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
	equal(t, len(e.databases()), 365)
	e.proxy.Requests()
	e.settled()
	e.madeAtMost(10)
	e.withData("d_2021_12_30")
	e.remove("/d_2021_06_01/_design/reports")
	e.ok("plan").has("d_2021_06_01", "is missing")
	e.madeAtMost(12)
}
