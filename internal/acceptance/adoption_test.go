package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

// The steps are those of the guide to adopting an account.
func TestAdoptingALivedInAccount(t *testing.T) {
	needsTerraform(t)
	e := newEstate(t)
	e.do("PUT /orders?partitioned=true")
	e.withData("orders", "stock", "a%2Bb", "user-7731", "events_2020_01", "events_2020_02")
	for n := range 134 {
		e.do(fmt.Sprintf("PUT /shop_%03d?q=1", n))
	}
	e.do("PUT /stock/_design/old", `{"language":"javascript","options":{},"note":"${not} a template","lists":{"l":"function () {}"},
		"views":{"z":{"map":"function (doc) {\r\n  emit(doc.type, 'e\u0301');\r\n}\n","reduce":"function (k, v) { return v.length; }"},"lib":{"m":"exports.a = 1;"}},
		"indexes":{"s":{"index":"function (doc) {}","analyzer":{"name":"perfield","fields":{"b":"english","a":"keyword"}}}}}`)
	e.do("PUT "+reportsPath, `{"views":{"totals":{"map":"`+totalsMap+`","reduce":"_sum\n"}},"validate_doc_update":"function () {}"}`)
	e.do("POST /stock/_index", `{"index":{"fields":["z","a"],"partial_filter_selector":{"type":"order"}}}`)
	e.do("POST /orders/_index", `{"ddoc":"mango","name":"newest","partitioned":false,"index":{"fields":[{"at":"desc"}]}}`)
	e.do("PUT /events_2020_01/_design/reports", `{"views":{"totals":{"map":"`+totalsMap+`","reduce":"_sum"}}}`)
	e.do("PUT /events_2020_02/_design/reports", `{"views":{"totals":{"map":"`+totalsMap+`","reduce":"_sum"}}}`)

	e.file("account.tfquery.hcl", e.example("adoption/account.tfquery.hcl"))
	e.at("2020-01-15").config(clock).ok("query", "-generate-config-out=generated.tf")
	generated, err := os.ReadFile(filepath.Join(e.Dir, "generated.tf"))
	check(t, err)
	printed{t, string(generated)}.has("custom_reduce", "per_user_database").lacks("events_2020")
	e.ok("validate")
	e.ok("apply").has("142 imported, 0 added, 0 changed, 0 destroyed")
	e.config(clock, events(seriesViews), importBlock("cloudant_database_series.events", "events:month")).converge().lacks("will rebuild")
	equal(t, e.writes(), []string{})
}

func (e *estate) example(name string) string {
	e.t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "examples", name))
	check(e.t, err)
	return string(text)
}
