package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

// series measures what a series gains by working on its members side by side.
func (b *bench) series() {
	proxy := testenv.NewProxy(b.server.URL)
	defer proxy.Close()

	b.seriesOf(proxy, 36)
	b.seriesOf(proxy, 365)
}

func (b *bench) seriesOf(proxy *testenv.Proxy, members int) {
	w := b.workspace(b.server.Environment(proxy.URL))
	b.configure(w, dailySeries(members, ""))
	var recorded recording
	proxy.Use(testenv.Latency(latency), recorded.layer)
	created := b.through(proxy, w, "apply")
	b.report(fmt.Sprintf("Create a series of %d with a design document", members), created)

	proxy.Use(testenv.Latency(latency))
	b.report("  plan it", b.medianEmptyPlan(proxy, w))
	b.wipe()

	serial := b.replay(proxy, recorded.requests)
	b.report("  the creation's requests, one after another", serial)
	b.reportRatio("speed-up", serial.wall, created.wall)
	b.wipe()
}

type recordedRequest struct {
	line string
	body []byte
}

// recording keeps the requests that pass its layer.
type recording struct {
	mu       sync.Mutex
	requests []recordedRequest
}

func (r *recording) layer(w http.ResponseWriter, request *http.Request, next http.Handler) {
	body, _ := io.ReadAll(request.Body) // a cut body fails at the server
	request.Body = io.NopCloser(bytes.NewReader(body))

	r.mu.Lock()
	r.requests = append(r.requests, recordedRequest{
		line: request.Method + " " + request.URL.RequestURI(),
		body: body,
	})
	r.mu.Unlock()
	next.ServeHTTP(w, request)
}

// replay sends requests through a proxy, one at a time.
func (b *bench) replay(proxy *testenv.Proxy, requests []recordedRequest) cost {
	front := testenv.CouchDB{URL: proxy.URL}
	proxy.Requests()
	started := time.Now()
	for _, request := range requests {
		_, _, err := front.Send(b.ctx, b.server.Admin(), request.line, request.body)
		b.check(err)
	}
	return cost{wall: time.Since(started), requests: proxy.Requests()}
}
