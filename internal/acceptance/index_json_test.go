package acceptance

import (
	"fmt"
	"strings"
	"testing"
)

func TestIndexesKeptAsRequests(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	const owner = `{"index":{"fields":["docType","owner"]},"ddoc":"indexOwnerDoc", "name":"indexOwner","type":"json"}`
	e.Do("POST /orders/_index", owner)
	e.file("indexes/owner.json", owner)
	e.file("indexes/size.json", `{"index":{"fields":[{"size":"desc"}],"partial_filter_selector":{"a":1}},"name":"size"}`)
	rev := e.Rev("/orders/_design/indexOwnerDoc")
	e.config(block("index", "each",
		`for_each = fileset(path.module, "indexes/*.json")`,
		`database = "orders"`,
		`json = file(each.key)`,
	)).converge().Has(`design_document = "indexOwnerDoc"`, "2 added")
	equal(t, e.Designs("orders"), []string{"_design/indexOwnerDoc", "_design/size"})

	e.file("indexes/owner.json", "\uFEFF{\r\n\t\"type\": \"json\", \"name\": \"indexOwner\",\r\n"+
		"\t\"ddoc\": \"_design/indexOwnerDoc\", \"index\": {\"fields\": [{\"docType\": \"asc\"}, \"owner\"]}\r\n}\r\n")
	e.settled()
	equal(t, e.Rev("/orders/_design/indexOwnerDoc"), rev)

	e.Do("POST /orders/_index", strings.Replace(owner, "docType", "byHand", 1))
	e.file("indexes/size.json", `{"index":{"fields":["size"]},"name":"size","ddoc":"sizes"}`)
	e.converge().Has(`"byHand"`, "# forces replacement", "1 added, 1 changed, 1 destroyed")
	equal(t, e.Designs("orders"), []string{"_design/indexOwnerDoc", "_design/sizes"})
	equal(t, chosenIndex(e, "orders", `{"selector":{"docType":1,"owner":1}}`),
		"_design/indexOwnerDoc [map[docType:asc] map[owner:asc]]")
}

func TestMisplacedIndexRequestsFailValidation(t *testing.T) {
	index := func(name string, attributes ...string) string {
		return block("index", name, append(attributes, `database = "orders"`)...)
	}
	const request = `json = jsonencode({ index = { fields = ["a"] }, ddoc = "d", name = "i", partitioned = false })`
	offline(t).config(
		index("nameless", `json = jsonencode({ index = { fields = ["a"] } })`),
		index("twice", request, `name = "j"`, `design_document = "e"`, `fields = ["b"]`, `partitioned = true`),
		index("design", `json = jsonencode({ views = {} })`),
		events(`indexes = { other = { `+request+` } }`),
	).fails("validate").Has(
		"The index needs a name",
		`It is "j", but json has "i"`,
		`It is "e", but json has "d"`,
		"It is true, but json has false",
		"It cannot be set beside json",
		"it looks like a design document",
		`in a series the key "other" names both`,
	)
}

func TestIndexThatTheServerNamedIsNotBuiltTwice(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	named := func(request string) string {
		return strings.TrimPrefix(e.Do("POST /orders/_index", request)["id"].(string), "_design/")
	}
	byType := named(`{"name":"by_type","index":{"fields":[{"type":"asc"}]}}`)
	unnamed := named(`{"index":{"fields":["total"]}}`)
	index := func(field string) string {
		return block("index", field, `database = "orders"`, `name = "by_`+field+`"`, `fields = ["`+field+`"]`)
	}
	id := "orders:" + byType + ":by_type"

	e.config(index("type"), index("total")).ok("plan").Has(
		"Apply will not take over", fmt.Sprintf("id = %q", id),
		"Apply will build a second copy", fmt.Sprintf(`id = "orders:%s:%[1]s"`, unnamed))
	e.config(index("type")).fails("apply").Has("Cannot create index", fmt.Sprintf("id = %q", id))
	e.config(index("type"), importBlock("cloudant_index.type", id)).converge().Has("1 imported, 0 added, 0 changed")
	equal(t, e.Writes(), []string{})
}

func TestAnyIndexImportsWithNoWrite(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	for name, definition := range map[string]string{
		"empty":    `{"fields":[]}`,
		"repeated": `{"fields":[{"a":"desc"},{"a":"desc"}],"partial_filter_selector":{}}`,
	} {
		e.Do("POST /orders/_index", `{"ddoc":"`+name+`","name":"i","index":`+definition+`}`)
	}
	// These are as a server with search stores them, or as people write them by hand.
	for name, body := range map[string]string{
		"handmade": `"views":{"i":{"map":{"fields":{"z":"asc","a":"asc"},"selector":{"kind":{"$eq":"kept"}}},"options":{}}}`,
		"perfield": `"indexes":{"i":{"index":{"default_analyzer":{"name":"perfield","fields":{"a":"german"}},` +
			`"default_field":{},"selector":{},"fields":"all_fields","index_array_lengths":true}}}`,
		"twotypes": `"indexes":{"i":{"index":{"fields":[{"name":"a","type":"string"},{"name":"a","type":"number"}]}}}`,
		"nouveau":  `"nouveau":{"i":{"index":{"fields":[{"name":"a","type":"text"}]}}}`,
	} {
		e.Do("PUT /orders/_design/"+name, `{"language":"query",`+body+`}`)
	}
	var imports string
	for _, id := range e.Designs("orders") {
		name := strings.TrimPrefix(id, "_design/")
		imports += importBlock("cloudant_index."+name, "orders:"+name+":i")
	}

	withProvider := strings.ReplaceAll(imports, "{", "{\n provider = cloudant")
	e.config(`provider "cloudant" {}`, withProvider).ok("plan", "-generate-config-out=generated.tf")
	e.generated().Has(`"$eq" = "kept"`, `a = "german"`, `type = "number"`, `type = "nouveau"`, "fields = []")
	e.config(`provider "cloudant" {}`, imports).converge().Has("6 imported, 0 added, 0 changed")
	equal(t, e.Writes(), []string{})

	e.file("generated.tf", "")
	e.config(block("index", "twotypes", `database = "orders"`, `name = "i"`, `type = "text"`, `fields = ["a"]`)).
		ok("plan", "-target=cloudant_index.twotypes").
		Has("- json", `type = "number"`, "1 to change")
}

func TestIndexRequestThatIsKnownOnlyAtApply(t *testing.T) {
	e := newEstate(t)
	late := func(field string) string {
		const whole = `json = terraform_data.request.output`
		return `resource "terraform_data" "request" {
			input = jsonencode({ index = { fields = [{ ` + field + ` = "desc" }] }, name = "late" })
		}
		` + orders() + block("index", "late", inOrders, whole) + events(`indexes = { late = { `+whole+` } }`)
	}
	e.config(late("a")).ok("apply")
	e.config(late("b")).converge().Has("0 added, 3 changed, 0 destroyed")
	rev := e.Rev("/orders/_design/late")

	const typed = "fields = [\"b\"]\ndirection = \"desc\"\n"
	e.config(orders(), block("index", "late", inOrders, `name = "late"`, typed),
		events("indexes = { late = {\n"+typed+"} }")).converge()
	equal(t, e.Rev("/orders/_design/late"), rev)
}
