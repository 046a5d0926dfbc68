package acceptance

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/rollout"
	"terraform-provider-cloudant/internal/testenv"
)

const (
	byUserMap = `function (doc) { if (doc.type === 'order') emit(doc.user.toLowerCase(), 1); }`
	typoMap   = `function (doc) { if (doc.type === 'order') emit(doc.usr.toLowerCase(), 1); }`
	// A quarter of the orders are paid.
	paidMap = `function (doc) { if (doc.paid) emit(doc.user.toLowerCase(), 1); }`
)

func byUser(source string) string { return `views = { by_user = { map = "` + source + `" } }` }

// withOrders puts orders among documents of other types, which come before and after them by id and by time.
func (e *estate) withOrders(database string, orders, others int) {
	e.T.Helper()
	for _, kind := range []struct {
		name  string
		count int
	}{{"account", others}, {"order", orders}, {"product", others}} {
		documents := make([]string, kind.count)
		for n := range documents {
			documents[n] = fmt.Sprintf(`{"_id":"%s%03d:1","type":%[1]q,"user":"Confidential","paid":%[3]t}`,
				kind.name, n, kind.name == "order" && n%4 == 0)
		}
		e.Do("POST /"+database+"/_bulk_docs", `{"docs":[`+strings.Join(documents, ",")+`]}`)
	}
}

func (e *estate) rowsOf(database string) any {
	e.T.Helper()
	return e.Do("GET /" + database + "/_design/reports/_view/by_user?limit=0")["total_rows"]
}

// freshClient returns one that has read nothing, as at the start of a plan or an apply.
func (e *estate) freshClient() *cloudant.Client {
	e.T.Helper()
	client, err := cloudant.New(cloudant.Settings{URL: e.Proxy.URL, Username: e.Server.Username, Password: e.Server.Password})
	check(e.T, err)
	return client
}

// deploy rolls _design/reports out as an apply does.
func (e *estate) deploy(database, body string, minRowRatio *float64) error {
	e.T.Helper()
	desired, err := designdoc.Parse(body)
	check(e.T, err)
	deployment := rollout.Deployment{
		Database: database,
		Name:     "reports",
		Desired:  desired,
		Staged:   true,
		Checks:   rollout.Checks{MinRowRatio: minRowRatio},
	}
	_, err = deployment.Apply(e.T.Context(), e.freshClient())
	return err
}

// refusal returns the text of an error that must be there.
func (e *estate) refusal(err error) printed {
	e.T.Helper()
	if err == nil {
		e.T.Fatal("it should have been refused")
	}
	return printed{T: e.T, Text: err.Error()}
}

func mapOnly(source string) string { return fmt.Sprintf(`{"views":{"by_user":{"map":%q}}}`, source) }

func TestAMapThatLosesRowsDoesNotGoLive(t *testing.T) {
	e := newEstate(t)
	e.config(orders(), reports(byUser(byUserMap))).ok("apply")
	e.withOrders("orders", 40, 300)
	equal(t, e.rowsOf("orders"), 40)
	rev := e.Rev(reportsPath)

	e.Proxy.Requests()
	e.config(orders(), reports(byUser(typoMap))).ok("plan", "-out=plan").
		Has("A changed map throws", "throws on 40 of", `TypeError on "order000:1"`, "Of the 40 that have rows now, 40 would have none").
		Lacks("Confidential", "confidential")
	equal(t, e.Sent("include_docs=true&limit"), 2)
	e.fails("apply", "plan").
		Has("gives 0 rows where the live one has 40", "it throws TypeError", "min_row_ratio = 0").
		Lacks("onfidential")
	equal(t, e.Rev(reportsPath), rev)
	equal(t, e.Designs("orders"), []string{"_design/reports"})
	e.config(orders(), reports(byUser(byUserMap))).ok("plan", "-detailed-exitcode", "-refresh=false")
	e.Proxy.Requests()
	e.settled()
	equal(t, e.Sent("include_docs=true&limit"), 0)

	e.config(orders(), reports(byUser(paidMap), `min_row_ratio = 0.9`)).fails("apply").Has(
		"emits nothing for 30 of the 40 sampled documents",
		"gives 10 rows where the live one has 40, which is less than min_row_ratio = 0.9",
	)
	equal(t, e.rowsOf("orders"), 40)
	e.config(orders(), reports(byUser(paidMap), `min_row_ratio = 0.25`)).converge()
	equal(t, e.rowsOf("orders"), 10)

	e.config(orders(), reports(byUser(paidMap), `min_row_ratio = 0.5`, `rollout = "immediate"`)).
		fails("validate").
		Has("Invalid min_row_ratio", "remove one of the two")
}

func TestStatsOverStringsIsExplained(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /orders")
	e.withOrders("orders", 4, 1)
	const stats = `{"views":{"by_user":{"map":"function (doc) { emit(1, doc.user); }","reduce":"_stats"}}}`
	e.refusal(e.deploy("orders", stats, nil)).
		Has(`_stats takes only numbers, and the map of view "by_user" emits something else`).
		Lacks("timeouts", "67,111,110") // the server's reason has the value's bytes
	equal(t, e.Designs("orders"), []string{})

	// A live view in that state does not stand in the way of its repair.
	e.Do("PUT "+reportsPath, stats)
	check(t, e.deploy("orders", mapOnly(`function (doc) {}`), nil))
}

func TestNoMemberSwitchesUnlessAllPass(t *testing.T) {
	e := newEstate(t)
	series := func(content string, more ...string) string {
		return clock + events(append(more, `start = "2020-01-01"`, `design_documents = { reports = { `+content+` } }`)...)
	}
	e.at("2020-04-01").config(series(byUser(byUserMap))).ok("apply")
	for _, name := range []string{"events_2020_01", "events_2020_03", "events_2020_04"} {
		e.withOrders(name, 8, 60)
	}
	revisions := func() (all []string) {
		for _, name := range e.Databases()[:5] {
			equal(t, e.Designs(name), []string{"_design/reports"})
			all = append(all, e.Rev("/"+name+"/_design/reports"))
		}
		return all
	}
	before := revisions()

	e.Proxy.Requests()
	e.config(series(byUser(typoMap))).ok("plan").Has("A changed map throws", `_design/reports in "events_2020_0`)
	equal(t, e.Sent("include_docs=true&limit"), 4)

	// Only a member in the middle has documents that this map fails on.
	e.Do("PUT /events_2020_02/old", `{"type":"order","user":"ann"}`)
	const newerMap = `function (doc) { if (doc.type === 'order') emit(doc.paid.toString()); }`
	e.at("2020-05-01").config(series(byUser(newerMap))).fails("apply").
		Has(`_design/reports in "events_2020_02" gives 0 rows where the live one has 1`)
	equal(t, revisions(), before)
	e.config(series(byUser(byUserMap))).settled() // June was made, with the map that the others have

	e.config(series(byUser(paidMap), `min_row_ratio = 0.2`)).fails("apply").Has("less than min_row_ratio = 0.2")
	e.config(series(byUser(byUserMap)+`, validate_doc_update = "function (doc) { doc.a.noSuchMethod(); }"`)).
		fails("apply").
		Has("validate_doc_update", "uses noSuchMethod")
	equal(t, revisions(), before)

	e.config(series(byUser(paidMap)+", min_row_ratio = 0", `min_row_ratio = 0.2`)).converge()
	equal(t, e.rowsOf("events_2020_04"), 2)
	equal(t, e.Designs("events_2020_04"), []string{"_design/reports"})
}

func TestAReducerThatTheServerLacksIsRefusedAtPlan(t *testing.T) {
	e := newEstate(t)
	const latest = `views = { latest = { map = "` + totalsMap + `", reduce = "_last" } }`
	e.config(orders(), reports(latest), events(`design_documents = { audit = { `+strings.Replace(latest, "_last", "_top_3", 1)+` } }`))
	if e.TakesView(object{"map": totalsMap, "reduce": "_last"}) {
		e.ok("plan")
		e.Proxy.Use(testenv.On(`^GET /$`, testenv.Rewrite(func(status int, body []byte) (int, []byte) {
			return status, regexp.MustCompile(`"version":"[^"]*"`).ReplaceAll(body, []byte(`"version":"3.4.3"`))
		})))
	}
	e.fails("plan").Has(`has the reduce "_last", which needs Cloudant or CouchDB 3.5`, `has the reduce "_top_3"`)
	e.Proxy.Use(testenv.Gen1)
	e.ok("plan")
}

// The test server has neither kind of search, so the proxy answers for the index.
func TestSearchIsAskedOnGen2AndNouveauWhereItIsListed(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	searching := func(field string, version int) string {
		return fmt.Sprintf(`{%q:{"text":{"index":"function (doc) { index('v', %d); }"}}}`, field, version)
	}

	e.Proxy.Use(testenv.Gen2, testenv.On(`/_search/`, testenv.Reply(200, `{"rows":[]}`)))
	check(t, e.deploy("orders", searching("indexes", 1), nil))
	equal(t, e.Sent("staged/_search/text"), 1)

	check(t, e.deploy("orders", searching("nouveau", 1), nil))
	equal(t, e.Sent("/_nouveau/"), 0)
	e.Proxy.Use(
		testenv.WithFeature("nouveau"),
		testenv.On(`staged/_nouveau/`, testenv.Times(2, testenv.Reply(504, "timeout"))),
		testenv.On(`/_nouveau/`, testenv.Reply(200, `{"total_hits":0,"hits":[]}`)),
	)
	check(t, e.deploy("orders", searching("nouveau", 2), nil))
	equal(t, e.Sent("staged/_nouveau/text"), 3)
	equal(t, e.Designs("orders"), []string{"_design/reports"})
}

func TestInlineAttachmentsSettle(t *testing.T) {
	e := newEstate(t)
	page := func(text string) string {
		return `json = jsonencode({ _attachments = {
			"index.html" = { content_type = "text/html", data = base64encode("` + text + `") }
			"logo"       = { data = base64encode("bytes") }
		} })`
	}
	e.config(orders(), reports(page("one")), events(`design_documents = { site = { `+page("one")+` } }`)).ok("apply")
	e.WithData(e.Databases()...)
	e.Edit("/orders/p:kept", object{"total": 6})
	e.settled()

	e.Edit(reportsPath, object{"_attachments": object{"index.html": object{"content_type": "text/html", "data": "dHdv"}}})
	e.converge().Has("1 changed")
	stored := e.Do("GET " + reportsPath + "?attachments=true")["_attachments"].(object)
	equal(t, stored["index.html"].(object)["data"], "b25l")
	equal(t, len(stored), 2)
}
