package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func policyOf(settings string) string { return `provider "cloudant" { policy = { ` + settings + ` } }` }

func many(name string, count int, attributes ...string) string {
	attributes = append(attributes,
		fmt.Sprintf("count = %d", count),
		`name = "`+name+`_${count.index}"`,
	)
	return block("database", name, attributes...)
}

func TestFiveHundredPassAndOneMoreFails(t *testing.T) {
	e := newEstate(t)
	e.WithData("unmanaged")
	e.file("shop/main.tf", testenv.RequiredProviders+many("shop", 97))
	const module = `module "shop" { source = "./shop" }`
	e.config(
		module,
		block("database_series", "days", `prefix = "days"`, `period = "day"`, `ahead = 399`, `retain = 0`, deleteExpired),
		many("more", 2),
	).ok("plan").
		Has("100 to add")
	e.config(
		module,
		block("database_series", "days", `prefix = "days"`, `period = "day"`, `ahead = 399`, `retain = 0`, deleteExpired),
		many("more", 3),
	).fails("apply").
		Has("Too many databases [database_limit]", "makes 501")
	equal(t, e.Writes(), []string{})
}

func TestDatabaseLimitCountsOnlyGrowth(t *testing.T) {
	e := newEstate(t)
	e.config(policyOf("max_databases = 3"), many("shop", 2), orders()).converge()
	e.config(policyOf("max_databases = 3"), many("shop", 2), many("other", 1)).fails("plan").Has("[database_limit]")
	e.config(policyOf("max_databases = 1"), many("shop", 2), orders(`partitioned = true`)).converge()
	e.config(policyOf("max_databases = 1"), many("shop", 2), block("database", "orders", `name = "renamed"`)).converge()
	waived := many("shop", 4, `exempt = { database_limit = "migration" }`)
	e.config(policyOf("max_databases = 1, allow_exemptions = false"), waived).fails("plan").Has("allow_exemptions = false")
	e.config(policyOf("max_databases = 1"), waived).ok("plan", "-out=plan")

	e.Proxy.Use(testenv.DatabaseCap(e.Server, 4))
	e.fails("plan").Has("the server's own cap is 4", "No waiver")
}

func TestApplyCountsAfresh(t *testing.T) {
	e := newEstate(t)
	e.config(policyOf("max_databases = 1"), orders()).ok("plan", "-out=plan")
	e.WithData("sneaked")
	e.fails("apply", "plan").Has("[database_limit]")
	equal(t, e.Databases(), []string{"sneaked"})
}

func TestFamiliesAreRefusedAtPlan(t *testing.T) {
	e := newEstate(t)
	family := func(names string, attributes ...string) string {
		attributes = append(attributes,
			`for_each = toset(split(" ", "`+names+`"))`,
			`name = "customer-${each.key}"`,
		)
		return block("database", "each", attributes...)
	}
	const nine = "acme globex initech umbrella hooli stark wayne wonka tyrell"
	e.config(family(nine)).converge()
	e.config(family(nine+" cyberdyne")).fails("plan").Has("[per_user_database]", "customer-*")
	e.WithData("customer-soylent")
	e.config(family(nine), block("database", "shards", `count = 12`, `name = format("users_shard_%02d", count.index)`)).
		ok("plan")
	e.config(family(nine+" cyberdyne", `exempt = { per_user_database = "contract" }`)).ok("plan")
}

func TestManyOffendersShareOneExplanation(t *testing.T) {
	testenv.WatchForRaces(t)
	e := newEstate(t)
	output := e.config(block("database", "each", `count = 400`, `name = "user-${count.index + 1000}"`)).
		fails("plan").
		Has("[per_user_database]")
	equal(t, strings.Count(output.Flat(), "Every database needs its own replication"), 3)
}

func TestRulesHoldForValuesKnownOnlyAtApply(t *testing.T) {
	e := newEstate(t)
	e.config(`resource "terraform_data" "late" { input = { name = "user-7731", reduce = "function (k, v) { return v.length; }" } }`, orders(),
		block("database", "late", `name = terraform_data.late.output.name`),
		reports(`views = { totals = { map = "`+totalsMap+`", reduce = terraform_data.late.output.reduce } }`)).
		ok("plan")
	e.fails("apply").Has("[per_user_database]", "[custom_reduce]", `write reduce = "_count"`)
	equal(t, e.Databases(), []string{"orders"})
	equal(t, e.Designs("orders"), []string{})
}

func TestPlanWithAnUnknownServer(t *testing.T) {
	e := newEstate(t)
	instance := fmt.Sprintf(`resource "terraform_data" "instance" { input = %q }
provider "cloudant" {
  url    = terraform_data.instance.output
  policy = { max_databases = 3 }
}`, e.Proxy.URL)
	e.setenv("CLOUDANT_URL=")
	e.config(instance, orders(), reports(customView)).fails("plan").Has("[custom_reduce]")
	e.config(instance, many("shop", 4)).fails("plan").Has("[database_limit]")
	e.config(instance, orders(), reports(totalsView), events(seriesViews, `retain = 0`, deleteExpired)).ok("plan")
	equal(t, e.Proxy.Requests(), []string{})
	e.converge()
}

func TestStrictPolicySparesWhatExists(t *testing.T) {
	e := newEstate(t)
	strict := policyOf("allow_exemptions = false")
	const waiver = `exempt = { custom_reduce = "old" }`
	legacy := block("database", "legacy", `name = "user-7731"`, `exempt = { per_user_database = "old" }`)
	e.config(strict, legacy).fails("plan").Has("allow_exemptions = false")
	e.config(strict, orders(), reports(customView, waiver)).fails("plan").Has("allow_exemptions = false")

	e.WithData("user-7731")
	e.config(orders(), reports(customView, waiver)).converge()
	e.config(
		strict,
		legacy,
		importBlock("cloudant_database.legacy", "user-7731"),
		orders(),
		reports(customView, waiver, `autoupdate = false`),
	).converge()
	e.config(strict, legacy, orders(), reports(strings.Replace(customView, "sum(v)", "v[0]", 1), waiver)).
		fails("plan").
		Has("allow_exemptions = false")
	e.config(strict, legacy, orders()).converge()
}

func TestWarningsAsErrorsPromotesOnlyRules(t *testing.T) {
	e := newEstate(t)
	strict := policyOf("warnings_as_errors = true")
	const random = `views = { v = { map = "function (doc) { emit(Math.random()); }" } }`
	e.config(strict, orders(), reports(random)).
		fails("plan").
		Has("Error: Map function is not deterministic [nondeterministic_map]")
	e.config(strict, orders(), reports(random, `exempt = { nondeterministic_map = "sampling" }`)).
		converge().
		Lacks("Warning")
	e.WithData("orders")
	e.config(strict, orders(), reports(totalsView)).ok("plan").Has("Warning: This change will rebuild indexes")
}

func TestFamilyOfSeriesIsRefusedButKeepsRolling(t *testing.T) {
	e := newEstate(t)
	family := func(attributes ...string) string {
		attributes = append(attributes,
			`for_each = toset(split(" ", "maya kim lars priya james tom ines omar wei zoe"))`,
			`prefix = "customer-${each.key}"`,
			`period = "year"`,
			`ahead = 0`,
		)
		return block("database_series", "each", attributes...)
	}
	e.at("2020-01-01").config(clock, family()).fails("plan").Has("[per_user_database]")
	e.config(clock, family(`exempt = { per_user_database = "contract" }`)).ok("apply")
	e.at("2021-01-01").config(clock, family()).ok("apply").Has("10 changed")
}
