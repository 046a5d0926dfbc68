package acceptance

import (
	"fmt"
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/testenv"
)

func restoring(member, url string) string {
	return fmt.Sprintf("restore_from = { %s = %q }", member, url)
}

const keepsOneMonth = "retain = 1\non_expiry = \"delete\""

func TestASeriesRestoresAMemberThatIsGone(t *testing.T) {
	v := newVault(t)
	v.at("2020-01-01").config(clock, events(keepsOneMonth)).ok("apply")
	v.WithData("events_2020_01")
	made, err := v.Archiver.Backup(t.Context(), "events_2020_01", archive.BackupOptions{})
	check(t, err)
	v.ok("apply", "-refresh-only")
	v.Do("DELETE /events_2020_01")
	v.fails("plan").Has("is gone", "restore_from")

	// Neither a missing archive nor a killed restore costs more than another apply.
	v.config(clock, events(keepsOneMonth, restoring("events_2020_01", v.url()+"/none.jsonl.gz")))
	v.fails("apply").Has(`Invalid restore_from["events_2020_01"]`, "no such object")
	equal(t, v.Status("GET /events_2020_01"), 404)
	v.config(clock, events(keepsOneMonth, restoring("events_2020_01", made.At.String())))
	for _, request := range []string{`^PUT /events_2020_01/_local/`, `^POST /events_2020_01/_bulk_docs`} {
		v.Proxy.Use(testenv.On(request, v.KillProvider))
		_, err := v.Run(t.Context(), "apply")
		equal(t, err != nil, true)
	}
	v.Proxy.Use()
	v.config(clock, events(keepsOneMonth, restoring("events_2020_01", v.full().At.String())))
	v.fails("plan").Has("is half restored from another archive")
	v.config(clock, events(keepsOneMonth, restoring("events_2020_01", made.At.String()))).converge()
	equal(t, v.Status("GET /events_2020_01/p:kept"), 200)

	// It expires, and the entry that stays does not bring it back.
	v.at("2020-03-01").converge()
	equal(t, v.Databases(), []string{"events_2020_02", "events_2020_03", "events_2020_04", "orders"})
}

func TestARestoredDatabaseIsProtectedUntilItIsHandedBack(t *testing.T) {
	v := newVault(t)
	url := v.full().At.String()
	beside := block("database", "old", `name = "events_2019_06"`, fmt.Sprintf("restore_from = %q", url))
	v.at("2020-01-01").config(clock, events(keepsOneMonth), beside).converge()
	v.at("2020-02-01").converge()
	equal(t, v.Status("GET /events_2019_06/p:kept"), 200)

	const forgotten = "removed {\nfrom = cloudant_database.old\nlifecycle { destroy = false }\n}"
	v.config(clock, events(keepsOneMonth, restoring("events_2019_06", url)), beside)
	v.fails("plan").Has("Two resources manage one database")
	v.config(clock, events(keepsOneMonth, restoring("events_2019_06", v.full().At.String())), forgotten)
	v.fails("plan").Has("was restored from another archive", url)

	v.config(clock, events(keepsOneMonth, restoring("events_2019_06", url)), forgotten)
	v.ok("apply").Has(`expiring_next`, `+ "events_2019_06"`)
	equal(t, v.Status("GET /events_2019_06/p:kept"), 200)
	v.converge()
	equal(t, v.Status("GET /events_2019_06"), 404)
}

func TestASeriesRestoresIntoNoOtherData(t *testing.T) {
	v := newVault(t)
	url := v.full().At.String()
	v.at("2020-01-01").config(clock, events(force, `adopt_existing = true`, restoring("events_2020_01", url)))

	// The application creates the member while its archive is being read.
	v.store.Use(testenv.On(`^GET .*\.gz$`, testenv.Times(1, testenv.First(func() {
		v.Status("PUT /events_2020_01")
		v.Status("PUT /events_2020_01/new", `{}`)
	}))))
	v.fails("apply").Has("exists and is not empty")
	v.fails("plan").Has("exists and is not empty")

	v.config(clock, events(force, `adopt_existing = true`)).ok("apply")
	v.config(clock, events(force, restoring("events_2020_01", v.url()+"/none.jsonl.gz")))
	v.ok("apply").Has("Nothing will be restored into a member that exists")
	v.fails("apply", "-replace=cloudant_database_series.events").Has("The series was not deleted")
	v.config(clock, `resource "terraform_data" "late" { input = "s3://backups/late.jsonl.gz" }`,
		events(force, `restore_from = { events_2020_01 = terraform_data.late.output }`))
	v.fails("plan", "-replace=cloudant_database_series.events").Has("cannot be checked before the members are deleted")
	equal(t, v.IDs("/events_2020_01/_all_docs"), []string{"new"})
}

func TestARestoreKeepsTheShardsWhereTheServerAllows(t *testing.T) {
	a := withStore(newEstate(t))
	a.Do("PUT /orders?q=4")
	url := vaultOf(a, a.url()).full().At.String()
	restored := func(name string) string {
		return block("database", name, fmt.Sprintf("name = %q", name), fmt.Sprintf("restore_from = %q", url))
	}
	a.Proxy.Use(testenv.On(`^PUT /refused$`, testenv.Times(1, testenv.Reply(400, `{"error":"bad_request","reason":"q"}`))))

	a.config(restored("allowed"), restored("refused")).converge().
		Has("another number of shards: refused").
		Lacks("another number of shards: allowed")
	equal(t, a.Do("GET /allowed")["cluster"], a.Do("GET /orders")["cluster"])
}

func TestANewSeriesWarnsOfARestoredMemberThatIsDue(t *testing.T) {
	v := newVault(t)
	v.at("2020-01-01").config(clock, events(keepsOneMonth, restoring("events_2019_06", v.full().At.String())))
	v.ok("apply").Has("A later apply will delete, with no archive: events_2019_06")
	equal(t, v.Status("GET /events_2019_06/p:kept"), 200)
}
