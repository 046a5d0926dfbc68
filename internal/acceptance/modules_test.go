package acceptance

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestModules(t *testing.T) {
	for name, runs := range map[string]int{"merge-databases": 3, "multi-tenant-store": 3, "time-series": 6} {
		t.Run(name, func(t *testing.T) {
			e := withStore(newEstate(t))
			e.copyExample("modules/"+name, ".")
			e.ok("init")
			e.ok("test").Has(fmt.Sprintf("%d passed, 0 failed", runs))
			equal(t, e.Databases(), []string{})
		})
	}
}

// regionProvider writes an aliased provider block for an estate's account.
func regionProvider(alias string, in *estate) string {
	return fmt.Sprintf(`
provider "cloudant" {
  alias    = %q
  url      = %q
  username = %q
  password = %q
  now      = var.now
}`, alias, in.Proxy.URL, in.Server.Username, in.Server.Password)
}

// setServers gives the variables of the replicated modules. The primary's URL may be a proxy's.
func (e *estate) setServers(primaryURL string, first, second *testenv.CouchDB) {
	e.setenv(
		fmt.Sprintf(
			`TF_VAR_servers={primary={url=%q,username=%q},secondary={url=%q,username=%q}}`,
			primaryURL, first.Username, second.URL, second.Username,
		),
		fmt.Sprintf(`TF_VAR_secrets={primary=%q,secondary=%q}`, first.Password, second.Password),
	)
}

func TestReplicatedDatabaseModule(t *testing.T) {
	t.Parallel()
	first, second := testenv.TwoServers(t)
	e := estateOn(t, first)
	e.setServers(first.URL, first, second)
	e.copyExample("modules/replicated-database", ".")
	e.ok("init")
	e.ok("test").Has("1 passed, 0 failed")
	equal(t, e.Databases(), []string{})
}

func TestReplicatedSeriesModule(t *testing.T) {
	t.Parallel()
	first, second := testenv.TwoServers(t)
	e := withStore(estateOn(t, first))
	secondary := estateOn(t, second)
	e.setServers(first.URL, first, second)
	e.copyExample("modules/replicated-series", "module")
	e.ok("-chdir=module", "init")
	e.ok("-chdir=module", "test").Has("2 passed, 0 failed")

	e.config(regionProvider("a", e.estate), regionProvider("b", secondary), `
variable "now" {}
variable "servers" { type = any }
variable "secrets" { type = any }
module "events" {
  source      = "./module"
  providers   = { cloudant.primary = cloudant.a, cloudant.secondary = cloudant.b }
  servers     = var.servers
  secrets     = var.secrets
  prefix      = "events"
  ahead       = 1
  retain      = 0
  archive_url = "`+e.url()+`"
  `+totalsView+`
}`)
	e.at("2020-01-01").converge()
	e.WithData(expiring)
	e.Eventually("January is copied", func() bool {
		return secondary.Status("GET /"+expiring+"/p:kept") == http.StatusOK
	})

	var replicatingAtFence atomic.Bool
	watch := testenv.On(`^PUT .*fence$`, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		err := second.Do(r.Context(), "GET /_scheduler/docs/_replicator/"+expiring, nil, nil)
		if err == nil {
			replicatingAtFence.Store(true)
		}
		next.ServeHTTP(w, r)
	})
	e.Proxy.Use(watch)
	secondary.Proxy.Use(watch)
	e.at("2020-02-01").converge()
	equal(t, replicatingAtFence.Load(), false)
	equal(t, len(e.archives()), 2)

	e.WithData("events_2020_03")
	e.Eventually("March is copied", func() bool {
		return secondary.Status("GET /events_2020_03/p:kept") == http.StatusOK
	})
	design := secondary.Do("GET /events_2020_03/_design/app?conflicts=true")
	equal(t, design["_conflicts"], nil)
}

func TestASeriesMovesIntoTheModuleWhole(t *testing.T) {
	a := withStore(newEstate(t))
	a.copyExample("modules/time-series", "module")
	settings := fmt.Sprintf(`
  ahead              = 1
  retain             = 1
  partitioned        = true
  hold               = ["events_2020_01"]
  indexes            = { by_total = { fields = ["total"], serves = [jsonencode({ selector = { total = 1 } })] } }
  security           = { members = { names = ["ann"] } }
  exempt             = { database_limit = "agreed" }
  archive_url        = %[1]q
  archive_on_destroy = %[1]q`, a.url())
	const rules = `rules = { partitioned = false, validate_doc_update = "function () {}" }`
	a.at("2020-01-01").config(clock, events(settings, `on_expiry = "archive"`,
		"design_documents = {\n"+rules+"\napp = { "+totalsView+" }\n}",
	)).ok("apply")

	a.inited = false
	a.config(clock, `
moved {
  from = cloudant_database_series.events
  to   = module.events.cloudant_database_series.this
}
module "events" {
  source           = "./module"
  prefix           = "events"
  now              = var.now
  design_documents = { `+rules+` }
  `+totalsView+settings+`
}`).ok("apply").Has("0 added, 0 changed, 0 destroyed").Lacks("Warning")

	a.at("2020-12-01").ok("plan").Has(
		`The series "events" has run out`,
		"There has been no database to write to since 2020-03-01T00:00:00Z",
		"Check block assertion failed",
		"The series events has had no database to write to since 2020-03-01T00:00:00Z",
	)
	a.ok("apply")
	a.settled().Lacks("Warning")
}

func TestAStoreKeepsItsShardCountAndArchivesOnDestroy(t *testing.T) {
	a := withStore(newEstate(t))
	a.copyExample("modules/multi-tenant-store", "module")
	store := func(count int) *estate {
		return a.config(fmt.Sprintf(`
module "store" {
  source             = "./module"
  name               = "notes"
  shard_count        = %d
  archive_on_destroy = %q
  design_documents   = { reports = { %s } }
  indexes            = { by_total = { fields = ["total"] } }
  security           = { members = { names = ["ann"] } }
}
output "url" { value = module.store.urls.notes_shard_01 }`, count, a.url(), totalsView))
	}
	store(2).ok("apply")
	store(3).converge()
	equal(t, a.output("url"), a.Proxy.URL+"/notes_shard_01")
	equal(t, a.Designs("notes_shard_02"), []string{"_design/by_total", "_design/reports"})
	equal(t, a.Do("GET /notes_shard_02/_security")["members"], object{"names": []string{"ann"}})

	store(4).ok("plan", "-out=plan")
	a.WithData("notes_shard_01")
	const refusal = "Documents would be in the wrong database"
	store(2).fails("plan").Has(refusal)
	store(4).fails("plan").Has(refusal, "notes_shard_01 (1 document)", "cloudant_migration")
	a.fails("apply", "plan").Has(refusal)

	a.ok("destroy")
	equal(t, a.Databases(), []string{})
	equal(t, len(a.archivesOf("notes_shard_01")), 1)
}
