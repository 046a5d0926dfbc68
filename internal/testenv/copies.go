package testenv

import (
	"net/http"
	"regexp"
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
