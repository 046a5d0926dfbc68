package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	latency = 50 * time.Millisecond
	views   = `views = { totals = { map = "function (doc) { emit(doc.type, doc.total); }", reduce = "_sum" } }`
)

func databases(count int) string {
	return fmt.Sprintf(`
resource "cloudant_database" "shop" {
  count = %d
  name  = "shop_${count.index}"
}`, count)
}

func designDocuments(count int) string {
	return fmt.Sprintf(`
resource "cloudant_design_document" "reports" {
  count    = %d
  database = cloudant_database.shop[count.index].name
  name     = "reports"
  %s
}`, count, views)
}

func (b *bench) slowProxy() *testenv.Proxy {
	proxy := testenv.NewProxy(b.server.URL)
	proxy.Use(testenv.Latency(latency))
	return proxy
}

func (b *bench) plan(w *testenv.Workspace, proxy *testenv.Proxy) cost {
	return b.terraform(w, proxy, "plan", "-detailed-exitcode")
}

func (b *bench) requests() {
	proxy := b.slowProxy()
	defer proxy.Close()
	for _, count := range []int{50, 500} {
		w := b.workspace(proxy.URL)
		b.configure(w, databases(count)+designDocuments(count))
		b.report(fmt.Sprintf("Create %d databases with a design document each", count), b.terraform(w, proxy, "apply"))
		b.report("  plan them", median(func() cost { return b.plan(w, proxy) }))

		b.terraform(w, nil, "state", "rm", "cloudant_design_document.reports")
		b.configure(w, databases(count))
		var with, without []cost
		for range 3 * repeats { // these are short, so they take turns and more of them
			with, without = append(with, b.plan(w, proxy)), append(without, b.terraform(w, proxy, "plan", "-refresh=false"))
		}
		refreshed, unrefreshed := middle(with), middle(without)
		b.report("  plan the databases alone", refreshed)
		b.report("  the same with -refresh=false", unrefreshed)
		b.reportRatio("ratio", refreshed.wall, unrefreshed.wall)
		b.wipe()
	}

	w := b.workspace(proxy.URL)
	b.configure(w, `provider "cloudant" { policy = { max_databases = 5000 } }`+databases(1))
	for n := 1; n < 5000 && b.err == nil; n++ {
		b.check(b.server.Do(b.ctx, fmt.Sprintf("PUT /other_%d?q=1", n), nil, nil))
	}
	b.report("Plan one new database in an account of 5,000", b.terraform(w, proxy, "plan"))
	b.terraform(w, nil, "apply")
	b.report("  plan it again, once it exists", b.plan(w, proxy))
	b.wipe()
}

func (b *bench) series() {
	proxy := b.slowProxy()
	defer proxy.Close()
	for _, count := range []int{36, 365} {
		var recorded recording
		proxy.Use(testenv.Latency(latency), recorded.layer)
		w := b.workspace(proxy.URL)
		b.configure(w, fmt.Sprintf(`
resource "cloudant_database_series" "days" {
  prefix           = "days"
  period           = "day"
  ahead            = %d
  design_documents = { reports = { %s } }
}`, count-1, views))
		created := b.terraform(w, proxy, "apply")
		proxy.Use(testenv.Latency(latency))
		b.report(fmt.Sprintf("Create a series of %d with a design document", count), created)
		b.report("  plan it", median(func() cost { return b.plan(w, proxy) }))
		b.wipe()
		serial := b.replay(proxy, recorded.requests)
		b.report("  the creation's requests, one after another", serial)
		b.reportRatio("speed-up", serial.wall, created.wall)
		b.wipe()
	}
}

type recordedRequest struct {
	line string
	body []byte
}

type recording struct {
	mu       sync.Mutex
	requests []recordedRequest
}

func (r *recording) layer(w http.ResponseWriter, request *http.Request, next http.Handler) {
	body, _ := io.ReadAll(request.Body) // a cut body fails at the server
	request.Body = io.NopCloser(bytes.NewReader(body))
	r.mu.Lock()
	r.requests = append(r.requests, recordedRequest{request.Method + " " + request.URL.RequestURI(), body})
	r.mu.Unlock()
	next.ServeHTTP(w, request)
}

func (b *bench) replay(proxy *testenv.Proxy, requests []recordedRequest) cost {
	through, started := testenv.CouchDB{URL: proxy.URL}, time.Now()
	for _, request := range requests {
		_, _, err := through.Send(b.ctx, url.UserPassword(b.server.Username, b.server.Password), request.line, request.body)
		b.check(err)
	}
	return cost{wall: time.Since(started), requests: len(requests)}
}
