package testenv

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
)

// Proxy stands before a real server, to count requests and to add faults or Cloudant's extras.
type Proxy struct {
	*httptest.Server
	upstream http.Handler

	mu       sync.Mutex
	layers   []Layer
	requests []string
}

// NewProxy listens on a loopback port.
func NewProxy(target string) *Proxy {
	proxy := &Proxy{upstream: forward(func() string { return target })}
	proxy.Server = httptest.NewServer(http.HandlerFunc(proxy.serve))
	return proxy
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	layers := p.layers
	p.requests = append(p.requests, r.Method+" "+r.URL.RequestURI())
	p.mu.Unlock()

	handler := p.upstream
	for _, layer := range slices.Backward(layers) {
		handler = layer.before(handler)
	}
	handler.ServeHTTP(w, r)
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
