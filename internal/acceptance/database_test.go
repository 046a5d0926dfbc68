package acceptance

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestAwkwardNamesLiveAWholeLife(t *testing.T) {
	e := newEstate(t)
	config := `
locals { names = toset(["a+b", "a/b", "a$(b)"]) }` + "\n" +
		block("database", "all", `for_each = local.names`, `name = each.key`) +
		block("design_document", "all",
			`for_each = local.names`,
			`database = cloudant_database.all[each.key].name`,
			`name = "a+b/c d:é?#"`,
			totalsView,
		)
	e.config(config).converge()
	equal(t, e.Databases(), []string{"a$(b)", "a+b", "a/b"})
	equal(t, e.Designs("a%2Bb"), []string{"_design/a+b/c d:é?#"})

	check(t, os.Remove(filepath.Join(e.Dir, "terraform.tfstate")))
	e.config(config, `
import {
  for_each = local.names
  to       = cloudant_database.all[each.key]
  id       = each.key
}
import {
  for_each = local.names
  to       = cloudant_design_document.all[each.key]
  id       = "${each.key}:a+b/c d:é?#"
}`).ok("apply").Has("6 imported, 0 added, 0 changed, 0 destroyed")
	e.ok("destroy")
	equal(t, e.Databases(), []string{})
}

func TestDataIsGuarded(t *testing.T) {
	e := newEstate(t)
	e.config(orders(), reports(totalsView)).converge()
	e.ok("plan", "-destroy", "-out=destroy.plan")
	e.WithData("orders")
	e.Writes()

	e.fails("destroy").Has("Refusing to destroy data", "orders (1 document)", "force_destroy")
	e.fails("apply", "-replace=cloudant_database.orders").Has("Refusing to destroy data")
	e.config(orders(`partitioned = true`, force), reports(totalsView)).fails("apply").Has("Refusing to destroy data")
	e.config(orders(`shards = 5`), reports(totalsView)).fails("apply").Has("Refusing to destroy data")
	equal(t, e.Writes(), []string{})

	e.config(orders(), reports(totalsView)).fails("apply", "destroy.plan").Has("Refusing to destroy data")
	e.ok("taint", "cloudant_database.orders")
	e.fails("apply").Has("Refusing to destroy data")
	e.Do("GET /orders/p:kept")

	e.ok("untaint", "cloudant_database.orders")
	e.config(orders(force)).converge()
	e.config(orders(force, `partitioned = true`)).converge().Has("must be replaced", "replace_triggered_by")
	equal(t, e.Do("GET /orders")["props"], object{"partitioned": true})
}

func TestExistingDatabaseIsNeverTakenOver(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /orders?partitioned=true&q=3")
	e.WithData("orders")
	e.config(orders()).fails("apply").Has("already exists", `to = cloudant_database.<name> id = "orders"`)
	e.fails("apply").Has("already exists")
	e.fails("import", "cloudant_database.orders", "Orders").Has("<name>", "lower-case")
	e.ok("import", "cloudant_database.orders", "orders")
	e.settled()
	e.config(orders(`partitioned = true`, `shards = 3`)).settled()

	// A finished create leaves no note that would let a later one take the database back.
	e.config(orders(), many("shop", 1)).ok("apply")
	e.ok("state", "rm", "cloudant_database.shop")
	e.fails("apply").Has("already exists")
}

func TestCreateBeforeDestroyLosesNothing(t *testing.T) {
	testenv.WatchForRaces(t)
	e := newEstate(t)
	const first = `lifecycle { create_before_destroy = true }`
	in := `database = cloudant_database.orders.name`
	e.config(orders(force), reports(totalsView, first),
		block("index", "i", in, `name = "i"`, `fields = ["a"]`, first),
		block("document", "d", in, `document_id = "d"`, `json = "{}"`, first),
		block("database_security", "s", in, `members = { names = ["ann"] }`, first),
		events(first)).converge()
	before := e.Databases()
	e.ok(
		"apply",
		"-replace=cloudant_design_document.reports",
		"-replace=cloudant_index.i",
		"-replace=cloudant_document.d",
		"-replace=cloudant_database_security.s",
		"-replace=cloudant_database_series.events",
	).Has("5 added, 0 changed, 5 destroyed")
	e.settled()
	equal(t, e.Databases(), before)
	e.fails("apply", "-replace=cloudant_database.orders").Has("already exists")
	e.Do("GET /orders/d")
	e.ok("destroy")
	equal(t, e.Databases(), []string{})
}

func TestCreateReportsTheTruth(t *testing.T) {
	const create = `^PUT /orders$`
	for name, layer := range map[string]testenv.Layer{
		"202":            testenv.Rewrite(func(_ int, body []byte) (int, []byte) { return 202, body }),
		"500 after all":  testenv.AfterServing(testenv.Reply(500, `{"error":"unknown","reason":"timeout"}`)),
		"500 before all": testenv.Times(1, testenv.Reply(500, `{"error":"unknown","reason":"timeout"}`)),
		"lost reply":     testenv.AfterServing(testenv.Reset),
	} {
		t.Run(name, func(t *testing.T) {
			e := newEstate(t)
			e.Proxy.Use(testenv.On(create, layer))
			e.config(orders()).converge()
			equal(t, e.Databases(), []string{"orders"})
		})
	}
	t.Run("layout ignored", func(t *testing.T) {
		e := newEstate(t)
		e.Proxy.Use(testenv.On(create, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			r.URL.RawQuery = ""
			next.ServeHTTP(w, r)
		}))
		e.config(orders(`partitioned = true`)).fails("apply").Has("ignored the request for partitioned = true")
		e.config(orders(`shards = 7`)).fails("apply").Has("shards = 7")
		e.config(orders()).converge()
	})
	t.Run("killed", func(t *testing.T) {
		e := newEstate(t)
		e.Proxy.Use(testenv.On(create, testenv.AfterServing(e.KillProvider)))
		e.config(orders()).fails("apply")
		e.Proxy.Use()
		e.WithData("orders")
		e.converge().Has("Finishing an interrupted create")
		e.Do("GET /orders/p:kept")
	})
}

func TestOnlyTheServersNotFoundRemovesState(t *testing.T) {
	e := newEstate(t)
	e.config(orders(), reports(totalsView), events()).converge()
	for _, layer := range []testenv.Layer{
		testenv.Reply(404, "<html>Not Found</html>"),
		testenv.Reply(200, "<html>Sign in</html>"),
		testenv.Reply(401, `{"error":"unauthorized","reason":"no"}`),
		testenv.Reply(403, `{"error":"forbidden","reason":"no"}`),
		testenv.Reply(503, `{"error":"not_found","reason":"missing"}`),
	} {
		e.Proxy.Use(layer)
		e.fails("apply", "-refresh-only").Has("Cannot read", "curl")
	}
	e.Proxy.Use()
	e.setenv("CLOUDANT_URL="+e.Proxy.URL+"/wrong").fails("apply", "-refresh-only")
	e.setenv("CLOUDANT_URL=" + e.Proxy.URL).settled()
}

func TestMovesFromOtherProviders(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /orders?partitioned=true&q=3")
	e.WithData("orders", "stock")
	e.Do("PUT /stock/_design/reports", `{"views":{"totals":{"map":"`+totalsMap+`","reduce":"_sum"}}}`)
	foreign := func(kind, name, attributes string) string {
		// The state names this provider so that the others need not be installed. The move looks only at the type.
		return fmt.Sprintf(`{"mode":"managed","type":%q,"name":%q,"provider":"provider[\"%s\"]",`+
			`"instances":[{"schema_version":0,"attributes":%s}]}`, kind, name, testenv.Source, attributes)
	}
	moved := func(from, to string) string { return fmt.Sprintf("moved {\n from = %s\n to = %s\n}", from, to) }
	e.config(
		orders(`partitioned = true`, `shards = 3`),
		block("database", "stock", `name = "stock"`),
		block("design_document", "reports", `database = "stock"`, `name = "reports"`, totalsView),
		moved("ibm_cloudant_database.old", "cloudant_database.orders"),
		moved("couchdb_database.old", "cloudant_database.stock"),
		moved("couchdb_database_design_document.old", "cloudant_design_document.reports"),
	)
	resources := []string{
		foreign("ibm_cloudant_database", "old", `{"id":"crn:v1:x/y::/orders","instance_crn":"crn:v1:x/y::",`+
			`"db":"orders","partitioned":true,"shards":3}`),
		foreign("couchdb_database", "old", `{"id":"stock","name":"stale","partitioned":true}`),
		foreign(
			"couchdb_database_design_document",
			"old",
			`{"id":"_design/reports","database":"stock","name":"reports","view":[]}`,
		),
	}
	e.file("terraform.tfstate", `{"version":4,"terraform_version":"1.9.0","serial":1,"lineage":"x",`+
		`"resources":[`+strings.Join(resources, ",")+`]}`)
	e.ok("plan", "-refresh=false").Lacks("replace")
	e.converge().Has("0 added, 0 changed, 0 destroyed")
	equal(t, e.Writes(), []string{})
}
