package testenv

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

const overCap = `{"error":"forbidden","reason":"The account has as many databases as it may."}`

// DatabaseCap reports a cap on databases as Cloudant does, and enforces it.
func DatabaseCap(server *CouchDB, most int) Layer {
	capacity := fmt.Sprintf(`{"current":{"databases":{"total":%d}}}`, most)
	report := On(`^GET /_api/v2/user/capacity/databases$`, Reply(http.StatusOK, capacity))
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		isCreate := r.Method == http.MethodPut && strings.Count(r.URL.EscapedPath(), "/") == 1
		if isCreate && isFull(r.Context(), server, most) {
			respond(w, http.StatusForbidden, overCap)
			return
		}
		report(w, r, next)
	}
}

func isFull(ctx context.Context, server *CouchDB, most int) bool {
	var names []string
	err := server.Do(ctx, "GET /_all_dbs", nil, &names)
	return err == nil && len(slices.DeleteFunc(names, isSystemDatabase)) >= most
}
