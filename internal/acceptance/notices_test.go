package acceptance

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

const theSeries = "cloudant_database_series.events"

// planned returns an attribute as the plan that was saved last leaves it.
func (e *estate) planned(address, attribute string) any {
	e.T.Helper()
	var plan struct {
		Changes []struct {
			Address string
			Change  struct{ After object }
		} `json:"resource_changes"`
	}
	check(e.T, json.Unmarshal([]byte(e.saved("plan.json").Text), &plan))
	for _, resource := range plan.Changes {
		if resource.Address == address {
			return resource.Change.After[attribute]
		}
	}
	e.T.Fatalf("the plan lacks %s", address)
	return nil
}

// summary returns the table for the plan that was saved last.
func (e *estate) summary() printed {
	e.T.Helper()
	table, err := e.conftest("--namespace", "summary")
	check(e.T, err)
	return table
}

func TestALowerRetainShowsWhatALaterApplyRemoves(t *testing.T) {
	a := withStore(newEstate(t))
	retaining := func(periods int, expire bool) *estate {
		return a.config(
			withProvider(clock, fmt.Sprint("expire = ", expire)),
			events(fmt.Sprint("retain = ", periods), `start = "2020-01-01"`, archiveExpired, a.archiveURL()),
			`output "all" { value = cloudant_database_series.events }`,
		)
	}
	retaining(11, true).at("2020-12-01").ok("apply")
	none := []string{}

	// A routine roll, as a pull request and as the night see it.
	retaining(11, false).at("2021-01-01").savePlan().Lacks("Warning")
	equal(t, a.planned(theSeries, "expiring_next"), months("2020_01"))
	a.judgeWith(object{}).Has(" 0 failures")
	retaining(11, true).savePlan()
	equal(t, a.planned(theSeries, "expiring"), months("2020_01"))
	equal(t, a.planned(theSeries, "expiring_next"), none)
	a.judgeWith(object{}).Has(" 0 failures")
	a.summary().Has("| Expires now | `" + theSeries + "` | Archive and delete `events_2020_01` |")
	a.ok("show", "plan").Has(`expiring = [ + "events_2020_01", ]`)
	a.ok("apply", "plan")
	a.ok("plan", "-detailed-exitcode", "-refresh=false")
	a.savePlan("-detailed-exitcode")
	a.summary().Lacks("Expires")

	ten := months("2020_02", "2020_03", "2020_04", "2020_05", "2020_06", "2020_07", "2020_08", "2020_09", "2020_10", "2020_11")
	retaining(1, false).savePlan().Has(`These settings make 10 databases of the series "events" due`)
	equal(t, a.planned(theSeries, "expiring"), none)
	equal(t, a.planned(theSeries, "expiring_next"), ten)
	a.judgeWith(object{}).Has("lowers retain to 1", strings.Join(ten, ", "), "1 failure")
	a.judgeWith(object{"allowed": object{theSeries: []string{"earlier_expiry"}}}).Has(" 0 failures")
	a.summary().Has("| Expires next |", "`events_2020_11`", "| 3 of 500 databases")
	a.ok("apply", "plan")
	a.savePlan("-detailed-exitcode")
	equal(t, a.planned(theSeries, "expiring_next"), ten)

	retaining(1, true).savePlan()
	equal(t, a.planned(theSeries, "expiring"), ten)
	a.judgeWith(object{}).Has(" 0 failures")
}

func TestANewSeriesSaysWhatItAdoptsToExpire(t *testing.T) {
	e := newEstate(t)
	e.WithData("events_2020_01")
	e.config(
		`provider "cloudant" { expire = false }`,
		events(`retain = 1`, deleteExpired, `adopt_existing = true`),
		`output "next" { value = cloudant_database_series.events.expiring_next }`,
	).savePlan()
	e.judgeWith(object{}).Has("expiring_next is not known")
	e.converge()
	equal(t, e.output("next"), months("2020_01"))
}

func TestEachRebuildShowsWithItsDocuments(t *testing.T) {
	e := newEstate(t).at("2020-01-01")
	config := func(view, field string, more ...string) *estate {
		return e.config(append(more, clock, orders(), reports(view),
			`output "all" { value = [cloudant_design_document.reports, cloudant_index.by_field, cloudant_database.orders] }`,
			inOrdersNamed("index", "by_field", `fields = ["`+field+`"]`),
			block("database", "small", `name = "small"`),
			block("design_document", "small", `database = cloudant_database.small.name`, `name = "reports"`, view),
			events("design_documents = { reports = { "+view+" } }"),
		)...)
	}
	config(totalsView, "total").ok("apply")
	e.addNumbered("orders", 3001)
	e.WithData("small", "events_2020_01", "events_2020_02")

	config(countsView, "price",
		inOrdersNamed("index", "added", `fields = ["n"]`),
		`data "cloudant_database" "orders" { name = "orders" }`,
	).savePlan().Has(
		`rebuild indexes: _design/reports in "orders"`, "will index 3001 documents for totals",
		`rebuild indexes: _design/reports in "small"`, "will index 1 document for totals",
		`rebuild indexes: index "by_field" in "orders"`,
		`rebuild indexes: the series "events"`,
	).Lacks("similar warning")
	e.summary().Has(
		"| Rebuilds | `cloudant_design_document.reports` | `reports/totals` over 3001 documents |",
		"| Rebuilds | `cloudant_design_document.small` | `reports/totals` over 1 document |",
		"| Rebuilds | `cloudant_index.by_field` | `by_field/by_field` over 3001 documents |",
		"| Rebuilds | `"+theSeries+"` | `reports/totals` over 2 documents |",
		"| Builds | `cloudant_index.added` | New indexes over all of `orders` (300",
	)

	// The application writes on, and the plan still holds.
	e.addNumbered("orders", 5)
	e.addNumbered("events_2020_01", 5)
	e.ok("apply", "plan")
	e.ok("plan", "-detailed-exitcode", "-refresh=false")
	e.ok("apply").Has("0 added, 0 changed")
	e.addNumbered("orders", 5)
	e.addNumbered("events_2020_01", 5)
	e.savePlan("-detailed-exitcode")
	e.summary().Lacks("Rebuilds")
	e.ok("plan", "-refresh-only").Has("No changes")

	e.Remove("/events_2020_01/_design/reports")
	e.savePlan()
	equal(t, e.planned(theSeries, "building"), object{"reports/totals": 10})
}

func TestAnApplyWarnsOnceOfARebuild(t *testing.T) {
	e := newEstate(t)
	named := func(name, view, field string) *estate {
		return e.config(orders(),
			block("design_document", "a", inOrders, `name = "`+name+`"`, view),
			block("index", "a", inOrders, `name = "by_`+name+`"`, `fields = ["`+field+`"]`),
		)
	}
	named("first", totalsView, "type").ok("apply")
	e.WithData("orders")
	// The application writes while each plan looks.
	e.Proxy.Use(testenv.On(`^GET /orders/_design_docs`, testenv.First(func() { e.Do("POST /orders", `{"type":"order","total":1}`) })))

	for _, name := range []string{"first", "renamed"} {
		output := named(name, countsView, "total").ok("apply")
		equal(t, strings.Count(output.Text, "This change will rebuild indexes"), 2)
	}
}

func TestRemovingAnIndexNamesItsQueries(t *testing.T) {
	e := newEstate(t)
	serving := func(field string) string {
		return fmt.Sprintf("fields = [%[1]q]\nserves = [jsonencode({ selector = { %[1]s = 1 } })]\n", field)
	}
	e.config(orders(), inOrdersNamed("index", "by_total", serving("total")),
		events("indexes = { by_kind = {\n"+serving("kind")+"} }"),
	).ok("apply")

	e.config(orders(), events()).savePlan().Has(
		`Queries will lose their index: index "by_total" in "orders"`, `{"selector":{"total":1}}`,
		`Queries will lose their index: index "by_kind" of the series "events"`, `{"selector":{"kind":1}}`,
	)
	e.summary().Has(
		"| Loses its index | `cloudant_index.by_total` | `{\"selector\":{\"total\":1}}` |",
		"| Loses its index | `"+theSeries+"` | `{\"selector\":{\"kind\":1}}` |",
	)
}

func TestTheSummaryKeepsUsersTextInItsCell(t *testing.T) {
	e := newEstate(t)
	e.config(block("database", "forced", `name = "forced"`, force)).ok("apply")
	e.config(
		providerBlockWith(fmt.Sprintf("url = %q", e.Proxy.URL), `policy = { max_databases = 400 }`),
		many("shop", 3, `exempt = { database_limit = "a | b\n`+"`"+`<img>" }`),
	).savePlan()
	e.summary().Has(
		"| Destroyed | `cloudant_database.forced` | Delete, with no archive: `forced` |",
		"| New waiver | `cloudant_database.shop` | `database_limit`: `a \\| b <img>` |",
		"| Forecast | `provider.cloudant` | 3 of 400 databases",
	).Lacks(e.Proxy.URL)
}

func TestTheApplyThatSetsAnArchivesURLTriesIt(t *testing.T) {
	a := withStore(newEstate(t))
	archivingTo := func(url string) *estate {
		return a.config(events(`retain = 12`, archiveExpired, fmt.Sprintf("archive_url = %q", url)))
	}
	archivingTo("s3://bakups/events").ok("plan")
	equal(t, a.store.Requests(), []string{})
	a.fails("apply").Has("Invalid archive_url", "cannot list s3://bakups/events/", "Correct the URL")
	a.config(orders(`archive_on_destroy = "s3://bakups"`)).fails("apply").Has("Invalid archive_on_destroy")
	equal(t, a.Databases(), []string{})

	a.store.Requests()
	archivingTo(a.url()).ok("apply").Lacks("Warning")
	var methods []string
	for _, request := range a.store.Requests() {
		methods = append(methods, strings.Fields(request)[0])
	}
	equal(t, methods, []string{"GET", "PUT", "GET", "DELETE"})
	a.config(events(`retain = 13`, archiveExpired, a.archiveURL())).ok("apply")
	equal(t, a.store.Requests(), []string{})

	a.store.Use(testenv.ExpiresIn(30), testenv.WithRetention)
	archivingTo(a.url()+"/kept").ok("apply").Has("A trial file stays in", "A rule of the bucket deletes what is in")
	a.setenv("AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=")
	archivingTo(a.url()+"/later").ok("apply").Has("The folder for archives was not tried", "needs HMAC keys")
}

func TestAMigrationGivesOneCountOfData(t *testing.T) {
	a := newMove(t)
	a.Do("PUT /old/_design/reports", `{}`)
	a.moving("copy", "").ok("apply").Has("A migration has 1 document to copy")

	// The application writes between the plan and the apply.
	a.Do("PUT /old/b", `{}`)
	a.Proxy.Use(testenv.On(`^GET /old/_all_docs`, testenv.Times(1, testenv.First(func() { a.Do("PUT /old/c", `{}`) }))))
	output := a.moving("cutover", "").ok("apply")
	equal(t, strings.Count(output.Flat(), "to copy"), 1)

	a.moving("retire", "").ok("apply").Has("will archive and delete old (3 documents)")
	a.manifestOf(a.archives()[0]).Has(`"reason": "retire"`)
}
