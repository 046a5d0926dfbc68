package acceptance

import (
	"fmt"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func shops(count int) string {
	return many("shop", count, `shards = 1`) +
		block("design_document", "shop", fmt.Sprintf("count = %d", count), `database = cloudant_database.shop[count.index].name`, `name = "reports"`, totalsView)
}

func (e *estate) madeAtMost(most int) {
	e.t.Helper()
	if requests := e.proxy.Requests(); len(requests) > most {
		e.t.Fatalf("%d requests, and at most %d are allowed; the first are %s", len(requests), most, requests[:min(most+1, 30)])
	}
}

func TestRequestsAtFiveHundredDatabases(t *testing.T) {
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

func TestRequestsOfAYearOfDays(t *testing.T) {
	e := newEstate(t)
	e.at("2021-12-30").config(clock, block("database_series", "days", `prefix = "d"`, `period = "day"`, `start = "2021-01-01"`, `shards = 1`, seriesViews)).ok("apply")
	equal(t, len(e.databases()), 365)
	e.proxy.Requests()
	e.settled()
	e.madeAtMost(10)
	e.withData("d_2021_12_30")
	e.remove("/d_2021_06_01/_design/reports")
	e.ok("plan").has("d_2021_06_01", "is missing")
	e.madeAtMost(12)
}

func livesWithin(t *testing.T, meter *testenv.Meter, databases int) {
	t.Helper()
	e := newEstate(t)
	e.proxy.Use(meter.Layer)
	e.setenv("CLOUDANT_MAX_RETRIES=").config(shops(databases)).converge()
	e.ok("destroy")
	total, denied := meter.Counts()
	if t.Logf("%d of %d requests were refused", denied, total); denied*10 >= total {
		t.Fail()
	}
}

func TestLitePlan(t *testing.T) { livesWithin(t, testenv.LitePlan(), 20) }

func TestRequestsPerSecondSpacesRequests(t *testing.T) {
	e := newEstate(t)
	meter := &testenv.Meter{Limits: map[string]int{"read": 3, "write": 3, "query": 3}}
	e.proxy.Use(meter.Layer)
	e.config(`provider "cloudant" { requests_per_second = 2 }`, many("shop", 4)).ok("apply")
	_, denied := meter.Counts()
	equal(t, denied, 0)
}
