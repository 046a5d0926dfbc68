package acceptance

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/expect"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type (
	object  = map[string]any
	printed = expect.Printed
)

var (
	check  = expect.NoError
	equal  = expect.Equal
	failed = expect.Failure
)

// estate is one user's workspace, and an account behind a proxy.
type estate struct {
	*testenv.Workspace
	*testenv.Account
	inited bool
}

func newEstate(t *testing.T) *estate {
	t.Helper()
	t.Parallel()
	return estateOn(t, testenv.Server(t))
}

func estateOn(t *testing.T, server *testenv.CouchDB) *estate {
	t.Helper()
	account := testenv.AccountOn(t, server)
	env := append(server.Environment(account.Proxy.URL), "CLOUDANT_MAX_RETRIES=2")
	return &estate{
		Workspace: testenv.SharedCLI(t).In(t.TempDir(), env...),
		Account:   account,
	}
}

// offline is a workspace with no server and no credentials.
func offline(t *testing.T) *estate {
	t.Helper()
	t.Parallel()
	return &estate{Workspace: testenv.SharedCLI(t).In(t.TempDir()), Account: &testenv.Account{T: t}}
}

func needsTerraform(t *testing.T) {
	t.Helper()
	if testenv.IsOpenTofu() {
		t.Skip("OpenTofu 1.11 has no identity, lists or actions")
	}
}

func (e *estate) file(name, text string) {
	e.T.Helper()
	check(e.T, e.Write(name, text))
}

// config replaces the configuration.
func (e *estate) config(parts ...string) *estate {
	e.T.Helper()
	e.file("main.tf", testenv.RequiredProviders+strings.Join(parts, "\n"))
	if !e.inited {
		e.inited = true
		e.ok("init")
	}
	return e
}

func (e *estate) ok(arguments ...string) printed {
	e.T.Helper()
	output, err := e.Run(e.T.Context(), arguments...)
	check(e.T, err)
	e.T.Logf("%s\n%.6000s", arguments, output)
	return printed{T: e.T, Text: output}
}

func (e *estate) fails(arguments ...string) printed {
	e.T.Helper()
	output, err := e.Run(e.T.Context(), arguments...)
	if err == nil {
		e.T.Fatalf("%s should have failed:\n%s", arguments, output)
	}
	e.T.Logf("%s\n%.6000s", arguments, output)
	return printed{T: e.T, Text: output}.Lacks("panic:", "bug in the provider")
}

func (e *estate) settled() printed {
	e.T.Helper()
	return e.ok("plan", "-detailed-exitcode")
}

// converge applies, and checks that nothing is left to do.
func (e *estate) converge() printed {
	e.T.Helper()
	output := e.ok("apply")
	e.settled()
	return output
}

// setenv adds variables, which win over earlier ones.
func (e *estate) setenv(variables ...string) *estate {
	e.Env = append(e.Env, variables...)
	return e
}

// at sets the time for a configuration that has the clock.
func (e *estate) at(date string) *estate { return e.setenv("TF_VAR_now=" + date + "T12:00:00Z") }

const clock = `
variable "now" {}
provider "cloudant" { now = var.now }
`

func (e *estate) output(name string) any {
	e.T.Helper()
	var value any
	check(e.T, json.Unmarshal([]byte(e.ok("output", "-json", name).Text), &value))
	return value
}

func importBlock(to, id string) string {
	return fmt.Sprintf("import {\n  to = %s\n  id = %q\n}\n", to, id)
}

// block writes a resource from its attributes.
func block(kind, name string, attributes ...string) string {
	return fmt.Sprintf("resource \"cloudant_%s\" %q {\n%s\n}\n", kind, name, strings.Join(attributes, "\n"))
}

func orders(attributes ...string) string {
	return block("database", "orders", append(attributes, `name = "orders"`)...)
}

func reports(attributes ...string) string {
	attributes = append(attributes, `database = cloudant_database.orders.name`, `name = "reports"`)
	return block("design_document", "reports", attributes...)
}

func events(attributes ...string) string {
	return block("database_series", "events", append(attributes, `prefix = "events"`, `period = "month"`)...)
}

const (
	totalsMap  = `function (doc) { emit(doc.type, doc.total); }`
	totalsView = `views = { totals = { map = "` + totalsMap + `", reduce = "_sum" } }`
	countsView = `views = { totals = { map = "function (doc) { emit(doc.type, 1); }", reduce = "_sum" } }`
	customView = `views = { totals = { map = "` + totalsMap + `", reduce = "function (k, v) { return sum(v); }" } }`
	force      = `force_destroy = true`
)

const allowWeakerCheck = `allow_weaker_check = true`

// withProvider adds arguments to the provider block of a configuration that has the clock.
func withProvider(config string, arguments ...string) string {
	return strings.Replace(config, "{ now = var.now }", "{\nnow = var.now\n"+strings.Join(arguments, "\n")+"\n}", 1)
}

func allowingWeakerCheck(config string) string { return withProvider(config, allowWeakerCheck) }

// providerBlockWith writes a provider block without the clock.
func providerBlockWith(arguments ...string) string {
	return "provider \"cloudant\" {\n" + strings.Join(arguments, "\n") + "\n}\n"
}
