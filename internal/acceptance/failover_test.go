package acceptance

import (
	"fmt"
	"net/http"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

// The guide takes two servers, which TestGuidesRun does not lend.
func TestMovingToAnotherAccount(t *testing.T) {
	t.Parallel()
	first, second := testenv.TwoServers(t)
	old := estateOn(t, first)
	e := estateOn(t, second)
	e.setenv(
		fmt.Sprintf(`TF_VAR_old={url=%q,username=%q}`, old.Proxy.URL, first.Username),
		fmt.Sprintf(`TF_VAR_new={url=%q,username=%q}`, second.URL, second.Username),
		fmt.Sprintf(`TF_VAR_passwords={old=%q,new=%q}`, first.Password, second.Password),
	)
	old.Dir = e.Dir + "/shop"
	old.config(
		orders(`shards = 3`),
		reports(totalsView),
		block("database_security", "orders", inOrders, `members = { names = ["shop"] }`),
	).ok("apply")
	old.addNumbered("orders", 1200)

	followGuide(e, "replication.md")

	equal(t, e.IDs("/orders/_all_docs"), old.IDs("/orders/_all_docs"))
	equal(t, e.Do("GET /orders/_security")["members"], object{"names": []string{"shop"}})
	equal(t, e.Status("GET /_replicator/move-orders"), http.StatusNotFound)
	e.file("shop/provider.tf", "")
	e.ok("-chdir=shop", "plan", "-detailed-exitcode").Lacks("Warning")
}

func TestAnOfflineAccountIsLeftAlone(t *testing.T) {
	e := newEstate(t)
	e.WithData("source")
	const provider = `
variable "offline" { ephemeral = true }
provider "cloudant" { offline = var.offline }`
	everything := func(body string) *estate {
		return e.config(
			provider,
			orders(),
			reports(totalsView),
			block("index", "total", inOrders, `name = "total"`, `fields = ["total"]`),
			block("document_rules", "orders", inOrders),
			block("document", "seed", inOrders, `document_id = "seed"`, "json = "+body),
			block("database_security", "orders", inOrders),
			block("user", "ann", `name = "ann"`, `password_wo = "secret"`),
			e.replication("copy", "source", "copy", e.Server.Password, `create_target = true`),
		)
	}
	everything(`jsonencode({ a = 1 })`).setenv("TF_VAR_offline=false").ok("apply")
	e.ok("plan", "-destroy", "-target=cloudant_user.ann", "-out=plan")

	e.setenv("TF_VAR_offline=true").Proxy.Requests()
	everything(`"{ \"a\": 1.0 }"`).settled()
	e.fails("apply", "plan").Has("The account is offline")
	e.fails("plan", "-replace=cloudant_index.total").Has("The account is offline")
	e.fails("destroy").Has("The account is offline")
	equal(t, e.Proxy.Requests(), []string{})
}

// regions is the module replicated-series on two servers. The replicator too reaches the primary through its proxy.
type regions struct {
	archiving
	primary   *estate
	secondary *estate
}

func newRegions(t *testing.T) regions {
	t.Helper()
	t.Parallel()
	first, second := testenv.TwoServers(t)
	r := regions{archiving: withStore(estateOn(t, first)), secondary: estateOn(t, second)}
	r.primary = r.estate
	r.copyExample("modules/replicated-series", "module")
	return r
}

func (r regions) configure(offline bool, attributes string) *estate {
	primary, secondary := r.primary.Server, r.secondary.Server
	return r.config(`variable "now" {}`, regionProvider("b", r.secondary), fmt.Sprintf(`
provider "cloudant" {
  alias    = "a"
  url      = %[1]q
  username = %[2]q
  password = %[3]q
  now      = var.now
  offline  = %[7]t
}
module "events" {
  source      = "./module"
  providers   = { cloudant.primary = cloudant.a, cloudant.secondary = cloudant.b }
  servers     = { primary = { url = %[1]q, username = %[2]q }, secondary = { url = %[4]q, username = %[5]q } }
  secrets     = { primary = %[3]q, secondary = %[6]q }
  prefix      = "events"
  ahead       = 1
  retain      = 1
  archive_url = %[8]q
  %[9]s
}
output "current" { value = module.events.current }`,
		r.primary.Proxy.URL, primary.Username, primary.Password,
		secondary.URL, secondary.Username, secondary.Password,
		offline, r.url(), attributes,
	))
}

func (r regions) takePrimaryDown() {
	r.primary.Proxy.Use(testenv.Reset)
	r.primary.Proxy.CloseClientConnections()
}

func TestFailingOverAndBack(t *testing.T) {
	r := newRegions(t)
	r.configure(false, totalsView).at("2020-01-01").ok("apply")
	r.primary.WithData("events_2020_01")
	r.Eventually("January is copied", func() bool {
		return r.secondary.Status("GET /events_2020_01/p:kept") == http.StatusOK
	})

	r.takePrimaryDown()
	r.fails("plan").Has("Cannot read cloudant_database_series")
	r.configure(true, totalsView).settled()
	r.configure(true, countsView).fails("plan").Has("The account is offline")
	r.configure(true, totalsView).at("2020-03-01").converge()
	equal(t, r.output("current"), "events_2020_03")
	equal(t, r.primary.Databases(), []string{"events_2020_01", "events_2020_02"})
	equal(t, r.secondary.Databases(), []string{"events_2020_02", "events_2020_03", "events_2020_04"})
	r.secondary.addNumbered("events_2020_03", 600)

	r.primary.Proxy.Use()
	r.configure(false, totalsView+"\nreplicate_back = true").converge()
	equal(t, r.primary.Databases(), r.secondary.Databases())
	equal(t, r.primary.IDs("/events_2020_03/_all_docs"), r.secondary.IDs("/events_2020_03/_all_docs"))
	equal(t, len(r.archives()), 2)
}
