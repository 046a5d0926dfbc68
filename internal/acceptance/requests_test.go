package acceptance

import (
	"fmt"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func shops(count int) string {
	return many("shop", count, `shards = 1`) +
		block("design_document", "shop",
			fmt.Sprintf("count = %d", count),
			`database = cloudant_database.shop[count.index].name`,
			`name = "reports"`,
			totalsView,
		)
}

func (e *estate) madeAtMost(most int) {
	e.T.Helper()
	if requests := e.Proxy.Requests(); len(requests) > most {
		e.T.Fatalf("%d requests, and at most %d are allowed; the first are %s",
			len(requests), most, requests[:min(most+1, 30)])
	}
}

func livesWithin(t *testing.T, meter *testenv.Meter, databases int) {
	t.Helper()
	e := newEstate(t)
	e.Proxy.Use(meter.Layer)
	e.setenv("CLOUDANT_MAX_RETRIES=").config(shops(databases)).converge()
	e.ok("destroy")
	total, denied := meter.Counts()
	t.Logf("%d of %d requests were refused", denied, total)
	if denied*10 >= total {
		t.Fail()
	}
}

func TestRequestsPerSecondSpacesRequests(t *testing.T) {
	e := newEstate(t)
	meter := &testenv.Meter{Limits: map[string]int{"read": 3, "write": 3, "query": 3}}
	e.Proxy.Use(meter.Layer)
	e.config(`provider "cloudant" { requests_per_second = 2 }`, many("shop", 4)).ok("apply")
	_, denied := meter.Counts()
	equal(t, denied, 0)
}
