package acceptance

import (
	"fmt"
	"path"
	"regexp"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

// backup is the resource as it is on some day.
func (v vault) backup(day int, attributes ...string) string {
	return block("backup", "orders", append(attributes,
		`database = "orders"`,
		fmt.Sprintf("archive_url = %q", v.url()),
		fmt.Sprintf("triggers = { day = %d }", day),
	)...) + `output "url" { value = cloudant_backup.orders.url }` + "\n"
}

func TestBackupFollowsItsTriggers(t *testing.T) {
	const incremental = "incremental = true"
	v := newVault(t)
	v.config(v.backup(1, incremental)).ok("apply")
	full := v.newest()
	v.store.Requests()
	v.settled()

	v.config(v.backup(2, incremental), `provider "cloudant" { offline = true }`).settled().Has("A backup is put off")

	// A failure leaves the backup due.
	v.plant("orders")
	v.config(v.backup(2, incremental)).ok("plan", "-out=plan")
	equal(t, v.store.Requests(), []string{})
	v.Proxy.Use(testenv.On(`_bulk_get$`, testenv.Reply(403, `{"error":"forbidden","reason":"no"}`)))
	v.fails("apply", "plan").Has(`Cannot back up "orders"`)
	v.Proxy.Use()
	v.Proxy.Requests()
	applied := v.ok("apply")
	if count := v.Sent(" /orders"); count > 10 {
		t.Fatalf("an incremental made %d requests to the database", count)
	}
	second := v.newest()
	applied.Has(second.At.String())
	equal(t, second.ParentAt(), full.At)

	// Settings alone take no backup.
	v.config(v.backup(2, incremental, "full_every_days = 3"), restored("copy", second.At.String())).converge()
	equal(t, v.everything("copy"), v.everything("orders"))
	equal(t, v.listed(), urlsOf(full, second))

	v.RemoveObjects(full.At)
	broken := block("database", "second", `name = "second"`, fmt.Sprintf("restore_from = %q", second.At))
	v.config(v.backup(3, incremental), broken).fails("apply").
		Has("an earlier link of its chain cannot be used", "An earlier backup is missing or damaged")
	equal(t, v.Status("GET /second"), 404)
	third := v.newest()
	equal(t, third.IsIncremental(), false)

	v.Do("DELETE /orders")
	v.config(v.backup(3, incremental)).settled()
	v.ok("destroy")
	equal(t, v.listed(), urlsOf(second, third))
}

func TestKeepDaysCountsOnceApplied(t *testing.T) {
	v := newVault(t)
	oldest, older := v.full(), v.full()
	v.age(60, oldest)
	v.age(20, older)

	v.config(v.backup(1, "keep_days = 35")).ok("apply")
	equal(t, v.listed()[:2], urlsOf(oldest, older))

	v.config(v.backup(2, "keep_days = 10")).ok("apply").Has("Older backups will be removed", "over 10 days old")
	equal(t, v.listed()[0], older.At.String())

	v.store.Use(archivetest.RefuseDeletesAfter(0))
	v.config(v.backup(3, "keep_days = 10")).converge().Has("Warning: Old backups could not be removed", "Access Denied")
	equal(t, len(v.listed()), 4)

	v.store.Use()
	v.config(v.backup(4, "keep_days = 10")).ok("apply").Lacks("Warning")
	equal(t, len(v.listed()), 4)
	equal(t, v.listed()[0] == older.At.String(), false)
}

func TestBackupRefusesBadSettings(t *testing.T) {
	offline(t).config(
		block("backup", "b", `database = "Orders"`, `archive_url = "backups"`, `keep_days = 0`, `full_every_days = 1e9`),
		`data "cloudant_archives" "a" {
  url     = "s3://b"
  account = "shop"
  before  = "yesterday"
}`,
	).fails("validate").Has(
		"Invalid database",
		"Invalid archive_url",
		"keep_days value must be between 1 and 36500",
		"full_every_days value must be between",
		"It is not an account's URL",
		`"yesterday" is not a time in RFC 3339`,
	)
}

func TestArchiveActionTakesIncrementals(t *testing.T) {
	needsTerraform(t)
	v := newVault(t)
	full := v.full()
	v.Do("PUT /orders/new", "{}")
	v.config(fmt.Sprintf(`action "cloudant_archive" "now" {
  config {
    database    = "orders"
    archive_url = %q
    incremental = true
  }
}`, v.url())).ok("apply", "-invoke=action.cloudant_archive.now").Has("Archived 1 changed document to s3://")
	equal(t, v.newest().ParentAt(), full.At)
}

// archivesOfOrders lists them, and puts out the URL of the latest.
func (v vault) archivesOfOrders(name, arguments string) string {
	return fmt.Sprintf(`
data "cloudant_archives" %[1]q {
  url      = %[2]q
  database = "orders"
  %[3]s
}
output %[1]q { value = try(data.cloudant_archives.%[1]s.latest.url, "none") }
`, name, v.url(), arguments)
}

func beforeTime(moment time.Time) string {
	return fmt.Sprintf("before = %q", moment.Format(time.RFC3339Nano))
}

func TestLatestIsNeverAnotherAccounts(t *testing.T) {
	t.Parallel()
	first, second := testenv.TwoServers(t)
	a := withStore(estateOn(t, first))
	ours := vaultOf(a, a.url())
	theirs := vaultOf(withStore(estateOn(t, second)), a.url())
	ours.WithData("orders")
	theirs.WithData("orders")
	theirs.Do("PUT /orders/theirs", "{}")
	wanted := ours.Chain()[2]
	theirs.full()

	recipe := `data "cloudant_account" "this" {}` +
		ours.archivesOfOrders("own", "account = data.cloudant_account.this.url\n"+beforeTime(time.Now())) +
		block("database", "restored", `name = "copy"`, `restore_from = data.cloudant_archives.own.latest.url`)
	ours.config(recipe, ours.archivesOfOrders("any", "")).ok("apply").
		Has(`any = "none"`, fmt.Sprintf("own = %q", wanted.At)).
		Has("There is no latest archive", ours.Proxy.URL, theirs.Proxy.URL, "set account")
	equal(t, ours.everything("copy"), ours.everything("orders"))

	ours.incremental()
	theirs.full()
	ours.settled()
}

func TestListingPassesOverManifestsThatCannotBeRead(t *testing.T) {
	v := newVault(t)
	cold := v.Chain()
	sound := v.full()
	torn := v.full()
	v.PutObject(archivetest.ManifestOf(torn), "{")
	v.store.Use(archivetest.InColdStorage(regexp.QuoteMeta(path.Base(archivetest.ManifestOf(cold[0]).Path))))

	// As JSON, since the CLI folds warnings that have the same summary.
	v.config(
		v.archivesOfOrders("all", ""),
		v.archivesOfOrders("sound", beforeTime(torn.CreatedAt.Truncate(time.Millisecond))),
		v.archivesOfOrders("cold", beforeTime(sound.CreatedAt)),
		`output "parents" { value = data.cloudant_archives.all.archives[*].parent_url }`,
	).ok("apply", "-json").Has(
		"Some archives are not listed", "cold storage", path.Base(archivetest.ManifestOf(torn).Path),
		"There is no latest archive", "is newer than those listed",
		"The latest archive cannot be restored",
	)
	outputs := v.output("parents")
	equal(t, outputs, []any{cold[0].At.String(), cold[1].At.String(), nil})
	v.ok("output").Has(`all = "none"`, fmt.Sprintf("sound = %q", sound.At), fmt.Sprintf("cold = %q", cold[2].At))
}

func TestTwoConfigurationsShareAFolder(t *testing.T) {
	yearly := newVault(t)
	weekly := withStore(estateOn(t, yearly.Server))
	weekly.setenv("CLOUDANT_URL=" + yearly.Proxy.URL)
	yearly.config(yearly.backup(1, `keep_days = 365`)).ok("apply")
	kept := yearly.newest()
	weekly.config(yearly.backup(1, `keep_days = 7`)).ok("apply")
	yearly.age(8, kept, yearly.newest())

	weekly.config(yearly.backup(2, `keep_days = 7`)).ok("apply")

	equal(t, yearly.listed(), urlsOf(kept, yearly.newest()))
}
