package cloudant

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Error is a failed request.
type Error struct {
	// Status is 0 if no reply arrived.
	Status int
	// Code and Reason are the server's own words.
	// Code is empty if the reply was not the database's.
	Code      string
	Reason    string
	RequestID string

	// request is the method and the path.
	request    string
	curl       string
	cause      error
	secrets    []string
	retryAfter time.Duration
	// class and rate are what a 429 says of the limit.
	class string
	rate  float64
	// notFound is set by confirmNotFound.
	notFound bool
}

// errorReply is the body in which the database reports a failure.
type errorReply struct {
	Error  string          `json:"error"`
	Reason json.RawMessage `json:"reason"`
	Class  string          `json:"class"`
	Rate   float64         `json:"rate"`
}

// reason returns a text as it is, and anything else as JSON.
func (r errorReply) reason() string {
	var text string
	if json.Unmarshal(r.Reason, &text) != nil {
		return string(r.Reason) // a validator may give any
	}
	return text
}

// newError describes a failed request, and notes the secrets that its text must not show.
func (c *Client) newError(r request, sent *http.Request, cause error) *Error {
	_, token, _ := strings.Cut(sent.Header.Get("Authorization"), " ")
	_, cookie, _ := strings.Cut(sent.Header.Get("Cookie"), "=")
	inBody := slices.Collect(maps.Values(r.secrets))
	return &Error{
		RequestID: sent.Header.Get(requestIDHeader),
		request:   r.method + " " + r.path,
		curl:      c.curl(r),
		cause:     cause,
		secrets:   slices.Concat(c.auth.secrets, inBody, []string{token, cookie}),
	}
}

// readReply fills in what an unsuccessful reply says.
func (e *Error) readReply(answer reply) {
	e.Status = answer.status
	e.RequestID = cmp.Or(answer.requestID(), e.RequestID)
	e.retryAfter = parseRetryAfter(answer.header.Get("Retry-After"))

	var body errorReply
	err := json.Unmarshal(answer.body, &body)
	if err != nil || body.Error == "" {
		e.Reason = describeForeignReply(answer, e.secrets)
		return
	}
	e.Code = body.Error
	e.class = body.Class
	e.rate = body.Rate
	e.Reason = body.reason()
}

// describeForeignReply says what a gateway or a proxy answered in the database's place.
func describeForeignReply(answer reply, secrets []string) string {
	if location := answer.header.Get("Location"); location != "" {
		return "a redirect to " + location + ", which is not followed; correct url"
	}
	return shorten(redact(string(answer.body), secrets))
}

// parseRetryAfter reads seconds or a date. Anything else asks for no wait.
func parseRetryAfter(text string) time.Duration {
	if seconds, err := strconv.Atoi(text); err == nil {
		return time.Duration(max(seconds, 0)) * time.Second
	}
	if at, err := http.ParseTime(text); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}

// Summary says in one line what went wrong.
func (e *Error) Summary() string {
	var text string
	switch {
	case e.Status == 0:
		text = fmt.Sprintf("%s failed: %v", e.request, e.cause)
	case e.Code == "":
		text = fmt.Sprintf("%s got HTTP %d, in a reply that is not the database's own: %s",
			e.request, e.Status, e.Reason)
	default:
		text = fmt.Sprintf("%s got HTTP %d, %s: %s", e.request, e.Status, e.Code, e.Reason)
	}
	return redact(text, e.secrets)
}

// hints say what to do about a status.
var hints = map[int]string{
	http.StatusUnauthorized: "Check the provider's credentials, " +
		"and that they are an administrator's.",
	http.StatusPaymentRequired: "The Lite plan's storage is full. " +
		"Delete data or change plan.",
	http.StatusForbidden: "Check that the credentials have the role that this needs; most changes need the Manager role. " +
		"A validator, or the account's cap on databases, gives this answer too.",
	http.StatusTooManyRequests: "The instance's capacity is used up. " +
		"Lower requests_per_second or documents_per_second, or add capacity.",
}

const lockoutHint = "The server has locked this user out, after several wrong passwords from this address. " +
	"Correct whatever sends those, wait five minutes, and run this again."

// Error gives the summary, a hint, the request's id and a command that repeats it.
func (e *Error) Error() string {
	if login, ok := errors.AsType[*loginError](e.cause); ok {
		return login.Error()
	}
	hint := hints[e.Status]
	if e.isLockout() {
		hint = lockoutHint
	}
	problem := strings.TrimSpace(e.Summary() + "\n" + hint)
	// Terraform does not wrap an indented line, so the command can be pasted.
	return fmt.Sprintf("%s\n\nRequest id: %s\nTo repeat the request:\n  %s",
		problem, e.RequestID, e.curl)
}

func (e *Error) Unwrap() error { return e.cause }
