package testenv

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// Layer changes what passes through a Proxy. Calling next reaches the real server.
type Layer func(w http.ResponseWriter, r *http.Request, next http.Handler)

// before returns the handler that passes a request through the layer to next.
func (l Layer) before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l(w, r, next)
	})
}

// On applies a layer to the requests that match a pattern, such as `^PUT /orders$`.
// The query is left out.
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
		respond(w, status, body)
	}
}

func respond(w http.ResponseWriter, status int, body string) {
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body) // the client may have gone
}

// Reset drops the connection.
func Reset(http.ResponseWriter, *http.Request, http.Handler) {
	panic(http.ErrAbortHandler)
}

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
		respond(w, status, string(body))
	}
}

// Latency delays every request.
func Latency(delay time.Duration) Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		time.Sleep(delay)
		next.ServeHTTP(w, r)
	}
}

// PassOn changes nothing.
func PassOn(w http.ResponseWriter, r *http.Request, next http.Handler) { next.ServeHTTP(w, r) }

// First runs an action, and then lets the request through.
func First(action func()) Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		action()
		next.ServeHTTP(w, r)
	}
}

// AtRequest applies a layer to one request only. They count from 1.
func AtRequest(number int, layer Layer) Layer {
	var requests atomic.Int64
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if requests.Add(1) == int64(number) {
			layer(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

// WhenBody applies a layer to the requests whose body passes a test.
func WhenBody(test func(body []byte) bool, layer Layer) Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		body, _ := io.ReadAll(r.Body) // a cut body fails at the server
		r.Body = io.NopCloser(bytes.NewReader(body))
		if test(body) {
			layer(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

// RequestCap refuses a larger request, as Cloudant does.
func RequestCap(most int) Layer {
	return WhenBody(func(body []byte) bool { return len(body) > most },
		Reply(http.StatusRequestEntityTooLarge, `{"error":"too_large","reason":"the request entity is too large"}`))
}

// TimesOut answers as a gateway that has waited too long.
var TimesOut = Reply(http.StatusGatewayTimeout, "Gateway Timeout")

// PageCap lets a page of the changes feed, or of a scan, time out if it asks for more rows.
func PageCap(most int) Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		isPaged := strings.HasSuffix(r.URL.Path, "/_changes") || r.URL.Query().Has("start_key") && r.URL.Query().Has("conflicts")
		if limit, _ := strconv.Atoi(r.URL.Query().Get("limit")); limit > most && isPaged {
			TimesOut(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}
