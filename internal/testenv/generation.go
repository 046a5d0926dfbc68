package testenv

import (
	"bytes"
	"net/http"
)

// Gen2 makes the server call itself Cloudant. CouchDB has no _api/v2, and so then passes for Gen 2.
var Gen2 = On(`^GET /$`, Rewrite(func(status int, body []byte) (int, []byte) {
	return status, bytes.Replace(body, []byte("The Apache Software Foundation"), []byte("IBM Cloudant"), 1)
}))

// Gen1 makes the server call itself Cloudant, and answer for _api/v2 as an instance with no cap on databases.
func Gen1(w http.ResponseWriter, r *http.Request, next http.Handler) {
	capacity := On(`^GET /_api/v2/user/capacity/databases$`, Reply(http.StatusOK, `{}`))
	Gen2(w, r, capacity.before(next))
}
