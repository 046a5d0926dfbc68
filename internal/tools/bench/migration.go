package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	changedDocuments = 100
	perUserSources   = 200
)

// flagging matches the request with which a source starts to refuse writes.
var flagging = regexp.MustCompile(`^PUT /[^/]+/_security$`)

func (b *bench) migration() {
	b.compareMigrating(b.documents, repeats)
	b.manySources(b.documents)
}

func (b *bench) migrationMillion() {
	b.compareMigrating(1_000_000, 1)
}

// migrationOf moves documents into a target, under a partition for each source.
func migrationOf(phase, target string, sources ...string) string {
	names, _ := json.Marshal(sources) // strings always encode
	return fmt.Sprintf(`
resource "cloudant_migration" "move" {
  name    = "move"
  sources = %s
  targets = [%q]
  place   = "function (doc, source) { return { id: source + '-' + doc._id }; }"
  phase   = %q
}`, names, target, phase)
}

// migrating is the measurements of one migration.
type migrating struct {
	pipeline, first, second, cutover cost
	// fenced is how long the source refused writes before the apply ended.
	fenced cost
	// These are what the second copy read.
	documentsRead, ledgerBytes int64
}

// compareMigrating sets a migration beside IBM's recipe, by turns.
func (b *bench) compareMigrating(documents, rounds int) {
	defer b.wipe()
	b.do("PUT /old")
	b.check(b.server.Fill(b.ctx, "old", documents))

	var last migrating
	var pipeline, first, second, cutover, fenced []cost
	for round := range rounds {
		last = b.migrate(documents, round)
		pipeline = append(pipeline, last.pipeline)
		first = append(first, last.first)
		second = append(second, last.second)
		cutover = append(cutover, last.cutover)
		fenced = append(fenced, last.fenced)
	}

	b.report(fmt.Sprintf("Copy %d documents, with new ids", documents), median(first))
	b.report("  couchbackup | jq | couchrestore", median(pipeline))
	b.reportRatio("ratio (target: at most 1)", median(first).wall, median(pipeline).wall)
	b.report(fmt.Sprintf("Copy again after %d changes", changedDocuments), median(second))
	b.printf("  read %d documents, and %.1f MB of ledger\n", last.documentsRead, megabytes(last.ledgerBytes))
	b.report("Cut over after as many more", median(cutover))
	b.printf("  writes refused for %.2f s\n", median(fenced).wall.Seconds())
	b.reportRatio("ratio to the first copy (target: under 0.1)", median(fenced).wall, median(first).wall)
	peak := max(highestPeak(first), highestPeak(second), highestPeak(cutover))
	b.printf("  highest peak (target: under 150 MB): %.0f MB\n", megabytes(peak))
}

func (b *bench) migrate(documents, round int) (measured migrating) {
	b.do("PUT /new?partitioned=true")
	measured.pipeline = b.pipeline(b.server.URL)
	b.expectDocuments("new", documents)
	b.do("DELETE /new")

	b.do("PUT /new?partitioned=true")
	w := b.workspace(b.server.Environment(b.server.URL))
	b.configure(w, migrationOf("copy", "new", "old"))
	measured.first = b.terraform(w, "apply")
	b.expectDocuments("new", documents)

	proxy := testenv.NewProxy(b.server.URL)
	defer proxy.Close()
	w.Env = append(w.Env, b.server.Environment(proxy.URL)...)
	var read, ledger testenv.Tally
	proxy.Use(
		testenv.On(`^(GET|POST) /old/_(changes|bulk_get)$`, read.InReplies(`"note":`)),
		testenv.On(`^GET /new/_local/`, ledger.ReplyBytes()),
	)
	b.changeDocuments(2 * round)
	measured.second = b.through(proxy, w, "apply")
	measured.documentsRead = read.Take()
	measured.ledgerBytes = ledger.Take()

	b.changeDocuments(2*round + 1)
	b.configure(w, migrationOf("cutover", "new", "old"))
	measured.cutover, measured.fenced = b.cutOver(proxy, w)

	b.terraform(w, "destroy")
	b.do("DELETE /new")
	return measured
}

// cutOver measures an apply, and the part of it from the first fence's flag on.
func (b *bench) cutOver(proxy *testenv.Proxy, w *testenv.Workspace, layers ...testenv.Layer) (whole, fenced cost) {
	var raised atomic.Pointer[time.Time]
	watch := testenv.On(flagging.String(), func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		raised.CompareAndSwap(nil, new(time.Now()))
		next.ServeHTTP(w, r)
	})
	proxy.Use(append(layers, watch)...)
	whole = b.through(proxy, w, "apply")
	if at := raised.Load(); at != nil {
		fenced.wall = time.Since(*at)
		fenced.requests = whole.requests[slices.IndexFunc(whole.requests, flagging.MatchString):]
	}
	return whole, fenced
}

// changeDocuments updates some documents of the source. Each turn takes others.
func (b *bench) changeDocuments(turn int) {
	var page struct {
		Rows []struct {
			Doc json.RawMessage `json:"doc"`
		} `json:"rows"`
	}
	request := fmt.Sprintf(`GET /old/_all_docs?include_docs=true&startkey=%%22c%%22&limit=%d&skip=%d`,
		changedDocuments, turn*changedDocuments)
	b.check(b.server.Do(b.ctx, request, nil, &page))

	var update struct {
		Docs []json.RawMessage `json:"docs"`
	}
	for _, row := range page.Rows {
		update.Docs = append(update.Docs, row.Doc)
	}
	body, err := json.Marshal(update)
	b.check(err)
	b.check(b.server.Do(b.ctx, "POST /old/_bulk_docs", body, nil))
}

// manySources plans and cuts over a merge of many small databases.
func (b *bench) manySources(documents int, layers ...testenv.Layer) {
	defer b.wipe()
	proxy := testenv.NewProxy(b.server.URL)
	defer proxy.Close()
	proxy.Use(layers...)

	var sources []string
	for user := range perUserSources {
		name := fmt.Sprintf("userdb-%d", user)
		sources = append(sources, name)
		b.do("PUT /" + name)
		b.check(b.server.Fill(b.ctx, name, documents/perUserSources))
	}
	b.do("PUT /new?partitioned=true")
	w := b.workspace(b.server.Environment(proxy.URL))
	b.configure(w, migrationOf("copy", "new", sources...))
	first := b.through(proxy, w, "apply")
	b.report(fmt.Sprintf("Merge %d documents from %d sources", documents, perUserSources), first)
	b.report("Plan it with no changes (target: at most 10 requests)", b.medianEmptyPlan(proxy, w))

	b.configure(w, migrationOf("cutover", "new", sources...))
	whole, fenced := b.cutOver(proxy, w, layers...)
	b.report("Cut it over", whole)
	b.printf("  writes refused for %.2f s\n", fenced.wall.Seconds())
	b.printf("  requests a source in that time (target: under 6): %.1f\n", float64(len(fenced.requests))/perUserSources)
}
