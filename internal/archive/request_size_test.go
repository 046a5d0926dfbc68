package archive_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

// askedFor returns how many documents a page or a bulk read asks for, and whether with their bodies.
func askedFor(r *http.Request) (documents int, bodies bool) {
	if strings.HasSuffix(r.URL.Path, "/_bulk_get") {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		return bytes.Count(body, []byte(`"id"`)), true
	}
	documents, _ = strconv.Atoi(r.URL.Query().Get("limit"))
	return documents, r.URL.Query().Get("include_docs") == "true"
}

func TestPagesShrinkOnATimeout(t *testing.T) {
	s := onOneNode(t)
	s.WithData("orders")
	check(t, s.Server.Fill(t.Context(), "orders", 600))
	var timeouts atomic.Int64
	s.Proxy.Use(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if documents, _ := askedFor(r); documents > 100 {
			timeouts.Add(1)
			w.WriteHeader(http.StatusGatewayTimeout)
			return
		}
		next.ServeHTTP(w, r)
	})
	equal(t, s.fullBackup().Counts.Revisions, 601)
	equal(t, timeouts.Load(), 3)
}

func TestPagesAreSizedFromTheDatabase(t *testing.T) {
	s := onOneNode(t)
	s.Do("PUT /orders")
	for n := range 12 {
		s.Do(fmt.Sprintf("PUT /orders/%d", n), fmt.Sprintf(`{"text":"%x"}`, archivetest.Noise(250_000, byte(n))))
	}
	s.Proxy.Use(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if documents, bodies := askedFor(r); bodies && documents > 8 {
			t.Errorf("%s asks for %d documents of 500 KB", r.URL.Path, documents)
		}
		next.ServeHTTP(w, r)
	})
	s.mustRestore(s.fullBackup().At.String(), "copy")
	s.sameLeaves("copy", "orders")
}

// attach adds an attachment in a revision of its own.
func (s site) attach(path, name, contentType string, content []byte) {
	s.T.Helper()
	if s.Status("GET "+path) == http.StatusNotFound {
		s.Do("PUT "+path, `{"total":1}`)
	}
	attachments, _ := s.Do("GET " + path)["_attachments"].(object)
	if attachments == nil {
		attachments = object{}
	}
	attachments[name] = object{"content_type": contentType, "data": base64.StdEncoding.EncodeToString(content)}
	s.Edit(path, object{"_attachments": attachments})
}

// plantAttachments writes attachments that no request of 11 MB holds as base64, or together.
func (s site) plantAttachments(database string) {
	s.T.Helper()
	root := "/" + database
	s.attach(root+"/p:nine", "scan", "image/png", archivetest.Noise(9<<20, 1))
	s.attach(root+"/p:album", "one/a+b.png", "image/png", archivetest.Noise(6<<20, 2))
	s.attach(root+"/p:album", "note", "text/plain", bytes.Repeat([]byte("compressed on the server\n"), 9000))
	s.attach(root+"/p:album", "empty", "image/png", nil)
	s.attach(root+"/p:album", "two", "image/png", archivetest.Noise(6<<20, 3))
	s.Edit(root+"/p:album", object{"total": 2})
	s.attach(root+"/_design/site", "app", "image/png", archivetest.Noise(600_000, 4))
	archivetest.Plant(s.Account, database)
}

func TestABatchOverTheCapIsHalved(t *testing.T) {
	s := onOneNode(t)
	s.WithData("orders")
	check(t, s.Server.Fill(t.Context(), "orders", 300))
	s.Proxy.Use(testenv.RequestCap(50_000))
	s.mustRestore(s.fullBackup().At.String(), "copy")
	equal(t, s.Do("GET /copy")["doc_count"], 301)
}
