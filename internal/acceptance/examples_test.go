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
	e.T.Helper()
	example := os.DirFS(filepath.Join(examples, name))
	check(e.T, os.CopyFS(filepath.Join(e.Dir, into), example))
}

func TestRegistryExamplesValidate(t *testing.T) {
	t.Parallel()
	folders := []string{filepath.Join(examples, "provider")}
	kinds := []string{"resources", "data-sources", "functions", "actions", "list-resources"}
	for _, kind := range kinds {
		found, err := filepath.Glob(filepath.Join(examples, kind, "*"))
		check(t, err)
		folders = append(folders, found...)
	}
	for _, folder := range folders {
		name, err := filepath.Rel(examples, folder)
		check(t, err)
		t.Run(name, func(t *testing.T) { validateExample(t, name) })
	}
}

func validateExample(t *testing.T, name string) {
	t.Helper()
	isList := strings.HasPrefix(name, "list-resources")
	if isList || strings.HasPrefix(name, "actions") {
		needsTerraform(t)
	}
	e := offline(t)
	e.copyExample(name, ".")

	// One resource cannot be imported twice, so the two forms take turns.
	byIdentity := filepath.Join(e.Dir, "import-by-identity.tf")
	byID := filepath.Join(e.Dir, "import-by-string-id.tf")
	setAside := byIdentity + ".later"
	hasImports := strings.HasPrefix(name, "resources") && name != "resources/cloudant_migration" && name != "resources/cloudant_backup"
	if hasImports {
		check(t, os.Rename(byIdentity, setAside))
	}

	if name == "provider" {
		e.ok("init")
	} else {
		e.config(`provider "cloudant" {}`)
	}
	if isList {
		e.ok("validate", "-query").Lacks("Warning")
	}
	e.ok("validate").Lacks("Warning")

	if hasImports && !testenv.IsOpenTofu() {
		check(t, os.Rename(setAside, byID))
		e.ok("validate")
	}
}

func TestExamplesAreFormatted(t *testing.T) {
	offline(t).ok("fmt", "-check", "-recursive", examples)
}

// IBM's provider is out of reach, so a resource with the same outputs stands in for the instance.
func TestIBMInstanceExamplePlans(t *testing.T) {
	e := offline(t)
	e.file("example.tf", e.example("ibm-instance/main.tf"))
	e.config(
		`resource "terraform_data" "key" { input = { url = "https://127.0.0.1:1", apikey = "key" } }`,
		`locals { credentials = terraform_data.key.output }`,
	)
	e.ok("plan").Has("2 to add")
}

func TestModules(t *testing.T) {
	for _, name := range []string{"merge-databases", "multi-tenant-store", "time-series"} {
		t.Run(name, func(t *testing.T) {
			e := withStore(newEstate(t))
			e.copyExample("modules/"+name, ".")
			e.ok("init")
			e.ok("test").Has("3 passed, 0 failed")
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

func TestReplicatedSeriesModule(t *testing.T) {
	t.Parallel()
	first, second := testenv.TwoServers(t)
	e := withStore(estateOn(t, first))
	secondary := estateOn(t, second)
	e.setenv(
		fmt.Sprintf(
			`TF_VAR_servers={primary={url=%q,username=%q},secondary={url=%q,username=%q}}`,
			first.URL, first.Username, second.URL, second.Username,
		),
		fmt.Sprintf(`TF_VAR_secrets={primary=%q,secondary=%q}`, first.Password, second.Password),
	)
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

// judgePlan plans a configuration, and runs the policy pack on that plan.
func judgePlan(e *estate, config ...string) (printed, error) {
	e.T.Helper()
	conftest, err := testenv.Tool(e.T.Context(), "conftest")
	check(e.T, err)
	e.config(config...)
	e.ok("plan", "-out=plan")
	e.file("plan.json", e.ok("show", "-json", "plan").Text)

	pack := filepath.Join(examples, "policy")
	command := exec.CommandContext(e.T.Context(), conftest, "test", "--no-color",
		"--policy", pack,
		"--data", filepath.Join(pack, "settings.json"),
		filepath.Join(e.Dir, "plan.json"),
	)
	output, err := command.CombinedOutput()
	return printed{T: e.T, Text: string(output)}, err
}

func TestPolicyPack(t *testing.T) {
	e := newEstate(t)
	waived := func(name string) string {
		return block("design_document", name,
			`count = 1`,
			inOrders,
			`name = "a"`,
			customView,
			`exempt = { custom_reduce = "old" }`,
		)
	}

	verdict, err := judgePlan(e,
		policyOf("max_databases = 400"),
		orders(),
		waived("legacy_reports"),
		block("database_security", "s", inOrders),
		events(`retain = 1`, `on_expiry = "archive"`, `archive_url = "s3://b"`, `security = {}`),
	)
	verdict.Has("0 failures")
	check(t, err)

	const public = "members = {}\nallow_public = true\n"
	e.file("child/main.tf", testenv.RequiredProviders+block("database", "orders", `name = "old-orders"`, force))
	e.inited = false
	verdict, err = judgePlan(e,
		policyOf("max_databases = 501"),
		`module "child" { source = "./child" }`,
		`resource "terraform_data" "late" { input = true }`,
		orders(`force_destroy = terraform_data.late.output`),
		waived("legacy_reports_2"),
		block("database_security", "s", inOrders, public),
		events(`retain = 1`, deleteExpired, "security = {\n"+public+"}"),
	)
	verdict.Has(
		"raises max_databases",
		"module.child.cloudant_database.orders sets force_destroy",
		"force_destroy is not known",
		"legacy_reports_2[0] waives custom_reduce",
		"cloudant_database_security.s allows public",
		"events allows public",
		"without an archive",
		"7 failures",
	)
	equal(t, err, "exit status 1")

	verdict, err = judgePlan(e,
		`locals { most = 900 }`,
		policyOf("max_databases = local.most"),
		orders(),
	)
	verdict.Has("as constants")
	equal(t, err, "exit status 1")
}

func TestPolicyPackKnowsRetire(t *testing.T) {
	a := newMove(t)
	a.moving("cutover", "").ok("apply")
	retire := func(url string) string { return move("retire", fromOld, intoNew, "", "archive_url = "+url) }

	verdict, err := judgePlan(a.estate, retire(`"file:///archives"`))
	verdict.Has("cloudant_migration.move retires its sources", "not to object storage", "2 failures")
	equal(t, err, "exit status 1")

	allowed := strings.NewReplacer(
		`"cloudant_migration" "move"`, `"cloudant_migration" "users"`,
		"cloudant_migration.move", "cloudant_migration.users",
	)
	a.ok("state", "mv", "cloudant_migration.move", "cloudant_migration.users")
	verdict, err = judgePlan(a.estate, allowed.Replace(retire(`"s3://backups"`)))
	verdict.Has("0 failures")
	check(t, err)

	late := `resource "terraform_data" "late" { input = "s3://backups" }`
	verdict, err = judgePlan(a.estate, late, allowed.Replace(retire("terraform_data.late.output")))
	verdict.Has("archive_url is not known", "1 failure")
	equal(t, err, "exit status 1")
}
