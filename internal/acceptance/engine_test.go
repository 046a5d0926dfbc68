package acceptance

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	normalizingValidator = `function (doc) { if (doc.name) doc.name.normalize('NFC'); }`
	sortingMap           = `function (doc) { emit([doc.user, doc.type].sort(function (a, b) { return a.localeCompare(b); })); }`
	// hiddenNormalizeMap does not spell what it uses, so only running it tells.
	hiddenNormalizeMap = `function (doc) { if (doc.type === 'order') emit(doc.user['normal' + 'ize']()); }`
)

func globalDesign(fields string) string { return `{"options":{"partitioned":false},` + fields + `}` }

func validatorOnly(source string) string {
	return globalDesign(fmt.Sprintf(`"validate_doc_update":%q`, source))
}

func TestAFunctionIsWrittenOnlyIfTheServerRunsIt(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /orders?partitioned=true")
	refused := 0
	for n, statement := range []string{
		`doc?.a`,
		`doc.a ?? 1`,
		`var b = { ...doc }`,
		`try { doc.a; } catch { }`,
		`doc.a ||= 1`,
		`var n = 10n`,
		`var n = 1_000`,
		`class A { b = 1; }`,
		`[doc].findLast(Boolean)`,
		`Object.groupBy([doc], Boolean)`,
		`doc._id.normalize()`,
		`new Uint8Array(1)`,
		`eval('1')`,
		`btoa(doc._id)`,
		`doc._id.toLowercase()`,
		`new RegExp('^[a-z_-.]+$').test(doc._id)`,
		`if (doc._id.noSuchMethod) doc._id.noSuchMethod()`,
		`if (typeof console !== 'undefined') console.log`,
		`var own = { tidy: function () {} }; own.tidy()`,
	} {
		source := "function (doc) { " + statement + "; }"
		validatorErr := e.deploy("orders", validatorOnly(source), nil)
		filterErr := e.deploy("orders", globalDesign(fmt.Sprintf(`"filters":{"f":%q}`, source)), nil)
		if e.Runs(statement) {
			check(t, validatorErr)
			check(t, filterErr)
		} else {
			refused++
			e.refusal(validatorErr).Has("the validate_doc_update of", "writes to the database would fail", "Nothing was written")
			e.refusal(filterErr).Has(`the filter "f" of`)
		}
		e.Do(fmt.Sprintf("PUT /orders/p:%d", n), "{}")
	}
	equal(t, refused >= 3, true)
	equal(t, e.Designs("orders"), []string{"_design/reports"})
}

func TestModulesAreHeldToTheServersEngineToo(t *testing.T) {
	e := newEstate(t)
	e.Proxy.Use(testenv.WithoutSpiderMonkey)
	e.Do("PUT /orders")
	requiring := func(module string) string {
		const validator = "var text = require('lib/text');\nfunction (doc) { text.normalize(doc._id); }"
		return globalDesign(fmt.Sprintf(`"lib":{"text":%q},"validate_doc_update":%q`, module, validator))
	}
	check(t, e.deploy("orders", requiring(`exports.normalize = function (s) { return s.trim(); };`), nil))
	e.refusal(e.deploy("orders", requiring(`exports.normalize = function (s) { return s.normalize(); };`), nil)).Has("uses normalize")
	e.refusal(e.deploy("orders", requiring(`exports.normalize = function (s) { return /[z-a]/.test(s); };`), nil)).
		Has("uses the regular expression /[z-a]/")
	e.Do("PUT /orders/a", "{}")
}

func TestWhatTheEngineLacksDoesNotGoLive(t *testing.T) {
	e := newEstate(t)
	e.Proxy.Use(testenv.WithoutSpiderMonkey)
	e.Do("PUT /orders")
	e.withOrders("orders", 4, 1)

	// The imitation does what the server is known to.
	status, _, err := (&testenv.CouchDB{URL: e.Proxy.URL}).
		Send(t.Context(), e.Server.Admin(), "PUT /orders/_design/bare", []byte(validatorOnly(normalizingValidator)))
	check(t, err)
	equal(t, status, http.StatusCreated)
	e.Eventually("writes fail", func() bool { return e.Status("POST /orders", `{"name":"a"}`) == http.StatusInternalServerError })
	e.Remove("/orders/_design/bare")

	e.refusal(e.deploy("orders", validatorOnly(normalizingValidator), nil)).Has("uses normalize, which this server's")
	e.refusal(e.deploy("orders", mapOnly(sortingMap), new(0.0))).Has(`map function of view "by_user"`, "uses localeCompare")
	e.refusal(e.deploy("orders", mapOnly(`function (doc) { /(.)/.test(doc._id); emit(RegExp.$1); }`), nil)).Has("uses RegExp.$1")
	e.refusal(e.deploy("orders", mapOnly(hiddenNormalizeMap), nil)).Has(`the new view "by_user"`, "it throws in the server's")
	equal(t, e.Designs("orders"), []string{})

	check(t, e.deploy("orders", mapOnly(`function (doc) { emit(doc.refund.id); }`), nil))
}

func TestWhatQuickJSDroppedIsAnErrorOnlyThereAndOnlyWhenItChanges(t *testing.T) {
	e := newEstate(t)
	const matching = `function (doc) { /(.)/.test(doc._id); emit(RegExp.$1); }`
	validator := `validate_doc_update = "` + normalizingValidator + `"`
	series := func(source string) string {
		return events(`design_documents = { reports = { ` + byUser(source) + ` } }`)
	}
	e.at("2020-01-01").config(clock, orders(), reports(byUser(sortingMap), validator)).
		ok("validate", "-json").
		Has("[deprecated_feature]", "uses localeCompare", "uses normalize")

	// These were applied while the server still had its old engine.
	e.config(clock, orders(), reports(byUser(byUserMap)), series(byUserMap)).ok("apply")
	for _, database := range e.Databases() {
		e.Edit("/"+database+"/_design/reports", object{"views": object{"by_user": object{"map": matching}}})
	}
	e.config(clock, orders(), reports(byUser(matching)), series(matching))
	state := strings.ReplaceAll(e.ok("state", "pull").Text, byUserMap, matching)
	e.file("terraform.tfstate", state)

	e.Proxy.Use(testenv.QuickJS)
	e.at("2020-02-01").converge().Has("[deprecated_feature]")
	equal(t, e.Designs("events_2020_03"), []string{"_design/reports"})
	e.config(clock, orders(), reports(byUser(matching), `filters = { all = "function () { return true; }" }`), series(matching)).converge()

	const waiver = `exempt = { deprecated_feature = "It is old." }`
	copied := `extra_json = jsonencode({ views = { by_user = { dbcopy = "totals" } } })`
	e.config(clock, orders(), reports(byUser(matching), validator, copied, waiver), series(sortingMap)).fails("plan").Has(
		"validate_doc_update uses normalize, which this server's QuickJS engine does not have",
		`_design/reports: The map function of view "by_user" uses localeCompare`,
		"uses dbcopy, which this server no longer has",
	).Lacks("uses RegExp.$1, which this server's")
}

func TestANewMapThatThrowsOnEverySampleIsReported(t *testing.T) {
	e := newEstate(t)
	e.at("2020-01-01").config(clock, orders()).ok("apply")
	e.withOrders("orders", 4, 0)
	e.Do("PUT /events_2020_01")
	e.withOrders("events_2020_01", 3, 0)

	adopting := events(`adopt_existing = true`, `design_documents = { reports = { `+byUser(typoMap)+` } }`)
	e.config(clock, orders(), reports(byUser(typoMap)), adopting).ok("plan", "-json").
		Has("throws on 4 of 4 sampled documents", "throws on 3 of 3 sampled documents")

	// The sample runs in an engine like the server's.
	e.Proxy.Use(testenv.QuickJS)
	e.config(clock, orders(), reports(byUser(hiddenNormalizeMap))).fails("apply").
		Has("throws on 4 of 4 sampled documents: TypeError", "has no rows")
	equal(t, e.Designs("orders"), []string{})
}

func TestAReducerWithTextAfterItsNameIsImportedWithNoWrite(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	e.Do("PUT "+reportsPath, fmt.Sprintf(`{"views":{"a":{"map":%[1]q,"reduce":"_count;"},"b":{"map":%[1]q,"reduce":"_summary"}}}`, totalsMap))
	e.config(`import {
  provider = cloudant
  to       = cloudant_design_document.reports
  id       = "orders:reports"
}`).ok("plan", "-generate-config-out=generated.tf").Has(`"_count;"`, `"_sum"`).Lacks("custom_reduce")
	e.Writes()
	e.config(importBlock("cloudant_design_document.reports", "orders:reports")).converge()
	equal(t, e.Writes(), []string{})
}
