package cloudant

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const (
	testURL      = "http://127.0.0.1"
	testPassword = "the-password"
)

// responder answers a request in a server's place.
type responder func(*http.Request) (*http.Response, error)

func respond(status int, body string, headers ...string) responder {
	return func(*http.Request) (*http.Response, error) {
		recorder := httptest.NewRecorder()
		for pair := range slices.Chunk(headers, 2) {
			recorder.Header().Set(pair[0], pair[1])
		}
		recorder.WriteHeader(status)
		_, _ = recorder.WriteString(body)
		return recorder.Result(), nil
	}
}

func failWith(err error) responder {
	return func(*http.Request) (*http.Response, error) { return nil, err }
}

// hang answers only when the request is given up.
func hang(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func delayed(delay time.Duration, next responder) responder {
	return func(r *http.Request) (*http.Response, error) {
		time.Sleep(delay)
		return next(r)
	}
}

var (
	succeeded = respond(200, `{"ok":true,"rev":"1-a"}`)
	welcome   = respond(200, `{"couchdb":"Welcome"}`)
	oneNode   = respond(200, `{"cluster_nodes":["nonode@nohost"]}`)
	missing   = respond(404, `{"error":"not_found","reason":"missing"}`)
	conflict  = respond(409, `{"error":"conflict","reason":"Document update conflict."}`)
	tooMany   = respond(429, `{"error":"too_many_requests","reason":"Over the limit."}`)
	busy      = respond(503, `{"error":"service_unavailable","reason":"busy"}`)
	expired   = respond(401, `{"error":"unauthorized","reason":"expired"}`)
	dropped   = failWith(io.ErrUnexpectedEOF)
)

// mock is a transport that follows a script, and repeats its last step. It opens no socket,
// so a test can run it on synctest's clock.
type mock struct {
	script []responder

	mu   sync.Mutex
	seen []seenRequest
}

type seenRequest struct {
	line   string
	header http.Header
	body   []byte
	at     time.Time
}

func (m *mock) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	var body []byte
	if r.Body != nil {
		body, _ = io.ReadAll(r.Body)
	}
	m.mu.Lock()
	step := m.script[min(len(m.seen), len(m.script)-1)]
	m.seen = append(m.seen, seenRequest{
		line:   r.Method + " " + r.URL.RequestURI(),
		header: r.Header,
		body:   body,
		at:     time.Now(),
	})
	m.mu.Unlock()
	return step(r)
}

func (m *mock) requests() []seenRequest {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.seen)
}

func (m *mock) lines() []string {
	var lines []string
	for _, r := range m.requests() {
		lines = append(lines, r.line)
	}
	return lines
}

// mocked returns a client with basic authentication, whose requests get the script's replies.
func mocked(t *testing.T, script ...responder) (*Client, *mock) {
	t.Helper()
	return mockedWith(t, nil, script...)
}

// mockedWith is mocked with further CLOUDANT_* settings.
func mockedWith(t *testing.T, extra properties, script ...responder) (*Client, *mock) {
	t.Helper()
	environment := properties{"URL": testURL, "USERNAME": "ann", "PASSWORD": testPassword}
	maps.Copy(environment, extra)
	c, err := newClient(Settings{UserAgent: "tests"}, environment)
	check(t, err)
	server := &mock{script: script}
	c.http.Transport = server
	return c, server
}

// runOnFakeClock runs a subtest in which waits take no real time.
func runOnFakeClock(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

// get sends a plain read.
func get(t *testing.T, c *Client) error {
	_, err := c.Security(t.Context(), "db")
	return err
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("\ngot  %#v\nwant %#v", got, want)
	}
}

func between[T int | float64 | time.Duration](t *testing.T, got, least, most T) {
	t.Helper()
	if got < least || got > most {
		t.Fatalf("got %v, want %v to %v", got, least, most)
	}
}

func errorHas(t *testing.T, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want one with %q", phrases)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Fatalf("%q is missing from:\n%s", phrase, err)
		}
	}
}

func lacks(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			t.Fatalf("%q should not be in:\n%s", phrase, text)
		}
	}
}
