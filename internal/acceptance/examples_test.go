package acceptance

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

var examples = filepath.Join(testenv.Root(), "examples")

func (e *estate) copyExample(name, into string) {
	e.t.Helper()
	check(e.t, os.CopyFS(filepath.Join(e.Dir, into), os.DirFS(filepath.Join(examples, name))))
}

func TestRegistryExamplesValidate(t *testing.T) {
	t.Parallel()
	folders := []string{filepath.Join(examples, "provider")}
	for _, kind := range []string{"resources", "data-sources", "functions", "actions", "list-resources"} {
		found, err := filepath.Glob(filepath.Join(examples, kind, "*"))
		check(t, err)
		folders = append(folders, found...)
	}
	for _, folder := range folders {
		name, _ := filepath.Rel(examples, folder)
		t.Run(name, func(t *testing.T) {
			if strings.HasPrefix(name, "actions") || strings.HasPrefix(name, "list") {
				needsTerraform(t)
			}
			e := offline(t)
			e.copyExample(name, ".")
			// One resource cannot be imported twice, so the two forms take turns.
			byIdentity, byID := filepath.Join(e.Dir, "import-by-identity.tf"), filepath.Join(e.Dir, "import-by-string-id.tf")
			hasImports := os.Rename(byIdentity, byIdentity+".later") == nil
			if name == "provider" {
				e.ok("init")
			} else {
				e.config(`provider "cloudant" {}`)
			}
			if strings.HasPrefix(name, "list") {
				e.ok("validate", "-query").lacks("Warning")
			}
			e.ok("validate").lacks("Warning")
			if hasImports && !testenv.IsOpenTofu() {
				check(t, os.Rename(byIdentity+".later", byID))
				e.ok("validate")
			}
		})
	}
}

func TestExamplesAreFormatted(t *testing.T) {
	offline(t).ok("fmt", "-check", "-recursive", examples)
}

// IBM's provider is out of reach, so a resource with the same outputs stands in for the instance.
func TestIBMInstanceExamplePlans(t *testing.T) {
	e := offline(t)
	e.file("example.tf", e.example("ibm-instance/main.tf"))
	e.config(`resource "terraform_data" "key" { input = { host = "127.0.0.1:1", apikey = "key" } }`, `locals { credentials = terraform_data.key.output }`).ok("plan").has("2 to add")
}

func TestModules(t *testing.T) {
	for _, name := range []string{"multi-tenant-store", "time-series"} {
		t.Run(name, func(t *testing.T) {
			e := withStore(newEstate(t))
			e.copyExample("modules/"+name, ".")
			e.ok("init")
			e.ok("test").has("3 passed, 0 failed")
			equal(t, e.databases(), []string{})
		})
	}
}

func TestReplicatedSeriesModule(t *testing.T) {
	t.Parallel()
	first, second := testenv.TwoServers(t)
	e, secondary := withStore(estateOn(t, first)), estateOn(t, second)
	e.setenv(
		fmt.Sprintf(`TF_VAR_servers={primary={url=%q,username=%q},secondary={url=%q,username=%q}}`, first.URL, first.Username, second.URL, second.Username),
		fmt.Sprintf(`TF_VAR_secrets={primary=%q,secondary=%q}`, first.Password, second.Password))
	e.copyExample("modules/replicated-series", "module")
	e.ok("-chdir=module", "init")
	e.ok("-chdir=module", "test").has("2 passed, 0 failed")

	region := func(alias string, in *estate) string {
		return fmt.Sprintf("provider \"cloudant\" {\nalias = %q\nurl = %q\nusername = %q\npassword = %q\nnow = var.now\n}", alias, in.proxy.URL, in.server.Username, in.server.Password)
	}
	e.at("2020-01-01").config(region("a", e.estate), region("b", secondary), `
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
}`).converge()
	e.withData(expiring)
	e.eventually("January is copied", func() bool { return secondary.status("GET /"+expiring+"/p:kept") == 200 })

	var replicatingAtFence atomic.Bool
	watch := testenv.On(`^PUT .*fence$`, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if second.Do(r.Context(), "GET /_scheduler/docs/_replicator/"+expiring, nil, nil) == nil {
			replicatingAtFence.Store(true)
		}
		next.ServeHTTP(w, r)
	})
	e.proxy.Use(watch)
	secondary.proxy.Use(watch)
	e.at("2020-02-01").converge()
	equal(t, replicatingAtFence.Load(), false)
	equal(t, len(e.archives()), 2)
	e.withData("events_2020_03")
	e.eventually("March is copied", func() bool { return secondary.status("GET /events_2020_03/p:kept") == 200 })
	equal(t, secondary.do("GET /events_2020_03/_design/app?conflicts=true")["_conflicts"], nil)
}

func TestPolicyPack(t *testing.T) {
	e := newEstate(t)
	conftest, err := testenv.Tool(t.Context(), "conftest")
	check(t, err)
	judge := func(config ...string) (printed, error) {
		e.config(config...).ok("plan", "-out=plan")
		e.file("plan.json", e.ok("show", "-json", "plan").text)
		pack := filepath.Join(examples, "policy")
		output, err := exec.CommandContext(t.Context(), conftest, "test", "--no-color", "--policy", pack, "--data", filepath.Join(pack, "settings.json"), filepath.Join(e.Dir, "plan.json")).CombinedOutput()
		return printed{t, string(output)}, err
	}
	legacy := func(name string) string {
		return block("design_document", name, `count = 1`, inOrders, `name = "a"`, customView, `exempt = { custom_reduce = "old" }`)
	}
	verdict, err := judge(policyOf("max_databases = 400"), orders(), legacy("legacy_reports"), block("database_security", "s", inOrders),
		events(`retain = 1`, `on_expiry = "archive"`, `archive_url = "s3://b"`, `security = {}`))
	verdict.has("0 failures")
	check(t, err)

	e.file("child/main.tf", testenv.RequiredProviders+orders(force))
	const public = "members = {}\nallow_public = true\n"
	e.inited = false
	verdict, err = judge(policyOf("max_databases = 501"), `module "child" { source = "./child" }`, `resource "terraform_data" "late" { input = true }`,
		orders(`force_destroy = terraform_data.late.output`), legacy("legacy_reports_2"), block("database_security", "s", inOrders, public),
		events(`retain = 1`, deleteExpired, "security = {\n"+public+"}"))
	verdict.has("raises max_databases", "module.child.cloudant_database.orders sets force_destroy", "force_destroy is not known", "legacy_reports_2[0] waives custom_reduce",
		"cloudant_database_security.s allows public", "events allows public", "without an archive", "7 failures")
	equal(t, err, "exit status 1")

	verdict, _ = judge(`locals { most = 900 }`, policyOf("max_databases = local.most"), orders())
	verdict.has("as constants")
}
