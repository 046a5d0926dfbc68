package acceptance

import (
	"fmt"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

// daily keeps so many past days, and deletes the older ones.
func daily(prefix string, retain int, attributes ...string) string {
	attributes = append(attributes, fmt.Sprintf("prefix = %q", prefix), `period = "day"`, fmt.Sprint("retain = ", retain), deleteExpired)
	return block("database_series", prefix, attributes...)
}

func limitOf(most int, arguments ...string) string {
	return withProvider(clock, append(arguments, fmt.Sprintf("policy = { max_databases = %d }", most))...)
}

func TestASeriesIsRefusedInThePlanThatWritesIt(t *testing.T) {
	e := newEstate(t).at("2026-01-01")
	e.config(clock, daily("events", 730)).fails("plan").
		Has("Too many databases [database_limit]", "passes the limit in May 2027", `retain = 498, or with period = "week" and retain = 105`)
	e.config(clock, daily("events", 365), daily("clicks", 365)).fails("plan").Has("it reaches 734")
	e.config(clock, block("database_series", "all", `prefix = "all"`, `period = "day"`)).fails("plan").Has("in 5 years")
	e.config(clock, `resource "terraform_data" "late" { input = "events" }`,
		block("database_series", "late", `prefix = terraform_data.late.output`, `period = "day"`, `retain = 730`, deleteExpired)).
		fails("plan").Has("it reaches 732")

	e.config(clock, daily("days", 400), events()).converge().Has("peak_databases = 402").Lacks("[database_limit]")
	// The series that are applied and unchanged count too, whichever is planned first.
	for _, order := range []string{"", "depends_on = [cloudant_database.more]"} {
		e.config(clock, daily("days", 400, order), events(order), many("more", 36)).ok("plan")
		e.config(clock, daily("days", 400, order), events(order), many("more", 37)).fails("plan").Has("it reaches 501")
	}
	e.config(clock, daily("days", 437), events()).fails("plan").Has("It would fit with retain = 436.")
}

func TestAnAppliedSeriesRollsPastTheLimitWithAWarning(t *testing.T) {
	e := newEstate(t).at("2020-01-01")
	const audit = `data "cloudant_audit" "all" { series = [cloudant_database_series.events] }
output "found" { value = data.cloudant_audit.all.findings[*].message }`
	e.config(limitOf(10), daily("events", 8), audit).converge()
	equal(t, e.output("found"), []string{})
	e.config(limitOf(3), daily("events", 8), audit).ok("apply").Lacks("Warning: Too many")
	equal(t, e.output("found"), []string{`The account has 2 databases; the limit is 3. As its series grow, it reaches 10, ` +
		`and passes the limit in January 2020. The series "events" grows to 10 databases. It would fit with retain = 1.`})

	strict := withProvider(clock, "policy = { max_databases = 3, warnings_as_errors = true, allow_exemptions = false }")
	e.at("2020-01-03").config(strict, daily("events", 8)).converge().Has("Warning: Too many databases [database_limit]", "The roll goes ahead")
	equal(t, len(e.Databases()), 4)

	e.config(limitOf(3), daily("events", 9)).fails("plan").Has("Error: Too many databases")
	e.config(limitOf(3), daily("events", 8), orders()).fails("plan").Has("Error: Too many databases")
	e.at("2020-01-04").config(limitOf(3), daily("events", 7)).ok("plan")
	e.Proxy.Use(testenv.DatabaseCap(e.Server, 4))
	e.fails("plan").Has("the server's own cap is 4")
}

func TestASteadySeriesAtTheLimitPlansWithoutExpiry(t *testing.T) {
	e := newEstate(t).at("2020-01-05")
	steady := daily("events", 2, `start = "2020-01-01"`)
	e.config(limitOf(4), steady).converge()
	e.at("2020-01-06").config(limitOf(4, "expire = false"), steady).ok("plan").Has("1 to change").Lacks("[database_limit]")
}

func TestTwoAliasesTogetherStopAtTheLimit(t *testing.T) {
	e := newEstate(t)
	e.Proxy.Use(testenv.Latency(20 * time.Millisecond))
	aliases := func(each int, url string) []string {
		return []string{
			providerBlockWith(`alias = "a"`, "policy = { max_databases = 10 }"),
			providerBlockWith(`alias = "b"`, "policy = { max_databases = 10 }", url),
			many("left", each, "provider = cloudant.a"),
			many("right", each, "provider = cloudant.b"),
		}
	}
	for _, config := range [][]string{aliases(5, ""), aliases(8, fmt.Sprintf("url = %q", e.Server.URL))} {
		verdict, err := judgePlan(e, config...)
		verdict.Has("0 failures")
		check(t, err)
	}
	verdict, err := judgePlan(e, aliases(8, "")...)
	verdict.Has("come to 16 in one account, and the limit is 10", "1 failure")
	equal(t, err, "exit status 1")

	e.fails("apply", "-parallelism=16").Has("Too many databases [database_limit]")
	if created := len(e.Databases()); created > 10 {
		t.Errorf("the apply created %d databases", created)
	}
}

func TestThePolicyPackSumsSeriesAndLetsThemRoll(t *testing.T) {
	e := newEstate(t).at("2020-01-01")
	config := func(retain int) []string {
		archived := `on_expiry = "archive"` + "\n" + `archive_url = "s3://backups"`
		return []string{
			clock,
			providerBlockWith(`alias = "b"`, "now = var.now"),
			block("database_series", "days", `prefix = "days"`, `period = "day"`, fmt.Sprint("retain = ", retain), archived),
			events("provider = cloudant.b"),
		}
	}
	verdict, _ := judgePlan(e, config(437)...)
	verdict.Has("come to 501 in one account")

	e.config(config(436)...).ok("apply")
	verdict, err := judgePlan(e.at("2020-02-01"), config(436)...)
	verdict.Has("0 failures")
	check(t, err)
}

func TestATargetThatAReplicationCreatesIsHeldToTheRules(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	copyTo := func(server, name string, attributes ...string) string {
		endpoint := func(url string) string {
			return fmt.Sprintf("{ url = %q, username = %q, password_wo = %q }", url, e.Server.Username, e.Server.Password)
		}
		return block("replication", "copy", append(attributes,
			`name = "copy"`,
			"create_target = true",
			"source = "+endpoint(e.Server.URL+"/orders"),
			"target = "+endpoint(server+"/"+name),
		)...)
	}
	for _, server := range []string{e.Proxy.URL, e.Server.URL} {
		e.config(copyTo(server, "user-7731")).fails("plan").Has("[per_user_database]")
		e.config(policyOf("max_databases = 1"), copyTo(server, "copy")).fails("plan").Has("[database_limit]", "makes 2")
	}
	elsewhere := testenv.ProxyFor(t, e.Server.URL)
	elsewhere.Use(testenv.On(`^GET /$`, testenv.Reply(200, `{"couchdb": "Welcome", "uuid": "another"}`)))
	e.config(policyOf("max_databases = 1"), copyTo(elsewhere.URL, "user-7731")).ok("plan")

	e.config(copyTo(e.Server.URL, "user-7731", `exempt = { per_user_database = "contract" }`)).converge()
	e.config(policyOf("max_databases = 1"), copyTo(e.Server.URL, "user-7731")).converge()
	equal(t, e.Databases(), []string{"orders", "user-7731"})
}
