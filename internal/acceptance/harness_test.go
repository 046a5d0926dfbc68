package acceptance

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// estate is one user's workspace, and an account behind a proxy.
type estate struct {
	*testenv.Workspace
	t      *testing.T
	server *testenv.CouchDB
	proxy  *testenv.Proxy
	inited bool
}

func newEstate(t *testing.T) *estate {
	t.Helper()
	t.Parallel()
	return estateOn(t, testenv.Server(t))
}

func estateOn(t *testing.T, server *testenv.CouchDB) *estate {
	t.Helper()
	proxy := testenv.ProxyFor(t, server.URL)
	env := append(server.Environment(proxy.URL), "CLOUDANT_MAX_RETRIES=2")
	return &estate{
		Workspace: testenv.SharedCLI(t).In(t.TempDir(), env...),
		t:         t,
		server:    server,
		proxy:     proxy,
	}
}

// offline is a workspace with no server and no credentials.
func offline(t *testing.T) *estate {
	t.Helper()
	t.Parallel()
	return &estate{Workspace: testenv.SharedCLI(t).In(t.TempDir()), t: t}
}

func needsTerraform(t *testing.T) {
	t.Helper()
	if testenv.IsOpenTofu() {
		t.Skip("OpenTofu 1.11 has no identity, lists or actions")
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// equal compares values, whether they were written in Go or decoded from JSON.
func equal(t *testing.T, got, want any) {
	t.Helper()
	if !sameValue(got, want) {
		t.Fatalf("\ngot  %#v\nwant %#v", plainValue(got), plainValue(want))
	}
}

func sameValue(a, b any) bool {
	return reflect.DeepEqual(plainValue(a), plainValue(b))
}

// plainValue converts a value to the types of decoded JSON. A nil slice or map
// becomes an empty one, and an error becomes its text.
func plainValue(value any) any {
	if err, ok := value.(error); ok {
		return err.Error()
	}
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return float64(v.Int())
	case v.CanUint():
		return float64(v.Uint())
	case v.Kind() == reflect.String:
		return v.String()
	case v.Kind() == reflect.Slice:
		items := []any{}
		for _, item := range v.Seq2() {
			items = append(items, plainValue(item.Interface()))
		}
		return items
	case v.Kind() == reflect.Map:
		members := object{}
		for key, member := range v.Seq2() {
			members[fmt.Sprint(key)] = plainValue(member.Interface())
		}
		return members
	default:
		return value
	}
}

func TestEqualComparesValues(t *testing.T) {
	for _, test := range []struct {
		a, b any
		same bool
	}{
		{a: 7, b: 7.0, same: true},
		{a: []string{"a", "b"}, b: []any{"a", "b"}, same: true},
		{a: []string(nil), b: []string{}, same: true},
		{a: map[string][]int{"a": nil, "b": {1}}, b: object{"a": []any{}, "b": []any{1.0}}, same: true},
		{a: errors.New("exit status 1"), b: "exit status 1", same: true},
		{a: nil, b: nil, same: true},

		{a: []string{"a b"}, b: []string{"a", "b"}},
		{a: []string{"a", "b"}, b: []string{"b", "a"}},
		{a: []string{""}, b: []string{}},
		{a: "1", b: 1},
		{a: "true", b: true},
		{a: nil, b: []string{}},
		{a: object{"a": nil}, b: object{}},
		{a: errors.New("one"), b: errors.New("another")},
		{a: printed{text: "one"}, b: printed{text: "another"}},
	} {
		if sameValue(test.a, test.b) != test.same {
			t.Errorf("%#v and %#v: want same to be %t", test.a, test.b, test.same)
		}
	}
}

// printed is a command's output.
type printed struct {
	t    *testing.T
	text string
}

// flat undoes the CLI's line wrapping.
func (p printed) flat() string { return strings.Join(strings.Fields(p.text), " ") }

func (p printed) has(phrases ...string) printed {
	p.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(p.flat(), phrase) {
			p.t.Fatalf("%q is missing from:\n%s", phrase, p.text)
		}
	}
	return p
}

func (p printed) lacks(phrases ...string) printed {
	p.t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(p.flat(), phrase) {
			p.t.Fatalf("%q should not be in:\n%s", phrase, p.text)
		}
	}
	return p
}

func (e *estate) file(name, text string) {
	e.t.Helper()
	check(e.t, e.Write(name, text))
}

// config replaces the configuration.
func (e *estate) config(parts ...string) *estate {
	e.t.Helper()
	e.file("main.tf", testenv.RequiredProviders+strings.Join(parts, "\n"))
	if !e.inited {
		e.inited = true
		e.ok("init")
	}
	return e
}

func (e *estate) ok(arguments ...string) printed {
	e.t.Helper()
	output, err := e.Run(e.t.Context(), arguments...)
	check(e.t, err)
	e.t.Logf("%s\n%.6000s", arguments, output)
	return printed{t: e.t, text: output}
}

func (e *estate) fails(arguments ...string) printed {
	e.t.Helper()
	output, err := e.Run(e.t.Context(), arguments...)
	if err == nil {
		e.t.Fatalf("%s should have failed:\n%s", arguments, output)
	}
	e.t.Logf("%s\n%.6000s", arguments, output)
	return printed{t: e.t, text: output}.lacks("panic:", "bug in the provider")
}

func (e *estate) settled() printed {
	e.t.Helper()
	return e.ok("plan", "-detailed-exitcode")
}

// converge applies, and checks that nothing is left to do.
func (e *estate) converge() printed {
	e.t.Helper()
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
	e.t.Helper()
	var value any
	check(e.t, json.Unmarshal([]byte(e.ok("output", "-json", name).text), &value))
	return value
}

type object = map[string]any

// do goes straight to the server.
func (e *estate) do(request string, body ...string) object {
	e.t.Helper()
	var result any
	check(e.t, e.server.Do(e.t.Context(), request, []byte(strings.Join(body, "")), &result))
	reply, _ := result.(object)
	return reply
}

func (e *estate) status(request string, body ...string) int {
	e.t.Helper()
	admin := url.UserPassword(e.server.Username, e.server.Password)
	status, _, err := e.server.Send(e.t.Context(), admin, request, []byte(strings.Join(body, "")))
	check(e.t, err)
	return status
}

func (e *estate) rev(path string) string {
	e.t.Helper()
	return e.do("GET " + path)["_rev"].(string)
}

// edit changes a document by hand.
func (e *estate) edit(path string, changes object) {
	e.t.Helper()
	document := e.do("GET " + path)
	maps.Copy(document, changes)
	body, err := json.Marshal(document)
	check(e.t, err)
	e.do("PUT "+path, string(body))
}

func (e *estate) remove(path string) {
	e.t.Helper()
	e.do("DELETE " + path + "?rev=" + e.rev(path))
}

func (e *estate) databases() []string {
	e.t.Helper()
	var names []string
	check(e.t, e.server.Do(e.t.Context(), "GET /_all_dbs", nil, &names))
	return slices.DeleteFunc(names, func(name string) bool { return name[0] == '_' })
}

func (e *estate) ids(path string) (ids []string) {
	e.t.Helper()
	for _, row := range e.do("GET " + path)["rows"].([]any) {
		ids = append(ids, row.(object)["id"].(string))
	}
	return ids
}

func (e *estate) designs(database string) []string {
	e.t.Helper()
	return e.ids("/" + database + "/_design_docs")
}

// withData creates databases that hold one document each.
func (e *estate) withData(names ...string) {
	e.t.Helper()
	for _, name := range names {
		e.ensure(name)
		e.do("PUT /"+name+"/p:kept", `{"type":"order","total":5}`)
	}
}

// ensure creates a database unless it exists. Just after its deletion, a first attempt may leave none.
func (e *estate) ensure(name string) {
	e.t.Helper()
	e.eventually(name+" exists", func() bool {
		e.status("PUT /" + name)
		return e.status("GET /"+name) == http.StatusOK
	})
}

var writing = regexp.MustCompile(`^(PUT|DELETE|POST) `)

// writes returns the writes that passed the proxy since the last look.
func (e *estate) writes() []string {
	return slices.DeleteFunc(e.proxy.Requests(), func(r string) bool {
		return !writing.MatchString(r) || strings.Contains(r, "_dbs_info")
	})
}

// sent counts a request, or a part of one, among those that passed the proxy since the last look.
func (e *estate) sent(request string) int {
	return strings.Count(strings.Join(e.proxy.Requests(), "\n"), request)
}

func (e *estate) eventually(what string, holds func() bool) {
	e.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			e.t.Fatalf("gave up waiting until %s", what)
		}
	}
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

// failed returns the text of an error that there must be.
func failed(t *testing.T, err error) printed {
	t.Helper()
	if err == nil {
		t.Fatal("it should have failed")
	}
	return printed{t: t, text: err.Error()}
}
