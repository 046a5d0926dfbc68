package acceptance

import (
	"net/http"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

const otherAccount = "The state belongs to another account"

// twoAccounts returns two estates, each on a server of its own.
func twoAccounts(t *testing.T) (ours, theirs *estate) {
	t.Helper()
	t.Parallel()
	first, second := testenv.TwoServers(t)
	return estateOn(t, first), estateOn(t, second)
}

// pointAt runs the workspace against another estate's account from now on.
func (e *estate) pointAt(other *estate) *estate {
	return e.setenv(other.Server.Environment(other.Proxy.URL)...)
}

func movedFrom(address string) string {
	return strings.Replace(clock, "{ now = var.now }", "{\nnow = var.now\naccount_moved_from = \""+address+"\"\n}", 1)
}

func TestStateNeverDeletesInAnotherAccount(t *testing.T) {
	e, theirs := twoAccounts(t)
	resources := orders(force) + reports(totalsView) + events(`retain = 0`, deleteExpired, force)
	e.at("2020-01-01").config(clock, resources)
	theirs.at("2020-01-01").config(clock, resources)
	e.ok("apply")
	theirs.ok("apply")
	theirs.WithData("orders", expiring)
	before := theirs.Databases()
	e.ok("plan", "-destroy", "-out=destroy.plan")
	e.at("2020-02-01").ok("plan", "-out=roll.plan")
	state := e.ok("state", "pull").Text

	theirs.Writes()
	e.pointAt(theirs)
	// OpenTofu wants the variables that a plan was made with.
	e.at("2020-01-01").fails("apply", "destroy.plan").Has(otherAccount, e.Proxy.URL, theirs.Proxy.URL)
	e.file("terraform.tfstate", state) // a failed apply makes the other plan stale
	e.at("2020-02-01").fails("apply", "roll.plan").Has(otherAccount, e.Proxy.URL, theirs.Proxy.URL)
	e.file("terraform.tfstate", state)
	e.ok("plan").Has(otherAccount, e.Proxy.URL, theirs.Proxy.URL, `account_moved_from = "`+e.Proxy.URL+`"`).Lacks("will expire")
	e.ok("apply", "-refresh-only").Has(otherAccount)
	e.fails("destroy").Has(otherAccount)
	e.ok("taint", "cloudant_database.orders")
	e.fails("apply").Has(otherAccount)
	e.ok("untaint", "cloudant_database.orders")
	e.config(movedFrom("https://elsewhere.example.com"), resources).ok("plan").Has(otherAccount)
	equal(t, theirs.Writes(), []string{})
	equal(t, theirs.Databases(), before)

	e.config(movedFrom(e.Proxy.URL), resources).ok("apply").Has("will expire 1 database").Lacks(otherAccount)
	equal(t, theirs.Databases(), append(months("2020_02", "2020_03"), "orders"))
	e.config(clock, resources).settled().Lacks(otherAccount)
}

func TestSameAccountThroughAnotherURL(t *testing.T) {
	e := newEstate(t)
	e.at("2020-01-01").config(clock,
		orders(),
		reports(totalsView),
		events(`retain = 0`, deleteExpired),
		block("user", "ann", `name = "ann"`, `password_wo = "a-long-password"`),
	).ok("apply")
	e.at("2020-02-01").ok("plan", "-out=roll.plan")
	e.setenv("CLOUDANT_URL="+e.Server.URL).ok("apply", "roll.plan").Lacks(otherAccount)
	e.settled().Lacks("Warning")
	e.ok("destroy").Lacks("Warning")
	equal(t, e.Databases(), []string{})
}

func TestSwitchToAnotherAccountWarnsOfWhatStaysBehind(t *testing.T) {
	e, other := twoAccounts(t)
	e.config(orders()).ok("apply")
	e.WithData("orders")
	alias := `provider "cloudant" {
  alias    = "other"
  url      = "` + other.Proxy.URL + `"
  username = "` + other.Server.Username + `"
  password = "` + other.Server.Password + `"
}`
	e.config(alias, orders(`provider = cloudant.other`)).
		ok("apply").
		Has(otherAccount, e.Proxy.URL, other.Proxy.URL, "no longer managed", "1 added, 0 changed, 0 destroyed")
	e.Do("GET /orders/p:kept")
	e.settled().Lacks("Warning")
}

func TestAnotherServerAtTheSameURL(t *testing.T) {
	e, theirs := twoAccounts(t)
	e.config(orders(force)).ok("apply")
	theirs.WithData("orders")
	logInThere := func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		r.SetBasicAuth(theirs.Server.Username, theirs.Server.Password)
		next.ServeHTTP(w, r)
	}
	e.Proxy.Use(logInThere, testenv.SendTo(theirs.Server.URL))
	e.fails("destroy").Has(otherAccount, "another server than the one that now answers")
	theirs.Do("GET /orders/p:kept")
}
