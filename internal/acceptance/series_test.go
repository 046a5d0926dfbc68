package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	seriesViews   = `design_documents = { reports = { ` + totalsView + ` } }`
	changedViews  = `design_documents = { reports = { ` + countsView + ` } }`
	deleteExpired = `on_expiry = "delete"`
)

func months(suffixes ...string) (names []string) {
	for _, suffix := range suffixes {
		names = append(names, "events_"+suffix)
	}
	return names
}

func TestSeriesRollsAndExpires(t *testing.T) {
	testenv.WatchForRaces(t)
	e := newEstate(t)
	settings := []string{
		`retain = 1`,
		deleteExpired,
		seriesViews,
		`partitioned = true`,
		`shards = 1`,
		`hold = ["events_2020_01"]`,
	}
	e.at("2020-01-31").
		config(clock, events(settings...), `output "s" { value = cloudant_database_series.events }`).
		converge().
		Has(`+ "events_2020_02"`)
	e.WithData("events_2020_02")
	e.at("2020-03-01").converge().Lacks("will expire")
	equal(t, e.Databases(), months("2020_01", "2020_02", "2020_03", "2020_04"))
	e.at("2020-04-01").converge().Has("will expire 1 database", "events_2020_02 (1 document)")
	equal(t, e.Databases(), months("2020_01", "2020_03", "2020_04", "2020_05"))
	state := e.output("s").(object)
	equal(t, []any{state["current"], state["covered_until"]}, []any{"events_2020_04", "2020-06-01T00:00:00Z"})
	equal(t, e.Designs("events_2020_05"), []string{"_design/reports"})
	equal(t, e.Do("GET /events_2020_05")["props"], object{"partitioned": true})

	e.at("2023-04-01").converge()
	equal(t, e.Databases(), months("2020_01", "2023_04", "2023_05"))
	e.WithData("events_2023_04")
	e.fails("destroy").Has("Refusing to destroy a held member", "events_2020_01")
	e.config(clock, events(settings[:5]...)).ok("apply").Lacks("will expire")
	e.fails("destroy").Has("Refusing to destroy data", "events_2023_04 (1 document)")
	e.config(clock, events(append(settings[:5], `name_format = "{prefix}-{yyyy}{mm}"`)...)).
		fails("plan").
		Has("Refusing to destroy data")
}

func TestEveryPeriodNamesItsMembers(t *testing.T) {
	e := newEstate(t)
	e.at("2020-12-31").config(clock,
		block("database_series", "all",
			`for_each = toset(["day", "week", "month", "quarter", "year"])`,
			`prefix = "e"`,
			`period = each.key`,
			`retain = 1`,
			deleteExpired,
		),
		block("database_series", "old",
			`prefix = "log"`,
			`period = "day"`,
			`name_format = "{prefix}_{yyyy}-{mm}-{dd}"`,
			`start = "2020-12-30"`,
			`retain = 1`,
			deleteExpired,
			`ahead = 0`,
		)).ok("apply")
	equal(t, e.Databases(), []string{
		"e_2020", "e_2020_12", "e_2020_12_31", "e_2020_q4", "e_2020_w53",
		"e_2021", "e_2021_01", "e_2021_01_01", "e_2021_q1", "e_2021_w01",
		"log_2020-12-30", "log_2020-12-31",
	})
	e.settled().Has("The series is in its last period", "log_2020-12-31")
	e.ok("destroy")
	equal(t, e.Databases(), []string{})
}

func TestExpiryNeedsEveryoneToAgree(t *testing.T) {
	e := newEstate(t)
	const start = `start = "2020-01-01"`
	e.at("2020-04-15").config(clock, events(start, `retain = 12`, `on_expiry = "release"`)).converge()
	all := e.Databases()

	e.config(clock, events(start, `retain = 1`, `on_expiry = "release"`)).ok("apply").Lacks("will expire")
	e.config(clock, events(start, `retain = 1`, deleteExpired)).ok("apply").Lacks("will expire")
	e.config(
		strings.Replace(clock, "{ now = var.now }", "{\n now = var.now\n expire = false\n}", 1),
		events(start, `retain = 1`, deleteExpired),
	).settled()
	e.config(
		clock,
		`resource "terraform_data" "n" { input = 1 }`,
		events(`retain = terraform_data.n.output`, deleteExpired),
	).fails("plan").
		Has("Cannot show what would expire")
	equal(t, e.Databases(), all)

	e.config(clock, events(start, `retain = 1`, `on_expiry = "release"`)).
		converge().
		Has("release, and leave on the server")
	equal(t, e.Databases(), all)
	e.ok("destroy")
	equal(t, e.Databases(), months("2020_01", "2020_02"))
}

func TestFutureNowExpiresNothingThatTheClockKeeps(t *testing.T) {
	e := newEstate(t)
	e.at(time.Now().UTC().Format(time.DateOnly)).config(clock, events(`retain = 1`, deleteExpired)).converge()
	e.at("2999-01-01").converge().Lacks("will expire")
	equal(t, len(e.Databases()), 4)
}

func TestSavedPlanDoesWhatItShowed(t *testing.T) {
	e := newEstate(t)
	// The provider reads the file afresh at apply, as it would the clock.
	e.file("now", "2020-01-31T23:59:59Z")
	e.config(`provider "cloudant" { now = file("now") }`, events(`retain = 0`, deleteExpired)).converge()
	e.file("now", "2020-02-29T23:59:59Z")
	inAuckland := e.setenv("TZ=Pacific/Auckland").ok("plan", "-out=plan").Text
	equal(t, e.setenv("TZ=America/Los_Angeles").ok("plan", "-out=plan").Text, inAuckland)
	e.file("now", "2020-06-01T00:00:00Z")
	e.ok("apply", "plan")
	equal(t, e.Databases(), months("2020_02", "2020_03"))
}

func TestSeriesWithoutNowKnowsItsSize(t *testing.T) {
	e := newEstate(t)
	e.config(events(`ahead = 2`), block("index", "each",
		`count = length(cloudant_database_series.events.databases)`,
		`database = cloudant_database_series.events.databases[count.index]`,
		`name = "i"`,
		`fields = ["a"]`,
	)).converge().Has("4 added")
}

func TestSeriesAdoption(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /events_2020_05?partitioned=true")
	e.WithData("events_2019_01", "events_2020_04", "events_2020_05", "events_2020_05_copy", "events_old_2020_05")
	settings := []string{`retain = 2`, deleteExpired, seriesViews}
	e.at("2020-05-01").
		config(clock, events(settings...)).
		fails("plan").
		Has("events_2020_04 (1 document)", "adopt_existing", `id = "events:month"`)
	e.config(clock, events(append(settings, `adopt_existing = true`)...)).ok("apply").Lacks("will expire")
	equal(t, e.Designs("events_2019_01"), []string{"_design/reports"})
	equal(t, e.Do("GET /events_2020_06")["props"], object{"partitioned": true})
	e.config(clock, events(settings...)).converge().Has("events_2019_01 (1 document)")

	e.WithData("events_2020_07")
	e.at("2020-06-01").converge()
	equal(t, e.Designs("events_2020_07"), []string{"_design/reports"})

	e.ok("state", "rm", "cloudant_database_series.events")
	e.config(clock, events(), importBlock("cloudant_database_series.events", "events:month")).
		ok("plan").
		Has("1 to import, 0 to add, 0 to change")
	e.config(
		clock,
		events(`retain = 0`, deleteExpired),
		importBlock("cloudant_database_series.events", "events:month:{prefix}_{yyyy}_{mm}"),
	).ok("apply").
		Lacks("will expire", "replace")
	equal(t, e.Databases(), months("2020_04", "2020_05", "2020_05_copy", "2020_06", "2020_07", "old_2020_05"))
}

func TestSeriesKeepsItsMembersTheSame(t *testing.T) {
	testenv.WatchForRaces(t)
	e := newEstate(t)
	const start, shards = `start = "2019-01-01"`, `shards = 1`
	e.at("2020-11-01").config(clock, events(start, shards)).converge()
	members := e.Databases()
	equal(t, len(members), 24)
	e.WithData("events_2019_03")
	content := []string{
		start,
		shards,
		`indexes = { by_total = { fields = ["total"] } }`,
		`security = { members = { roles = ["shop"] } }`,
	}
	e.config(clock, events(append(content, seriesViews)...)).
		converge().
		Has("will rebuild indexes", "events_2019_03 (1 document)")
	for _, name := range members {
		equal(t, e.Designs(name), []string{"_design/by_total", "_design/reports"})
		equal(t, e.Do("GET /"+name+"/_security"), object{
			"admins":  object{"roles": []any{"_admin"}},
			"members": object{"roles": []any{"shop"}},
		})
	}

	e.Remove("/events_2019_07/_design/reports")
	e.Remove("/events_2019_08/_design/by_total")
	e.Do("PUT /events_2019_09/_security", "{}")
	e.Do("DELETE /events_2020_12")
	e.converge().Has("_design/reports is missing", "index by_total is missing", "security differs", `+ "events_2020_12"`)

	old := e.Rev("/events_2020_10/_design/reports")
	e.config(clock, events(append(content, changedViews, `update_scope = "current_and_future"`)...)).
		converge().
		Lacks("will rebuild")
	equal(t, e.Rev("/events_2020_10/_design/reports"), old)
	printed{T: t, Text: fmt.Sprint(e.Do("GET /events_2020_11/_design/reports"))}.Has("doc.type, 1")

	e.Do("PUT /events_2019_01/_design/mine", "{}")
	e.config(clock, events(start, shards)).converge()
	equal(t, e.Designs("events_2019_01"), []string{"_design/mine"})
	equal(t, e.Do("GET /events_2019_01/_security")["members"], object{"roles": []any{"_admin"}})
}

func TestFailedSeriesCreateResumesOnAnotherMachine(t *testing.T) {
	e := newEstate(t)
	e.Proxy.Use(testenv.On(`^PUT /events_2020_02/_design`, testenv.Reply(400, `{"error":"bad_request","reason":"no"}`)))
	e.at("2020-01-01").config(clock, events(`ahead = 3`, seriesViews)).fails("apply")
	e.WithData("events_2020_01")
	check(t, os.RemoveAll(filepath.Join(e.Dir, ".cache")))
	e.Proxy.Use()
	e.converge()
	e.Do("GET /events_2020_01/p:kept")
	equal(t, e.Designs("events_2020_02"), []string{"_design/reports"})
}

func TestSeriesAtTheServersCapExpiresFirst(t *testing.T) {
	e := newEstate(t)
	e.Proxy.Use(testenv.DatabaseCap(e.Server, 2))
	e.at("2020-01-01").config(clock, events(`retain = 0`, deleteExpired)).converge()
	e.at("2020-02-01").converge()
	equal(t, e.Databases(), months("2020_02", "2020_03"))
}

func TestInvalidSeriesFailValidation(t *testing.T) {
	e := offline(t)
	for attributes, message := range map[string]string{
		`retain = 3`:                                              "set on_expiry",
		`on_expiry = "archive"`:                                   "say where archives go",
		`archive_url = "https://x"`:                               "neither s3://",
		`name_format = "{prefix}_{yyyy}"`:                         "needs exactly the fields",
		`hold = ["events_2020_1"]`:                                "cannot be a member",
		`start = "January"`:                                       "neither a date",
		`security = { members = {} }`:                             "would be public",
		`indexes = { a = {} }`:                                    "needs its fields",
		`design_documents = { reports = { ` + customView + ` } }`: "[custom_reduce]",
	} {
		e.config(events(attributes)).fails("validate").Has(message)
	}
	e.config(block("database_series", "s", `prefix = "tenant_4711"`, `period = "month"`)).
		fails("validate").
		Has("[per_user_database]")
	e.config(block("database_series", "s", `prefix = "Events"`, `period = "month"`)).
		fails("validate").
		Has("Invalid prefix")
}

func TestPlanTimestampNamesANewSeries(t *testing.T) {
	e := newEstate(t)
	e.config(
		`provider "cloudant" { now = plantimestamp() }`,
		events(),
		block("index", "each",
			`for_each = toset(cloudant_database_series.events.databases)`,
			`database = each.key`,
			`name = "i"`,
			`fields = ["a"]`,
		),
	).ok("plan", "-out=plan")
	e.ok("apply", "plan").Has("3 added")
	e.settled()
}
