package cloudant

import (
	"bytes"
	"maps"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflogtest"
)

func TestLogOfARequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		refused := respond(403, `{"error":"forbidden","reason":"private"}`, "X-Request-Id", "theirs")
		c, server := mocked(t, dropped, delayed(42*time.Millisecond, refused))
		var output bytes.Buffer
		ctx := tflogtest.RootLogger(t.Context(), &output)
		_, err := c.Revisions(ctx, Database{Name: "a/b"}, []string{"private"}, 0)
		errorHas(t, err, "HTTP 403")

		entries, err := tflogtest.MultilineJSONDecode(strings.NewReader(output.String()))
		check(t, err)
		equal(t, len(entries), 3)
		between(t, entries[1]["wait_ms"].(float64), 50, 150)
		delete(entries[1], "wait_ms")

		ours := server.requests()[0].header.Get(requestIDHeader)
		for i, want := range []map[string]any{
			{
				"@message":    "Sent a request",
				"request_id":  ours,
				"status":      0.0,
				"duration_ms": 0.0,
				"error":       "unexpected EOF",
			},
			{"@message": "Repeating a request", "request_id": ours},
			{"@message": "Sent a request", "request_id": "theirs", "status": 403.0, "duration_ms": 42.0},
		} {
			maps.Copy(want, map[string]any{
				"@level":  "debug",
				"@module": "provider",
				"method":  "POST",
				"path":    "/a%2Fb/_bulk_get",
			})
			equal(t, entries[i], want)
		}
	})
}
