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
	e.do("PUT /orders")
	check(t, e.server.Fill(t.Context(), "orders", 50))
	e.do("PUT "+reportsPath, viewOf(totalsMap))
	live := e.rev(reportsPath)

	// Another run stages a good map just before this one's rows are counted.
	e.proxy.Use(testenv.On(`--terraform-staged/_view/`, testenv.Times(1, first(func() {
		e.edit(stagedReports, object{"views": object{"totals": object{"map": "function (doc) { emit(doc._id); }"}}})
		time.Sleep(200 * time.Millisecond)
	}))))
	err := e.deploy("orders", viewOf("function (doc) { if (doc.missing) emit(1); }"), new(0.9))

	failed(t, err).has("another run is rolling out other content")
	equal(t, e.rev(reportsPath), live)
	printed{t, fmt.Sprint(e.do("GET " + stagedReports))}.has("emit(doc._id)")
}

func TestARolloutOutlastsTheDeletionOfItsStagedCopy(t *testing.T) {
	e := newEstate(t)
	e.withData("orders")
	e.do("PUT "+reportsPath, viewOf(totalsMap))
	const changed = "function (doc) { emit(doc._id); }"

	e.proxy.Use(testenv.On(`--terraform-staged/_view/`, testenv.Times(1, first(func() { e.remove(stagedReports) }))))
	check(t, e.deploy("orders", viewOf(changed), nil))

	printed{t, fmt.Sprint(e.do("GET " + reportsPath))}.has(changed)
	equal(t, e.designs("orders"), []string{"_design/reports"})
}
