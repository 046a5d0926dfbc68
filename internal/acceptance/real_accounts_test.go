package acceptance

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

// scopedTo refuses all but one database, as an IAM policy that names it does.
func scopedTo(path string) testenv.Layer {
	refuse := testenv.Reply(403, `{"error":"forbidden","reason":"You are not allowed to access this resource."}`)
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Path == path || strings.HasPrefix(r.URL.Path, path+"/") {
			next.ServeHTTP(w, r)
		} else {
			refuse(w, r, next)
		}
	}
}

func TestAPolicyScopedToOneDatabase(t *testing.T) {
	e := newEstate(t)
	iam := &testenv.IAM{Server: e.server}
	e.setenv(iam.Environment(e.proxy.URL)...)
	e.proxy.Use(iam.Layer, scopedTo("/orders"))
	const inOrders = `database = cloudant_database.orders.name`
	e.config(
		orders(`exempt = { database_limit = "The key cannot list the account." }`),
		reports(totalsView),
		block("index", "by_type", inOrders, `name = "by-type"`, `fields = ["type"]`),
		block("database_security", "orders", inOrders, `members = { names = ["ann"] }`),
	).converge()

	// Neither a refusal, nor a "not found" under a path that cannot be checked, is the database's absence.
	state := e.ok("state", "list").text
	e.proxy.Use(iam.Layer, scopedTo("/other"))
	e.fails("apply", "-refresh-only").has("HTTP 403")
	e.proxy.Use(iam.Layer, scopedTo("/wrong/orders"))
	e.setenv("CLOUDANT_URL="+e.proxy.URL+"/wrong").fails("apply", "-refresh-only").has("use a url with no path")
	equal(t, e.ok("state", "list").text, state)

	e.proxy.Use(iam.Layer, scopedTo("/orders"))
	e.do("DELETE /orders")
	e.setenv("CLOUDANT_URL=" + e.proxy.URL).ok("apply").has("4 added")
	e.do("PUT /orders/kept", "{}")
	e.fails("destroy").has("force_destroy")
	e.remove("/orders/kept")
	e.ok("destroy")
	equal(t, e.databases(), []string{})
}

func TestAPlanPastTheCapOfGen2Warns(t *testing.T) {
	e := newEstate(t)
	const warning = "may pass the instance's cap"
	days := func(count int) string {
		return daily("logs", 0, fmt.Sprint("ahead = ", count-1))
	}
	e.proxy.Use(testenv.Gen2)
	e.config(days(199), orders()).ok("plan").lacks(warning)
	e.config(days(231), orders()).ok("plan").has(warning, "cap of 200", "IBM support can raise").lacks("more similar warning")
	e.config(daily("logs", 365)).ok("plan").has(warning, "to at least 367")
	e.proxy.Use(testenv.Gen1)
	e.ok("plan").lacks(warning)
}

func TestGlobalChangesCanBeCreated(t *testing.T) {
	e := newEstate(t)
	e.status("DELETE /_global_changes")
	e.afterTest("DELETE /_global_changes", nil)
	e.config(block("database", "changes", `name = "_global_changes"`)).converge()
	e.do("GET /_global_changes")
}

func TestCredentialsFromABindingOrAShellsFile(t *testing.T) {
	e := newEstate(t)
	e.Workspace = testenv.SharedCLI(t).In(t.TempDir()) // with no CLOUDANT_* variable
	login := strings.Replace(e.proxy.URL, "://", "://"+e.server.Username+":"+e.server.Password+"@", 1)
	binding := fmt.Sprintf(`{"name":"shop-db","credentials":{"url":%q,"username":%q,"password":%q,"port":443}}`,
		login, e.server.Username, e.server.Password)
	e.config(`data "cloudant_account" "a" {}`, `output "url" { value = data.cloudant_account.a.url }`)
	e.setenv(`VCAP_SERVICES={"cloudantNoSQLDB":[` + binding + `]}`).ok("plan").has(e.proxy.URL)

	e.setenv(`VCAP_SERVICES={"cloudantNoSQLDB":[` + binding + `,{"name":"logs"}]}`).fails("plan").
		has(`several bindings of Cloudant, ["shop-db" "logs"]`).
		lacks(e.server.Password)

	e.file("ibm-credentials.env", "\ufeffexport CLOUDANT_URL='"+login+"'\r\n")
	e.setenv("IBM_CREDENTIALS_FILE=ibm-credentials.env").ok("plan").has(e.proxy.URL)
}
