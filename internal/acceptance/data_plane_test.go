package acceptance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

const inOrders = `database = cloudant_database.orders.name`

// reimports forgets a resource, imports it, and expects no change.
func (e *estate) reimports(address, id string) {
	e.T.Helper()
	e.ok("state", "rm", address)
	e.ok("import", address, id)
	e.settled()
}

func TestIndexes(t *testing.T) {
	testenv.WatchForRaces(t)
	e := newEstate(t)
	index := func(attributes ...string) string {
		return block("index", "open", append(attributes, inOrders, `name = "open"`, `wait_for_build = true`)...)
	}
	const selector = `partial_filter_selector = jsonencode({ type = "order", total = { "$gt" = 1, "$lt" = 9 }, "$not" = { a = { b = 1 } } })`
	base := orders(`partitioned = true`) +
		block("index", "shared",
			`count = 8`,
			inOrders,
			`design_document = "shared"`,
			`name = "i${count.index}"`,
			`fields = ["f${count.index}"]`,
			`partitioned = false`,
		)
	e.config(base, index(`fields = ["type", "total"]`, `direction = "desc"`, selector)).converge()
	equal(t, e.Do("GET /orders/_index")["total_rows"], 10)
	e.reimports("cloudant_index.shared[3]", "orders:_design/shared:i3")
	e.WithData("orders")
	found := e.Do("POST /orders/_partition/p/_find", `{"selector":{"type":"order","total":5},"use_index":"open"}`)
	equal(t, found["warning"], nil)

	rev := e.Rev("/orders/_design/open")
	e.ok("state", "rm", "cloudant_index.open")
	e.config(base, index(`fields = ["total", "type"]`)).fails("apply").Has("another definition", `id = "orders:open:open"`)
	e.config(
		base,
		index(`fields = ["type", "total"]`, `direction = "desc"`, selector),
		importBlock("cloudant_index.open", "orders:open:open"),
	).converge().
		Lacks("rebuild")
	equal(t, e.Rev("/orders/_design/open"), rev)

	e.config(base, index(`fields = ["total"]`, `partitioned = false`)).converge().Has("will rebuild indexes")
	e.Do("POST /orders/_index", `{"ddoc":"open","name":"open","partitioned":false,"index":{"fields":["other"]}}`)
	e.Do("DELETE /orders/_index/_design/shared/json/i1")
	e.converge().Has(`"other"`, "1 added, 1 changed")
	e.config(base, index(`type = "text"`, `partitioned = false`)).fails("apply").Has("required index service unavailable")
	equal(t, e.Do("POST /orders/_find", `{"selector":{"total":5},"use_index":"open"}`)["warning"], nil)
	equal(t, e.Designs("orders"), []string{"_design/open", "_design/shared"})
	e.config(orders(`partitioned = true`)).converge()
	equal(t, e.Designs("orders"), []string{})
}

// textIndexes stores a text index as a server with search would, since the test server has none.
func textIndexes(e *estate) testenv.Layer {
	return testenv.On(`^POST /orders/_index$`, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		var request struct {
			DDoc, Name string
			Index      object
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		body, _ := json.Marshal(object{
			"language": "query",
			"indexes":  object{request.Name: object{"index": request.Index, "analyzer": "keyword"}},
		})
		if err := e.Server.Do(r.Context(), "PUT /orders/_design/"+request.DDoc, body, nil); err == nil {
			testenv.Reply(200, `{"result":"created"}`)(w, r, next)
		}
	})
}

func TestTextIndex(t *testing.T) {
	e := newEstate(t)
	e.Proxy.Use(textIndexes(e))
	e.config(orders(), block("index", "text", inOrders, `name = "text"`, `type = "text"`, `fields = ["note", "total"]`,
		`field_types = { total = "number" }`, `default_field_enabled = false`)).converge()
	printed{T: t, Text: fmt.Sprint(e.Do("GET /orders/_design/text"))}.Has("map[name:total type:number]", "enabled:false")
	e.reimports("cloudant_index.text", "orders:text:text")
}

func TestSecurityAndUsers(t *testing.T) {
	testenv.WatchForRaces(t)
	e := newEstate(t)
	security := func(attributes ...string) string {
		return orders() + block("database_security", "orders", append(attributes, inOrders)...)
	}
	reads := func(user *url.Userinfo) int {
		status, _, err := e.Server.Send(t.Context(), user, "GET /orders", nil)
		check(t, err)
		return status
	}
	const password = `{p@ss:/%"word`
	user := `variable "password" { ephemeral = true }` + "\n" +
		block("user", "ann", `name = "ann"`, `roles = ["shop"]`, `password_wo = var.password`)
	shop := security(`members = { roles = ["shop"] }`, `cloudant = { key = ["_reader", "_writer"] }`)
	e.setenv("TF_VAR_password="+password).config(shop, user).converge()
	equal(t, []int{reads(url.UserPassword("ann", password)), reads(nil)}, []int{200, 401})
	e.ok("state", "pull").Lacks("p@ss")
	e.reimports("cloudant_user.ann", "ann")
	e.reimports("cloudant_database_security.orders", "orders")

	e.Do("PUT /orders/_security", "{}")
	e.Edit("/_users/org.couchdb.user:ann", object{"email": "kept"})
	e.setenv("TF_VAR_password=second").converge().Has("2 changed")
	equal(t, []int{reads(url.UserPassword("ann", "second")), reads(nil)}, []int{200, 401})
	equal(t, e.Do("GET /_users/org.couchdb.user:ann")["email"], "kept")
	e.config(shop, strings.Replace(user, `name = "ann"`, "name = \"ann\"\npassword_wo_version = 1", 1)).converge()
	e.setenv("TF_VAR_password=third").settled()

	e.config(security(`members = { names = [] }`)).fails("validate").Has("would be public", "allow_public")
	e.config(security(`cloudant = { nobody = ["_reader"] }`)).fails("validate").Has("would be public")
	e.config(security(`members = {}`, `allow_public = true`)).converge()
	equal(t, reads(nil), 200)
	e.config(security(`cloudant = { key = ["_reader"] }`)).converge()
	equal(t, reads(nil), 401)
	e.config(orders()).converge()
	equal(t, e.Do("GET /orders/_security"), object{
		"admins":  object{"roles": []any{"_admin"}},
		"members": object{"roles": []any{"_admin"}},
	})
}

func TestDocuments(t *testing.T) {
	e := newEstate(t)
	document := func(id, body string) string {
		return orders(`partitioned = true`) + block("document", "seed",
			inOrders,
			fmt.Sprintf("document_id = %q", id),
			"json = "+body,
		)
	}
	const id, path = "config:a+b/c:d", "/orders/config:a%2Bb%2Fc:d"
	e.config(document("nokey", `"{}"`)).fails("plan").Has("no partition key")
	e.config(document(id, `jsonencode({ a = format("%1000001s", "") })`)).
		fails("validate").
		Has("Cloudant's limit is 1000000")
	e.config(document(id, `jsonencode({ a = format("%10000s", "") })`)).ok("validate").Has("[large_document]")
	e.config(document(id, `"{\"n\": 1e3, \"price\": 1.10, \"big\": 9007199254740993}"`)).converge()
	e.config(document(id, `jsonencode({ big = 9007199254740993, price = 1.1, n = 1000 })`)).settled()
	e.reimports("cloudant_document.seed", "orders:"+id)
	e.Edit(path, object{"n": 2})
	e.ok("plan", "-out=plan").Has("1 to change")
	e.Edit(path, object{"n": 3})
	e.fails("apply", "plan").Has("changed on the server after the plan")

	attached := document(
		id,
		`jsonencode({ _attachments = { "a.txt" = { content_type = "text/plain", data = base64encode("hi") } } })`,
	)
	e.config(attached).converge().Has("[attachments]")
	e.Remove(path)
	e.converge().Has("1 added")
	e.fails("destroy").Has("Refusing to destroy data")
	e.ok("state", "rm", "cloudant_document.seed")
	e.config(document(id, `"{}"`)).fails("apply").Has("already exists", "import {")
	e.config(attached).converge()
	e.config(orders(`partitioned = true`)).converge()
	e.ok("destroy")
}
