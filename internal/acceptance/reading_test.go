package acceptance

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestDataSources(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /orders?partitioned=true&q=3")
	e.WithData("orders", "events_2020_01", "events_2020_02", "events_other")
	e.Do("PUT "+reportsPath, `{"views":{"totals":{"map":"`+totalsMap+`"}}}`)
	e.Proxy.Use(testenv.DatabaseCap(e.Server, 20))
	e.at("2020-01-05").config(clock, `
data "cloudant_account" "a" {}
data "cloudant_database" "d" { name = "orders" }
data "cloudant_databases" "prefixed" { prefix = "events" }
data "cloudant_databases" "matched" { pattern = "_0[2-9]$" }
data "cloudant_databases" "none" { prefix = "none" }
data "cloudant_partition" "p" {
  database = "orders"
  key      = "p"
}
data "cloudant_design_document" "d" {
  database = "orders"
  name     = "reports"
}
data "cloudant_database_series" "s" {
  prefix = "events"
  period = "month"
}
output "all" {
  value = [
    data.cloudant_account.a.vendor != "",
    data.cloudant_account.a.database_count,
    data.cloudant_account.a.database_limit,
    data.cloudant_account.a.headroom,
    data.cloudant_database.d.partitioned,
    data.cloudant_database.d.shards,
    data.cloudant_database.d.document_count,
    data.cloudant_partition.p.document_count,
    length(data.cloudant_databases.prefixed.names),
    data.cloudant_databases.matched.names,
    data.cloudant_databases.none.names,
    keys(data.cloudant_design_document.d.views),
    data.cloudant_database_series.s.databases,
    data.cloudant_database_series.s.covered_until,
    data.cloudant_database_series.s.strftime_pattern,
  ]
}`).converge()
	equal(t, e.output("all"), []any{
		true, 4, 20, 16, // the account
		true, 3, 2, // the database
		1,                                         // the partition
		3, []string{"events_2020_02"}, []string{}, // the lists
		[]string{"totals"},                                                   // the design document
		months("2020_01", "2020_02"), "2020-03-01T00:00:00Z", "events_%Y_%m", // the series
	})
	e.config(`data "cloudant_database" "d" { name = "absent" }`).fails("plan").Has("Database does not exist")
}

func TestAudit(t *testing.T) {
	testenv.WatchForRaces(t)
	e := newEstate(t)
	audit := func(attributes string) (findings []string) {
		e.config(`data "cloudant_audit" "a" {`+"\n"+attributes+"\n}", `output "audit" { value = data.cloudant_audit.a }`).
			ok("apply")
		for _, found := range e.output("audit").(object)["findings"].([]any) {
			f := found.(object)
			findings = append(findings, fmt.Sprint(f["rule"], " ", f["severity"], " ", f["database"], " ", f["figure"]))
		}
		return findings
	}
	e.WithData("orders", "user_profiles", "events_2020_01")
	e.Do("PUT "+reportsPath, `{"views":{"totals":{"map":"`+totalsMap+`","reduce":"_sum"}}}`)
	check(t, e.Server.Fill(t.Context(), "events_2020_01", 300))
	equal(t, audit(`sample_size = 10`), []string{})
	equal(t, e.output("audit").(object)["sampled_documents"], 12)

	e.WithData("userdb-6d617961", "log")
	check(t, e.Server.Fill(t.Context(), "log", 300))
	e.plant("user_profiles")
	e.Do("PUT /orders/_design/old", `{"views":{"v":{"map":"`+totalsMap+`",`+
		`"reduce":"function (k, v) { return 1; }"}},"shows":{"s":"function () {}"}}`)
	e.Do("PUT /orders/large", `{"a":"confidential`+strings.Repeat("x", 10000)+`"}`)
	var items []string
	for n := range 120 {
		items = append(items, fmt.Sprintf(`{"sku":%d}`, n))
	}
	e.Do("PUT /orders/basket", `{"items":[`+strings.Join(items, ",")+`]}`)
	for n := range 10 {
		e.Do(fmt.Sprint("PUT /_replicator/r", n),
			fmt.Sprintf(`{"source":"%[1]s/none%[2]d","target":"%[1]s/orders"}`, e.Server.URL, n),
		)
	}
	const thresholds = "thresholds = { max_databases = 4, database_documents = 300 }\n"
	equal(t, audit(thresholds), []string{
		"attachments warning user_profiles 1",
		"conflicts warning user_profiles 1",
		"custom_reduce error orders 1",
		"database_limit error  5",
		"deprecated_feature warning orders 1",
		"embedded_collection warning orders 120",
		"large_document warning orders 10020",
		"per_user_database error userdb-6d617961 1",
		"replication_fan_in warning  10",
		"unbounded_database warning log 301",
	})
	e.ok("state", "pull").Lacks("confidential")
	const exclusions = `
exclude_databases = ["user*", "orders"]
exclude_rules     = ["database_limit", "replication_fan_in"]`
	equal(t, audit(thresholds+exclusions), []string{"unbounded_database warning log 301"})
	equal(t, e.Writes(), []string{})
}

func TestEmitMatchesTheServer(t *testing.T) {
	e := newEstate(t)
	const document = `{"_id":"a","type":"order","total":12.5,"big":1e21,"tags":["b","a"],` +
		`"who":{"name":"Zoë"},"none":null,"at":"2020-02-29T10:00:00Z"}`
	const lib = "exports.twice = function (n) { return 2 * n; };"
	sources := []string{
		`function (doc) { emit(doc._id); }`,
		`function (doc) { doc.tags.forEach(function (tag, i) { emit([i, tag], { n: i / 3 }); }); }`,
		`(doc) => { const { name } = doc.who; emit(name.toUpperCase(), name.length); }`,
		`function helper(x) { return x + 0.1; }` + "\n" + `function (doc) { emit(helper(0.2), [doc.big, doc.missing, doc.none, NaN]); };`,
		`function (doc) { var d = new Date(doc.at); emit([d.getUTCFullYear(), d.getUTCMonth()], d); }`,
		`function (doc) { doc.total = 0; emit(require("views/lib/m").twice(doc.total), sum([1, 2])); }`,
		`function (doc) { if (/^ord/.test(doc.type) && isArray(doc.tags)) emit(doc.total.toFixed(2), { skipped: undefined }); }`,
		`function (doc) { if (doc.type === "other") emit(1, 1); }`,
	}
	e.Do("PUT /orders")
	e.Do("PUT /orders/a", document)
	var want []any
	for i, source := range sources {
		body, err := json.Marshal(object{"views": object{"v": object{"map": source}, "lib": object{"m": lib}}})
		check(t, err)
		e.Do(fmt.Sprint("PUT /orders/_design/", i), string(body))
		rows := e.Do(fmt.Sprintf("GET /orders/_design/%d/_view/v", i))["rows"].([]any)
		for _, row := range rows {
			delete(row.(object), "id")
		}
		want = append(want, rows)
		e.file(fmt.Sprint(i, ".js"), "\uFEFF"+strings.ReplaceAll(source, "\n", "\r\n"))
	}
	e.file("document.json", document)
	e.config(fmt.Sprintf(`
output "rows" {
  value = [
    for i in range(%d) :
    provider::cloudant::emit(file("${i}.js"), jsondecode(file("document.json")), { m = %q })
  ]
}
output "literal" {
  value = provider::cloudant::emit("function (doc) { emit([doc.n, 0.1]); }", { n = 1 }) == [
    { key = [1, 0.1], value = null },
  ]
}`, len(sources), lib)).ok("apply")
	equal(t, e.output("rows"), want)
	equal(t, e.output("literal"), true)
}

func TestFunctionsNeedNoServer(t *testing.T) {
	e := offline(t)
	call := func(expression string) *estate {
		return e.config(`output "v" { value = provider::cloudant::` + expression + ` }`)
	}
	for expression, want := range map[string]any{
		`series_name("events", "week", "2021-01-01")`:                 "events_2020_w53",
		`series_name("events", "month", "2020-01-31T23:00:00-05:00")`: "events_2020_02",
		`series_names("e", "day", "2020-02-28", "2020-03-01", "{prefix}{yyyy}{mm}{dd}")`: []string{
			"e20200228", "e20200229", "e20200301",
		},
	} {
		call(expression).ok("apply")
		equal(t, e.output("v"), want)
	}
	for expression, message := range map[string]string{
		`series_name("events", "fortnight", "2021-01-01")`:          "is not a period",
		`series_names("e", "day", "1900-01-01", "2020-01-01")`:      "the limit is 10000",
		`emit("function (doc) { for (;;); }", {})`:                  "endless loop",
		`emit("function (doc) { (function f() { f(); })(); }", {})`: "runaway recursion",
		`emit("function (doc) { doc.a.b; }", {})`:                   "it threw TypeError",
		`emit("function (doc) {}", [])`:                             "pass an object",
	} {
		call(expression).fails("plan").Has(message)
	}
}
