package cloudant

import (
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

var noRetries = properties{"ENABLE_RETRIES": "false"}

// classesOf names the classes that an error is in.
func classesOf(err error) string {
	classes := map[string]bool{
		"not-found":    IsNotFound(err),
		"conflict":     IsConflict(err),
		"exists":       IsExists(err),
		"forbidden":    IsForbidden(err),
		"storage-full": IsStorageFull(err),
		"bad-request":  IsBadRequest(err),
		"unsupported":  IsUnsupported(err),
		"passing":      IsPassing(err),
		"timeout":      IsTimeout(err),
	}
	maps.DeleteFunc(classes, func(_ string, holds bool) bool { return !holds })
	return strings.Join(slices.Sorted(maps.Keys(classes)), " ")
}

func refusal(status int, code, reason string) responder {
	return respond(status, fmt.Sprintf(`{"error":%q,"reason":%q}`, code, reason))
}

func TestErrorClasses(t *testing.T) {
	badCertificate := &tls.CertificateVerificationError{Err: errors.New("unknown authority")}
	for _, test := range []struct {
		name  string
		reply responder
		want  string
	}{
		{"no document", missing, "not-found"},
		{"no database", refusal(404, "not_found", "Database does not exist."), "not-found"},
		{"no endpoint", refusal(404, "not_found", "no such handler"), "unsupported"},
		{"an index that gave way", refusal(404, "not_found", "Design document was updated or deleted."), "passing"},
		{"a gateway's 404", respond(404, "<h1>Not Found</h1>"), ""},
		{"a gateway's 405", respond(405, "no"), ""},
		{"wrong method", refusal(405, "method_not_allowed", "Only GET"), "unsupported"},
		{"not implemented", refusal(501, "not_implemented", "no"), "unsupported"},
		{"conflict", conflict, "conflict"},
		{"exists", refusal(412, "file_exists", "It exists."), "exists"},
		{"401", expired, "forbidden"},
		{"403", refusal(403, "forbidden", "no"), "forbidden"},
		{"402", refusal(402, "payment_required", "full"), "storage-full"},
		{"400", refusal(400, "bad_request", "no"), "bad-request"},
		{"429", tooMany, "passing"},
		{"503", busy, "passing"},
		{"no search", refusal(503, "unavailable", "required index service unavailable"), ""},
		{"the server's timeout", refusal(500, "timeout", "too slow"), "passing timeout"},
		{"a gateway's timeout", respond(504, ""), "passing timeout"},
		{"the client's timeout", hang, "passing timeout"},
		{"dropped connection", dropped, "passing"},
		{"a proxy's 200", respond(200, "<html>Sign in</html>"), "passing"},
		{"bad certificate", failWith(badCertificate), ""},
		{"redirect", respond(302, "", "Location", "/elsewhere"), ""},
	} {
		runOnFakeClock(t, test.name, func(t *testing.T) {
			c, _ := mockedWith(t, noRetries, welcome, test.reply)
			_, err := c.Server(t.Context())
			check(t, err)

			err = get(t, c)
			errorHas(t, err, "GET /db/_security")
			equal(t, classesOf(err), test.want)
			equal(t, classesOf(fmt.Errorf("wrapped: %w", err)), test.want)
			equal(t, IgnoreNotFound(err) == nil, test.want == "not-found")
		})
	}
}

func TestOtherErrorsAreInNoClass(t *testing.T) {
	equal(t, classesOf(nil), "")
	equal(t, classesOf(errors.New("not_found")), "")
}

func TestNotFoundUnderAWrongPrefixIsNotBelieved(t *testing.T) {
	for name, root := range map[string]responder{
		"nothing there":    missing,
		"a database there": respond(200, `{"db_name":"orders"}`),
	} {
		runOnFakeClock(t, name, func(t *testing.T) {
			c, server := mocked(t, missing, root)
			_, err := c.FindDocument(t.Context(), "db", "a")
			if err == nil || IsNotFound(err) {
				t.Fatalf("got %v, want an error other than not found", err)
			}
			equal(t, server.lines()[1], "GET /")
		})
	}
}

func TestErrorText(t *testing.T) {
	c, _ := mocked(t, respond(403, `{"error":"forbidden","reason":"No."}`, "X-Request-Id", "abc"))
	equal(t, get(t, c).Error(), `GET /db/_security got HTTP 403, forbidden: No.
`+hints[http.StatusForbidden]+`

Request id: abc
To repeat the request:
  curl -sS -X GET 'http://127.0.0.1/db/_security' -H 'Accept: application/json' `+
		`-u "$CLOUDANT_USERNAME:$CLOUDANT_PASSWORD"`)
}

func TestErrorSaysWhatCameBack(t *testing.T) {
	for want, reply := range map[string]responder{
		`forbidden: {"field":"total"}`:      respond(403, `{"error":"forbidden","reason":{"field":"total"}}`),
		"not the database's own: Bad gate":  respond(502, "Bad\n\tgate"),
		"a redirect to /new, which is not":  respond(301, "", "Location", "/new"),
		"failed: unexpected EOF":            dropped,
		"so a proxy may have answered":      respond(200, "<html>"),
		strings.Repeat("x", 300) + "\n\nRe": respond(502, strings.Repeat("x", 5000)),
	} {
		c, server := mockedWith(t, noRetries, reply)
		err := get(t, c)
		ownID := server.requests()[0].header.Get(requestIDHeader)
		errorHas(t, err, want, "Request id: "+ownID+"\n")
		lacks(t, err.Error(), strings.Repeat("x", 301))
		equal(t, len(ownID), 12)
	}
}

func TestErrorBlanksSecretsThatTheReplyEchoes(t *testing.T) {
	const basicToken = "YW5uOnRoZS1wYXNzd29yZA=="
	echo := testPassword + " " + basicToken + " in-the-body"
	for _, reply := range []responder{
		refusal(400, "bad_request", echo),
		respond(400, echo),
		// Shortening this one first would leave half of the password.
		respond(400, strings.Repeat("x", maxQuotedReply-10)+testPassword),
	} {
		c, _ := mocked(t, reply)
		_, err := c.PutDocument(t.Context(), UserWrite(Document{}, "bob", nil, "in-the-body"))
		errorHas(t, err, "[redacted]")
		lacks(t, err.Error(), "the-pass", basicToken, "in-the-body")
	}
}

func TestRedactSparesShortSecrets(t *testing.T) {
	equal(t, redact("a cat, a lion", []string{"", "cat", "lion"}), "a cat, a [redacted]")
}

func TestJobErrorHoldsNoSecret(t *testing.T) {
	c, _ := mocked(t, respond(200, `{"docs":[
		{"doc_id":"other","info":{"error":"not this one"}},
		{"doc_id":"r","info":{"error":"could not open http://u:p@ss@h/db with key-1"}}]}`))
	job, err := c.Job(t.Context(), "r", map[string]string{"SOURCE_API_KEY": "key-1"})
	check(t, err)
	equal(t, job.Info.Error, "could not open http://h/db with [redacted]")
}

func TestParseRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		date := func(d time.Duration) string { return time.Now().Add(d).UTC().Format(http.TimeFormat) }
		for text, want := range map[string]time.Duration{
			"":                 0,
			"soon":             0,
			"-3":               0,
			"7":                7 * time.Second,
			date(time.Minute):  time.Minute,
			date(-time.Minute): 0,
		} {
			equal(t, parseRetryAfter(text), want)
		}
	})
}
