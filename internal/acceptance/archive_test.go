package acceptance

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

const (
	expiring  = "events_2020_01"
	fencePath = "/" + expiring + "/_design/terraform-archive-fence"
)

// archiving is an estate whose series is one apply away from archiving a member to S3.
type archiving struct {
	*estate
	folder *archivetest.Folder
	s3     *testenv.S3
	store  *testenv.Proxy
}

func withStore(e *estate) archiving {
	e.T.Helper()
	folder := archivetest.NewFolder(e.T)
	e.setenv(folder.S3.Environment(folder.StoreProxy.URL)...)
	return archiving{estate: e, folder: folder, s3: folder.S3, store: folder.StoreProxy}
}

func newArchiving(t *testing.T, attributes ...string) archiving {
	t.Helper()
	a := withStore(newEstate(t))
	a.at("2020-01-01").config(a.series(attributes...)).ok("apply")
	a.WithData(expiring)
	a.at("2020-02-01")
	return a
}

func (a archiving) url() string                         { return a.folder.URL() }
func (a archiving) archives() []string                  { return a.folder.Archives() }
func (a archiving) archivesOf(database string) []string { return a.folder.ArchivesOf(database) }
func (a archiving) read(key string) []byte              { return a.folder.Read(key) }
func (a archiving) unzipped(key string) string          { return a.folder.Unzipped(key) }
func (a archiving) archivedLeaves(key string) []leaf    { return a.folder.ArchivedLeaves(key) }

// manifestOf reads the manifest beside a data file.
func (a archiving) manifestOf(key string) printed {
	manifest := a.read(strings.Replace(key, ".jsonl.gz", ".manifest.json", 1))
	return printed{T: a.T, Text: string(manifest)}
}

func (e *estate) plant(database string) { archivetest.Plant(e.Account, database) }
func (e *estate) everything(database string) []string {
	return archivetest.Everything(e.Account, database)
}

func (a archiving) series(attributes ...string) string {
	attributes = append(attributes, `retain = 0`, `on_expiry = "archive"`, fmt.Sprintf("archive_url = %q", a.url()))
	return clock + events(attributes...)
}

func restored(name, url string) string {
	return block("database", "restored", fmt.Sprintf("name = %q\nrestore_from = %q", name, url), force)
}

func (a archiving) restoredFrom(name, key string) string {
	return restored(name, "s3://"+testenv.Bucket+"/"+key)
}

func TestArchiveAndRestoreKeepEverything(t *testing.T) {
	testenv.WatchForRaces(t)
	settings := []string{`partitioned = true`, seriesViews, `security = { members = { names = ["ann"] } }`}
	a := newArchiving(t, settings...)
	a.Do("PUT /"+expiring+"/p:numbers", `{"big":9007199254740993123,"whole":1.0,"tiny":1e-7}`)
	a.plant(expiring)
	before := a.everything(expiring)

	a.store.Requests()
	a.ok("plan")
	equal(t, a.store.Requests(), []string{})
	a.converge()
	equal(t, a.Databases(), months("2020_02", "2020_03"))
	key := a.archives()[0]
	printed{T: t, Text: a.unzipped(key)}.Lacks("fence")
	checksum := fmt.Sprintf("%x", sha256.Sum256(a.read(key)))
	a.manifestOf(key).Has(`"version": 1`, `"ann"`, checksum)

	a.config(
		a.series(settings...),
		fmt.Sprintf(`
data "cloudant_archives" "all" { url = %q }
output "archive" { value = one(data.cloudant_archives.all.archives) }`, a.url()),
		block("database", "restored", `name = "`+expiring+`"`, `restore_from = data.cloudant_archives.all.archives[0].url`),
		block("design_document", "reports",
			`database = cloudant_database.restored.name`,
			`name = "reports"`,
			totalsView,
		),
	).converge()
	equal(t, a.everything(expiring), before)
	equal(t, a.Do("GET /" + expiring)["props"], object{"partitioned": true})
	listed := a.output("archive").(object)
	equal(t, []any{listed["database"], listed["document_count"], listed["deleted_document_count"]}, []any{expiring, 7, 1})

	// Even as a member again, a restored database is only released.
	a.ok(
		"state",
		"rm",
		"cloudant_database_series.events",
		"cloudant_database.restored",
		"cloudant_design_document.reports",
	)
	a.config(a.series(settings...), importBlock("cloudant_database_series.events", "events:month")).ok("apply")
	a.savePlan().Has("A restored database will not be expired: " + expiring).Lacks("and then delete")
	equal(t, a.planned(theSeries, "expiring"), []string{})
	a.summary().Has("which was restored, stays on the server").Lacks("Expires")
	a.converge().Has("A restored database was not expired")
	equal(t, a.everything(expiring), before)
}

func TestAMemberWhoseArchiveFailsIsExpiredByTheNextApply(t *testing.T) {
	a := newArchiving(t)
	a.store.Use(testenv.On(`^PUT `, testenv.Reply(403, `<Error><Code>AccessDenied</Code></Error>`)))
	a.fails("apply").Has("is still a member", "cannot write s3://")
	equal(t, a.Databases(), months("2020_01", "2020_02", "2020_03"))
	equal(t, a.Status("PUT /"+expiring+"/after", "{}"), 201)
	equal(t, a.archives(), []string{})

	a.store.Use()
	a.converge()
	printed{T: t, Text: a.unzipped(a.archives()[0])}.Has(`"_id":"after"`)
}

func TestFenceOfAKilledArchiveIsLifted(t *testing.T) {
	a := newArchiving(t)
	for _, next := range []func(){
		func() { a.setenv("AWS_SECRET_ACCESS_KEY=").fails("apply").Has("needs HMAC keys") },
		func() { a.config(a.series(`hold = ["` + expiring + `"]`)).converge().Has("still blocks writes") },
	} {
		a.setenv(a.s3.Environment(a.store.URL)...).Proxy.Use(testenv.On(`/_changes$`, a.KillProvider))
		a.fails("apply")
		equal(t, a.Status("POST /"+expiring, "{}"), 403)
		a.Proxy.Use()
		next()
		equal(t, a.Status("POST /"+expiring, "{}"), 201)
		equal(t, a.Status("GET "+fencePath), 404)
	}
}

func TestASeriesArchivesToLocalDiskWithAWarning(t *testing.T) {
	e := newEstate(t)
	folder := t.TempDir()
	e.at("2020-01-01").
		config(clock, events(`retain = 0`, `on_expiry = "archive"`, `archive_url = "file://`+folder+`"`)).
		ok("apply").
		Has("not a safe place")
	e.at("2020-02-01").converge()
	files, err := filepath.Glob(filepath.Join(folder, "*", expiring, "*.gz"))
	check(t, err)
	equal(t, len(files), 1)
}

func TestRestoreRefusesABadFileBeforeCreating(t *testing.T) {
	e := newEstate(t)
	const header = `{"name":"@cloudant/couchbackup","version":"2.11.12","mode":"full"}` + "\n"
	cut := e.export("cut.txt", header+`[{"_id":"a"},{"_i`)
	e.config(restored("copy", cut)).fails("apply").Has("restore_from", "cut short")
	equal(t, e.Status("GET /copy"), 404)

	text := header + `[{"_id":"a","_rev":"1-a"}]` + "\n" + `[{"_id":"é"}]` + "\n"
	e.config(restored("copy", e.export("windows.txt", "\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n")))).converge()
	equal(t, e.IDs("/copy/_all_docs"), []string{"a", "é"})

	e.config(restored("copy", e.export("other.txt", `[{"_id":"b"}]`))).converge().Has("Nothing will be restored")
	equal(t, e.IDs("/copy/_all_docs"), []string{"a", "é"})
}

func TestFailedRestoreResumesOnAnotherMachine(t *testing.T) {
	testenv.WatchForRaces(t)
	v := newVault(t)
	check(t, v.Server.Fill(t.Context(), "orders", 1500))
	made := v.full()
	full := testenv.Reply(402, `{"error":"payment_required","reason":"full"}`)
	v.Proxy.Use(testenv.On(`_bulk_docs$`, testenv.Times(1, testenv.AfterServing(full))))
	v.config(restored("copy", made.At.String())).fails("apply").Has("next apply resumes")
	check(t, v.ClearCache())
	v.Do("PUT /copy/written-meanwhile", "{}")
	v.converge()
	equal(t, v.Do("GET /copy")["doc_count"], 1502)
}

func TestArchiveActionNeitherFencesNorDeletes(t *testing.T) {
	needsTerraform(t)
	a := withStore(newEstate(t))
	a.WithData("orders")
	a.config(fmt.Sprintf(`action "cloudant_archive" "now" {
  config {
    database    = "orders"
    archive_url = %q
  }
}`, a.url())).ok("apply", "-invoke=action.cloudant_archive.now").Has("Archiving orders", "Archived 1 document to s3://")
	equal(t, slices.DeleteFunc(a.Writes(), func(r string) bool { return strings.Contains(r, "_bulk_get") }), []string{})
	printed{T: t, Text: a.unzipped(a.archives()[0])}.Has("p:kept")
}
