package acceptance

import (
	"net/http"
	"net/http/httputil"
	"net/url"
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
	return e.setenv(other.server.Environment(other.proxy.URL)...)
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
	theirs.withData("orders", expiring)
	before := theirs.databases()
	e.ok("plan", "-destroy", "-out=destroy.plan")
	e.at("2020-02-01").ok("plan", "-out=roll.plan")
	state := e.ok("state", "pull").text

	theirs.writes()
	e.pointAt(theirs)
	// OpenTofu wants the variables that a plan was made with.
	e.at("2020-01-01").fails("apply", "destroy.plan").has(otherAccount, e.proxy.URL, theirs.proxy.URL)
	e.file("terraform.tfstate", state) // a failed apply makes the other plan stale
	e.at("2020-02-01").fails("apply", "roll.plan").has(otherAccount, e.proxy.URL, theirs.proxy.URL)
	e.file("terraform.tfstate", state)
	e.ok("plan").has(otherAccount, e.proxy.URL, theirs.proxy.URL, `account_moved_from = "`+e.proxy.URL+`"`).lacks("will expire")
	e.ok("apply", "-refresh-only").has(otherAccount)
	e.fails("destroy").has(otherAccount)
	e.ok("taint", "cloudant_database.orders")
	e.fails("apply").has(otherAccount)
	e.ok("untaint", "cloudant_database.orders")
	e.config(movedFrom("https://elsewhere.example.com"), resources).ok("plan").has(otherAccount)
	equal(t, theirs.writes(), []string{})
	equal(t, theirs.databases(), before)

	e.config(movedFrom(e.proxy.URL), resources).ok("apply").has("will expire 1 database").lacks(otherAccount)
	equal(t, theirs.databases(), append(months("2020_02", "2020_03"), "orders"))
	e.config(clock, resources).settled().lacks(otherAccount)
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
	e.setenv("CLOUDANT_URL="+e.server.URL).ok("apply", "roll.plan").lacks(otherAccount)
	e.settled().lacks("Warning")
	e.ok("destroy").lacks("Warning")
	equal(t, e.databases(), []string{})
}

func TestSwitchToAnotherAccountWarnsOfWhatStaysBehind(t *testing.T) {
	e, other := twoAccounts(t)
	e.config(orders()).ok("apply")
	e.withData("orders")
	alias := `provider "cloudant" {
  alias    = "other"
  url      = "` + other.proxy.URL + `"
  username = "` + other.server.Username + `"
  password = "` + other.server.Password + `"
}`
	e.config(alias, orders(`provider = cloudant.other`)).
		ok("apply").
		has(otherAccount, e.proxy.URL, other.proxy.URL, "no longer managed", "1 added, 0 changed, 0 destroyed")
	e.do("GET /orders/p:kept")
	e.settled().lacks("Warning")
}

func TestAnotherServerAtTheSameURL(t *testing.T) {
	e, theirs := twoAccounts(t)
	e.config(orders(force)).ok("apply")
	theirs.withData("orders")
	address, err := url.Parse(theirs.server.URL)
	check(t, err)
	e.proxy.Use(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		r.SetBasicAuth(theirs.server.Username, theirs.server.Password)
		httputil.NewSingleHostReverseProxy(address).ServeHTTP(w, r)
	})
	e.fails("destroy").has(otherAccount, "another server than the one that now answers")
	theirs.do("GET /orders/p:kept")
}
