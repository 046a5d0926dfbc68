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
	check(t, a.Server.Fill(t.Context(), "orders", 100))
	a.config(estate(2)).ok("apply")
	good := v.newest()
	a.Do("DELETE /orders")
	a.Writes()

	refusal := a.config(estate(3)).fails("apply").
		Has(ordersIsGone, "It held 102 documents", "restore_from", `recreate_missing = ["orders"]`)
	equal(t, strings.Count(refusal.Text, "Error:"), 1)
	// No refresh forgets the loss, and no permission that comes after it counts.
	a.ok("apply", "-refresh-only").Has("has changed")
	a.config(estate(3, force)).fails("plan", "-refresh=false").Has(ordersIsGone)
	a.config(providerBlockWith(`recreate_missing = ["order"]`), estate(3)).fails("plan").Has(ordersIsGone)
	equal(t, a.Writes(), []string{})

	a.config(estate(3, fmt.Sprintf("restore_from = %q", good.At))).converge().Lacks("Warning")
	equal(t, a.Do("GET /orders")["doc_count"], 102)
}

func TestADatabaseIsCreatedAgainOnlyWhereNothingIsHidden(t *testing.T) {
	e := newEstate(t)
	named := func(name string, attributes ...string) string {
		return block("database", name, append(attributes, fmt.Sprintf("name = %q", name))...)
	}
	staying := named("emptied") + named("forced", force) + named("preview_7")
	e.config(staying, named("dropped"), named("destroyed")).ok("apply")
	e.WithData("emptied", "forced", "preview_7", "dropped", "destroyed")
	e.ok("apply")
	e.Remove("/emptied/p:kept")
	e.ok("apply")
	for _, name := range e.Databases() {
		e.Do("DELETE /" + name)
	}

	e.config(staying, named("destroyed")).fails("plan").
		Has("The database preview_7 is gone", "The database destroyed is gone").
		Lacks("emptied is gone", "forced is gone", "dropped is gone")
	e.ok("destroy", "-target=cloudant_database.destroyed")
	e.config(providerBlockWith(`recreate_missing = ["Preview"]`), staying).fails("validate").Has("matches no database")
	e.config(providerBlockWith(`recreate_missing = ["preview_*"]`), staying).converge().Has("3 added")
	equal(t, e.Databases(), []string{"emptied", "forced", "preview_7"})
}

func TestAMemberThatIsGone(t *testing.T) {
	e := newEstate(t)
	series := clock + events(`start = "2020-01-01"`, seriesViews)
	e.at("2020-03-01").config(series).ok("apply")
	e.WithData(e.Databases()...)
	e.ok("apply")

	// A past member is reported in every plan, and a future one is created again.
	e.Do("DELETE /events_2020_01")
	e.Do("DELETE /events_2020_04")
	e.ok("apply").Has(`Members of the series "events" are gone`)
	e.settled().Has(`recreate_missing = ["events_2020_01"]`)
	equal(t, e.Databases(), months("2020_02", "2020_03", "2020_04"))

	e.Do("DELETE /events_2020_03")
	e.fails("apply").Has("The database events_2020_03 is gone", "It held 1 document")
	e.ok("apply", "-refresh-only")
	e.fails("plan").Has("The database events_2020_03 is gone")
	e.config(withProvider(series, `recreate_missing = ["events_2020_03"]`)).ok("apply")
	equal(t, e.Databases(), months("2020_02", "2020_03", "2020_04"))

	// The current member holds only the series' own design document now.
	e.Do("DELETE /events_2020_03")
	e.config(series).ok("apply")
	e.at("2020-07-01").config(withProvider(series, `recreate_missing = ["*_01"]`)).converge().Lacks("are gone")
	equal(t, len(e.Databases()), 8)
}

func TestAStateWithDataIsNotStartedAfreshInAnotherAccount(t *testing.T) {
	t.Parallel()
	first, second := testenv.TwoServers(t)
	e := estateOn(t, first)
	other := estateOn(t, second)
	config := clock + orders() + events(`start = "2020-01-01"`)
	e.at("2020-02-01").config(config).ok("apply")
	e.WithData("orders", expiring)
	e.ok("apply")

	moved := fmt.Sprintf("account_moved_from = %q", e.Proxy.URL)
	e.setenv(second.Environment(other.Proxy.URL)...)
	e.fails("apply").Has("Error: The state belongs to another account", "orders", expiring, moved)
	e.ok("plan", "-destroy").Has("stays in the account at " + e.Proxy.URL)
	equal(t, other.Databases(), []string{})

	e.config(withProvider(config, moved)).converge()
	equal(t, other.Databases(), e.Databases())
}

func TestAHeldMemberStopsADestroy(t *testing.T) {
	e := newEstate(t)
	e.at("2020-01-01").config(clock, events(force, `hold = ["`+expiring+`"]`)).ok("apply")
	e.WithData(expiring)

	e.fails("destroy").Has("Refusing to destroy a held member", expiring, "hold = []")
	e.config(clock, events(force)).fails("destroy").Has("Refusing to destroy a held member")
	e.fails("plan", "-replace=cloudant_database_series.events").Has("Refusing to destroy a held member")
	equal(t, e.Databases(), months("2020_01", "2020_02"))

	e.ok("apply")
	e.ok("destroy")
	equal(t, e.Databases(), []string{})
}

func TestTheFenceOfAKilledDestroyIsLifted(t *testing.T) {
	e := newEstate(t)
	e.config(orders()).ok("apply")
	e.Proxy.Use(testenv.On(`^DELETE /orders$`, e.KillProvider))
	e.fails("destroy")
	equal(t, e.takesWrites("orders"), false)
	e.Proxy.Use()

	e.converge().Has("fenced = true -> null")
	equal(t, e.takesWrites("orders"), true)
	equal(t, e.Designs("orders"), []string{})
}

var createsADatabase = regexp.MustCompile(`^PUT /[^/]+$`)

// createdNothing wants no database's PUT among the requests since the last look.
func (e *estate) createdNothing() {
	e.T.Helper()
	equal(e.T, slices.DeleteFunc(e.Proxy.Requests(), func(r string) bool { return !createsADatabase.MatchString(r) }), []string{})
}
