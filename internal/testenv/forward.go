package testenv

import (
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
)

// forward passes each request on to the server whose URL next gives.
func forward(next func() string) http.Handler {
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			target, _ := url.Parse(next()) // it is one of this package's servers
			r.SetURL(target)
			r.Out.Host = r.In.Host                 // signatures cover it
			r.Out.URL.RawQuery = r.In.URL.RawQuery // as it was sent, even if Go cannot parse it
			// The transport reads once past a body's end. Once the reply has begun the body is closed,
			// and that read would fail and cut the reply short.
			if r.Out.ContentLength > 0 {
				r.Out.Body = io.NopCloser(io.LimitReader(r.Out.Body, r.Out.ContentLength))
			}
		},
		Transport: &http.Transport{MaxIdleConnsPerHost: 64},
		ErrorLog:  log.New(io.Discard, "", 0),
	}
}

// SendTo is a last layer that sends every request to another server.
func SendTo(server string) Layer {
	direct := forward(func() string { return server })
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		direct.ServeHTTP(w, r)
	}
}
