package acceptance

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

const fromFolder = `json = provider::cloudant::design_document({ for name in fileset("app", "**") : name => file("app/${name}") })`

func TestAFolderOfFilesIsAppliedAndSettles(t *testing.T) {
	e := newEstate(t)
	files := map[string]string{
		"_id":                     "_design/reports\n",
		"views/totals/map.js":     "function (doc) {\n  // !code vendor/total.js\n  emit(doc.type, total(doc));\n}\n",
		"views/totals/reduce.js":  "_sum\n",
		"views/types.json":        `{"map": ["function (doc) { // by type", "  emit(doc.type);", "}"]}`,
		"vendor/total.js":         "function total(doc) { return doc.total; }\n",
		"filters/orders.js":       "function (doc) { return doc.type === require('filters/lib/rule').type; }\n",
		"filters/lib/rule.js":     "exports.type = 'order';\n",
		"_attachments/index.html": "<p>one</p>\n",
		".DS_Store":               "",
	}
	for name, text := range files {
		e.file("app/"+name, text)
	}
	e.config(orders(force), reports(fromFolder)).converge().Lacks("Warning")

	e.Do("PUT /orders/a", `{"type":"order","total":5}`)
	equal(t, e.Do("GET /orders/_design/reports/_view/totals")["rows"], []object{{"key": nil, "value": 5}})
	equal(t, e.IDs("/orders/_design/reports/_view/types"), []string{"a"})
	equal(t, len(e.Do("GET /orders/_changes?filter=reports/orders")["results"].([]any)), 1)

	for name, text := range files {
		e.file("app/"+name, "\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n"))
	}
	e.settled()

	// The length stays, and the server's digest of a text is not that of its bytes.
	e.file("app/_attachments/index.html", "<p>two</p>\n")
	e.converge()
	page := e.Do("GET /orders/_design/reports?attachments=true")["_attachments"].(object)["index.html"].(object)
	equal(t, page["data"], base64.StdEncoding.EncodeToString([]byte("<p>two</p>\n")))
}

func TestArraysOfLinesAreJoined(t *testing.T) {
	e := newEstate(t)
	e.file("reports.json", `{
		"views": {"totals": {"map": ["function (doc) { // every type", "  emit(doc.type, doc.total);", "}"], "reduce": "_sum"}},
		"validate_doc_update": ["function (doc) {", "  if (!doc.type) throw { forbidden: 'no type' };", "}"]
	}`)
	const content = `json = file("reports.json")`
	e.config(
		orders(force),
		reports(content),
		events(`design_documents = { reports = { `+content+` } }`, force),
	).converge()

	for _, database := range e.Databases() {
		equal(t, e.Status("PUT /"+database+"/a", `{}`), 403)
		e.Do("PUT /"+database+"/a", `{"type":"order","total":5}`)
		equal(t, e.Do("GET /" + database + "/_design/reports/_view/totals")["rows"], []object{{"key": nil, "value": 5}})
	}
}

func TestAnOldDesignDocumentImportsWithAShortWarning(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	e.Do("PUT /orders/_design/reports", asValue(t, object{
		"lists":        object{"table": "function (head, req) { send('<table>' }"},
		"templates":    object{"page": strings.Repeat("filler ", 16_000)},
		"indexes":      []any{},
		"views":        object{"": object{"map": totalsMap}},
		"_attachments": object{"index.html": object{"content_type": "text/html", "data": "aGk="}},
	}).String())
	imports := importBlock("cloudant_design_document.reports", "orders:reports")

	e.config(`provider "cloudant" {}`, imports).ok("plan", "-generate-config-out=generated.tf")
	e.ok("apply").Has("1 imported, 0 added, 0 changed")
	e.settled().
		Has("[unusable_part]: indexes in reports", "[unusable_part]: lists.table in reports", "It is in extra_json").
		Lacks("filler")
	equal(t, e.Writes(), []string{})
}

func TestOfflineFunctionsTakeAndGiveTerraformValues(t *testing.T) {
	e := offline(t)
	e.file("design.json", "\uFEFF"+`{"lib": {"owner": "exports.role = 'owner';"}, "validate_doc_update": [
		"function (doc, old, user, security) {",
		"  if (!user.name) throw { unauthorized: 'log in' };",
		"  if (old && user.roles.indexOf(require('lib/owner').role) < 0) throw { forbidden: security.why };",
		"}"]}`+"\r\n")
	nothing := "null"
	if testenv.IsOpenTofu() {
		nothing = "{}" // it cannot pass null for a dynamic parameter
	}
	e.config(`locals {
		map       = "function (doc) { emit(doc.type, doc.total); }"
		documents = [{ _id = "1", type = "b", total = 1.5 }, { type = "B", total = 2 }, jsonencode({ type = "b", total = 3 })]
		design    = file("design.json")
	}
	output "all" { value = [
		provider::cloudant::view_rows({ map = local.map, reduce = "_sum" }, local.documents)
			== [{ key = "b", value = 4.5 }, { key = "B", value = 2 }],
		provider::cloudant::view_rows({ map = local.map, reduce = null }, local.documents)
			== [{ key = "b", value = 3 }, { id = "1", key = "b", value = 1.5 }, { key = "B", value = 2 }],
		provider::cloudant::view_rows(local.map, []) == [],
		provider::cloudant::view_rows({ map = "d => emit(require('views/lib/a/b'))" }, tolist([{}]), { a = { b = "module.exports = 7" } })
			== [{ key = 7, value = null }],
		provider::cloudant::emit("d => emit({ 'e\\u0301': 1 })", {}, tomap({})) == [{ key = { "é" = 1 }, value = null }],
		provider::cloudant::validate_document(local.design, {}, {}, { name = "ann" })
			== { allowed = true, error = null, reason = null },
		provider::cloudant::validate_document(local.design, {}, ` + nothing + `, ` + nothing + `)
			== { allowed = false, error = "unauthorized", reason = "log in" },
		provider::cloudant::validate_document(local.design, {}, { a = 1 }, { name = "ann" }, { why = "not yours" }).reason == "not yours",
		provider::cloudant::validate_document(local.design, {}, { a = 1 }, { name = "ann", roles = toset(["owner"]) }).allowed,
	] }`).ok("apply")
	equal(t, e.output("all"), []bool{true, true, true, true, true, true, true, true, true})
}

// Each of these once ended the provider, or took more memory than the cap.
func TestNoFunctionEndsTheProviderUnderAMemoryCap(t *testing.T) {
	e := offline(t).setenv(memoryCap)
	const bomb = `function () { 'x'.repeat(2 ** 34); }`
	calls := map[string]string{
		`emit("` + bomb + `", {})`: `"map" parameter: it took more than 256 MiB`,
		`view_rows({ map = "d => emit(1)", reduce = "` + bomb + `" }, [{}])`:                        "its reduce failed: it took more than 256 MiB",
		`view_rows("function () { for (var s = 'x', a = [];;) a.push(s += s.slice(-1e7)) }", [{}])`: "its map failed: it took more than 256 MiB",
		`validate_document("` + bomb + `", {}, {}, {})`:                                             "with 500, as it took more than 256 MiB",
		`emit("function () { for (var i = 0; i < 150000; i++) emit(i, i) }", {})`:                   "it emitted more than 20000 rows",
		`emit("d => emit(1, new Array(400000).fill(0))", {})`:                                       "more than 100000 JSON values",
		`emit("function () { var a = []; a.push(a); a.flat(Infinity) }", {})`:                       "nested too deeply",
		`emit("d => emit({ '\\u00e9': 1, 'e\\u0301': 2 })", {})`:                                    "differ only in Unicode normalisation",
	}
	config := []string{
		orders(),
		reports(`views = { totals = { map = "` + totalsMap + `", reduce = "` + bomb + `" } }`),
	}
	messages := []string{"[custom_reduce]"}
	for call, message := range calls {
		config = append(config, fmt.Sprintf(`output "o%d" { value = provider::cloudant::%s }`, len(config), call))
		messages = append(messages, message)
	}
	e.config(config...).fails("validate").Has(messages...).Lacks("Plugin did not respond")

	// The most that is allowed fits under the cap.
	e.config(`output "rows" {
		value = length(provider::cloudant::emit("function () { for (var i = 0; i < 20000; i++) emit([i], i) }", {}))
	}`).ok("validate")
}

func TestAPlaceFunctionCannotEndTheProvider(t *testing.T) {
	e := newEstate(t).setenv(memoryCap)
	e.WithData("old")
	e.create("new")
	e.config(block("migration", "move",
		`name = "move"`,
		`sources = ["old"]`,
		`targets = ["new"]`,
		`phase = "copy"`,
		`place = "function place(doc) { return { id: 'x'.repeat(2 ** 34) }; }"`,
	)).fails("plan").Has(`p:kept`, "it took more than 256 MiB")
}
