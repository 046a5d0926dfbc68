package acceptance

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

// teamsConfiguration is all that is left on the worst day, but for the bucket and the private key.
const teamsConfiguration = `
variable "now" {}
variable "archive_url" {}
variable "public_key" {}
variable "private_keys" {
  type    = list(string)
  default = null
}
variable "recover_to" { default = null }

provider "cloudant" {
  now            = var.now
  object_storage = { encrypt_to = [var.public_key], decryption_keys = var.private_keys }
}

module "recovery" {
  source            = "./recovery"
  before            = var.recover_to
  archive_url       = var.archive_url
  databases         = ["orders", "notes"]
  series            = ["events_*"]
  beside_series     = ["events_2019_06"]
  restore_access_of = [cloudant_database.notes.name]
}

resource "cloudant_database" "orders" {
  name         = "orders"
  partitioned  = true
  restore_from = module.recovery.databases["orders"]
}

resource "cloudant_database" "notes" {
  name         = "notes"
  restore_from = module.recovery.databases["notes"]
}

resource "cloudant_design_document" "reports" {
  database = cloudant_database.orders.name
  name     = "reports"
  ` + totalsView + `
}

resource "cloudant_index" "by_total" {
  database = cloudant_database.orders.name
  name     = "by-total"
  fields   = ["total"]
}

resource "cloudant_database_security" "orders" {
  database = cloudant_database.orders.name
  members  = { roles = ["shop"] }
}

resource "cloudant_user" "shop" {
  name        = "shop"
  password_wo = "shops-password"
  roles       = ["shop"]
  depends_on  = [module.recovery]
}

resource "cloudant_database_series" "events" {
  prefix           = "events"
  period           = "month"
  retain           = 1
  on_expiry        = "archive"
  archive_url      = var.archive_url
  design_documents = { reports = { ` + totalsView + ` } }
  security         = { members = { roles = ["shop"] } }
  restore_from     = module.recovery.series["events_*"]
}

resource "cloudant_backup" "account" {
  databases   = ["*", "_users"]
  archive_url = var.archive_url
  triggers    = { day = var.now }
  incremental = true
  keep_days   = 35
  depends_on = [
    module.recovery, cloudant_database.orders, cloudant_database_series.events, cloudant_user.shop,
    cloudant_design_document.reports, cloudant_index.by_total, cloudant_database_security.orders,
  ]
}

output "left_out" { value = module.recovery.left_out }
output "left_closed" { value = module.recovery.left_closed }
`

// asItStands describes a database as far as a recovery must bring it back.
func (e *estate) asItStands(database string) object {
	e.T.Helper()
	info := e.Do("GET /" + database)
	return object{
		"leaves":   archivetest.Everything(e.Account, database),
		"props":    info["props"],
		"cluster":  info["cluster"],
		"security": e.securityOf(database),
	}
}

func (e *estate) securityOf(database string) string {
	e.T.Helper()
	security, err := archivetest.NewClient(e.Account, cloudant.Settings{}).Security(e.T.Context(), database)
	check(e.T, err)
	return fmt.Sprint(security.Admins, security.Members)
}

// renewUsers gives a server the _users of a new one, without the tombstones of earlier tests.
func (e *estate) renewUsers() {
	e.T.Helper()
	e.Status("DELETE /_users")
	e.Ensure("_users")
	e.Eventually("the server has put in its validator", func() bool { return e.Status("GET /_users/_design/_auth") == http.StatusOK })
}

func TestUsersAreNotRestoredUnderTheirOwnTombstones(t *testing.T) {
	v := newVault(t)
	v.Do("PUT /_users/org.couchdb.user:ann", `{"name":"ann","type":"user","roles":[]}`)
	made, err := v.Archiver.Backup(t.Context(), "_users", archive.BackupOptions{})
	check(t, err)
	v.Remove("/_users/org.couchdb.user:ann")

	v.config(block("database", "users", `name = "_users"`, fmt.Sprintf("restore_from = %q", made.At)))
	v.fails("apply").Has(`"_users" has documents, or deleted ones`)
}

func TestTheWorstDay(t *testing.T) {
	t.Parallel()
	first, second := testenv.TwoServers(t)
	pair := archivetest.NewKeyPair(t)
	lost := withStore(estateOn(t, first))
	rebuilt := estateOn(t, second)
	for _, e := range []*estate{lost.estate, rebuilt} {
		e.setenv(lost.s3.Environment(lost.store.URL)...).setenv("TF_VAR_archive_url="+lost.url(), "TF_VAR_public_key="+pair.Public)
		e.copyExample("modules/recovery", "recovery")
		e.config(teamsConfiguration)
	}

	// Three months of an account that has more than its configuration declares.
	lost.Do("PUT /legacy?q=4&partitioned=true")
	lost.Do("PUT /events_2020_02?q=3")
	lost.WithData("deleted", "events_2019_06", "open")
	lost.at("2020-01-01").ok("apply")
	lost.WithData("events_2020_01", "events_2020_02", "notes")
	archivetest.Plant(lost.Account, "legacy")
	archivetest.Plant(lost.Account, "orders")
	lost.Do("PUT /legacy/_security", `{"admins":{"names":["bob"]},"members":{"names":["ann"],"roles":["old"]}}`)
	lost.Do("PUT /notes/_security", `{"members":{"names":["ann"]}}`)
	lost.Do("PUT /open/_security", `{}`)
	lost.Do("PUT /_users/org.couchdb.user:ann", `{"name":"ann","type":"user","roles":[],"password":"anns-password"}`)
	lost.at("2020-02-01").ok("apply")
	lost.Do("DELETE /deleted")
	lost.Edit("/legacy/p:text", object{"total": 2})
	lost.at("2020-03-01").ok("apply")
	inUse := lost.Databases()
	equal(t, inUse, []string{"events_2019_06", "events_2020_02", "events_2020_03", "events_2020_04", "legacy", "notes", "open", "orders"})

	// Without the private key, nothing is created.
	rebuilt.at("2020-03-02").setenv("TF_VAR_recover_to=" + time.Now().UTC().Format(time.RFC3339Nano))
	rebuilt.fails("apply").Has("the provider has no key to open it")
	rebuilt.setenv(fmt.Sprintf("TF_VAR_private_keys=[%q]", archivetest.NewKeyPair(t).Private))
	rebuilt.fails("apply").Has("none of the provider's object_storage.decryption_keys opens it")
	equal(t, rebuilt.Databases(), []string{})

	rebuilt.renewUsers()
	rebuilt.setenv(fmt.Sprintf("TF_VAR_private_keys=[%q]", pair.Private)).converge().Lacks("Warning")
	equal(t, rebuilt.Databases(), inUse)
	for _, database := range []string{"_users", "events_2020_02", "events_2020_03", "legacy", "notes", "orders"} {
		equal(t, rebuilt.asItStands(database), lost.asItStands(database))
	}
	equal(t, rebuilt.output("left_out"), []string{"deleted", "events_2020_01"})
	equal(t, rebuilt.output("left_closed"), []string{"open"})
	ann := url.UserPassword("ann", "anns-password")
	equal(t, rebuilt.statusAs(ann, "GET /legacy/p:text"), http.StatusOK)
	equal(t, rebuilt.statusAs(ann, "GET /open/p:kept"), http.StatusForbidden)

	// The recovery ends, and a restored month expires like any other.
	rebuilt.Env = slices.DeleteFunc(rebuilt.Env, func(entry string) bool { return strings.HasPrefix(entry, "TF_VAR_recover_to=") })
	rebuilt.fails("apply").Has("Refusing to destroy data")
	rebuilt.ok("state", "rm", "module.recovery")
	rebuilt.at("2020-04-01").converge().Has("0 destroyed")
	equal(t, rebuilt.Databases(), []string{
		"events_2019_06", "events_2020_03", "events_2020_04", "events_2020_05", "legacy", "notes", "open", "orders",
	})
}

func TestARecoveryLeavesNothingEmptyInSilence(t *testing.T) {
	v := newVault(t)
	made := v.full()
	v.copyExample("modules/recovery", "recovery")
	recovery := func(before time.Time, arguments string) *estate {
		return v.config(fmt.Sprintf("module \"recovery\" {\nsource = \"./recovery\"\narchive_url = %q\nbefore = %q\n%s\n}",
			v.url(), before.UTC().Format(time.RFC3339Nano), arguments))
	}

	recovery(made.CreatedAt, "").fails("plan").Has("had ended before")
	recovery(time.Now(), `databases = ["order"]`).fails("plan").Has("There is no backup of order.")
	recovery(time.Now(), `series = ["events_*"]`).fails("plan").Has("No backup matches events_*")

	// The backups of a busy database may not reach as far back as those of an idle one.
	v.WithData("busy")
	then := time.Now()
	_, err := v.Archiver.Backup(t.Context(), "busy", archive.BackupOptions{})
	check(t, err)
	recovery(then, "").fails("plan").Has(`"busy" may have existed then`)
	recovery(then, `skip = ["busy"]`).ok("plan").Has("2 to add")

	another := v.full()
	v.SetInManifest(another, "account", "https://other.example.com")
	recovery(time.Now(), "").fails("plan").Has("Set account to the one that was lost")
	v.PutObject(archivetest.ManifestOf(another), "junk")
	recovery(time.Now(), "").fails("plan").Has("Some databases have no latest backup", "its manifest cannot be read")
}
