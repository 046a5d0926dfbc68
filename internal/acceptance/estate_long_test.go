//go:build slow

package acceptance

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"terraform-provider-cloudant/internal/testenv"
)

// pipeline is the worked estate, and the shipped workflow that runs it.
type pipeline struct {
	archiving
	secondary *estate
	// scripts holds the workflow's steps by name.
	scripts map[string]string
	today   time.Time
	// written holds the ids that production has acknowledged, by database.
	written map[string][]string
}

func newPipeline(t *testing.T) *pipeline {
	t.Helper()
	t.Parallel()
	first, second := testenv.TwoServers(t)
	p := &pipeline{
		archiving: withStore(estateOn(t, first)),
		secondary: estateOn(t, second),
		scripts:   map[string]string{},
		written:   map[string][]string{},
	}
	p.copyExample("modules", "modules")
	p.copyExample("estate", "estate")
	p.copyExample("policy", "estate/.provider/examples/policy")
	p.Dir = filepath.Join(p.Dir, "estate")
	p.setServers(p.Proxy.URL, first, second)
	p.putToolsOnPath()
	p.setenv("TF_VAR_archive_url="+p.url(), "GITHUB_STEP_SUMMARY="+filepath.Join(p.Dir, "summary.md"))

	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	check(t, yaml.Unmarshal([]byte(p.example("modules/time-series/workflow.yml")), &workflow))
	for _, step := range workflow.Jobs["terraform"].Steps {
		p.scripts[step.Name] = step.Run
	}
	p.passes("Init")
	return p
}

func (p *pipeline) step(name string) (printed, error) {
	p.T.Helper()
	if p.scripts[name] == "" {
		p.T.Fatalf("the workflow has no step %q", name)
	}
	command := exec.CommandContext(p.T.Context(), "bash", "-eo", "pipefail", "-c", p.scripts[name])
	command.Dir = p.Dir
	command.Env = p.Command(p.T.Context()).Env
	output, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s on %s: %w\n%s", name, p.today.Format(time.DateOnly), err, output)
	}
	return printed{T: p.T, Text: string(output)}, err
}

func (p *pipeline) passes(names ...string) printed {
	p.T.Helper()
	all := printed{T: p.T}
	for _, name := range names {
		output, err := p.step(name)
		check(p.T, err)
		all.Text += output.Text
	}
	return all
}

// review plans and summarises, and returns the plan's output and the table.
func (p *pipeline) review(expire bool) (plan, table printed) {
	p.T.Helper()
	p.at(p.today.Format(time.DateOnly)).setenv(fmt.Sprint("TF_VAR_expire=", expire))
	p.file("summary.md", "")
	plan = p.passes("Plan", "Summarise the plan")
	table = p.saved("summary.md")
	p.T.Logf("%s\n%s", p.today.Format(time.DateOnly), table.Text)
	return plan, table
}

func (p *pipeline) merge() { p.passes("Check the plan", "Apply") }

// night runs the nightly job, and returns the summaries of its warnings and its table.
func (p *pipeline) night() (warnings []string, table printed) {
	p.T.Helper()
	plan, table := p.review(true)
	for line := range strings.Lines(plan.Text + p.passes("Check the plan", "Apply").Text) {
		if summary, found := strings.CutPrefix(line, "Warning: "); found {
			warnings = append(warnings, strings.TrimSpace(summary))
		}
	}
	return warnings, table
}

// weeksUntil runs a healthy night, and then the application, each week.
func (p *pipeline) weeksUntil(date string) {
	p.T.Helper()
	for ; p.today.Format(time.DateOnly) < date; p.today = p.today.AddDate(0, 0, 7) {
		warnings, table := p.night()
		if strings.Contains(table.Text, "Expires now") {
			warnings = slices.DeleteFunc(warnings, func(summary string) bool { return strings.Contains(summary, "will expire") })
		}
		if len(warnings) > 0 {
			p.T.Errorf("the night of %s warned: %q", p.today.Format(time.DateOnly), warnings)
		}
		table.Has("| Forecast | `provider.cloudant` |", "| Forecast | `provider.cloudant.secondary` |")
		p.write(p.estate)
		p.awaitStandby()
	}
}

func (p *pipeline) databasesInUse() []string {
	return []string{"production_orders", p.today.Format("production_events_2006_01")}
}

func (p *pipeline) write(live *estate) {
	p.T.Helper()
	id := "acme:" + p.today.Format(time.DateOnly)
	for _, database := range p.databasesInUse() {
		live.Do("PUT /"+database+"/"+id, `{"kind":"sale","status":"open","total":5}`)
		p.written[database] = append(p.written[database], id)
	}
}

func (p *pipeline) awaitStandby() {
	p.T.Helper()
	for _, database := range p.databasesInUse() {
		last := p.written[database][len(p.written[database])-1]
		p.Eventually(last+" is in the secondary's "+database, func() bool {
			return p.secondary.Status("GET /"+database+"/"+last) == http.StatusOK
		})
	}
}

func (p *pipeline) edit(name, from, to string) {
	p.T.Helper()
	text := p.saved(name).Text
	equal(p.T, strings.Count(text, from), 1)
	p.file(name, strings.Replace(text, from, to, 1))
}

// holdsEveryWrite looks for each write in both accounts, or else in the archives that its expiry made.
func (p *pipeline) holdsEveryWrite() {
	p.T.Helper()
	for database, ids := range p.written {
		if p.Status("GET /"+database) == http.StatusOK {
			for _, account := range []*estate{p.estate, p.secondary} {
				printed{T: p.T, Text: strings.Join(account.IDs("/"+database+"/_all_docs"), " ")}.Has(ids...)
			}
			continue
		}
		expired := 0
		for _, key := range p.archivesOf(database) {
			if strings.Contains(p.manifestOf(key).Text, `"expiry"`) {
				printed{T: p.T, Text: p.unzipped(key)}.Has(ids...)
				expired++
			}
		}
		equal(p.T, expired, 2)
	}
}

func TestLongAYearOfTheWorkedEstate(t *testing.T) {
	p := newPipeline(t)
	p.today = time.Date(2020, time.January, 6, 0, 0, 0, 0, time.UTC)
	p.weeksUntil("2020-03-10")
	p.passes("List the backups, and fail if one is over a day old")

	p.edit("model.tf", "emit(doc.kind, 1)", "emit([doc.kind, doc.status], 1)")
	_, table := p.review(false)
	table.Has(
		"| Rebuilds | `module.events.cloudant_database_series.primary` | `app/by_kind` over 10 documents |",
		"| Rebuilds | `module.events.cloudant_database_series.secondary` | `app/by_kind` over 10 documents |",
	)
	p.merge()
	p.weeksUntil("2020-06-10")

	p.edit("production.tf", "retain             = 4", "retain             = 2")
	_, table = p.review(false)
	table.Has("| Expires next |", "`production_events_2020_02`, `production_events_2020_03` |").Lacks("Expires now")
	refusal, err := p.step("Check the plan")
	failed(t, err)
	refusal.Has("lowers retain to 2", "2 failures")
	p.edit("policy.json", `"allowed": {}`, `"allowed": { "module.events": ["earlier_expiry"] }`)
	p.merge()
	p.edit("policy.json", `{ "module.events": ["earlier_expiry"] }`, "{}")
	p.weeksUntil("2020-06-30")
	equal(t, p.Status("GET /production_events_2020_03"), http.StatusNotFound)

	// No job runs in July, whose database is the last.
	p.today = time.Date(2020, time.August, 3, 0, 0, 0, 0, time.UTC)
	warnings, table := p.night()
	printed{T: t, Text: strings.Join(warnings, "\n")}.Has(`The series "production_events" has run out`)
	table.Has("No database to write to since 2020-08-01T00:00:00Z").Lacks("Has run out** | `module.env")
	p.weeksUntil("2020-09-20")

	p.Proxy.Use(testenv.Reset)
	p.Proxy.CloseClientConnections()
	_, err = p.step("Plan")
	failed(t, err).Has("Cannot read")
	p.file("failover.auto.tfvars", "primary_offline = true")
	for range 3 {
		warnings, _ = p.night()
		printed{T: t, Text: strings.Join(warnings, "\n")}.Has("A backup is put off: production_*")
		p.write(p.secondary)
		p.today = p.today.AddDate(0, 0, 7)
	}

	p.Eventually("the replication has crashed", func() bool {
		return p.secondary.Do("GET /_scheduler/docs/_replicator/production_orders")["state"] == "crashing"
	})
	p.Proxy.Use()
	p.file("failover.auto.tfvars", "replicate_back = true")
	p.review(false)
	p.merge()
	p.file("failover.auto.tfvars", "")
	p.weeksUntil("2021-01-10")

	p.holdsEveryWrite()
	equal(t, p.secondary.Databases(), []string{
		"production_events_2020_11", "production_events_2020_12", "production_events_2021_01", "production_events_2021_02",
		"production_orders",
	})
	const production, dev, staging = 5, 5, 6
	equal(t, len(p.Databases()), production+dev+staging)
}
