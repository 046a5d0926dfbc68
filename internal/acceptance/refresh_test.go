package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

// furnished gives each database design documents, document rules and indexes.
func furnished(databases int) string {
	each := func(kind, name string, attributes ...string) string {
		return block(kind, name, append(attributes,
			fmt.Sprintf("count = %d", databases),
			`database = cloudant_database.shop[count.index].name`,
			`name = "`+name+`"`,
		)...)
	}
	return many("shop", databases) +
		each("design_document", "reports", totalsView) +
		each("design_document", "counts", countsView) +
		each("document_rules", "rules", `max_array_length = 10`) +
		each("index", "by_total", `fields = ["total"]`)
}

// rewriteEach changes a document in each database, as an application does.
func (e *estate) rewriteEach() {
	e.T.Helper()
	for _, name := range e.Databases() {
		e.Status("PUT /"+name+"/visits", `{"count":1}`) // it may be there already
		e.Edit("/"+name+"/visits", object{"count": 2})
	}
}

func TestPlansCostWhatChanged(t *testing.T) {
	const databases = 12
	const forTheAccount = 4
	e := newEstate(t)
	e.config(furnished(databases)).ok("apply")
	e.Proxy.Requests()
	e.settled()
	e.madeAtMost(forTheAccount)

	e.rewriteEach()
	e.settled()
	e.madeAtMost(forTheAccount + databases)
	e.ok("apply")
	e.Proxy.Requests()
	e.settled()
	e.madeAtMost(forTheAccount)

	// A listing that is behind, or fails, is not believed.
	e.rewriteEach()
	e.Proxy.Use(
		testenv.On(`shop_1/_design_docs`, testenv.Reply(200, `{"rows":[]}`)),
		testenv.On(`shop_2/_design_docs`, testenv.Reply(403, `{"error":"forbidden","reason":"no"}`)),
		testenv.On(`/_design_docs`, testenv.Rewrite(func(status int, body []byte) (int, []byte) {
			return status, []byte(strings.ReplaceAll(string(body), "total", "older"))
		})),
	)
	e.settled()
}

func TestCheapPlansFindEveryKindOfDrift(t *testing.T) {
	e := newEstate(t)
	e.config(furnished(7)).ok("apply")
	drift := func() {
		// This edit leaves every count and size as it was.
		e.Edit("/shop_0/_design/reports", object{"views": object{
			"totals": object{"map": strings.Replace(totalsMap, "total", "price", 1), "reduce": "_sum"},
		}})
		e.Remove("/shop_1/_design/counts")
		e.Edit("/shop_2/_design/rules", object{"validate_doc_update": "function () {}"})
		e.Do("POST /shop_3/_index", `{"ddoc":"by_total","name":"by_total","index":{"fields":["price"]}}`)
		e.Do("DELETE /shop_4/_index/by_total/json/by_total")
		e.Do("POST /shop_5/_purge", fmt.Sprintf(`{"_design/counts":[%q]}`, e.Rev("/shop_5/_design/counts")))
		e.Do("DELETE /shop_6")
		e.WithData("shop_6")
	}
	drift()
	e.ok("apply").Has("7 added, 3 changed")

	// Those marks were a create's. These are a refresh's.
	e.ok("apply").Has("0 added, 0 changed")
	drift()
	e.Do("PUT /shop_0/_design/counts--terraform-staged", `{}`)
	e.ok("apply", "-refresh-only")
	e.converge().Has("7 added, 4 changed")
}
