package testenv

import (
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/testenv/expect"
)

// Account is one test's server. The code under test reaches it through the proxy, and the test itself directly.
type Account struct {
	T      *testing.T
	Server *CouchDB
	Proxy  *Proxy
}

// Object is a JSON object of any shape, as tests write and read them.
type Object = map[string]any

// AccountOn puts a proxy in front of a server.
func AccountOn(t *testing.T, server *CouchDB) *Account {
	t.Helper()
	return &Account{T: t, Server: server, Proxy: ProxyFor(t, server.URL)}
}

// Do goes straight to the server.
func (a *Account) Do(request string, body ...string) Object {
	a.T.Helper()
	var result any
	expect.NoError(a.T, a.Server.Do(a.T.Context(), request, []byte(strings.Join(body, "")), &result))
	reply, _ := result.(Object)
	return reply
}

// Status is Do for a request that may fail.
func (a *Account) Status(request string, body ...string) int {
	a.T.Helper()
	status, _, err := a.Server.Send(a.T.Context(), a.Server.Admin(), request, []byte(strings.Join(body, "")))
	expect.NoError(a.T, err)
	return status
}

// Rev returns a document's winning revision.
func (a *Account) Rev(path string) string {
	a.T.Helper()
	var document struct {
		Rev string `json:"_rev"`
	}
	expect.NoError(a.T, a.Server.Do(a.T.Context(), "GET "+path, nil, &document))
	return document.Rev
}

// Edit changes a document by hand.
func (a *Account) Edit(path string, changes Object) {
	a.T.Helper()
	document := a.Do("GET " + path)
	maps.Copy(document, changes)
	body, err := json.Marshal(document)
	expect.NoError(a.T, err)
	a.Do("PUT "+path, string(body))
}

// Remove deletes a document.
func (a *Account) Remove(path string) {
	a.T.Helper()
	a.Do("DELETE " + path + "?rev=" + a.Rev(path))
}

// Databases lists all but the system's own.
func (a *Account) Databases() []string {
	a.T.Helper()
	var names []string
	expect.NoError(a.T, a.Server.Do(a.T.Context(), "GET /_all_dbs", nil, &names))
	return slices.DeleteFunc(names, func(name string) bool { return name[0] == '_' })
}

// IDs returns those of the rows in a listing.
func (a *Account) IDs(path string) (ids []string) {
	a.T.Helper()
	var listing struct{ Rows []struct{ ID string } }
	expect.NoError(a.T, a.Server.Do(a.T.Context(), "GET "+path, nil, &listing))
	for _, row := range listing.Rows {
		ids = append(ids, row.ID)
	}
	return ids
}

// Designs returns the ids of a database's design documents.
func (a *Account) Designs(database string) []string {
	a.T.Helper()
	return a.IDs("/" + database + "/_design_docs")
}

// WithData creates databases that hold one document each.
func (a *Account) WithData(names ...string) {
	a.T.Helper()
	for _, name := range names {
		a.Ensure(name)
		a.Do("PUT /"+name+"/p:kept", `{"type":"order","total":5}`)
	}
}

// Ensure creates a database unless it exists. Just after its deletion, a first attempt may leave none.
func (a *Account) Ensure(name string) {
	a.T.Helper()
	a.Eventually(name+" exists", func() bool {
		a.Status("PUT /" + name)
		return a.Status("GET /"+name) == http.StatusOK
	})
}

var (
	writing = regexp.MustCompile(`^(PUT|DELETE|POST) `)
	// These are reads that name their keys in a body.
	readingByKeys = regexp.MustCompile(`^POST (/_dbs_info|/[^/]+/_all_docs)`)
)

// Writes returns the writes that passed the proxy since the last look.
func (a *Account) Writes() []string {
	return slices.DeleteFunc(a.Proxy.Requests(), func(r string) bool {
		return !writing.MatchString(r) || readingByKeys.MatchString(r)
	})
}

// Sent counts a request, or a part of one, among those that passed the proxy since the last look.
func (a *Account) Sent(request string) int {
	return strings.Count(strings.Join(a.Proxy.Requests(), "\n"), request)
}

// Eventually ends the test unless something comes true within a minute.
func (a *Account) Eventually(what string, holds func() bool) {
	a.T.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			a.T.Fatalf("gave up waiting until %s", what)
		}
	}
}

// TakesView reports whether the server compiles a view, and then has a row for a document. Versions differ in that.
func (a *Account) TakesView(view Object) bool {
	a.T.Helper()
	const database = "/abilities"
	body, err := json.Marshal(Object{"views": Object{"v": view}})
	expect.NoError(a.T, err)
	a.WithData(database[1:])
	defer a.Do("DELETE " + database)
	if a.Status("PUT "+database+"/_design/d", string(body)) != http.StatusCreated {
		return false
	}
	return len(a.IDs(database+"/_design/d/_view/v")) > 0
}

// Runs reports whether the server's engine compiles a statement about doc, and gets through it.
func (a *Account) Runs(statement string) bool {
	a.T.Helper()
	return a.TakesView(Object{"map": "function (doc) { " + statement + "; emit(1); }"})
}
