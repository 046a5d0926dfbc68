package acceptance

import "testing"

func TestAWholeEntryMayBeUnknown(t *testing.T) {
	e := newEstate(t).at("2020-01-01")
	config := func(view string) []string {
		return []string{
			clock,
			orders(),
			`resource "terraform_data" "view" { input = ` + view + ` }`,
			`resource "terraform_data" "design" { input = { views = { totals = terraform_data.view.output } } }`,
			`resource "terraform_data" "index" { input = { fields = ["type"] } }`,
			`resource "terraform_data" "waiver" { input = { rule = "custom_reduce", reason = "old" } }`,
			reports(`views = { totals = terraform_data.view.output }`),
			events(
				`design_documents = { reports = { views = { totals = terraform_data.view.output } }, other = terraform_data.design.output }`,
				`indexes = { by-type = terraform_data.index.output }`,
			),
			`data "cloudant_audit" "all" { accept = [terraform_data.waiver.output] }`,
		}
	}
	for _, reduce := range []string{"_sum", "_stats"} {
		e.config(config(`{ map = "` + totalsMap + `", reduce = "` + reduce + `" }`)...).converge()
		for _, database := range []string{"orders", "events_2020_01"} {
			equal(t, e.Do("GET /" + database + "/_design/reports")["views"], object{"totals": object{"map": totalsMap, "reduce": reduce}})
		}
	}

	e.config(config(`{ map = "` + totalsMap + `", reduce = "function (k, v) { return sum(v); }" }`)...).fails("apply").Has("[custom_reduce]")
	e.config(clock, orders(), reports(`views = { totals = { map = null } }`)).fails("validate").Has(`views["totals"].map`)
}
