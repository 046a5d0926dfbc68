package acceptance

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestDocumentRulesFreezeNothingThatExists(t *testing.T) {
	e := newEstate(t)
	e.config(orders()).ok("apply")
	items := func(count int) []int { return slices.Repeat([]int{0}, count) }
	for _, id := range []string{"long", "nested", "large", "untyped", "scanned", "fine"} {
		e.Do("PUT /orders/"+id, `{"type":"a"}`)
	}
	e.Edit("/orders/long", object{"orders": items(150)})
	e.Edit("/orders/nested", object{"years": [][]int{items(1), items(150)}})
	e.Edit("/orders/large", object{"text": strings.Repeat("x", 2000)})
	e.Edit("/orders/untyped", object{"type": nil})
	e.Edit("/orders/scanned", object{"_attachments": object{"a": object{"data": "AA=="}, "b": object{"data": "AQ=="}}})

	e.config(orders(), block("document_rules", "orders", inOrders,
		`max_array_length = 100`, `max_document_bytes = 1000`, `required_fields = ["type"]`, `allow_attachments = false`,
	)).ok("apply").Has("5 of 6 sampled documents break the rules", `"large"`).Lacks("xxx")
	e.settled().Lacks("Warning")

	stub := object{"stub": true}
	for _, edit := range []struct {
		id      string
		changes object
		passes  bool
	}{
		{"long", object{"name": "Ann"}, true},
		{"long", object{"orders": items(151)}, false},
		{"long", object{"orders": items(149)}, true},
		{"long", object{"orders": items(150)}, false},
		{"long", object{"orders": items(120), "returns": items(101)}, false},
		{"nested", object{"years": [][]int{items(150), items(101)}}, false},
		{"nested", object{"years": [][]int{items(150)}}, true},
		{"large", object{"text": strings.Repeat("x", 2001)}, false},
		{"large", object{"text": strings.Repeat("y", 1999)}, true},
		{"untyped", object{"name": "Ann"}, true},
		{"fine", object{"type": nil}, false},
		{"fine", object{"orders": items(101)}, false},
		{"scanned", object{"name": "Ann"}, true},
		{"scanned", object{"_attachments": object{"a": stub, "c": object{"data": "AQ=="}}}, false},
		{"scanned", object{"_attachments": object{"a": object{"data": "Ag=="}}}, false},
		{"scanned", object{"_attachments": object{"a": stub}}, true},
	} {
		document := e.Do("GET /orders/" + edit.id)
		maps.Copy(document, edit.changes)
		if passes := e.Status("PUT /orders/"+edit.id, asValue(t, document).String()) == http.StatusCreated; passes != edit.passes {
			t.Errorf("%s, with %.80v: passes is %t", edit.id, edit.changes, passes)
		}
	}
	equal(t, e.Status("PUT /orders/scanned/a?rev="+e.Rev("/orders/scanned"), `"other"`), http.StatusForbidden)
}

func TestDocumentRulesJudgeRealWrites(t *testing.T) {
	e := newEstate(t)
	e.config(orders(`partitioned = true`), block("document_rules", "orders",
		inOrders,
		`max_document_bytes = 200`,
		`max_array_length = 2`,
		`allow_attachments = false`,
		`required_fields = ["type", "who.\"id\"); //"]`,
		`immutable_types = ["receipt"]`,
	)).converge()
	const valid = `"type":"receipt","who":{"\"id\"); //":0}`
	for body, status := range map[string]int{
		`{"type":"order"}`:                                      403,
		`{` + valid + `,"a":{"b":[[1,2,3]]}}`:                   403,
		`{` + valid + `,"a":{"b":[[1,2]]}}`:                     201,
		`{` + valid + `,"a":"` + strings.Repeat("é", 80) + `"}`: 403,
		`{` + valid + `,"a":"` + strings.Repeat("e", 80) + `"}`: 201,
		`{` + valid + `,"_attachments":{"a":{"data":"aGk="}}}`:  403,
	} {
		if got := e.Status(fmt.Sprintf("PUT /orders/p:%x", rand.Uint64()), body); got != status {
			t.Errorf("%s got %d, want %d", body, got, status)
		}
	}
	e.Do("PUT /orders/p:receipt", "{"+valid+"}")
	equal(t, e.Status("PUT /orders/p:receipt?rev="+e.Rev("/orders/p:receipt"), "{"+valid+"}"), 403)
	e.Remove("/orders/p:receipt")
	e.Do("PUT /orders/p:tombstone?new_edits=false", `{"_rev":"3-abc","_deleted":true}`)

	e.reimports("cloudant_document_rules.orders", "orders:document-rules")
	e.Edit("/orders/_design/document-rules", object{"validate_doc_update": "function () {}"})
	e.converge().Has("1 changed")
	equal(t, e.Status("PUT /orders/p:again", "{}"), 403)
}
