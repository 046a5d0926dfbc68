package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func viewQuery(label, view string, arguments ...string) string {
	return fmt.Sprintf("data \"cloudant_view\" %q {\ndatabase = \"orders\"\ndesign_document = %q\nname = %q\n%s\n}\n",
		label, strings.Split(view, "/")[0], strings.Split(view, "/")[1], strings.Join(arguments, "\n"))
}

func TestViewDataSource(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /orders?partitioned=true")
	check(t, e.Server.Fill(t.Context(), "orders", 150))
	e.Do("PUT /orders/x:1", `{"type":"a&b","total":9007199254740991,"note":"Confidential"}`)
	e.Do("PUT /orders/_design/local", `{"views":{"ids":{"map":"function (doc) { emit(doc._id); }"}}}`)
	e.Do("PUT /orders/_design/text", `{"options":{"partitioned":false},"views":{
		"sum": {"map":"function (doc) { emit(1, doc.note); }","reduce":"_sum"}}}`)
	e.Do("PUT /orders/_design/stats", `{"options":{"partitioned":false},"views":{
		"notes": {"map":"function (doc) { emit(1, doc.note); }","reduce":"_stats"}}}`)
	e.Do("PUT "+reportsPath, `{"options":{"partitioned":false},"views":{
		"types": {"map":"function (doc) { emit(doc.type); }","reduce":"_count"},
		"pairs": {"map":"function (doc) { emit([doc.type, doc._id], doc.total); }","reduce":"_count"}}}`)

	e.config(
		viewQuery("all", "reports/types"),
		viewQuery("one", "reports/types", `key = "a&b"`),
		viewQuery("some", "reports/types", `keys = ["order", "none"]`, `group = true`),
		viewQuery("none", "reports/types", `keys = []`, `reduce = false`),
		viewQuery("levels", "reports/pairs", `group_level = 1`, `descending = true`),
		viewQuery("range", "reports/pairs", `start_key = ["a&b"]`, `end_key = ["a&b", {}]`, `reduce = false`, `include_docs = true`),
		viewQuery("cut", "reports/types", `reduce = false`),
		viewQuery("partition", "local/ids", `partition = "x"`, `limit = 1`),
		`output "got" {
			value = {
				rows = [for q in ["all", "one", "some", "none", "levels"] : {
					all = data.cloudant_view.all, one = data.cloudant_view.one, some = data.cloudant_view.some,
					none = data.cloudant_view.none, levels = data.cloudant_view.levels,
				}[q].rows]
				range     = [for row in data.cloudant_view.range.rows : [row.id, tostring(row.value), row.doc.type]]
				cut       = [length(data.cloudant_view.cut.rows), data.cloudant_view.cut.truncated, data.cloudant_view.cut.total_rows]
				partition = [data.cloudant_view.partition.rows, data.cloudant_view.partition.truncated]
			}
		}`,
	).ok("apply")
	equal(t, e.Sent("/_view/"), 8)
	row := func(key any, value int) object { return object{"key": key, "value": value} }
	equal(t, e.output("got"), object{
		"rows": [][]object{
			{row(nil, 151)},
			{row(nil, 1)},
			{row("order", 150)},
			{},
			{row([]string{"order"}, 150), row([]string{"a&b"}, 1)},
		},
		"range":     [][]string{{"x:1", "9007199254740991", "a&b"}},
		"cut":       []any{100, true, 151},
		"partition": []any{[]object{{"id": "x:1", "key": "x:1", "value": nil}}, false},
	})

	e.config(
		viewQuery("missing", "reports/other"),
		viewQuery("unpartitioned", "local/ids"),
		viewQuery("keys", "reports/types", `keys = "order"`),
		viewQuery("sum", "text/sum"),
		viewQuery("stats", "stats/notes"),
	).fails("plan").Has(
		`There is no view "other" of _design/reports in "orders"`,
		"A partitioned view needs partition",
		"It is a string; give a list",
		"a value that it cannot add up",
		"_stats was given a value that is not a number",
	).Lacks("Confidential", "word")
	e.config(viewQuery("many", "reports/types", `limit = 1001`), viewQuery("both", "reports/types", `key = 1`, `keys = [1]`)).
		fails("validate").
		Has("between 0 and 1000", "cannot be configured together")
}

func TestAViewIsWaitedForWhileItIsBuilt(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	e.Do("PUT "+reportsPath, mapOnly(totalsMap))
	e.Proxy.Use(testenv.On(`/_view/`, testenv.Times(6, testenv.TimesOut)))
	e.config(viewQuery("v", "reports/by_user"), `output "rows" { value = length(data.cloudant_view.v.rows) }`).ok("apply")
	equal(t, e.output("rows"), 1)

	// A query that is too slow in itself is not waited for.
	e.Proxy.Use(testenv.On(`^POST .*/_view/`, testenv.TimesOut))
	e.fails("plan").Has("HTTP 504")
}
