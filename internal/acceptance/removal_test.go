package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

const madeAgain = "deleted and made again after the plan was made"

// remake replaces a database behind Terraform's back, with one that holds a document.
func (e *estate) remake(name string) {
	e.T.Helper()
	e.Do("DELETE /" + name)
	e.WithData(name)
}

func TestLeaveToDeleteDoesNotPassToANewDatabase(t *testing.T) {
	e := newEstate(t)
	e.at("2020-01-01").config(clock, orders(force), events(`retain = 0`, deleteExpired, force)).ok("apply")
	e.at("2020-02-01").ok("plan", "-out=roll.plan")
	e.remake(expiring)
	e.fails("apply", "roll.plan").Has(madeAgain)
	e.Do("GET /" + expiring + "/p:kept")

	e.ok("plan", "-destroy", "-out=destroy.plan")
	e.remake("orders")
	e.remake("events_2020_02")
	equal(t, strings.Count(e.fails("apply", "destroy.plan").Flat(), madeAgain), 2)
	equal(t, e.Databases(), []string{"events_2020_02", "orders"})

	e.ok("destroy")
	equal(t, e.Databases(), []string{})
}

func TestTaintedSeriesIsReplaced(t *testing.T) {
	e := newEstate(t)
	e.at("2020-01-01").config(clock, events(force)).ok("apply")
	e.WithData(expiring)
	e.ok("taint", "cloudant_database_series.events")
	e.config(clock, events(force, `adopt_existing = true`)).converge().Has("1 added, 0 changed, 1 destroyed")
	equal(t, e.Status("GET /"+expiring+"/p:kept"), 404)
}

func TestReplacementChecksItsArchiveFirst(t *testing.T) {
	e := newEstate(t)
	e.config(orders(force)).ok("apply")
	e.WithData("orders")
	backup := filepath.Join(e.Dir, "backup.txt")
	e.config(orders(force, `restore_from = "file://`+backup+`"`))
	e.fails("apply", "-replace=cloudant_database.orders").Has("restore_from", "no such object")

	e.file("backup.txt", `[{"_id":"a"},{"_i`)
	e.fails("apply", "-replace=cloudant_database.orders").Has("restore_from", "cut short", "was not deleted")
	e.Do("GET /orders/p:kept")

	e.file("backup.txt", `[{"_id":"a"}]`)
	e.ok("apply", "-replace=cloudant_database.orders")
	equal(t, e.IDs("/orders/_all_docs"), []string{"a"})
}

func TestDestroySparesARestoredMember(t *testing.T) {
	e := newEstate(t)
	e.file("backup.txt", `[{"_id":"a"}]`)
	e.config(restored(expiring, "file://"+filepath.Join(e.Dir, "backup.txt"))).ok("apply")
	check(t, os.Remove(filepath.Join(e.Dir, "terraform.tfstate")))
	toDisk := fmt.Sprintf("archive_on_destroy = %q", "file://"+e.Dir)
	e.at("2020-01-01").config(clock, events(toDisk, `adopt_existing = true`)).ok("apply")
	e.ok("plan", "-destroy").Lacks("Data will be archived and deleted")
	e.config(clock, events(force, `adopt_existing = true`)).ok("apply")
	e.ok("destroy").Has("A restored database was not deleted", expiring)
	equal(t, e.Databases(), []string{expiring})
}

func TestExpiryWarnsWhileTheServerIsUnknown(t *testing.T) {
	e := newEstate(t)
	series := events(`retain = 0`, deleteExpired)
	e.at("2020-01-01").config(clock, series).ok("apply")
	e.setenv("TF_VAR_now=2020-02-01T00:00:00Z").ok("apply", "-refresh-only")
	e.config(`
variable "now" {}
resource "terraform_data" "url" { input = "`+e.Proxy.URL+`" }
provider "cloudant" {
  url = terraform_data.url.output
  now = var.now
}`, series).ok("plan").Has("will expire 1 database", "delete, with no archive: "+expiring).Lacks("documents)")
}

func TestFullLiteInstanceCanStillExpire(t *testing.T) {
	a := newArchiving(t)
	full := testenv.Reply(402, `{"error":"payment_required","reason":"Account exceeded its data usage quota."}`)
	a.Proxy.Use(testenv.On(`^PUT |_bulk_docs$`, full))
	a.fails("apply").Has("Cannot extend the series", "storage is full")
	equal(t, a.Databases(), months("2020_02"))
	printed{T: t, Text: a.unzipped(a.archives()[0])}.Has("p:kept")
	a.Proxy.Use()
	a.converge()
}

func TestDatabasesNamedLikeLocks(t *testing.T) {
	e := newEstate(t)
	e.config(block("database", "all", `for_each = toset(["ledger", "series"])`, `name = each.key`)).ok("apply")
	equal(t, e.Databases(), []string{"ledger", "series"})
	e.ok("destroy")
}

func TestFenceDoesNotStopAReplica(t *testing.T) {
	primary, recovery := twoAccounts(t)
	a := withStore(primary)
	a.at("2020-01-01").config(a.series()).ok("apply")
	a.WithData(expiring)
	recovery.at("2020-01-01").config(clock, events()).ok("apply")

	// The replication runs while the fence is up.
	a.store.Use(testenv.On(`^PUT .*\.json$`, testenv.First(func() {
		equal(t, a.Status("POST /"+expiring, "{}"), 403)
		a.Do("POST /_replicate", fmt.Sprintf(`{"source":%q,"target":%q}`,
			a.Server.LoginURL()+"/"+expiring, recovery.Server.LoginURL()+"/"+expiring))
	})))
	a.at("2020-02-01").ok("apply").Lacks("replica")
	recovery.Do("GET " + fencePath)
	equal(t, recovery.Status("POST /"+expiring, "{}"), 201)
	recovery.settled()
}

func TestFenceWithoutItsFlagActsByName(t *testing.T) {
	a := newArchiving(t)
	// This server says yes to the security object, and keeps the one that it had.
	a.Proxy.Use(testenv.On(`^PUT .*/_security$`, testenv.Reply(200, `{"ok":true}`)))
	a.store.Use(testenv.On(`^PUT .*\.json$`, testenv.First(func() { equal(t, a.Status("POST /"+expiring, "{}"), 403) })))
	a.converge().Has("The fence may have reached a replica")
	equal(t, a.Databases(), months("2020_02", "2020_03"))
	printed{T: t, Text: a.unzipped(a.archives()[0])}.Has("p:kept").Lacks("fence")
}

func TestForgottenSeriesWarnsOfItsFence(t *testing.T) {
	a := newArchiving(t)
	a.Proxy.Use(testenv.On(`/_changes$`, a.KillProvider))
	a.fails("apply")
	a.Proxy.Use()
	forget := "removed {\n  from = cloudant_database_series.events\n  lifecycle { destroy = false }\n}"
	a.config(clock, forget).ok("apply").Has("An interrupted archive still blocks writes", expiring)

	err := a.Server.Do(t.Context(), "POST /"+expiring, []byte("{}"), nil)
	printed{T: t, Text: fmt.Sprint(err)}.Has("HTTP 403", "delete its document _design/terraform-archive-fence")
	a.Remove(fencePath)
	a.writeOnceAllowed("POST /"+expiring, "{}")
	a.config(clock, orders()).ok("plan").Lacks("blocks writes")
}
