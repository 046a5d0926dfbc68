package acceptance

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

const ordersIsGone = "Error: The database orders is gone"

func TestADatabaseThatIsGoneFailsThePlanUntilItIsRestored(t *testing.T) {
	a := withStore(newEstate(t))
	v := vaultOf(a, a.url())
	estate := func(day int, database ...string) string {
		return orders(database...) +
			reports(totalsView) +
			block("index", "i", inOrders, `name = "i"`, `fields = ["total"]`) +
			v.backup(day, `keep_days = 7`, `depends_on = [cloudant_database.orders]`)
	}
	a.config(estate(1)).ok("apply")
	check(t, a.server.Fill(t.Context(), "orders", 100))
	a.config(estate(2)).ok("apply")
	good := v.newest()
	a.do("DELETE /orders")
	a.writes()

	refusal := a.config(estate(3)).fails("apply").
		has(ordersIsGone, "It held 102 documents", "restore_from", `recreate_missing = ["orders"]`)
	equal(t, strings.Count(refusal.text, "Error:"), 1)
	// No refresh forgets the loss, and no permission that comes after it counts.
	a.ok("apply", "-refresh-only").has("has changed")
	a.config(estate(3, force)).fails("plan", "-refresh=false").has(ordersIsGone)
	a.config(providerBlockWith(`recreate_missing = ["order"]`), estate(3)).fails("plan").has(ordersIsGone)
	equal(t, a.writes(), []string{})

	a.config(estate(3, fmt.Sprintf("restore_from = %q", good.At))).converge().lacks("Warning")
	equal(t, a.do("GET /orders")["doc_count"], 102)
}

func TestADatabaseIsCreatedAgainOnlyWhereNothingIsHidden(t *testing.T) {
	e := newEstate(t)
	named := func(name string, attributes ...string) string {
		return block("database", name, append(attributes, fmt.Sprintf("name = %q", name))...)
	}
	staying := named("emptied") + named("forced", force) + named("preview_7")
	e.config(staying, named("dropped"), named("destroyed")).ok("apply")
	e.withData("emptied", "forced", "preview_7", "dropped", "destroyed")
	e.ok("apply")
	e.remove("/emptied/p:kept")
	e.ok("apply")
	for _, name := range e.databases() {
		e.do("DELETE /" + name)
	}

	e.config(staying, named("destroyed")).fails("plan").
		has("The database preview_7 is gone", "The database destroyed is gone").
		lacks("emptied is gone", "forced is gone", "dropped is gone")
	e.ok("destroy", "-target=cloudant_database.destroyed")
	e.config(providerBlockWith(`recreate_missing = ["Preview"]`), staying).fails("validate").has("matches no database")
	e.config(providerBlockWith(`recreate_missing = ["preview_*"]`), staying).converge().has("3 added")
	equal(t, e.databases(), []string{"emptied", "forced", "preview_7"})
}

func TestAMemberThatIsGone(t *testing.T) {
	e := newEstate(t)
	series := clock + events(`start = "2020-01-01"`, seriesViews)
	e.at("2020-03-01").config(series).ok("apply")
	e.withData(e.databases()...)
	e.ok("apply")

	// A past member is reported in every plan, and a future one is created again.
	e.do("DELETE /events_2020_01")
	e.do("DELETE /events_2020_04")
	e.ok("apply").has(`Members of the series "events" are gone`)
	e.settled().has(`recreate_missing = ["events_2020_01"]`)
	equal(t, e.databases(), months("2020_02", "2020_03", "2020_04"))

	e.do("DELETE /events_2020_03")
	e.fails("apply").has("The database events_2020_03 is gone", "It held 1 document")
	e.ok("apply", "-refresh-only")
	e.fails("plan").has("The database events_2020_03 is gone")
	e.config(withProvider(series, `recreate_missing = ["events_2020_03"]`)).ok("apply")
	equal(t, e.databases(), months("2020_02", "2020_03", "2020_04"))

	// The current member holds only the series' own design document now.
	e.do("DELETE /events_2020_03")
	e.config(series).ok("apply")
	e.at("2020-07-01").config(withProvider(series, `recreate_missing = ["*_01"]`)).converge().lacks("are gone")
	equal(t, len(e.databases()), 8)
}

func TestAStateWithDataIsNotStartedAfreshInAnotherAccount(t *testing.T) {
	t.Parallel()
	first, second := testenv.TwoServers(t)
	e := estateOn(t, first)
	other := estateOn(t, second)
	config := clock + orders() + events(`start = "2020-01-01"`)
	e.at("2020-02-01").config(config).ok("apply")
	e.withData("orders", expiring)
	e.ok("apply")

	moved := fmt.Sprintf("account_moved_from = %q", e.proxy.URL)
	e.setenv(second.Environment(other.proxy.URL)...)
	e.fails("apply").has("Error: The state belongs to another account", "orders", expiring, moved)
	e.ok("plan", "-destroy").has("stays in the account at " + e.proxy.URL)
	equal(t, other.databases(), []string{})

	e.config(withProvider(config, moved)).converge()
	equal(t, other.databases(), e.databases())
}

func TestAHeldMemberStopsADestroy(t *testing.T) {
	e := newEstate(t)
	e.at("2020-01-01").config(clock, events(force, `hold = ["`+expiring+`"]`)).ok("apply")
	e.withData(expiring)

	e.fails("destroy").has("Refusing to destroy a held member", expiring, "hold = []")
	e.config(clock, events(force)).fails("destroy").has("Refusing to destroy a held member")
	e.fails("plan", "-replace=cloudant_database_series.events").has("Refusing to destroy a held member")
	equal(t, e.databases(), months("2020_01", "2020_02"))

	e.ok("apply")
	e.ok("destroy")
	equal(t, e.databases(), []string{})
}

func TestTheFenceOfAKilledDestroyIsLifted(t *testing.T) {
	e := newEstate(t)
	e.config(orders()).ok("apply")
	e.proxy.Use(testenv.On(`^DELETE /orders$`, e.KillProvider))
	e.fails("destroy")
	equal(t, e.takesWrites("orders"), false)
	e.proxy.Use()

	e.converge().has("fenced = true -> null")
	equal(t, e.takesWrites("orders"), true)
	equal(t, e.designs("orders"), []string{})
}

var createsADatabase = regexp.MustCompile(`^PUT /[^/]+$`)

// createdNothing wants no database's PUT among the requests since the last look.
func (e *estate) createdNothing() {
	e.t.Helper()
	equal(e.t, slices.DeleteFunc(e.proxy.Requests(), func(r string) bool { return !createsADatabase.MatchString(r) }), []string{})
}
