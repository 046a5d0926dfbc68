package acceptance

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	servesType = `serves = [jsonencode({ selector = { type = "order" }, sort = ["type"] })]`
	// servesInDoubt has an empty $and, of which only the server says what it means.
	servesInDoubt = `serves = [jsonencode({ selector = { type = "order", "$and" = [] } })]`
)

func TestUnindexedQueriesFailValidation(t *testing.T) {
	e := offline(t)
	index := func(name string, attributes ...string) string {
		return block("index", name, append(attributes, `database = "orders"`, `name = "`+name+`"`)...)
	}
	e.config(
		index("wide", `fields = ["type", "total"]`, servesType),
		index("partial", `fields = ["type"]`, `partial_filter_selector = jsonencode({ type = "refund" })`, servesType),
		index("whole", `json = jsonencode({ index = { fields = ["total"] } })`, servesType),
		index("malformed", `fields = ["type"]`, `serves = [jsonencode({ type = "order" })]`),
		events(`indexes = { late = { fields = ["date", "type"], `+servesType+` } }`),
	).fails("validate").Has(
		"Query that its index cannot answer [unindexed_query]",
		`"wide" cannot answer serves[0]: the index holds only documents that have "total"`,
		`use_index = ["partial","partial"]`,
		"The query will find nothing",
		`"whole" cannot answer serves[0]: the query sorts by "type", which the index lacks`,
		"It has no selector",
		`"late" cannot answer serves[0]: the index holds only documents that have "date"`,
	)

	e.config(
		`variable "field" {}`,
		index("waived", `fields = ["total"]`, servesType, `exempt = { unindexed_query = "It is rare." }`),
		index("unknown", `fields = [var.field, "total"]`, servesType),
		index("doubtful", `fields = ["total"]`, servesInDoubt),
		index("text", `type = "text"`, servesType),
	).ok("validate").Lacks("Warning")
}

func TestApplyConfirmsWhatAnIndexServes(t *testing.T) {
	e := newEstate(t)
	index := func(attributes ...string) string {
		return orders(`partitioned = true`) + block("index", "main", append(attributes, inOrders, `name = "main"`)...)
	}
	e.config(index(`fields = ["type"]`, `serves = [jsonencode({ selector = { type = "order" }, partition = "" })]`)).
		fails("plan").
		Has("[unindexed_query]", "the query is global, and the index is partitioned")
	e.config(index(`fields = ["total"]`, servesInDoubt)).
		fails("apply").
		Has("[unindexed_query]", "the server would read every document instead")
	equal(t, e.Designs("orders"), []string{})

	e.Proxy.Requests()
	e.config(index(`fields = ["type"]`, servesInDoubt)).ok("apply")
	equal(t, e.Sent("POST /orders/_partition/any/_explain") > 0, true)
	e.WithData("orders")
	rev := e.Rev("/orders/_design/main")

	e.config(index(`fields = ["total"]`, servesInDoubt)).fails("apply").Has("[unindexed_query]", "but not the new one", "left as it was")
	equal(t, e.Sent("/_view/"), 0)
	e.config(index(`fields = ["type"]`, `serves = [jsonencode({ selector = { type = { "$like" = "o" } } })]`)).
		fails("apply").
		Has("did not explain serves[0]", "Invalid operator: $like")
	equal(t, e.Rev("/orders/_design/main"), rev)
	equal(t, e.Designs("orders"), []string{"_design/main"})
	e.config(index(`fields = ["type"]`, servesInDoubt)).ok("plan", "-detailed-exitcode", "-refresh=false")

	e.config(index(`fields = ["total"]`, servesInDoubt, `exempt = { unindexed_query = "It is rare." }`,
		`rollout = "immediate"`)).converge().Has("Queries on them wait")
	equal(t, e.Sent("/_view/"), 0)
}

func TestSeriesStagesAndConfirmsItsIndexes(t *testing.T) {
	e := newEstate(t)
	series := func(attributes ...string) string {
		return clock + events(force, "indexes = {\nmain = {\n"+strings.Join(attributes, "\n")+"\n}\n}")
	}
	const member = "events_2020_01"
	const live = "/" + member + "/_design/main"
	e.at("2020-01-01").config(series(`fields = ["type"]`, servesInDoubt)).ok("apply")
	e.WithData(member)
	rev := e.Rev(live)

	e.config(series(`fields = ["total"]`, servesInDoubt)).
		fails("apply").
		Has("[unindexed_query]", "but not the new one")
	e.config(series(`fields = ["type"]`, servesInDoubt)).settled()

	const wider = `json = jsonencode({ index = { fields = ["type", "total"] } })`
	const serves = `serves = [jsonencode(` + byTypeAndTotal + `)]`
	e.Proxy.Use(testenv.On(`/_view/`, e.KillProvider))
	e.config(series(wider, serves)).fails("apply").Has("built aside")
	equal(t, e.Rev(live), rev)
	equal(t, chosenIndex(e, member, byTypeAndTotal), "_design/main [map[type:asc]]")
	signature := indexSignature(e, live+stagedSuffix)

	e.Proxy.Use()
	e.converge().Has("staged copy left from a rollout")
	equal(t, indexSignature(e, live), signature)
	equal(t, chosenIndex(e, member, byTypeAndTotal), "_design/main [map[type:asc] map[total:asc]]")

	e.Proxy.Use(testenv.On(`/_view/`, e.KillProvider))
	e.config(series(`fields = ["note"]`)).fails("apply")
	e.Proxy.Use()
	e.config(clock, events(force)).converge()
	for _, name := range e.Databases() {
		equal(t, e.Designs(name), []string{})
	}
}

func TestQueryPlan(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /orders?partitioned=true")
	e.Do("POST /orders/_index", `{"ddoc":"shared","name":"main","index":{"fields":["type","total"]}}`)
	e.config(`
		data "cloudant_query_plan" "each" {
			for_each = {
				indexed = { partition = "p", query = jsonencode({ selector = { type = "order" }, sort = ["total"] }) }
				scan    = { partition = null, query = jsonencode({ selector = { type = "order", total = 5 } }) }
				refused = { partition = "p", query = jsonencode({ selector = {}, sort = ["note"] }) }
			}
			database  = "orders"
			partition = each.value.partition
			query     = each.value.query
		}
		output "plans" {
			value = { for name, plan in data.cloudant_query_plan.each : name => [
				plan.uses_index, plan.design_document, plan.index, plan.type, plan.fields,
				plan.refusal != null, try(jsondecode(plan.json).dbname, null),
			] }
		}`).ok("apply")
	// A newer server explains even a query that it would refuse.
	var explained any
	if e.Status("POST /orders/_partition/p/_explain", `{"selector":{},"sort":["note"]}`) == http.StatusOK {
		explained = "orders"
	}
	equal(t, e.output("plans"), object{
		"indexed": []any{true, "shared", "main", "json", []string{"type", "total"}, false, "orders"},
		"scan":    []any{false, nil, "_all_docs", "special", []string{"_id"}, false, "orders"},
		"refused": []any{false, nil, nil, nil, []string{}, true, explained},
	})
}

func TestAScanningQueryIsAWarning(t *testing.T) {
	e := newEstate(t)
	const serves = `serves = [jsonencode({ selector = { type = { "$in" = ["order"] } } })]`
	index := func(attributes ...string) string {
		return orders() + block("index", "main", append(attributes, inOrders, `name = "main"`, `fields = ["type"]`, serves)...)
	}
	e.config(index()).converge().Has("[scanning_query]", `the query tests "type" with "$in"`)
	e.config(events(`indexes = { main = { fields = ["type"], ` + serves + ` } }`)).ok("validate").Has("[scanning_query]")
	e.config(index(`exempt = { scanning_query = "It is small." }`)).converge().Lacks("[scanning_query]")
}

func TestTheServerIsAskedInTheQuerysOwnSpellingOfUseIndex(t *testing.T) {
	e := newEstate(t)
	e.config(orders(), block("index", "main", inOrders, `name = "main"`, `fields = ["type"]`,
		`partial_filter_selector = jsonencode({ open = true })`,
		`serves = [jsonencode({ selector = { type = "order" }, use_index = "_design/main/main" })]`,
	)).ok("validate")

	e.Do("PUT /probe")
	e.Do("POST /probe/_index", `{"ddoc":"d","name":"i","index":{"fields":["a"],"partial_filter_selector":{"b":1}}}`)
	if e.Do("POST /probe/_explain", `{"selector":{"a":1},"use_index":"_design/d/i"}`)["index"].(object)["name"] != "i" {
		e.fails("apply").Has("[unindexed_query]")
	}
	e.Proxy.Use(testenv.SplitsUseIndex)
	e.converge()
}

func TestAnEleventhPartitionedIndexIsRefusedOnCloudant(t *testing.T) {
	e := newEstate(t)
	estate := func(count int, attributes ...string) *estate {
		indexes := block("index", "each", inOrders, fmt.Sprintf("count = %d", count), `name = "i${count.index}"`, `fields = ["type"]`)
		return e.config(orders(`partitioned = true`), reports(totalsView), indexes, strings.Join(attributes, "\n"))
	}
	const refusal = `"orders" would have 11 partitioned indexes, and Cloudant allows 10`
	estate(10).ok("plan") // CouchDB has no limit
	e.Proxy.Use(testenv.Gen1)
	e.fails("plan").Has(refusal)
	estate(9).converge()

	estate(10).fails("plan").Has(refusal)
	last := func(attributes ...string) string {
		return block("index", "last", append(attributes, inOrders, `name = "last"`, `fields = ["total"]`)...)
	}
	estate(9, last(`partitioned = false`)).converge()
	estate(9, last(`partitioned = true`)).fails("plan").Has(refusal)
}
