package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

var importEvents = importBlock("cloudant_database_series.events", "events:month")

// withScriptedSeries makes the members that a team's cron job would have.
func (e *estate) withScriptedSeries() {
	e.T.Helper()
	for _, name := range months("2019_12", "2020_01", "2020_02") {
		e.WithData(name)
		e.Do("PUT /"+name+"/_design/reports", `{"views":{"totals":{"map":"`+totalsMap+`","reduce":"_sum"}},"note":1}`)
		e.Do("PUT /"+name+"/_design/sync", `{"filters":{"all":"function (doc) { return true; }"}}`)
		e.Do("POST /"+name+"/_index", `{"ddoc":"by-type","name":"by-type","index":{"fields":["type","at"]}}`)
		e.Do("POST /"+name+"/_index", `{"ddoc":"idx","name":"by-total","index":{"fields":["total","at"]}}`)
		e.Do("PUT /"+name+"/_security", `{"members":{"roles":["readers"]}}`)
	}
	e.Do("PUT /events_2020_02/_design/trial", `{"views":{"all":{"map":"function (doc) { emit(1); }"}}}`)
	e.at("2020-01-15")
}

var scriptedDesigns = []string{"_design/by-type", "_design/idx", "_design/reports", "_design/sync"}

func (e *estate) memberRoles(database string) any {
	return e.Do("GET /" + database + "/_security")["members"].(object)["roles"]
}

func TestGeneratedSeriesHasWhatItsMembersShare(t *testing.T) {
	e := newEstate(t)
	e.withScriptedSeries()
	e.config(clock, importEvents).ok("plan", "-generate-config-out=generated.tf").
		Has("1 to import, 0 to add, 0 to change", "do not all agree with the newest in _design/trial")
	e.ok("apply").Has("1 imported, 0 added, 0 changed")
	equal(t, e.Writes(), []string{})

	// The first change after the import takes a design document out, and rolls.
	generated, err := os.ReadFile(filepath.Join(e.Dir, "generated.tf"))
	check(t, err)
	e.file("generated.tf", regexp.MustCompile(`(?ms)^    sync = \{.*?^    \}\n`).ReplaceAllString(string(generated), ""))
	e.at("2020-02-15").converge().Lacks("stays on the members")
	for _, name := range months("2019_12", "2020_03") {
		equal(t, e.Designs(name), scriptedDesigns[:3])
		equal(t, e.memberRoles(name), []string{"readers"})
	}
	equal(t, e.Do("GET /events_2020_03/_design/reports")["note"], 1)
	plan := e.Do("POST /events_2020_03/_explain", `{"selector":{"total":1,"at":2},"sort":["total","at"]}`)
	equal(t, plan["index"].(object)["name"], "by-total")
}

// Cloudant takes no notice of members, so there a list without them is not public.
func TestGeneratedSeriesStaysPrivateOnCloudant(t *testing.T) {
	e := newEstate(t)
	e.Proxy.Use(testenv.Gen1)
	for _, name := range months("2019_12", "2020_01", "2020_02") {
		e.WithData(name)
		e.Do("PUT /"+name+"/_security", `{"cloudant":{"key":["_reader"],"nobody":[]}}`)
	}
	e.at("2020-01-15").config(clock, importEvents)
	e.ok("plan", "-generate-config-out=generated.tf").Has("1 to import, 0 to add, 0 to change")
	e.converge().Has("1 imported, 0 added, 0 changed")
	equal(t, e.Writes(), []string{})

	// A roll leaves the lists of the old members alone.
	e.at("2020-02-15").converge()
	equal(t, e.Do("GET /events_2019_12/_security")["members"], nil)
	equal(t, e.memberRoles("events_2020_03"), []string{"_admin"})

	generated, err := os.ReadFile(filepath.Join(e.Dir, "generated.tf"))
	check(t, err)
	opened := regexp.MustCompile(`nobody\s*= \[\]`).ReplaceAllString(string(generated), `nobody = ["_reader"]`)
	e.file("generated.tf", opened)
	e.fails("plan").Has("The database would be public")
}

func TestSeriesImportedWithoutContentRemovesNothing(t *testing.T) {
	e := newEstate(t)
	e.withScriptedSeries()
	e.config(clock, events(), importEvents).converge().Has("1 imported, 0 added, 0 changed")

	// A later configuration takes up one of the design documents, and still not the rest.
	e.config(clock, events(`design_documents = { sync = { filters = { all = "function (doc) { return 1; }" } } }`))
	e.at("2020-02-15").converge().
		Has("Imported content stays on the members", "_design/by-type, _design/idx, _design/reports", "the access list")
	equal(t, e.Designs("events_2019_12"), scriptedDesigns)
	equal(t, e.memberRoles("events_2019_12"), []string{"readers"})
	equal(t, e.Designs("events_2020_03"), []string{"_design/sync"})

	// What it did have is its own.
	e.config(clock, events()).converge().Lacks("stays on the members")
	equal(t, e.Designs("events_2019_12"), scriptedDesigns[:3])
}
