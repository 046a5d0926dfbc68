package cloudant

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// The log names a request by its method and path alone. A query, a header or a body may hold
// a secret or a document, and so may the server's reason: a validator words its own refusal.

// logExchange logs one request and its reply. The status is 0 if no reply arrived,
// and fault is what went wrong with the connection, if anything did.
func logExchange(sent *http.Request, r request, answer reply, took time.Duration, fault error) {
	fields := map[string]any{
		"method":      r.method,
		"path":        r.path,
		"status":      answer.status,
		"duration_ms": took.Milliseconds(),
		"request_id":  cmp.Or(answer.requestID(), sent.Header.Get(requestIDHeader)),
	}
	if fault != nil {
		fields["error"] = fault.Error()
	}
	tflog.Debug(sent.Context(), "Sent a request", fields)
}

// logRepeat logs that a request failed and is to be sent again.
func logRepeat(ctx context.Context, r request, failure *Error, wait time.Duration) {
	tflog.Debug(ctx, "Repeating a request", map[string]any{
		"method":     r.method,
		"path":       r.path,
		"wait_ms":    wait.Milliseconds(),
		"request_id": failure.RequestID,
	})
}

// logTokenFailure logs why a request was not sent. The status is the token service's.
func logTokenFailure(ctx context.Context, failure *tokenError) {
	tflog.Debug(ctx, "Could not get a token", map[string]any{"status": failure.status})
}
