package acceptance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/testenv"
)

// askedFor returns how many documents a page or a bulk read asks for, and whether with their bodies.
func askedFor(r *http.Request) (documents int, bodies bool) {
	if strings.HasSuffix(r.URL.Path, "/_bulk_get") {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		return bytes.Count(body, []byte(`"id"`)), true
	}
	documents, _ = strconv.Atoi(r.URL.Query().Get("limit"))
	return documents, r.URL.Query().Get("include_docs") == "true"
}

func TestPagesShrinkOnATimeout(t *testing.T) {
	a := withStore(newEstate(t))
	a.WithData("orders")
	check(t, a.Server.Fill(t.Context(), "orders", 600))
	var timeouts atomic.Int64
	a.Proxy.Use(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if documents, _ := askedFor(r); documents > 100 {
			timeouts.Add(1)
			w.WriteHeader(http.StatusGatewayTimeout)
			return
		}
		next.ServeHTTP(w, r)
	})
	equal(t, a.backUp("orders").Counts.Revisions, 601)
	equal(t, timeouts.Load(), 3)
}

func TestPagesAreSizedFromTheDatabase(t *testing.T) {
	a := withStore(newEstate(t))
	a.Do("PUT /orders")
	for n := range 12 {
		a.Do(fmt.Sprintf("PUT /orders/%d", n), fmt.Sprintf(`{"text":"%x"}`, noiseOf(250_000, byte(n))))
	}
	a.Proxy.Use(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if documents, bodies := askedFor(r); bodies && documents > 8 {
			t.Errorf("%s asks for %d documents of 500 KB", r.URL.Path, documents)
		}
		next.ServeHTTP(w, r)
	})
	a.mustRestore(a.backUp("orders").At.String(), "copy")
	a.sameLeaves("copy", "orders")
}

// plantAttachments writes attachments that no request of 11 MB holds as base64, or together.
func (e *estate) plantAttachments(database string) {
	e.T.Helper()
	root := "/" + database
	e.attach(root+"/p:nine", "scan", "image/png", noiseOf(9<<20, 1))
	e.attach(root+"/p:album", "one/a+b.png", "image/png", noiseOf(6<<20, 2))
	e.attach(root+"/p:album", "note", "text/plain", bytes.Repeat([]byte("compressed on the server\n"), 9000))
	e.attach(root+"/p:album", "empty", "image/png", nil)
	e.attach(root+"/p:album", "two", "image/png", noiseOf(6<<20, 3))
	e.Edit(root+"/p:album", object{"total": 2})
	e.attach(root+"/_design/site", "app", "image/png", noiseOf(600_000, 4))
	e.plant(database)
}

func TestWhatWasArchivedIsRestoredUnderACapOnRequests(t *testing.T) {
	a := withStore(newEstate(t))
	a.WithData("orders")
	a.plantAttachments("orders")
	made := a.backUp("orders")

	// The first try stops between two steps of one document.
	refusal := testenv.Reply(402, `{"error":"payment_required","reason":"full"}`)
	a.Proxy.Use(requestCap(11_000_000), testenv.On(`^PUT .*album$`, testenv.Times(1, testenv.AfterServing(refusal))))
	_, err := a.restoreInto(t.Context(), made.At.String(), "copy")
	printed{T: t, Text: fmt.Sprint(err)}.Has("402")
	a.mustRestore(made.At.String(), "copy")
	a.sameLeaves("copy", "orders")
}

func TestABatchOverTheCapIsHalved(t *testing.T) {
	a := withStore(newEstate(t))
	a.WithData("orders")
	check(t, a.Server.Fill(t.Context(), "orders", 300))
	a.Proxy.Use(requestCap(50_000))
	a.mustRestore(a.backUp("orders").At.String(), "copy")
	equal(t, a.Do("GET /copy")["doc_count"], 301)
}

func TestRestoreInPlaceKeepsTheConfiguredDesign(t *testing.T) {
	a := withStore(newEstate(t))
	const follows = `lifecycle { replace_triggered_by = [cloudant_database.orders.creation_id] }`
	estate := func(view, field string, attributes ...string) string {
		return orders(append(attributes, force)...) + reports(view, follows) +
			block("index", "by", `database = cloudant_database.orders.name`, `name = "by"`,
				fmt.Sprintf("fields = [%q]", field), follows)
	}
	a.config(estate(totalsView, "type")).ok("apply")
	a.WithData("orders")
	a.Do("PUT /orders/_design/unmanaged", `{"views":{"all":{"map":"function (doc) { emit(1); }"}}}`)
	from := fmt.Sprintf("restore_from = %q", a.backUp("orders").At)

	a.config(estate(countsView, "total", from)).ok("apply", "-replace=cloudant_database.orders")
	a.settled()
	equal(t, a.Do("GET /orders/_design/reports/_view/totals")["rows"], []object{{"key": nil, "value": 1}})

	// Later, a restored design document is as safe as any other.
	late := block("design_document", "late", `database = "orders"`, `name = "unmanaged"`, countsView)
	a.config(estate(countsView, "total", from), late).fails("apply").Has("already exists with other content")
}

func TestADesignDocumentThatTheServerRefusesIsLeftOut(t *testing.T) {
	e := newEstate(t)
	url := e.export("backup.txt", `[
{"_id":"_design/old","_rev":"1-a","views":{"v":{"map":"function (doc) { emit(doc.a b); }"}}},
{"_id":"_design/blank","_rev":"1-a","views":{"v":{"map":""}}},
{"_id":"_design/reducer","views":{"v":{"map":"function (doc) {}","reduce":"_median"}}},
{"_id":"_design/good","_rev":"1-a","views":{"v":{"map":"function (doc) { emit(1); }"}}},
{"_id":"a","_rev":"1-a"}]`)
	e.config(restored("copy", url)).converge().
		Has("Design documents were left out", "_design/old, with", "compilation_error", "_design/blank", "_design/reducer").
		Lacks("_design/good")
	equal(t, e.IDs("/copy/_all_docs"), []string{"_design/good", "a"})
}

func TestADocumentThatTheServerRefusesIsNamed(t *testing.T) {
	e := newEstate(t)
	url := e.export("backup.txt", `[{"_id":"a","_rev":"1-a"},{"_id":"b","_rev":"1-b","_mine":1},{"_id":"c","_rev":"1-c"}]`)
	e.config(restored("copy", url)).fails("apply").
		Has(`refuses document "b"`, "Applying again will not help").
		Lacks("restore stopped")
	e.config(block("database", "restored", `name = "copy"`, `partitioned = false`, `shards = 3`, fmt.Sprintf("restore_from = %q", url))).
		fails("apply").Has("An earlier apply created", "shards = 3").Lacks("server ignored")
}

func TestABackupOfTheOtherKindIsRefusedBeforeAnythingChanges(t *testing.T) {
	e := newEstate(t)
	plain := fmt.Sprintf("restore_from = %q", e.export("plain.txt", `[{"_id":"p:a"},{"_id":"loose"}]`))
	views := fmt.Sprintf("restore_from = %q",
		e.export("views.txt", `[{"_id":"p:a"},{"_id":"_design/d","options":{"partitioned":true}}]`))
	e.config(orders(plain, `partitioned = true`)).fails("apply").Has("restore_from", `"loose" has no partition`)
	e.config(orders(views)).fails("apply").Has("_design/d has partitioned indexes", "set partitioned = true")
	equal(t, e.Databases(), []string{})

	e.config(orders(views, `partitioned = true`, force)).ok("apply")
	e.config(orders(plain, `partitioned = true`, force)).
		fails("apply", "-replace=cloudant_database.orders").
		Has("was not deleted", `"loose" has no partition`)
	equal(t, e.IDs("/orders/_all_docs"), []string{"_design/d", "p:a"})
}

func TestTheServersOwnRepliesAreRestored(t *testing.T) {
	a := withStore(newEstate(t))
	a.WithData("orders")
	a.plant("orders")
	reply := func(request string, body ...string) string {
		var text json.RawMessage
		check(t, a.Server.Do(t.Context(), request, []byte(strings.Join(body, "")), &text))
		return string(text)
	}
	const winners = "/_all_docs?include_docs=true&attachments=true"
	for name, file := range map[string]string{
		"all_docs": reply("GET /orders" + winners + "&conflicts=true"),
		"changes":  reply("GET /orders/_changes?include_docs=true&attachments=true"),
	} {
		a.mustRestore(a.export(name, file), name)
		equal(t, a.Do("GET /" + name + winners)["rows"], a.Do("GET /orders" + winners)["rows"])
	}

	_, err := a.restoreInto(t.Context(), a.export("ids", reply("GET /orders/_all_docs")), "never")
	printed{T: t, Text: fmt.Sprint(err)}.Has("include_docs=true")
	equal(t, a.Status("GET /never"), 404)
}

func TestAResumedCouchbackupIsRestored(t *testing.T) {
	a := withStore(newEstate(t))
	const (
		header = `{"name":"@cloudant/couchbackup","version":"2.11.12","mode":"full"}` + "\n"
		marker = `{"marker":"@cloudant/couchbackup:resume"}`
		torn   = `[{"_id":"a","_rev":"1-a"}]` + "\n" + `[{"_id":"b","_rev":"1-b"},{"_id":"c","_re`
		whole  = "\n" + `[{"_id":"b","_rev":"1-b"},{"_id":"c","_rev":"1-c"}]` + "\n"
	)
	for name, file := range map[string]string{"new": header + torn + marker + whole, "old": torn + whole} {
		a.mustRestore(a.export(name, file), name)
		equal(t, len(a.everything(name)), 3)
	}
}

func TestArchivesAndRestoresKeepToDocumentsPerSecond(t *testing.T) {
	a := newArchiving(t)
	check(t, a.Server.Fill(t.Context(), expiring, 199))
	capped := strings.Replace(a.series(), "now = var.now", "\nnow = var.now\ndocuments_per_second = 100\n", 1)
	a.Proxy.Requests()
	a.config(capped).ok("apply")
	requests := strings.Join(a.Proxy.Requests(), "\n")
	equal(t, strings.Count(requests, "_bulk_get"), 20)
	printed{T: t, Text: requests}.Lacks("include_docs=true&limit=2000")

	a.config(capped, a.restoredFrom("copy", a.archives()[0])).ok("apply")
	equal(t, a.Sent("POST /copy/_bulk_docs"), 20)
	equal(t, a.Do("GET /copy")["doc_count"], 200)
}

func TestARestoreResumesWithinAChain(t *testing.T) {
	a := withStore(newEstate(t))
	incremental := archive.BackupOptions{Incremental: true, FullEveryDays: 7}
	a.WithData("orders")
	a.Do("PUT /orders/changed", `{}`)
	full := a.backUpWith("orders", incremental)
	a.Do("PUT /orders/second", `{}`)
	a.backUpWith("orders", incremental)
	a.Edit("/orders/changed", object{"total": 1})
	last := a.backUpWith("orders", incremental)
	equal(t, last.IsIncremental(), true)

	// An earlier try got through what is kept of the first two links.
	a.Do("PUT /resumed")
	a.Do("PUT /resumed/_local/terraform-restore", fmt.Sprintf(`{"sha256":%q,"sent":2}`, last.SHA256))
	a.mustRestore(last.At.String(), "resumed")
	equal(t, a.IDs("/resumed/_all_docs"), []string{"changed"})
	a.mustRestore(last.At.String(), "copy")
	a.sameLeaves("copy", "orders")

	alone := a.export("alone.jsonl", a.unzipped(strings.TrimPrefix(last.At.Path, "/")))
	_, err := a.restoreInto(t.Context(), alone, "never")
	printed{T: t, Text: fmt.Sprint(err)}.Has("it is an incremental backup")

	store, at := a.storeAt(full.At.String())
	_, err = store.Put(t.Context(), at, strings.NewReader(`[{"_id":"other"}]`), 0)
	check(t, err)
	_, err = a.restoreInto(t.Context(), last.At.String(), "never")
	printed{T: t, Text: fmt.Sprint(err)}.Has("an earlier link of its chain", "checksum")
	equal(t, a.Status("GET /never"), 404)
}
