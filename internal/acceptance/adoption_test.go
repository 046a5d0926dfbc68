package acceptance

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	authPath       = "/_users/_design/_auth"
	plainTotals    = `{"views":{"totals":{"map":"` + totalsMap + `","reduce":"_sum"}}}`
	privateAccess  = `{"admins":{"roles":["_admin"]},"members":{"roles":["_admin"]}}`
	livedInImports = 19
)

// livedIn fills the account as years of scripts would, with livedInImports objects to import.
func (e *estate) livedIn() {
	e.T.Helper()
	e.Do("PUT /orders?partitioned=true")
	e.WithData("orders", "stock", "a%2Bb", "user-7731")
	e.Do("PUT /stock/_design/old",
		`{"language":"javascript","options":{},"note":"${not} a template","lists":{"l":"function () {}"},
		"views":{"z":{"map":"function (doc) {\r\n  emit(doc.type, 'e\u0301');\r\n}\n","reduce":"function (k, v) { return v.length; }"},
			"lib":{"m":"exports.a = 1;"}},
		"indexes":{"s":{"index":"function (doc) {}","analyzer":{"name":"perfield","fields":{"b":"english","a":"keyword"}}}}}`,
	)
	e.Do("PUT "+reportsPath,
		`{"views":{"totals":{"map":"`+totalsMap+`","reduce":"_sum\n"}},"validate_doc_update":"function () {}"}`,
	)
	e.Do("POST /stock/_index", `{"index":{"fields":["z","a"],"partial_filter_selector":{"type":"order"}}}`)
	e.Do("POST /orders/_index", `{"ddoc":"mango","name":"newest","partitioned":false,"index":{"fields":[{"at":"desc"}]}}`)

	e.Do("PUT /stock/_security", `{}`)
	e.Do("PUT /orders/_security", `{"admins":{"names":["ann"]},"readers":{"names":["bob"]},"note":1}`)

	// The monthly series has next month's database already, and the daily one does not have tomorrow's.
	e.at("2020-01-15")
	for _, name := range months("2019_12", "2020_01", "2020_02") {
		e.WithData(name)
		e.Do("PUT /"+name+"/_design/reports", plainTotals)
		e.Do("POST /"+name+"/_index", `{"ddoc":"by-type","name":"by-type","index":{"fields":["type"]}}`)
		e.Do("PUT /"+name+"/_security", `{"members":{"roles":["readers"]}}`)
	}
	e.WithData("logs-20200114", "logs-20200115")

	for _, name := range []string{"ann", "kim+lee@example.org"} {
		e.Do("POST /_users", fmt.Sprintf(
			`{"_id":"org.couchdb.user:%s","name":%[1]q,"type":"user","roles":["readers"],"password":"a-long-password","mail":"x"}`, name))
	}
	e.withSystemDesign("/_users/_design/by-role", plainTotals)
	e.withSystemDesign("/_replicator/_design/by-target", plainTotals)
	e.withChangedAuth()

	login := strings.Replace(e.Server.URL, "://", "://"+e.Server.Username+":"+e.Server.Password+"@", 1)
	e.Do("PUT /_replicator/once", fmt.Sprintf(
		`{"source":"%s/a%%2Bb","target":"%[1]s/user-7731","use_checkpoints":false,"create_target_params":{"q":"4"}}`, login))
	e.Do("PUT /_replicator/live%2Fcopy", fmt.Sprintf(
		`{"source":"%s/a%%2Bb","target":"%[1]s/stock","continuous":true,"doc_ids":["none"]}`, login))
	e.Eventually("the replication ends", func() bool {
		return e.Do("GET /_replicator/once")["_replication_state"] == "completed"
	})
}

// withSystemDesign writes a design document where the server's wipe does not reach.
func (e *estate) withSystemDesign(path, body string) {
	e.T.Helper()
	e.Do("PUT "+path, body)
	e.afterTest("DELETE "+path+"?rev="+e.Rev(path), nil)
}

func (e *estate) withChangedAuth() {
	e.T.Helper()
	const field = "validate_doc_update"
	stock := e.Do("GET " + authPath)
	e.Edit(authPath, object{field: strings.Replace(stock[field].(string), "{", "{ // ours\n", 1)})
	stock["_rev"] = e.Rev(authPath)
	body, err := json.Marshal(stock)
	check(e.T, err)
	e.afterTest("PUT "+authPath, body)
}

// afterTest sends a request before the server goes to another test.
func (e *estate) afterTest(request string, body []byte) {
	e.T.Cleanup(func() {
		check(e.T, e.Server.Do(context.WithoutCancel(e.T.Context()), request, body, nil))
	})
}

func (e *estate) generated() printed {
	e.T.Helper()
	text, err := os.ReadFile(filepath.Join(e.Dir, "generated.tf"))
	check(e.T, err)
	return printed{T: e.T, Text: string(text)}
}

// adopts applies generated configuration, which must write nothing and leave nothing to do.
func (e *estate) adopts(objects int) {
	e.T.Helper()
	e.generated().
		Has("custom_reduce", "per_user_database", "allow_public = true", `"{prefix}-{yyyy}{mm}{dd}"`, `"by-role"`, "// ours").
		Lacks("events_2020", "logs-2020", e.Server.Password)
	e.converge().Has(fmt.Sprintf("%d imported, 0 added, 0 changed, 0 destroyed", objects))
	equal(e.T, e.Writes(), []string{})
	e.ok("state", "pull").Lacks(e.Server.Password)
}

// The steps are those of the guide to adopting an account.
func TestAdoptingALivedInAccount(t *testing.T) {
	testenv.WatchForRaces(t)
	needsTerraform(t)
	e := newEstate(t)
	e.livedIn()
	const shops = 134 // more than a list gives by default
	for n := range shops {
		e.Do(fmt.Sprintf("PUT /shop_%03d?q=1", n))
	}
	e.file("account.tfquery.hcl", e.example("adoption/account.tfquery.hcl"))
	e.config(clock).ok("query", "-generate-config-out=generated.tf").Lacks("Warning")
	e.adopts(livedInImports + shops)
}

func TestAdoptingByTheInventory(t *testing.T) {
	e := newEstate(t)
	e.livedIn()
	e.config(clock, e.example("data-sources/cloudant_inventory/data-source.tf")).ok("apply")
	e.config(clock, e.ok("output", "-raw", "import_blocks").Text).ok("plan", "-generate-config-out=generated.tf")
	e.adopts(livedInImports)
}

func TestInventoryChoosesAndFeedsImportBlocks(t *testing.T) {
	e := newEstate(t)
	e.WithData("shop_a", "shop_b", "shop_2019", "shop_2020", "other")
	e.Do("PUT /shop_2020/_design/reports", plainTotals)
	e.Do("PUT /shop_a/_security", privateAccess)
	e.Do("PUT /_replicator/copy", fmt.Sprintf(`{"source":"%s/none","target":"%[1]s/other"}`, e.Server.URL))
	e.Proxy.Use(testenv.On(`^GET /(_users/|_replicator/_all_docs)`, testenv.Reply(403, `{"error":"forbidden","reason":"no"}`)))
	e.at("2022-01-15").config(clock, `
data "cloudant_inventory" "all" { exclude_pattern = "^other$" }
data "cloudant_inventory" "flat" {
  prefix        = "shop_2"
  find_series   = false
  exclude_types = ["cloudant_user", "cloudant_replication"]
}
locals {
  databases = { for o in data.cloudant_inventory.all.objects : o.id => o.identity if o.type == "cloudant_database" }
}
import {
  for_each = local.databases
  to       = cloudant_database.all[each.key]
  id       = each.key
}
output "ids" {
  value = [for found in [data.cloudant_inventory.all, data.cloudant_inventory.flat] : sort(found.objects[*].id)]
}`, block("database", "all", `for_each = local.databases`, `name = each.value.name`)).
		ok("apply").
		Has("2 imported, 0 added, 0 changed", "The list leaves out _users", "importing it creates shop_2022")
	equal(t, e.output("ids"), [][]string{
		{"copy", "shop:year", "shop_a", "shop_b"},
		{"shop_2019", "shop_2020", "shop_2020:reports"},
	})
}

func TestListsOfUsersPageAndSurviveARefusal(t *testing.T) {
	needsTerraform(t)
	e := newEstate(t)
	var users, want []string
	for n := range 520 {
		name := fmt.Sprintf("svc-%03d", n)
		users = append(users, fmt.Sprintf(`{"_id":"org.couchdb.user:%s","name":%[1]q,"type":"user","roles":[]}`, name))
		want = append(want, "name="+name)
	}
	users = append(users, `{"_id":"org.couchdb.user:zoe","name":"zoe","type":"user","roles":[]}`)
	e.Do("POST /_users/_bulk_docs", `{"docs":[`+strings.Join(users, ",")+`]}`)
	e.file("users.tfquery.hcl", e.example("list-resources/cloudant_user/list-resource.tfquery.hcl"))
	listed := regexp.MustCompile(`name=\S+`).FindAllString(e.config(`provider "cloudant" {}`).ok("query").Text, -1)
	equal(t, slices.Sorted(slices.Values(listed)), want)

	e.Proxy.Use(testenv.On(`^GET /_users/`, testenv.Reply(403, `{"error":"forbidden","reason":"no"}`)))
	e.ok("query").Has("The list leaves out _users")
}

// startWithLivedInAccount makes the account of the guide to adopting one.
func startWithLivedInAccount(e *estate) {
	needsTerraform(e.T)
	startWithProvider(e)
	e.WithData("orders")
	e.Do("PUT "+reportsPath, `{"views": {"totals": {
		"map": "function (doc) { emit(doc.status, doc.total); }",
		"reduce": "function (keys, values) { return sum(values); }"
	}}}`)
	e.Do("PUT /orders/_security", `{"members":{"names":["ann"]}}`)
	e.Do("PUT /_users/org.couchdb.user:ann", `{"name":"ann","type":"user","roles":[],"password":"a-long-password"}`)
	year, month, _ := time.Now().UTC().Date()
	for offset := range time.Month(3) {
		name := time.Date(year, month+offset-1, 1, 0, 0, 0, 0, time.UTC).Format("events_2006_01")
		e.WithData(name)
		e.Do("PUT /"+name+"/_design/stats", plainTotals)
	}
}

func (e *estate) example(name string) string {
	e.T.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "examples", name))
	check(e.T, err)
	return string(text)
}
