package testenv

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"
)

var threeCopies = regexp.MustCompile(`("cluster":\{[^{}]*"n":)3\b`)

// HideCopies is a layer that makes a cluster report one copy of each database. The provider
// then leaves out its check of copies, which shows what that check prevents and what it costs.
func HideCopies(w http.ResponseWriter, r *http.Request, next http.Handler) {
	hideCopies(w, r, next)
}

var hideCopies = On(`^(GET /[^/]+|POST /_dbs_info)$`, Rewrite(withOneCopy))

func withOneCopy(status int, body []byte) (int, []byte) {
	return status, threeCopies.ReplaceAll(body, []byte("${1}1"))
}

const forbidden = `{"error":"forbidden","reason":"This is not allowed."}`

// HideNodes is a layer that lets no single node be asked, as Cloudant does not.
var HideNodes = On(`^GET /_node/`, Reply(http.StatusForbidden, forbidden))

// HideShards is a layer that refuses to say which nodes hold a database.
var HideShards = On(`^GET /[^/]+/_shards$`, Reply(http.StatusForbidden, forbidden))

// OpaqueSequences is a layer that gives every sequence a form that does not decode, and takes it back.
func OpaqueSequences(w http.ResponseWriter, r *http.Request, next http.Handler) {
	const plain, opaque = "-g1AAAA", "-opaque"
	r.URL.RawQuery = strings.ReplaceAll(r.URL.RawQuery, opaque, plain)
	Rewrite(func(status int, body []byte) (int, []byte) {
		return status, bytes.ReplaceAll(body, []byte(plain), []byte(opaque))
	})(w, r, next)
}
