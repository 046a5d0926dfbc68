package acceptance

import (
	"fmt"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

func viewOf(mapFunction string) string {
	return fmt.Sprintf(`{"views":{"totals":{"map":%q}}}`, mapFunction)
}

const stagedReports = reportsPath + "--terraform-staged"

func TestARolloutSwitchesOnlyToTheRevisionThatItChecked(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /orders")
	check(t, e.Server.Fill(t.Context(), "orders", 50))
	e.Do("PUT "+reportsPath, viewOf(totalsMap))
	live := e.Rev(reportsPath)

	// Another run stages a good map just before this one's rows are counted.
	e.Proxy.Use(testenv.On(`--terraform-staged/_view/`, testenv.Times(1, testenv.First(func() {
		e.Edit(stagedReports, object{"views": object{"totals": object{"map": "function (doc) { emit(doc._id); }"}}})
		time.Sleep(200 * time.Millisecond)
	}))))
	err := e.deploy("orders", viewOf("function (doc) { if (doc.missing) emit(1); }"), new(0.9))

	failed(t, err).Has("another run is rolling out other content")
	equal(t, e.Rev(reportsPath), live)
	printed{T: t, Text: fmt.Sprint(e.Do("GET " + stagedReports))}.Has("emit(doc._id)")
}

func TestARolloutOutlastsTheDeletionOfItsStagedCopy(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	e.Do("PUT "+reportsPath, viewOf(totalsMap))
	const changed = "function (doc) { emit(doc._id); }"

	e.Proxy.Use(testenv.On(`--terraform-staged/_view/`, testenv.Times(1, testenv.First(func() { e.Remove(stagedReports) }))))
	check(t, e.deploy("orders", viewOf(changed), nil))

	printed{T: t, Text: fmt.Sprint(e.Do("GET " + reportsPath))}.Has(changed)
	equal(t, e.Designs("orders"), []string{"_design/reports"})
}
