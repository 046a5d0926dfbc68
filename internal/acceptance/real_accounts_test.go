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
	iam := &testenv.IAM{Server: e.Server}
	e.setenv(iam.Environment(e.Proxy.URL)...)
	e.Proxy.Use(iam.Layer, scopedTo("/orders"))
	const inOrders = `database = cloudant_database.orders.name`
	e.config(
		orders(`exempt = { database_limit = "The key cannot list the account." }`),
		reports(totalsView),
		block("index", "by_type", inOrders, `name = "by-type"`, `fields = ["type"]`),
		block("database_security", "orders", inOrders, `members = { names = ["ann"] }`),
	).converge()

	// Neither a refusal, nor a "not found" under a path that cannot be checked, is the database's absence.
	state := e.ok("state", "list").Text
	e.Proxy.Use(iam.Layer, scopedTo("/other"))
	e.fails("apply", "-refresh-only").Has("HTTP 403")
	e.Proxy.Use(iam.Layer, scopedTo("/wrong/orders"))
	e.setenv("CLOUDANT_URL="+e.Proxy.URL+"/wrong").fails("apply", "-refresh-only").Has("use a url with no path")
	equal(t, e.ok("state", "list").Text, state)

	e.Proxy.Use(iam.Layer, scopedTo("/orders"))
	e.Do("DELETE /orders")
	e.setenv("CLOUDANT_URL=" + e.Proxy.URL).ok("apply").Has("4 added")
	e.Do("PUT /orders/kept", "{}")
	e.fails("destroy").Has("force_destroy")
	e.Remove("/orders/kept")
	e.ok("destroy")
	equal(t, e.Databases(), []string{})
}

func TestAPlanPastTheCapOfGen2Warns(t *testing.T) {
	e := newEstate(t)
	const warning = "may pass the instance's cap"
	days := func(count int) string {
		return daily("logs", 0, fmt.Sprint("ahead = ", count-1))
	}
	e.Proxy.Use(testenv.Gen2)
	e.config(days(199), orders()).ok("plan").Lacks(warning)
	e.config(days(231), orders()).ok("plan").Has(warning, "cap of 200", "IBM support can raise").Lacks("more similar warning")
	e.config(daily("logs", 365)).ok("plan").Has(warning, "to at least 367")
	e.Proxy.Use(testenv.Gen1)
	e.ok("plan").Lacks(warning)
}

func TestGlobalChangesCanBeCreated(t *testing.T) {
	e := newEstate(t)
	e.Status("DELETE /_global_changes")
	e.afterTest("DELETE /_global_changes", nil)
	e.config(block("database", "changes", `name = "_global_changes"`)).converge()
	e.Do("GET /_global_changes")
}

func TestCredentialsFromABindingOrAShellsFile(t *testing.T) {
	e := newEstate(t)
	e.Workspace = testenv.SharedCLI(t).In(t.TempDir()) // with no CLOUDANT_* variable
	login := strings.Replace(e.Proxy.URL, "://", "://"+e.Server.Username+":"+e.Server.Password+"@", 1)
	binding := fmt.Sprintf(`{"name":"shop-db","credentials":{"url":%q,"username":%q,"password":%q,"port":443}}`,
		login, e.Server.Username, e.Server.Password)
	e.config(`data "cloudant_account" "a" {}`, `output "url" { value = data.cloudant_account.a.url }`)
	e.setenv(`VCAP_SERVICES={"cloudantNoSQLDB":[` + binding + `]}`).ok("plan").Has(e.Proxy.URL)

	e.setenv(`VCAP_SERVICES={"cloudantNoSQLDB":[` + binding + `,{"name":"logs"}]}`).fails("plan").
		Has(`several bindings of Cloudant, ["shop-db" "logs"]`).
		Lacks(e.Server.Password)

	e.file("ibm-credentials.env", "\ufeffexport CLOUDANT_URL='"+login+"'\r\n")
	e.setenv("IBM_CREDENTIALS_FILE=ibm-credentials.env").ok("plan").Has(e.Proxy.URL)
}
