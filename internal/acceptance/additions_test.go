package acceptance

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/testenv"
)

// searchable writes a design document with one view, and a Nouveau index for each name.
func searchable(view string, indexes ...string) string {
	var members []string
	for _, name := range indexes {
		members = append(members, fmt.Sprintf(`%s = { index = "function (doc) { index('text', '%[1]s', doc.type); }" }`, name))
	}
	return fmt.Sprintf(`json = jsonencode({ views = { %s = { map = %q } }, nouveau = { %s } })`,
		view, totalsMap, strings.Join(members, ", "))
}

// fieldOfEach returns a field of each of a stored design document's indexes of one kind.
func (e *estate) fieldOfEach(database, kind, field string) object {
	e.T.Helper()
	found := object{}
	indexes, _ := e.Do("GET /" + database + "/_design/reports")[kind].(object)
	for name, index := range indexes {
		found[name] = index.(object)[field]
	}
	return found
}

func TestWhatTheServerAddsIsNoDriftAndIsKept(t *testing.T) {
	e := newEstate(t)
	// No release of the provider knows the second.
	e.Proxy.Use(testenv.LuceneVersion, testenv.AddsToIndexes("views", "engine", jsonvalue.NewString("v2")))
	estate := func(content string) *estate {
		return e.config(clock, orders(), reports(content), events(`design_documents = { reports = { `+content+` } }`))
	}
	expect := func(views, nouveau object) {
		t.Helper()
		for _, database := range e.Databases() {
			equal(t, e.Designs(database), []string{"_design/reports"})
			equal(t, e.fieldOfEach(database, "views", "engine"), views)
			equal(t, e.fieldOfEach(database, "nouveau", "lucene_version"), nouveau)
		}
	}

	e.at("2020-01-01")
	estate(searchable("totals", "a")).ok("apply")
	// One member stays empty, and so is changed with no staged copy.
	e.WithData("orders", "events_2020_01")
	e.settled()
	expect(object{"totals": "v2"}, object{"a": 10})

	estate(searchable("sums", "a", "b")).converge()
	expect(object{"sums": "v2"}, object{"a": 10, "b": 10})

	// What a person adds is still drift.
	e.Edit(reportsPath, object{"note": "by hand"})
	e.Edit("/events_2020_01/_design/reports", object{"note": "by hand"})
	e.converge().Has("by hand", "differs in note").Lacks("lucene_version", "engine", "rebuild")
	equal(t, e.Do("GET " + reportsPath)["note"], nil)
	expect(object{"sums": "v2"}, object{"a": 10, "b": 10})

	estate(searchable("sums", "b")).converge()
	expect(object{"sums": "v2"}, object{"b": 10})
}

func TestLuceneVersionIsKnownInADocumentThatOthersWrote(t *testing.T) {
	e := newEstate(t)
	e.Proxy.Use(testenv.LuceneVersion)
	e.WithData("orders")
	const index = `"index":"function (doc) { index('text', 'a', doc.type); }"`
	e.Do("PUT "+reportsPath, `{"nouveau":{"a":{`+index+`,"lucene_version":10}}}`)
	rev := e.Rev(reportsPath)

	for _, given := range []string{index, index + `,"lucene_version":10`, index} {
		e.file("design.json", `{"nouveau":{"a":{`+given+`}}}`)
		e.config(block("design_document", "r", `database = "orders"`, `name = "reports"`, `json = file("design.json")`)).converge()
		equal(t, e.Rev(reportsPath), rev)
	}
}

func TestWhatTheServerAddsToAStagedCopyGoesLive(t *testing.T) {
	e := newEstate(t)
	e.Proxy.Use(testenv.AddsToIndexes("views", "options", jsonvalue.From(object{"collation": "raw"})))
	e.WithData("orders")
	check(t, e.deploy("orders", validatorOnly(`function () {}`), nil))
	check(t, e.deploy("orders", mapOnly(totalsMap), nil))
	equal(t, e.fieldOfEach("orders", "views", "options"), object{"by_user": object{"collation": "raw"}})

	e.Writes()
	check(t, e.deploy("orders", mapOnly(totalsMap), nil))
	equal(t, e.Writes(), []string{})
}

func TestAFieldThatTheServerPutsInEveryWriteDisturbsNothing(t *testing.T) {
	a := newMove(t)
	var writes atomic.Int64
	a.Proxy.Use(testenv.On(`^PUT /[^/]+/_design/`, testenv.EditBody(func(body []byte) []byte {
		document, _ := jsonvalue.ParseObject(string(body))
		return []byte(document.With("written", jsonvalue.From(object{"number": writes.Add(1)})).String())
	})))
	estate := func(views, field, phase string) *estate {
		return a.config(clock,
			orders(force),
			reports(views),
			block("index", "main", inOrders, `name = "main"`, `fields = ["`+field+`"]`),
			block("document_rules", "rules", inOrders, `required_fields = ["`+field+`"]`),
			events(`retain = 0`, `on_expiry = "archive"`, a.archiveURL(), force, `design_documents = { reports = { `+views+` } }`),
			move(phase, fromOld, intoNew, bySource),
		)
	}
	a.at("2020-01-01")
	estate(totalsView, "type", "copy").ok("apply")
	a.WithData("orders", "events_2020_01", "events_2020_02")
	a.settled()

	a.at("2020-02-01")
	estate(countsView, "total", "cutover").converge()
	equal(t, a.Designs("orders"), []string{"_design/document-rules", "_design/main", "_design/reports"})
	a.ok("destroy")
	equal(t, a.Databases(), []string{"new", "old"})
	equal(t, a.Designs("old"), []string{})
}
