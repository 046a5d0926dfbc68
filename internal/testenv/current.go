package testenv

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// The layers here make an older server differ as CouchDB 3.5 does.

const designWrite = `^PUT /[^/]+/_design/[^/]+$`

// WithFeature is a layer that adds to the features that the server lists.
func WithFeature(name string) Layer {
	return On(`^GET /$`, Rewrite(func(status int, body []byte) (int, []byte) {
		return status, bytes.Replace(body, []byte(`"features":[`), fmt.Appendf(nil, `"features":[%q,`, name), 1)
	}))
}

// EditBody is a layer that changes a request's body.
func EditBody(edit func(body []byte) []byte) Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		body, _ := io.ReadAll(r.Body) // a cut body fails at the server
		body = edit(body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.ContentLength = int64(len(body))
		next.ServeHTTP(w, r)
	}
}

// dropping goes before each function. It needs no escapes in JSON, so that it can be cut out of any reply.
const dropping = `[String.prototype, Object.prototype, this].forEach(owner => { ` +
	`'normalize localeCompare toSource uneval Intl Proxy Promise ArrayBuffer DataView Uint8Array'` +
	`.split(' ').forEach(name => { delete owner[name]; }); }); ` +
	`RegExp = RegExp.bind(); ` // which has no $1

var functionStart = regexp.MustCompile(`":"(\(?function\b)`)

// WithoutSpiderMonkey is a layer that takes from the server's engine what QuickJS lacks. The server does not say so.
func WithoutSpiderMonkey(w http.ResponseWriter, r *http.Request, next http.Handler) {
	drop := On(designWrite, EditBody(func(body []byte) []byte {
		return functionStart.ReplaceAllFunc(body, func(start []byte) []byte {
			return slices.Concat(start[:len(`":"`)], []byte(dropping), start[len(`":"`):])
		})
	}))
	hide := Rewrite(func(status int, body []byte) (int, []byte) {
		return status, bytes.ReplaceAll(body, []byte(dropping), nil)
	})
	hide(w, r, drop.before(next))
}

// QuickJS is WithoutSpiderMonkey on a server that says so.
func QuickJS(w http.ResponseWriter, r *http.Request, next http.Handler) {
	WithFeature("quickjs")(w, r, Layer(WithoutSpiderMonkey).before(next))
}

// AddsToIndexes is a layer that gives a field to each index of a kind, such as "views", in a design document that is new.
func AddsToIndexes(kind, field string, value jsonvalue.Value) Layer {
	return On(designWrite, EditBody(func(body []byte) []byte {
		document, err := jsonvalue.ParseObject(string(body))
		if err != nil || document.Get("_rev").Exists() {
			return body
		}
		indexes := document.Get(kind).MapMembers(func(name string, index jsonvalue.Value) jsonvalue.Value {
			if name == "lib" || index.Get(field).Exists() {
				return index
			}
			return index.With(field, value)
		})
		return []byte(document.With(kind, indexes).String())
	}))
}

// LuceneVersion is a layer that adds what a server with Nouveau does.
var LuceneVersion = AddsToIndexes("nouveau", "lucene_version", jsonvalue.NewInteger(10))

// SplitsUseIndex is a layer that takes "_design/d/i" in a query for the index i.
var SplitsUseIndex = On(`^POST .*/_(find|explain)$`, EditBody(func(body []byte) []byte {
	return threePartName.ReplaceAll(body, []byte(`"use_index":["$1","$2"]`))
}))

var threePartName = regexp.MustCompile(`"use_index":"_design/([^"/]+)/([^"/]+)"`)

// LockedOut answers as a server does after five wrong passwords.
var LockedOut = Reply(http.StatusForbidden,
	`{"error":"forbidden","reason":"Account is temporarily locked due to multiple authentication failures"}`)

// WithoutReplicatorRepair is a layer that reads a document of _replicator from the copies themselves, which repairs none.
// A read of fewer than three takes its turn among the nodes.
func (c *Cluster) WithoutReplicatorRepair() Layer {
	var turn atomic.Int64
	return On(`^(GET|DELETE) /_replicator/[^_/][^/]*$`, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodDelete { // the server would read the document first
			r.Method = http.MethodPut
			EditBody(func([]byte) []byte { return []byte(`{"_deleted":true}`) })(w, r, next)
			return
		}
		nodes := slices.Clone(c.Nodes)
		if r.URL.Query().Get("r") != "3" {
			left := int(turn.Add(1)) % len(nodes)
			nodes = slices.Delete(nodes, left, left+1)
		}
		var newest []byte
		for _, node := range nodes {
			if held := node.readOwnCopy(r); revisionOf(held) > revisionOf(newest) {
				newest = held
			}
		}
		if newest == nil {
			respond(w, http.StatusNotFound, `{"error":"not_found","reason":"missing"}`)
			return
		}
		respond(w, http.StatusOK, string(newest))
	})
}

// readOwnCopy returns the document of _replicator that a request is for, or nil.
func (n *Node) readOwnCopy(r *http.Request) []byte {
	id := strings.TrimPrefix(r.URL.EscapedPath(), "/_replicator/")
	var shard struct {
		Range string `json:"range"`
	}
	var shardMap struct {
		Suffix []rune `json:"shard_suffix"`
	}
	var held json.RawMessage
	// If either fails, so does the read.
	_ = n.Do(r.Context(), "GET /_replicator/_shards/"+id, nil, &shard)
	_ = n.Do(r.Context(), "GET /_node/_local/_dbs/_replicator", nil, &shardMap)
	path := fmt.Sprintf("/_node/_local/shards%%2F%s%%2F_replicator%s/%s", shard.Range, string(shardMap.Suffix), id)
	_ = n.Do(r.Context(), "GET "+path+"?"+r.URL.RawQuery, nil, &held)
	return held
}

// revisionOf returns a document's revision in a form that sorts as revisions win.
func revisionOf(document []byte) string {
	var stored struct {
		Rev string `json:"_rev"`
	}
	_ = json.Unmarshal(document, &stored) // what is absent has none
	return fmt.Sprintf("%040s", stored.Rev)
}
