package cloudant

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"terraform-provider-cloudant/internal/jsonvalue"
)

func TestDocumentPaths(t *testing.T) {
	for id, want := range map[string]string{
		"plain":       "plain",
		"a/b":         "a%2Fb",
		"a b+c":       "a%20b%2Bc",
		"a?b=c#d":     "a%3Fb%3Dc%23d",
		"%2F":         "%252F",
		"é\n":         "%C3%A9%0A",
		".":           "%2E",
		"..":          "%2E%2E",
		"../other":    "..%2Fother",
		"_design/a/b": "_design/a%2Fb",
		"_design/..":  "_design/%2E%2E",
		"_local/a b":  "_local/a%20b",
		"x_design/a":  "x_design%2Fa",
	} {
		c, server := mocked(t, respond(200, `{"_rev":"1-a"}`))
		_, err := c.FindDocument(t.Context(), "a/b+c", id)
		check(t, err)
		equal(t, server.lines(), []string{"GET /a%2Fb%2Bc/" + want})
	}
}

func TestEveryByteOfANameStaysInItsSegment(t *testing.T) {
	for b := range 256 {
		name := string([]byte{'a', byte(b), 'z'})
		u, err := url.Parse(testURL + pathOf(name))
		check(t, err)
		equal(t, u.Path, "/"+name)
		equal(t, strings.Count(u.EscapedPath(), "/"), 1)
		lacks(t, u.EscapedPath(), "+")
	}
}

func TestEndpointsEscapeNames(t *testing.T) {
	const name = "a/b?"
	ctx := t.Context()
	c, server := mocked(t, oneNode, respond(200, `{"ok":true,"rows":[],"last_seq":"1"}`))

	check(t, c.CreateDatabase(ctx, name, Layout{Partitioned: true, Shards: 2}))
	check(t, c.DeleteMangoIndex(ctx, name, name, "json", name))
	check(t, c.Query(ctx, Probe{Database: name, DesignDocument: name, Index: name, Partition: name}))
	_, err := c.Partition(ctx, name, name)
	check(t, err)
	_, err = c.Job(ctx, name, nil)
	check(t, err)
	_, err = c.HasJob(ctx, name)
	check(t, err)
	_, err = c.DesignDocuments(ctx, name, `"&`)
	check(t, err)

	var lines []string
	for _, line := range server.lines() {
		lines = append(lines, strings.ReplaceAll(line, "a%2Fb%3F", "N"))
	}
	equal(t, lines, []string{
		"GET /_membership",
		"PUT /N?partitioned=true&q=2",
		"DELETE /N/_index/_design/N/json/N",
		"GET /N/_partition/N/_design/N/_view/N?limit=0&reduce=false",
		"GET /N/_partition/N",
		"GET /_scheduler/docs?key=%22N%22&limit=100&skip=0",
		"GET /_scheduler/docs/_replicator/N",
		"GET /N/_all_docs?include_docs=true&keys=%5B%22_design%2F%5C%22%26%22%5D",
	})
	equal(t, c.DatabaseURL(name), testURL+"/a%2Fb%3F")
}

func TestOnlyALargeBodyIsCompressed(t *testing.T) {
	c, server := mockedWith(t, properties{"ENABLE_GZIP": "true"}, succeeded)
	large := jsonvalue.NewString(strings.Repeat("a", maxPlainBody))
	check(t, c.PutSecurityObject(t.Context(), "db", jsonvalue.NewString("a")))
	check(t, c.PutSecurityObject(t.Context(), "db", large))

	plain := server.requests()[0]
	equal(t, string(plain.body), `"a"`)
	equal(t, plain.header.Get("Content-Encoding"), "")
	equal(t, plain.header.Get("Content-Type"), "application/json")
	equal(t, plain.header.Get("User-Agent"), "tests")

	compressed := server.requests()[1]
	equal(t, compressed.header.Get("Content-Encoding"), "gzip")
	reader, err := gzip.NewReader(bytes.NewReader(compressed.body))
	check(t, err)
	body, err := io.ReadAll(reader)
	check(t, err)
	equal(t, string(body), large.String())
}

func TestReplyLimit(t *testing.T) {
	const page = `{"last_seq":"1"}`
	c, server := mocked(t, respond(200, page))
	_, err := c.Changes(t.Context(), "db", ChangesQuery{MaxBytes: int64(len(page))})
	check(t, err)
	_, err = c.Changes(t.Context(), "db", ChangesQuery{MaxBytes: int64(len(page)) - 1})
	equal(t, errors.Is(err, ErrTooMuchAtOnce), true)
	equal(t, len(server.lines()), 2)
}

func TestCutReplyIsNoResult(t *testing.T) {
	cut := func(*http.Request) (*http.Response, error) {
		body := io.MultiReader(strings.NewReader("{}"), iotest.ErrReader(io.ErrUnexpectedEOF))
		return &http.Response{StatusCode: 200, Body: io.NopCloser(body)}, nil
	}
	c, _ := mockedWith(t, noRetries, cut)
	errorHas(t, get(t, c), "the reply was cut short")
}

func TestWriteNeedsTheDatabasesOK(t *testing.T) {
	for want, reply := range map[string]responder{
		`it lacks "ok"`: respond(200, `{"status":"fine"}`),
		"a redirect":    respond(302, "", "Location", "/db/_security"),
	} {
		c, server := mockedWith(t, noRetries, reply, succeeded)
		errorHas(t, c.PutSecurity(t.Context(), "db", PrivateSecurity()), want)
		equal(t, len(server.lines()), 1)
	}
}

func TestServerTimeFollowsTheDateHeader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		date := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
		c, _ := mocked(t, respond(200, "{}", "Date", date))
		check(t, get(t, c))
		equal(t, time.Until(c.ServerTime()), time.Hour)
	})
}
