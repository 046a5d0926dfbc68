package acceptance

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

const reportsPath = "/orders/_design/reports"

func TestHandEditsShowAsDrift(t *testing.T) {
	e := newEstate(t)
	e.config(orders(), reports(totalsView)).converge()
	e.Edit(
		reportsPath,
		object{"validate_doc_update": "function () { /* by hand */ }", "options": object{"local_seq": true}},
	)
	e.ok("plan", "-out=plan").Has("by hand", "local_seq", "1 to change")

	e.Edit(reportsPath, object{"filters": object{"late": "function () { return true; }"}})
	e.fails("apply", "plan").Has("changed on the server after the plan")
	e.converge()
	equal(t, slices.Sorted(maps.Keys(e.Do("GET "+reportsPath))), []string{"_id", "_rev", "views"})

	e.Remove(reportsPath)
	e.converge().Has("1 added")
	e.Do("DELETE /orders")
	e.Ensure("orders")
	e.converge().Has("1 added")
}

func TestRespellingWritesNothing(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	e.Do("PUT "+reportsPath, `{"views":{"b":{"map":"function (doc) {\n  emit('é');\n}"},`+
		`"a":{"map":"function (doc) {\n  emit('é');\n}"}},"options":{"partitioned":false},"owner":"sales"}`)
	rev := e.Rev(reportsPath)
	signature := func() any { return e.Do("GET " + reportsPath + "/_info")["view_index"].(object)["signature"] }
	before := signature()
	imports := importBlock("cloudant_database.orders", "orders") +
		importBlock("cloudant_design_document.reports", "orders:_design/reports")

	e.file("reports.json", `{"_id":"_design/other","_rev":"9-x","owner":"sales",`+
		`"views":{"a":{"map":"function (doc) {\n  emit('é');\n}"},"b":{"map":"function (doc) {\n  emit('é');\n}"}}}`)
	e.config(orders(), reports(`json = file("reports.json")`), imports).converge().Lacks("rebuild")
	e.file("reports.json",
		"\uFEFF{\r\n\t\"views\": {\"b\": {\"map\": \"function (doc) {\\r\\n  emit('\\u00e9');\\r\\n}\"},\r\n"+
			"\t\"a\": {\"map\": \"function (doc) {\\n  emit('e\u0301');\\n}\\n\"}},\r\n\t\"owner\": \"sales\"\r\n}\r\n",
	)
	e.settled()

	const typed = `views = { a = { map = file("map.js") }, b = { map = file("map.js") } }` + "\n" +
		`extra_json = jsonencode({ owner = "sales" })`
	e.file("map.js", "\uFEFFfunction (doc) {\r\n  emit('é');\r\n}\r\n")
	e.config(orders(), reports(typed)).converge().Lacks("rebuild")
	e.file("map.js", "function (doc) {\n  emit('é');\n}")
	e.settled()
	equal(t, e.Rev(reportsPath), rev)

	e.config(orders(), reports(typed, `filters = { all = "function () { return true; }" }`)).converge().Lacks("rebuild")
	equal(t, signature(), before)
	equal(t, e.Do("GET " + reportsPath)["owner"], "sales")
	e.config(orders(), reports(totalsView)).ok("plan").Has("will rebuild indexes", "1 document for totals")
}

func TestExistingDesignDocumentIsAdoptedOnlyIfTheSame(t *testing.T) {
	e := newEstate(t)
	e.config(orders()).converge()
	e.Do("PUT "+reportsPath, `{"language":"javascript","views":{"totals":{"reduce":"_sum","map":"`+totalsMap+`"}}}`)
	rev := e.Rev(reportsPath)
	e.config(orders(), reports(countsView)).
		fails("apply").
		Has("already exists with other content", `id = "orders:reports"`)
	e.config(orders(), reports(totalsView)).converge()
	equal(t, e.Rev(reportsPath), rev)
}

func TestMangoDesignDocumentImportsUnharmed(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	e.Do("POST /orders/_index", `{"ddoc":"reports","name":"i","index":{"fields":["z","a"]}}`)
	e.config(
		`provider "cloudant" {}`,
		strings.Replace(importBlock("cloudant_design_document.reports", "orders:reports"), "{", "{\n provider = cloudant", 1),
	)
	e.ok("plan", "-generate-config-out=generated.tf")
	e.config(`provider "cloudant" {}`, importBlock("cloudant_design_document.reports", "orders:reports")).
		converge().
		Has("1 imported, 0 added, 0 changed")
	equal(t, e.Writes(), []string{})
}

func TestInvalidDesignDocumentsFailValidation(t *testing.T) {
	e := offline(t)
	reduce := func(source string) string {
		return `views = { totals = { map = "` + totalsMap + `", reduce = ` + source + "\n} }"
	}
	for attributes, message := range map[string]string{
		reduce(`"sum"`):      `View "totals" has the reduce "sum", which is not a built-in reducer. Did you mean "_sum"?`,
		reduce(`""`):         `View "totals" has the reduce ""`,
		reduce(`"_summary"`): `View "totals" has the reduce "_summary"`,
		customView:           `Custom reduce function [custom_reduce]`,
		`validate_doc_update = "function (doc) {\n  if (doc.a {}\n}"`: "validate_doc_update is not a valid " +
			"JavaScript function: line 2, column 13",
		`filters = { mine = "function (doc) { return ; ) }" }`: `Filter "mine" is not a valid ` +
			`JavaScript function: line 1`,
		`json = "{\n\"views\": }"`:                                        "Line 2, column 10",
		`json = "{}"` + "\n" + totalsView:                                 "cannot be set beside",
		"partitioned = true\n" + `validate_doc_update = "function () {}"`: "Set partitioned = false",
		totalsView + "\n" + `exempt = { custom_reduce = " " }`:            "has no reason",
		totalsView + "\n" + `exempt = { custom_reducer = "why" }`:         `"custom_reducer"`,
	} {
		e.config(orders(), reports(attributes)).fails("validate").Has(message)
	}
	e.config(orders(), reports(reduce("<<-EOT\n  _sum\nEOT"))).ok("validate").Lacks("Warning")
	e.config(
		orders(),
		reports(`json = jsonencode({
			shows = { a = "function () {}" }
			views = { v = { map = "function (doc) { emit(Date.now()); }" } }
		})`),
	).ok("validate").
		Has("[nondeterministic_map]", "[deprecated_feature]")
}

func TestPartitionedDesignDocumentsAreCheckedAtPlan(t *testing.T) {
	e := newEstate(t)
	const function = `"function () { return true; }"`
	for _, field := range []string{
		`updates = { a = ` + function + ` }`,
		`lists = { a = ` + function + ` }`,
		`filters = { a = ` + function + ` }`,
		`validate_doc_update = ` + function,
	} {
		e.config(orders(`partitioned = true`), reports(`json = jsonencode({ `+field+` })`)).
			fails("plan").
			Has("partitioned = false")
	}
	e.config(orders(`partitioned = true`), reports(customView, `exempt = { custom_reduce = "why" }`)).
		fails("plan").
		Has("even with a waiver")
	e.config(orders(), reports(totalsView, `partitioned = true`)).fails("plan").Has("its database is not")
	equal(t, e.Writes(), []string{})

	views := func(key string) string {
		return `views = { for n in range(6) : "v${n}" => { map = "function (doc) { emit(` + key + `, ${n}); }" } }`
	}
	e.config(orders(`partitioned = true`), reports(views("1"))).converge()
	e.WithData("orders")
	e.config(orders(`partitioned = true`), reports(views("2"))).
		fails("plan").
		Has("With its staged copy", "12 partitioned indexes")
	e.config(orders(`partitioned = true`), reports(views("2"), `rollout = "immediate"`)).converge()
	e.config(orders(`partitioned = true`), reports(totalsView)).converge()
	equal(t, e.Do("GET /orders/_partition/p/_design/reports/_view/totals")["rows"], []any{object{"key": nil, "value": 5}})
}

func TestMapThatTheServerCannotCompile(t *testing.T) {
	e := newEstate(t)
	e.config(orders(), reports(totalsView)).converge()
	e.WithData("orders")
	rev := e.Rev(reportsPath)
	// Only a server can tell that this gives no function. It quotes the source, which is long.
	source := "var gives = 1; /* " + strings.Repeat("padding ", 2000) + "*/ gives"
	output := e.config(orders(), reports(`views = { totals = { map = "`+source+`" } }`)).
		fails("apply", "-json").
		Has("compilation_error", "'totals'")
	equal(t, strings.Count(output.Text, "padding"), 0)
	equal(t, e.Rev(reportsPath), rev)
	equal(t, e.Designs("orders"), []string{"_design/reports"})
}

func TestChangeWithoutViewsWaitsForNoIndex(t *testing.T) {
	e := newEstate(t)
	e.config(orders(), reports(`validate_doc_update = "function () {}"`)).converge()
	e.WithData("orders")
	e.Writes()
	e.config(orders(), reports(`validate_doc_update = "function (doc) {}"`)).converge().Lacks("rebuild")
	equal(t, e.Writes(), []string{"PUT " + reportsPath + "--trial" + stagedSuffix, "PUT " + reportsPath})
}

func TestQueriesKeepAnsweringDuringAStagedRollout(t *testing.T) {
	testenv.WatchForRaces(t)
	e := newEstate(t)
	e.config(orders(), reports(countsView)).converge()
	check(t, e.Server.Fill(t.Context(), "orders", 3000))
	const query = "GET " + reportsPath + "/_view/totals"
	e.Do(query)

	// With update=false a query shows what is built now, so an index that went live early would give a partial count.
	answers := map[string]int{}
	ctx, stop := context.WithCancel(t.Context())
	var reader sync.WaitGroup
	reader.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			var result struct{ Rows []struct{ Value int } }
			err := e.Server.Do(t.Context(), query+"?update=false", nil, &result)
			answers[fmt.Sprint(result.Rows, err)]++
		}
	})
	var staged object
	e.Proxy.Use(testenv.On(`^PUT `+reportsPath+`$`, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		_ = e.Server.Do(r.Context(), "GET "+reportsPath+"--terraform-staged", nil, &staged)
		next.ServeHTTP(w, r)
	}))
	e.config(orders(), reports(strings.Replace(countsView, ", 1)", ", 2)", 1), `validate_doc_update = "function () {}"`)).
		converge()
	stop()
	reader.Wait()
	equal(t, slices.Sorted(maps.Keys(answers)), []string{"[{3000}] <nil>", "[{6000}] <nil>"})
	equal(t, slices.Sorted(maps.Keys(staged)), []string{"_id", "_rev", "views"})
	equal(t, e.Designs("orders"), []string{"_design/reports"})
}

func TestInterruptedRolloutResumes(t *testing.T) {
	e := newEstate(t)
	e.config(orders(force), reports(totalsView)).converge()
	e.WithData("orders")
	rev := e.Rev(reportsPath)
	stagedPath := reportsPath + "--terraform-staged"
	probed := make(chan bool, 100)
	stall := testenv.On(`/_view/`, func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
		probed <- true
		<-r.Context().Done()
	})

	e.Proxy.Use(stall)
	e.config(orders(force), reports(countsView))
	apply := e.Command(t.Context(), "apply")
	check(t, apply.Start())
	<-probed
	check(t, apply.Process.Signal(os.Interrupt))
	equal(t, apply.Wait(), "exit status 1")
	stagedRev := e.Rev(stagedPath)
	e.config(orders(force), reports(countsView, `timeouts = { update = "1s" }`)).
		fails("apply").
		Has("live design document is unchanged", "next apply resumes")
	equal(t, e.Rev(reportsPath), rev)
	equal(t, e.Rev(stagedPath), stagedRev)
	e.ok("state", "show", "cloudant_design_document.reports").Has("doc.total")

	e.Proxy.Use()
	e.Writes()
	e.config(orders(force), reports(countsView)).converge()
	equal(t, e.Writes(), []string{"PUT " + reportsPath, "DELETE " + stagedPath + "?rev=" + stagedRev})

	for _, next := range []string{reports(countsView), ""} {
		e.Proxy.Use(stall)
		e.config(orders(force), reports(totalsView, `timeouts = { update = "1s" }`)).fails("apply")
		e.Proxy.Use()
		e.config(orders(force), next).converge()
		equal(t, e.Status("GET "+stagedPath), 404)
	}
}

func TestSearchIndexesAreAwaitedWhereThereIsSearch(t *testing.T) {
	e := newEstate(t)
	search := func(analyzer string) string {
		return reports(
			`search_indexes = { text = { index = "function (doc) { index('t', doc.type); }", analyzer = ` + analyzer + ` } }`,
		)
	}
	e.config(orders()).converge()
	e.WithData("orders")
	e.config(orders(), search(`"english"`)).converge()
	equal(t, e.Do("GET " + reportsPath)["indexes"].(object)["text"].(object)["analyzer"], object{"name": "english"})

	e.Proxy.Use(
		testenv.On(`^GET /$`, testenv.Rewrite(func(status int, body []byte) (int, []byte) {
			return status, bytes.Replace(body, []byte(`"features":[`), []byte(`"features":["search",`), 1)
		})),
		testenv.On(`staged/_search/`, testenv.Times(2, testenv.Reply(504, "timeout"))),
		testenv.On(`/_search/`, testenv.Reply(200, `{"rows":[]}`)))
	e.config(orders(), search(`jsonencode({ name = "perfield", default = "english" })`)).converge()
	equal(t, e.Sent("staged/_search/text"), 3)
}
