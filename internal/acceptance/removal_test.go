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

const madeAgain = "deleted and made again after the plan was made"

// remake replaces a database behind Terraform's back, with one that holds a document.
func (e *estate) remake(name string) {
	e.t.Helper()
	e.do("DELETE /" + name)
	e.withData(name)
}

func TestLeaveToDeleteDoesNotPassToANewDatabase(t *testing.T) {
	e := newEstate(t)
	e.at("2020-01-01").config(clock, orders(force), events(`retain = 0`, deleteExpired, force)).ok("apply")
	e.at("2020-02-01").ok("plan", "-out=roll.plan")
	e.remake(expiring)
	e.fails("apply", "roll.plan").has(madeAgain)
	e.do("GET /" + expiring + "/p:kept")

	e.ok("plan", "-destroy", "-out=destroy.plan")
	e.remake("orders")
	e.remake("events_2020_02")
	equal(t, strings.Count(e.fails("apply", "destroy.plan").flat(), madeAgain), 2)
	equal(t, e.databases(), []string{"events_2020_02", "orders"})

	e.ok("destroy")
	equal(t, e.databases(), []string{})
}

func TestTaintedSeriesIsReplaced(t *testing.T) {
	e := newEstate(t)
	e.at("2020-01-01").config(clock, events(force)).ok("apply")
	e.withData(expiring)
	e.ok("taint", "cloudant_database_series.events")
	e.config(clock, events(force, `adopt_existing = true`)).converge().has("1 added, 0 changed, 1 destroyed")
	equal(t, e.status("GET /"+expiring+"/p:kept"), 404)
}

// refusedOnce lets something happen while the first attempt at a request is refused.
func refusedOnce(request string, status int, meanwhile func()) testenv.Layer {
	refusal := testenv.Reply(status, `{"error":"busy","reason":"Try later."}`)
	return testenv.On(request, testenv.Times(1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		meanwhile()
		refusal(w, r, next)
	}))
}

func TestRepeatedDeleteIsCheckedAgain(t *testing.T) {
	a := newArchiving(t)
	deleteMember := `^DELETE /` + expiring + `$`
	a.proxy.Use(refusedOnce(deleteMember, 429, func() {
		a.remove(fencePath)
		a.writeOnceAllowed("PUT /"+expiring+"/late", "{}")
	}))
	a.fails("apply").has("is still a member", "was lifted")
	a.do("GET /" + expiring + "/late")

	a.proxy.Use(refusedOnce(deleteMember, 503, func() { a.remake(expiring) }))
	a.fails("apply").has(madeAgain)
	equal(t, a.status("POST /"+expiring, "{}"), 201)

	a.at("2020-01-01").config(a.series(), orders()).ok("apply")
	a.proxy.Use(refusedOnce(`^DELETE /orders$`, 429, func() {
		equal(t, a.takesWrites("orders"), false)
		a.do("PUT /orders/_security", "{}")
		a.writeOnceAllowed("PUT /orders/late", "{}")
	}))
	a.config(a.series()).fails("apply").has("was lifted")
	a.do("GET /orders/late")
}

func TestArchiveThatFailsItsLastCheckDoesNotStay(t *testing.T) {
	a := newArchiving(t)
	late := 0
	a.store.Use(testenv.On(`^PUT .*\.json$`, first(func() {
		late++
		a.do(fmt.Sprintf("PUT /%s/_design/late%d", expiring, late), "{}")
	})))
	a.fails("apply").has("changed during each of 3 tries", "still catching up")
	equal(t, a.archives(), []string{})
	equal(t, a.status("POST /"+expiring, "{}"), 201)
}

func TestReplacementChecksItsArchiveFirst(t *testing.T) {
	e := newEstate(t)
	e.config(orders(force)).ok("apply")
	e.withData("orders")
	backup := filepath.Join(e.Dir, "backup.txt")
	e.config(orders(force, `restore_from = "file://`+backup+`"`))
	e.fails("apply", "-replace=cloudant_database.orders").has("restore_from", "no such object")

	e.file("backup.txt", `[{"_id":"a"},{"_i`)
	e.fails("apply", "-replace=cloudant_database.orders").has("restore_from", "cut short", "was not deleted")
	e.do("GET /orders/p:kept")

	e.file("backup.txt", `[{"_id":"a"}]`)
	e.ok("apply", "-replace=cloudant_database.orders")
	equal(t, e.ids("/orders/_all_docs"), []string{"a"})
}

func TestDestroySparesARestoredMember(t *testing.T) {
	e := newEstate(t)
	e.file("backup.txt", `[{"_id":"a"}]`)
	e.config(restored(expiring, "file://"+filepath.Join(e.Dir, "backup.txt"))).ok("apply")
	check(t, os.Remove(filepath.Join(e.Dir, "terraform.tfstate")))
	e.at("2020-01-01").config(clock, events(force, `adopt_existing = true`)).ok("apply")
	e.ok("destroy").has("A restored database was not deleted", expiring)
	equal(t, e.databases(), []string{expiring})
}

func TestExpiryWarnsWhileTheServerIsUnknown(t *testing.T) {
	e := newEstate(t)
	series := events(`retain = 0`, deleteExpired)
	e.at("2020-01-01").config(clock, series).ok("apply")
	e.setenv("TF_VAR_now=2020-02-01T00:00:00Z").ok("apply", "-refresh-only")
	e.config(`
variable "now" {}
resource "terraform_data" "url" { input = "`+e.proxy.URL+`" }
provider "cloudant" {
  url = terraform_data.url.output
  now = var.now
}`, series).ok("plan").has("will expire 1 database", "delete, with no archive: "+expiring).lacks("documents)")
}

func TestFullLiteInstanceCanStillExpire(t *testing.T) {
	a := newArchiving(t)
	full := testenv.Reply(402, `{"error":"payment_required","reason":"Account exceeded its data usage quota."}`)
	a.proxy.Use(testenv.On(`^PUT |_bulk_docs$`, full))
	a.fails("apply").has("Cannot extend the series", "storage is full")
	equal(t, a.databases(), months("2020_02"))
	printed{t, a.unzipped(a.archives()[0])}.has("p:kept")
	a.proxy.Use()
	a.converge()
}

func TestDatabasesNamedLikeLocks(t *testing.T) {
	e := newEstate(t)
	e.config(block("database", "all", `for_each = toset(["ledger", "series"])`, `name = each.key`)).ok("apply")
	equal(t, e.databases(), []string{"ledger", "series"})
	e.ok("destroy")
}

func TestFenceDoesNotStopAReplica(t *testing.T) {
	primary, recovery := twoAccounts(t)
	a := withStore(primary)
	a.at("2020-01-01").config(a.series()).ok("apply")
	a.withData(expiring)
	recovery.at("2020-01-01").config(clock, events()).ok("apply")

	// The replication runs while the fence is up.
	a.store.Use(testenv.On(`^PUT .*\.json$`, first(func() {
		equal(t, a.status("POST /"+expiring, "{}"), 403)
		a.do("POST /_replicate", fmt.Sprintf(`{"source":%q,"target":%q}`,
			a.server.LoginURL()+"/"+expiring, recovery.server.LoginURL()+"/"+expiring))
	})))
	a.at("2020-02-01").ok("apply").lacks("replica")
	recovery.do("GET " + fencePath)
	equal(t, recovery.status("POST /"+expiring, "{}"), 201)
	recovery.settled()
}

func TestFenceWithoutItsFlagActsByName(t *testing.T) {
	a := newArchiving(t)
	// This server says yes to the security object, and keeps the one that it had.
	a.proxy.Use(testenv.On(`^PUT .*/_security$`, testenv.Reply(200, `{"ok":true}`)))
	a.store.Use(testenv.On(`^PUT .*\.json$`, first(func() { equal(t, a.status("POST /"+expiring, "{}"), 403) })))
	a.converge().has("The fence may have reached a replica")
	equal(t, a.databases(), months("2020_02", "2020_03"))
	printed{t, a.unzipped(a.archives()[0])}.has("p:kept").lacks("fence")
}

func TestFailedExpiryKeepsTheWholeSecurityObject(t *testing.T) {
	a := newArchiving(t)
	a.do("PUT /"+expiring+"/_security", `{"readers":{"names":["bob"]},"shop":{"tier":1}}`)
	a.do("PUT /"+expiring+"/_design/broken", `{"validate_doc_update":"function (doc) { doc.type.length; }"}`)
	before := a.do("GET /" + expiring + "/_security")
	a.store.Use(testenv.On(`^PUT `, testenv.Reply(403, `<Error><Code>AccessDenied</Code></Error>`)))
	a.fails("apply").has("cannot write s3://")
	equal(t, a.do("GET /"+expiring+"/_security"), before)
	equal(t, a.designs(expiring), []string{"_design/broken"})
}

func TestForgottenSeriesWarnsOfItsFence(t *testing.T) {
	a := newArchiving(t)
	a.proxy.Use(testenv.On(`/_changes$`, a.KillProvider))
	a.fails("apply")
	a.proxy.Use()
	forget := "removed {\n  from = cloudant_database_series.events\n  lifecycle { destroy = false }\n}"
	a.config(clock, forget).ok("apply").has("An interrupted archive still blocks writes", expiring)

	err := a.server.Do(t.Context(), "POST /"+expiring, []byte("{}"), nil)
	printed{t, fmt.Sprint(err)}.has("HTTP 403", "delete its document _design/terraform-archive-fence")
	a.remove(fencePath)
	a.writeOnceAllowed("POST /"+expiring, "{}")
	a.config(clock, orders()).ok("plan").lacks("blocks writes")
}
