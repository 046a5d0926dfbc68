package acceptance

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/minio/minio-go/v7"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	expiring  = "events_2020_01"
	fencePath = "/" + expiring + "/_design/terraform-archive-fence"
)

// archiving is an estate whose series is one apply away from archiving a member to S3.
type archiving struct {
	*estate
	s3     *testenv.S3
	store  *testenv.Proxy
	folder string
}

func withStore(e *estate) archiving {
	e.T.Helper()
	s3 := testenv.SharedS3(e.T)
	a := archiving{e, s3, testenv.ProxyFor(e.T, s3.URL), fmt.Sprintf("%x", rand.Uint64())}
	e.setenv(s3.Environment(a.store.URL)...)
	return a
}

func newArchiving(t *testing.T, attributes ...string) archiving {
	t.Helper()
	a := withStore(newEstate(t))
	a.at("2020-01-01").config(a.series(attributes...)).ok("apply")
	a.WithData(expiring)
	a.at("2020-02-01")
	return a
}

func (a archiving) url() string { return "s3://" + testenv.Bucket + "/" + a.folder }

func (a archiving) series(attributes ...string) string {
	attributes = append(attributes, `retain = 0`, `on_expiry = "archive"`, fmt.Sprintf("archive_url = %q", a.url()))
	return clock + events(attributes...)
}

// archives returns the keys of the data files that have a manifest.
func (a archiving) archives() (keys []string) {
	a.T.Helper()
	options := minio.ListObjectsOptions{Prefix: a.folder, Recursive: true}
	for found := range a.s3.Client.ListObjectsIter(a.T.Context(), testenv.Bucket, options) {
		check(a.T, found.Err)
		if stem, ok := strings.CutSuffix(found.Key, ".manifest.json"); ok {
			keys = append(keys, stem+".jsonl.gz")
		}
	}
	return keys
}

func (a archiving) read(key string) []byte {
	a.T.Helper()
	stored, err := a.s3.Client.GetObject(a.T.Context(), testenv.Bucket, key, minio.GetObjectOptions{})
	check(a.T, err)
	content, err := io.ReadAll(stored)
	check(a.T, err)
	return content
}

func (a archiving) unzipped(key string) string {
	a.T.Helper()
	reader, err := gzip.NewReader(bytes.NewReader(a.read(key)))
	check(a.T, err)
	text, err := io.ReadAll(reader)
	check(a.T, err)
	return string(text)
}

func restored(name, url string) string {
	return block("database", "restored", fmt.Sprintf("name = %q\nrestore_from = %q", name, url), force)
}

func (a archiving) restoredFrom(name, key string) string {
	return restored(name, "s3://"+testenv.Bucket+"/"+key)
}

// plant writes every kind of content that an archive must keep.
func (e *estate) plant(database string) {
	e.T.Helper()
	root := "/" + database
	e.Do("POST "+root+"/_bulk_docs", `{"new_edits":false,"docs":[
		{"_id":"p:conflicted","_rev":"2-bb","_revisions":{"start":2,"ids":["bb","aa"]},"side":"left"},
		{"_id":"p:conflicted","_rev":"2-cc","_revisions":{"start":2,"ids":["cc","aa"]},"side":"right"},
		{"_id":"p:gone","_rev":"2-ee","_revisions":{"start":2,"ids":["ee","dd"]},"_deleted":true}]}`)
	e.Do("PUT "+root+"/p:text", `{"text":"é \u2028 \"_attachments\" \n <b>"}`)
	e.Edit(root+"/p:text", object{"second": true})
	e.Do("PUT "+root+"/p:file", `{"_attachments":{"a b.png":{"content_type":"image/png","data":"AAEC/w=="}}}`)
	e.Do("PUT "+root+"/_design/strict",
		`{"options":{"partitioned":false},"validate_doc_update":"function (doc) { if (!doc.total) throw { forbidden: 'no' }; }"}`,
	)
}

// everything returns every leaf of every document, as the server spells it.
func (e *estate) everything(database string) (leaves []string) {
	e.T.Helper()
	for _, change := range e.Do("GET /" + database + "/_changes")["results"].([]any) {
		var answer []struct{ OK json.RawMessage }
		request := fmt.Sprintf("GET /%s/%s?open_revs=all&revs=true&attachments=true", database, change.(object)["id"])
		check(e.T, e.Server.Do(e.T.Context(), request, nil, &answer))
		for _, leaf := range answer {
			leaves = append(leaves, string(leaf.OK))
		}
	}
	return slices.Sorted(slices.Values(leaves))
}

func TestArchiveAndRestoreKeepEverything(t *testing.T) {
	settings := []string{`partitioned = true`, seriesViews, `security = { members = { names = ["ann"] } }`}
	a := newArchiving(t, settings...)
	a.Do("PUT /"+expiring+"/p:numbers", `{"big":9007199254740993123,"whole":1.0,"tiny":1e-7}`)
	a.plant(expiring)
	before := a.everything(expiring)

	a.ok("plan")
	equal(t, a.store.Requests(), []string{})
	a.converge()
	equal(t, a.Databases(), months("2020_02", "2020_03"))
	key := a.archives()[0]
	printed{T: t, Text: a.unzipped(key)}.Lacks("fence")
	manifest := a.read(strings.Replace(key, ".jsonl.gz", ".manifest.json", 1))
	checksum := fmt.Sprintf("%x", sha256.Sum256(a.read(key)))
	printed{T: t, Text: string(manifest)}.Has(`"version": 1`, `"ann"`, checksum)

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
	a.converge().Has("A restored database was not expired")
	equal(t, a.everything(expiring), before)
}

func TestFailedArchiveLeavesTheDatabaseWholeAndWritable(t *testing.T) {
	flip := testenv.Rewrite(func(status int, body []byte) (int, []byte) {
		body[len(body)/2] ^= 1
		return status, body
	})
	const refusal = `<Error><Code>AccessDenied</Code><Message>Denied.</Message></Error>`
	for name, layer := range map[string]testenv.Layer{
		"store refuses":    testenv.Reply(403, refusal),
		"fails mid-upload": testenv.On(`^PUT .*\.gz$`, secondPart(testenv.Reply(403, refusal))),
		"corrupted object": testenv.On(`^GET .*\.gz$`, flip),
		"no manifest":      testenv.On(`^PUT .*\.json$`, testenv.Reply(403, refusal)),
	} {
		t.Run(name, func(t *testing.T) {
			a := newArchiving(t)
			noise := make([]byte, 6<<20) // more than one part
			_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
			a.Do("PUT /"+expiring+"/noise/file", string(noise))
			a.store.Use(layer)
			a.fails("apply").Has("is still a member")
			equal(t, a.Databases(), months("2020_01", "2020_02", "2020_03"))
			equal(t, a.Status("PUT /"+expiring+"/after", "{}"), 201)
			equal(t, a.archives(), []string{})
			a.store.Use()
			a.converge()
			equal(t, strings.Contains(a.unzipped(a.archives()[0]), `"_id":"after"`), true)
		})
	}
}

func secondPart(layer testenv.Layer) testenv.Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Query().Get("partNumber") == "2" {
			layer(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

func TestEveryAcknowledgedWriteIsArchived(t *testing.T) {
	a := newArchiving(t)
	var acknowledged []string
	ctx, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	writer.Go(func() {
		for n := 0; ctx.Err() == nil; n++ {
			id := fmt.Sprintf("w%d", n)
			if a.Server.Do(t.Context(), "PUT /"+expiring+"/"+id, []byte("{}"), nil) == nil {
				acknowledged = append(acknowledged, id)
			}
		}
	})
	// An administrator's design document passes the fence.
	a.store.Use(
		testenv.On(`^PUT .*\.json$`, testenv.Times(1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			_ = a.Server.Do(r.Context(), "PUT /"+expiring+"/_design/late", []byte("{}"), nil)
			next.ServeHTTP(w, r)
		})),
	)
	a.ok("apply")
	stop()
	writer.Wait()
	archived := a.unzipped(a.archives()[len(a.archives())-1])
	equal(t, len(acknowledged) > 0, true)
	for _, id := range append(acknowledged, "_design/late") {
		if !strings.Contains(archived, `"_id":"`+id+`"`) {
			t.Fatalf("%s is not in the archive", id)
		}
	}
}

func TestKilledArchiveIsFinished(t *testing.T) {
	for name, step := range map[string]string{
		"create": `^PUT /events_2020_03$`, "fence": `^PUT .*fence$`, "read": `/_changes$`, "upload": `^POST .*\.gz$`,
		"verify": `^GET .*\.gz$`, "manifest": `^PUT .*\.json$`, "delete": `^DELETE /` + expiring + `$`,
	} {
		t.Run(name, func(t *testing.T) {
			a := newArchiving(t)
			kill := testenv.On(step, testenv.AfterServing(a.KillProvider))
			a.Proxy.Use(kill)
			a.store.Use(kill)
			a.fails("apply")
			a.Proxy.Use()
			a.store.Use()
			a.converge()
			equal(t, a.Databases(), months("2020_02", "2020_03"))
			equal(t, len(a.archives()), 1)
			printed{T: t, Text: a.unzipped(a.archives()[0])}.Has("p:kept")
		})
	}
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

func TestAccountsThatShareAFolderDoNotCollide(t *testing.T) {
	t.Parallel()
	server := testenv.Server(t)
	folder := t.TempDir()
	for range 2 { // each estate reaches the server by another URL
		e := estateOn(t, server)
		e.at("2020-01-01").
			config(clock, events(`retain = 0`, `on_expiry = "archive"`, `archive_url = "file://`+folder+`"`)).
			ok("apply").
			Has("not a safe place")
		e.at("2020-02-01").converge()
		e.ok("destroy")
	}
	files, err := filepath.Glob(filepath.Join(folder, "*", expiring, "*.gz"))
	check(t, err)
	equal(t, len(files), 2)
	equal(t, filepath.Dir(files[0]) == filepath.Dir(files[1]), false)
}

func TestRestoreRefusesBadFilesBeforeCreating(t *testing.T) {
	a := newArchiving(t)
	a.converge()
	key := a.archives()[0]
	const header = `{"name":"@cloudant/couchbackup","version":"2.11.12","mode":"full"}` + "\n"
	a.file("other.manifest.json", string(a.read(strings.Replace(key, ".jsonl.gz", ".manifest.json", 1))))
	for name, test := range map[string]struct{ content, message string }{
		"cut.gz":         {string(a.read(key)[:60]), "cut short"},
		"cut.txt":        {header + `[{"_id":"a"},{"_i`, "cut short"},
		"foreign.txt":    {"id,total\n1,2\n", "not a couchbackup file"},
		"empty.txt":      {"", "it is empty"},
		"stubs.txt":      {header + `[{"_id":"a","_attachments":{"f":{"stub":true}}}]`, "--attachments"},
		"other.jsonl.gz": {header + `[{"_id":"a"}]`, "checksum"},
	} {
		a.file(name, test.content)
		a.config(a.series(), restored("copy", "file://"+filepath.Join(a.Dir, name))).
			fails("apply").
			Has("restore_from", test.message)
	}
	equal(t, a.Status("GET /copy"), 404)

	a.file(
		"plain.txt",
		"\uFEFF"+strings.ReplaceAll(header+`[{"_id":"a","_rev":"1-a"}]`+"\n"+`[{"_id":"é"}]`+"\n", "\n", "\r\n"),
	)
	a.config(a.series(), restored("copy", "file://"+filepath.Join(a.Dir, "plain.txt"))).converge()
	equal(t, a.IDs("/copy/_all_docs"), []string{"a", "é"})
	a.config(a.series(), a.restoredFrom("copy", key)).converge().Has("Nothing will be restored")
	equal(t, a.IDs("/copy/_all_docs"), []string{"a", "é"})
}

func TestFailedRestoreResumesOnAnotherMachine(t *testing.T) {
	a := newArchiving(t)
	check(t, a.Server.Fill(t.Context(), expiring, 1500))
	a.converge()
	full := testenv.Reply(402, `{"error":"payment_required","reason":"full"}`)
	a.Proxy.Use(testenv.On(`_bulk_docs$`, testenv.Times(1, testenv.AfterServing(full))))
	a.config(a.series(), a.restoredFrom("copy", a.archives()[0])).fails("apply").Has("next apply resumes")
	check(t, os.RemoveAll(filepath.Join(a.Dir, ".cache")))
	a.Do("PUT /copy/written-meanwhile", "{}")
	a.converge()
	equal(t, a.Do("GET /copy")["doc_count"], 1502)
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

func TestUnreadableDocumentStopsTheExpiry(t *testing.T) {
	a := newArchiving(t)
	a.Edit("/"+expiring+"/p:kept", object{"total": 6})
	a.Proxy.Use(testenv.On(`_bulk_get$`, testenv.Rewrite(func(status int, body []byte) (int, []byte) {
		return status, bytes.ReplaceAll(body, []byte(`"ok":`), []byte(`"error":`))
	})))
	a.fails("apply").Has(`document "p:kept"`, "is still a member")
	equal(t, a.Status("POST /"+expiring, "{}"), 201)
}
