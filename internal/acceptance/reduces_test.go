package acceptance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	plainSum    = "function (k, v, again) { return sum(v); }"
	positiveSum = "function (k, v, again) { return again ? sum(v) : sum(v.filter(function (x) { return x > 0; })); }"
)

var drawnViews = flag.Int("views", 100, "how many views are drawn to test the claims of equality")

func reducing(reduce string) string {
	return fmt.Sprintf(`{"views":{"totals":{"map":%q,"reduce":%q}}}`, totalsMap, reduce)
}

func totalsBy(reduce string) string {
	return fmt.Sprintf(`views = { totals = { map = %q, reduce = %q } }`, totalsMap, reduce)
}

// withRefund writes orders of 150 in all, and a refund of 120.
func (e *estate) withRefund(database string) {
	e.T.Helper()
	e.Do("POST /"+database+"/_bulk_docs",
		`{"docs":[{"type":"confidential","total":100},{"type":"order","total":50},{"type":"order","total":-120}]}`)
}

func (e *estate) total(database string) any {
	e.T.Helper()
	return e.Do("GET /" + database + "/_design/reports/_view/totals")["rows"].([]any)[0].(object)["value"]
}

// anyView draws a map's value and a reduce from parts. Many such views are near misses of a built-in.
func anyView(random *rand.Rand) (mapSource, reduceSource string) {
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	value := oneOf("doc.x", "doc.x", "1", "doc.x * doc.y", "[doc.x, doc.y]", "{ x: doc.x, y: doc.y }")
	term := oneOf("v", "v", "v", "v || 0", "1", "1", "Math.abs(v)", "Math.round(v)", "v > 0 ? v : 0", "v ? 1 : 0",
		"v === 7 ? 0 : v", "Math.min(v, 900)", "keys[i][0] === 'k3' ? 0 : v")
	adds := "var t = 0; values.forEach(function (v, i) { t += " + oneOf("again ? v : ", "again ? v : ", "") + "(" + term + "); }); " +
		"return " + oneOf("t", "t", "t", "Math.round(t * 100) / 100", "Math.max(t, 0)") + ";"
	body := adds
	switch value[0] {
	case '[':
		body = "return [0, 1].map(function (n) { return sum(values.map(function (v) { return v[" + oneOf("n", "n", "0", "1 - n") + "]; })); });"
	case '{':
		body = "return values.reduce(function (a, b) { return { x: a.x + b.x, y: " + oneOf("a.y + b.y", "a.y + b.y", "a.y", "a.y + b.x") + " }; });"
	}
	if random.IntN(8) == 0 {
		body = `return (again ? values : values.map(function (v) { return { sum: v, count: 1, min: v, max: v, sumsqr: v * v }; }))
			.reduce(function (a, b) { return { sum: a.sum + b.sum, count: a.count + b.count, sumsqr: a.sumsqr + b.sumsqr,
				min: Math.min(a.min, b.min), max: Math.max(a.max, b.max` + oneOf("", "", ", 0") + `) }; });`
	}
	return "function (doc) { emit(doc.key, " + value + "); }", "function (keys, values, again) { " + body + " }"
}

func TestAReduceThatChangesResultsDoesNotGoLive(t *testing.T) {
	e := newEstate(t)
	const waiver = `exempt = { custom_reduce = "old" }`
	e.config(orders(), reports(totalsBy(positiveSum))).fails("validate").Has("filter in the map").Lacks("does the work")
	e.config(orders(), reports(totalsBy(positiveSum), waiver)).ok("apply")
	e.withRefund("orders")

	e.config(orders(), reports(totalsView)).fails("apply").
		Has("the total is 30 where the live one is 150", "The live design document is unchanged", "allow_changed_results = true")
	equal(t, e.total("orders"), 150)
	equal(t, e.Designs("orders"), []string{"_design/reports"})

	e.config(orders(), reports(totalsView, "allow_changed_results = true")).converge()
	equal(t, e.total("orders"), 30)
	e.config(orders(), reports(totalsView)).converge().Lacks("rebuild")
}

func TestNoMemberTakesAReduceThatChangesOnesResults(t *testing.T) {
	e := newEstate(t).at("2020-02-01")
	series := func(reduce string, inDocument string, attributes ...string) string {
		content := fmt.Sprintf("design_documents = { reports = {\n%s\n%s\n} }", totalsBy(reduce), inDocument)
		return events(append(attributes, content, `start = "2020-01-01"`, `exempt = { custom_reduce = "old" }`)...)
	}
	e.config(clock, series(positiveSum, "")).ok("apply")
	e.withRefund("events_2020_01")
	e.WithData("events_2020_02")
	untouched := e.Rev("/events_2020_02/_design/reports")

	e.config(clock, series("_sum", "")).fails("apply").Has(`in "events_2020_01" gives other results`)
	e.config(clock, series("_sum", "allow_changed_results = false", "allow_changed_results = true")).fails("apply")
	equal(t, e.Rev("/events_2020_02/_design/reports"), untouched)
	e.config(clock, series("_sum", "", "allow_changed_results = true")).converge()
	equal(t, e.total("events_2020_01"), 30)
}

func TestReducesAreComparedByKeyAtBothEnds(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /orders")
	var documents []string
	for n := range 500 {
		documents = append(documents, fmt.Sprintf(`{"type":"confidential%03d","total":%d.1}`, n, n))
	}
	// Rounded, these two still give the same total.
	documents = append(documents, `{"type":"y","total":0.04}`, `{"type":"z","total":-0.04}`)
	e.Do("POST /orders/_bulk_docs", `{"docs":[`+strings.Join(documents, ",")+`]}`)

	check(t, e.deploy("orders", reducing("function (k, v) { return Math.round(sum(v) * 10) / 10; }"), nil))
	e.refusal(e.deploy("orders", reducing("_sum"), nil)).Has("they differ for 2 of the 100 keys").Lacks("confidential")

	e.Remove(reportsPath)
	check(t, e.deploy("orders", reducing(plainSum), nil))
	e.Proxy.Requests()
	check(t, e.deploy("orders", reducing("_sum"), nil))
	equal(t, e.Sent("POST /orders/_design/reports"), 9)
}

func TestReducesAreComparedWhileTheApplicationWrites(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /orders")
	e.withRefund("orders")
	var writes atomic.Int64
	e.Proxy.Use(testenv.On(`^POST .*/_view/`, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if err := e.Server.Do(r.Context(), "POST /orders", []byte(`{"type":"order","total":1}`), nil); err == nil {
			writes.Add(1)
		}
		next.ServeHTTP(w, r)
	}))

	check(t, e.deploy("orders", reducing(positiveSum), nil))
	e.refusal(e.deploy("orders", reducing("_sum"), nil)).Has("gives other results")
	e.Remove(reportsPath)
	check(t, e.deploy("orders", reducing(plainSum), nil))
	check(t, e.deploy("orders", reducing("_sum"), nil))
	equal(t, writes.Load(), 15)
}

func TestALiveReduceThatCannotBeAskedStopsTheSwitch(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /orders")
	e.withRefund("orders")
	check(t, e.deploy("orders", reducing(positiveSum), nil))
	e.Proxy.Use(testenv.On(`^POST /orders/_design/reports/_view/`, testenv.Reply(http.StatusForbidden, `{"error":"forbidden"}`)))
	e.refusal(e.deploy("orders", reducing("_sum"), nil)).Has("could not be compared", "allow_changed_results = true")
	equal(t, e.total("orders"), 150)
}

func TestARestoredCustomReduceIsNamedAndStopsNothing(t *testing.T) {
	e := newEstate(t)
	design := strings.Replace(reducing(plainSum), "{", `{"_id":"_design/old",`, 1)
	e.file("backup.json", `{"docs":[{"_id":"a","total":1},`+design+`]}`)
	from := fmt.Sprintf("restore_from = %q", "file://"+filepath.Join(e.Dir, "backup.json"))
	e.config(policyOf("warnings_as_errors = true"), orders(from)).converge().
		Has("Warning: Custom reduce function [custom_reduce]", `_design/old in "orders"`, `write reduce = "_sum"`)
	equal(t, e.Designs("orders"), []string{"_design/old"})
}
