package testenv

import (
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Layer changes what passes through a Proxy. Calling next reaches the real server.
type Layer func(w http.ResponseWriter, r *http.Request, next http.Handler)

// Proxy stands before a real server, to count requests and to add faults or Cloudant's extras.
type Proxy struct {
	*httptest.Server

	mu       sync.Mutex
	layers   []Layer
	requests []string
}

// NewProxy listens on a loopback port.
func NewProxy(target string) *Proxy {
	address, _ := url.Parse(target) // it is one of this package's servers
	upstream := httputil.NewSingleHostReverseProxy(address)
	upstream.Transport = &http.Transport{MaxIdleConnsPerHost: 64}
	upstream.ErrorLog = log.New(io.Discard, "", 0)
	p := &Proxy{}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		layers := p.layers
		p.requests = append(p.requests, r.Method+" "+r.URL.RequestURI())
		p.mu.Unlock()
		var handler http.Handler = upstream
		for _, layer := range slices.Backward(layers) {
			next := handler
			handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { layer(w, r, next) })
		}
		handler.ServeHTTP(w, r)
	}))
	return p
}

// Use replaces the layers. The first sees a request first.
func (p *Proxy) Use(layers ...Layer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.layers = layers
}

// Requests returns the requests since the last call, such as "GET /_all_dbs".
func (p *Proxy) Requests() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests := p.requests
	p.requests = nil
	return requests
}

// On applies a layer to the requests that match a pattern, such as `^PUT /orders$`. The query is left out.
func On(pattern string, layer Layer) Layer {
	matches := regexp.MustCompile(pattern).MatchString
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if matches(r.Method + " " + r.URL.EscapedPath()) {
			layer(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

// Times applies a layer to the first few requests only.
func Times(count int64, layer Layer) Layer {
	var seen atomic.Int64
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if seen.Add(1) <= count {
			layer(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

// Reply answers in the server's place.
func Reply(status int, body string) Layer {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Reset drops the connection.
func Reset(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

// AfterServing lets the server act, and then has a layer answer in its place.
func AfterServing(layer Layer) Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(httptest.NewRecorder(), r)
		layer(w, r, next)
	}
}

// Rewrite edits the server's reply.
func Rewrite(edit func(status int, body []byte) (int, []byte)) Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		status, body := edit(reply.Code, reply.Body.Bytes())
		maps.Copy(w.Header(), reply.Header())
		w.Header().Del("Content-Length")
		w.WriteHeader(status)
		_, _ = w.Write(body)
	}
}

// Latency delays every request.
func Latency(delay time.Duration) Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		time.Sleep(delay)
		next.ServeHTTP(w, r)
	}
}
