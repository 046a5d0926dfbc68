package acceptance

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

var pack = filepath.Join(examples, "policy")

func (e *estate) savePlan(arguments ...string) printed {
	e.T.Helper()
	output := e.ok(append([]string{"plan", "-out=plan"}, arguments...)...)
	e.exportPlan()
	return output
}

func (e *estate) exportPlan() {
	e.T.Helper()
	e.file("plan.json", e.ok("show", "-json", "plan").Text)
}

// conftest runs the policy pack on the plan that was saved last.
func (e *estate) conftest(arguments ...string) (printed, error) {
	e.T.Helper()
	program, err := testenv.Tool(e.T.Context(), "conftest")
	check(e.T, err)
	arguments = append([]string{"test", "--no-color", "--policy", pack, "plan.json"}, arguments...)
	command := exec.CommandContext(e.T.Context(), program, arguments...)
	command.Dir = e.Dir
	output, err := command.CombinedOutput()
	e.T.Logf("%s", output)
	return printed{T: e.T, Text: string(output)}, err
}

// judgePlan plans a configuration, and runs the policy pack on that plan.
func judgePlan(e *estate, config ...string) (printed, error) {
	e.T.Helper()
	e.config(config...).savePlan()
	return e.conftest("--data", filepath.Join(pack, "settings.json"))
}

// judgeWith judges the saved plan under settings of the test's own.
func (e *estate) judgeWith(settings object) printed {
	e.T.Helper()
	text, err := json.Marshal(object{"cloudant": settings})
	check(e.T, err)
	e.file("policy.json", string(text))
	verdict, err := e.conftest("--data", "policy.json")
	equal(e.T, err == nil, strings.Contains(verdict.Text, " 0 failures"))
	return verdict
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
	verdict.Has("raises max_databases above 500")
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

var (
	refusedWay = regexp.MustCompile(`(?m)- main - (\S+) .* list "(\w+)" for this address under "allowed"`)
	listedWay  = regexp.MustCompile("(?m)^\\| `(\\w+)` \\|")
)

// waysIn returns the ways that a verdict refuses, by address.
func waysIn(verdict printed) map[string][]string {
	ways := map[string][]string{}
	for _, found := range refusedWay.FindAllStringSubmatch(verdict.Text, -1) {
		ways[found[1]] = slices.Compact(slices.Sorted(slices.Values(append(ways[found[1]], found[2]))))
	}
	return ways
}

const (
	archiveInBucket = `archive_url = "s3://backups"`
	archiveExpired  = `on_expiry = "archive"`
	validator       = `validate_doc_update = "function () {}"`
)

func monthlySeries(name string, attributes ...string) string {
	return block("database_series", name, append(attributes, `prefix = "`+name+`"`, `period = "month"`)...)
}

func inOrdersNamed(kind, name string, attributes ...string) string {
	return block(kind, name, append(attributes, inOrders, `name = "`+name+`"`)...)
}

func TestPolicyPackRefusesEachWayUntilItIsAllowed(t *testing.T) {
	e := withStore(newEstate(t)).at("2020-06-01")
	e.WithData("old", "adopted_2020_01")
	e.create("new")
	document := func(name string, attributes ...string) string {
		return block("document", name, append(attributes, inOrders, `document_id = "`+name+`"`, `json = "{}"`)...)
	}
	backup := func(days string) string {
		return block("backup", "orders", "databases = [cloudant_database.orders.name]", archiveInBucket,
			"keep_days = "+days, "keep_departed_days = "+days)
	}
	e.config(clock, orders(),
		block("database", "forced", `name = "forced"`, force),
		monthlySeries("shortened", `retain = 3`, archiveExpired, archiveInBucket),
		monthlySeries("held", `hold = ["held_2020_06"]`),
		monthlySeries("released", `retain = 3`, `on_expiry = "release"`),
		monthlySeries("validated", "design_documents = { rules = { "+validator+" } }"),
		backup("30"),
		document("deleted"),
		document("seed", `create_only = true`),
		inOrdersNamed("design_document", "validator", validator),
		inOrdersNamed("design_document", "whole", `json = jsonencode({ `+validator+` })`),
		inOrdersNamed("document_rules", "rules"),
		inOrdersNamed("design_document", "hasty", totalsView),
		move("cutover", fromOld, intoNew, "", archiveInBucket),
	).ok("apply")

	const late = `resource "terraform_data" "late" { input = { url = "s3://backups", why = "agreed", names = ["old"] } }`
	e.config(
		`variable "yes" { default = true }`,
		withProvider(clock,
			`allow_weaker_check = var.yes`,
			`recreate_missing = ["orders"]`,
			`account_moved_from = "https://old.example.com"`,
			`object_storage = { allow_expiration = var.yes }`,
			`policy = { max_databases = 5000, warnings_as_errors = !var.yes }`,
		),
		late, orders(),
		monthlySeries("shortened", `retain = 2`, archiveExpired, archiveInBucket),
		monthlySeries("held"),
		monthlySeries("released", `retain = 3`, archiveExpired, archiveInBucket),
		monthlySeries("validated"),
		monthlySeries("adopted", `retain = 1`, archiveExpired, archiveInBucket, `adopt_existing = true`),
		monthlySeries("unarchived", `retain = 1`, deleteExpired),
		monthlySeries("local", `retain = 1`, archiveExpired, `archive_url = "file:///archives"`),
		monthlySeries("unknown", `retain = 1`, archiveExpired, `archive_url = terraform_data.late.output.url`),
		monthlySeries("loose", "design_documents = { a = { allow_changed_results = true, min_row_ratio = 0, "+totalsView+" } }"),
		block("database", "waived", `name = "waived"`, `exempt = { database_limit = terraform_data.late.output.why }`),
		backup("7"),
		document("seed"),
		inOrdersNamed("design_document", "whole", `json = jsonencode({ language = "javascript" })`),
		inOrdersNamed("design_document", "hasty", countsView, `rollout = "immediate"`),
		inOrdersNamed("design_document", "loose", totalsView, `allow_changed_results = true`, `min_row_ratio = 0`),
		block("database_security", "open", inOrders, `members = {}`, `allow_public = true`),
		e.replication("away", "orders", "copy", "secret"),
		block("document", "job", `database = "_replicator"`, `document_id = "job"`, `json = "{}"`),
		strings.Replace(
			move("retire", fromOld, intoNew, "", archiveInBucket,
				`skip_late_writes = ["old:a"]`,
				`allow_changed_access = true`,
				`attachments_url = "file:///files"`,
			),
			`["old"]`, "terraform_data.late.output.names", 1),
	).savePlan()

	want := map[string][]string{
		"provider.cloudant":                   {"account_moved_from", "allow_expiration", "allow_weaker_check", "max_databases", "recreate_missing"},
		"cloudant_database.forced":            {"force_destroy"},
		"cloudant_database.waived":            {"unknown_waiver"},
		"cloudant_database_series.shortened":  {"earlier_expiry"},
		"cloudant_database_series.held":       {"earlier_expiry"},
		"cloudant_database_series.released":   {"earlier_expiry"},
		"cloudant_database_series.adopted":    {"earlier_expiry"},
		"cloudant_database_series.validated":  {"validator"},
		"cloudant_database_series.unarchived": {"no_archive"},
		"cloudant_database_series.local":      {"local_disk"},
		"cloudant_database_series.unknown":    {"local_disk"},
		"cloudant_database_series.loose":      {"allow_changed_results", "min_row_ratio"},
		"cloudant_backup.orders":              {"keep_days", "keep_departed_days"},
		"cloudant_document.deleted":           {"document"},
		"cloudant_document.seed":              {"document"},
		"cloudant_document.job":               {"replication_target"},
		"cloudant_design_document.validator":  {"validator"},
		"cloudant_design_document.whole":      {"validator"},
		"cloudant_document_rules.rules":       {"validator"},
		"cloudant_design_document.hasty":      {"rollout"},
		"cloudant_design_document.loose":      {"allow_changed_results", "min_row_ratio"},
		"cloudant_database_security.open":     {"allow_public"},
		"cloudant_replication.away":           {"replication_target"},
		"cloudant_migration.move":             {"allow_changed_access", "local_disk", "retire", "skip_late_writes", "unknown_sources"},
	}
	elsewhere := []string{"https://standby.example.com"}
	equal(t, waysIn(e.judgeWith(object{"replication_targets": elsewhere})), want)
	e.judgeWith(object{"replication_targets": elsewhere, "allowed": want}).Has(" 0 failures")
	equal(t, waysIn(e.judgeWith(object{"replication_targets": []string{e.Server.URL}}))["cloudant_replication.away"], []string(nil))

	var listed []string
	for _, found := range listedWay.FindAllStringSubmatch(e.example("policy/README.md"), -1) {
		listed = append(listed, found[1])
	}
	tested := slices.Concat(slices.Collect(maps.Values(want))...)
	equal(t, slices.Sorted(slices.Values(listed)), slices.Compact(slices.Sorted(slices.Values(tested))))
}

func TestPolicyPackPassesWhatIsHarmless(t *testing.T) {
	e := withStore(newEstate(t)).at("2020-06-01")
	settings := `
variable "strict" { default = true }
variable "weak" { default = false }
variable "region" { default = "us-east-1" }` + withProvider(clock,
		`policy = { warnings_as_errors = var.strict }`,
		`allow_weaker_check = var.weak`,
		`recreate_missing = []`,
		`object_storage = { region = var.region }`,
	)
	e.config(settings,
		orders(`archive_on_destroy = "s3://backups"`),
		inOrdersNamed("document_rules", "rules"),
		block("document", "settings", inOrders, `document_id = "settings"`, `json = "{}"`),
		monthlySeries("longer", `retain = 1`, archiveExpired, archiveInBucket),
		monthlySeries("released", `retain = 3`, `on_expiry = "release"`),
	).ok("apply")

	e.config(settings,
		monthlySeries("longer", `retain = 2`, archiveExpired, archiveInBucket, `hold = ["longer_2020_06"]`),
		monthlySeries("released", `retain = 1`, `on_expiry = "release"`),
		monthlySeries("fresh", `retain = 1`, archiveExpired, archiveInBucket),
	).savePlan()
	verdict, err := e.conftest()
	verdict.Has(" 0 failures")
	check(t, err)
}

func TestPolicyPackRefusesAFailedPlanAndAState(t *testing.T) {
	e := newEstate(t)
	e.config(orders()).ok("apply")
	e.WithData("orders")
	e.config().fails("plan", "-out=plan").Has("Refusing to destroy data")
	e.exportPlan()
	e.judgeWith(object{}).Has("The plan failed", "1 failure")
	e.summary().Has("The plan failed")

	e.file("plan.json", e.ok("show", "-json").Text)
	e.judgeWith(object{}).Has("The input is not a plan")
}

func TestPolicyPackNeedsNoSettings(t *testing.T) {
	e := newEstate(t)
	e.config(policyOf("max_databases = 5000"), orders()).savePlan()
	verdict, err := e.conftest()
	verdict.Has("raises max_databases above 500", "1 failure")
	equal(t, err, "exit status 1")
}

func TestPolicyPackRefusesAProviderSettingThatItCannotSee(t *testing.T) {
	e := newEstate(t)
	const late = `resource "terraform_data" "late" { input = false }`
	e.config(late, providerBlockWith(`allow_weaker_check = terraform_data.late.output`), orders()).savePlan()
	e.judgeWith(object{}).Has("allow_weaker_check is not known until apply", "1 failure")

	// A backup has no provider_settings.
	e.config(
		`variable "weak" { default = false }`,
		providerBlockWith(`allow_weaker_check = var.weak`),
		block("backup", "orders", `database = "orders"`, archiveInBucket),
	).savePlan()
	e.judgeWith(object{}).Has("must write allow_weaker_check as a constant", "1 failure")
}

func TestOneEntryCoversEveryInstanceOfAModule(t *testing.T) {
	e := newEstate(t)
	e.file("child/main.tf", testenv.RequiredProviders+`variable "name" {}
`+block("design_document", "legacy", `database = var.name`, `name = "a"`, customView, `exempt = { custom_reduce = "old" }`))
	e.config(`
module "env" {
  source   = "./child"
  for_each = { dev = "dev", "eu.west[1]" = "west" }
  name     = each.value
}`).savePlan()

	for entry, failures := range map[string]string{
		`module.env[*].cloudant_design_document.legacy`: " 0 failures",
		`module.env.cloudant_design_document.legacy`:    " 0 failures",
		`module.env[*]`: " 0 failures",
		`module.env["eu.west[1]"].cloudant_design_document.legacy`: " 1 failure",
		`module.en`:                       " 2 failures",
		`module`:                          " 2 failures",
		`cloudant_design_document.legacy`: " 2 failures",
	} {
		e.judgeWith(object{"allowed_waivers": object{entry: []string{"custom_reduce"}}}).Has(failures)
	}
}

// putToolsOnPath lets a script call terraform, which is the CLI under test, conftest and jq.
func (e *estate) putToolsOnPath() {
	e.T.Helper()
	folder := e.T.TempDir()
	check(e.T, os.Symlink(e.Program, filepath.Join(folder, "terraform")))
	for _, name := range []string{"conftest", "jq"} {
		program, err := testenv.Tool(e.T.Context(), name)
		check(e.T, err)
		check(e.T, os.Symlink(program, filepath.Join(folder, name)))
	}
	e.setenv("PATH=" + folder + string(os.PathListSeparator) + os.Getenv("PATH"))
}
