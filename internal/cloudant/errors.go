package cloudant

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const maxQuotedReply = 300

// Error is a failed request.
type Error struct {
	// Status is 0 if no reply arrived.
	Status int
	// Code and Reason are the server's own words. Code is empty if the reply was not the database's.
	Code, Reason string
	RequestID    string

	request    string
	curl       string
	cause      error
	secrets    []string
	retryAfter time.Duration
	// class and rate are what a 429 says of the limit.
	class    string
	rate     float64
	notFound bool
}

func (c *Client) newError(r request, sent *http.Request, cause error) *Error {
	_, token, _ := strings.Cut(sent.Header.Get("Authorization"), " ")
	_, cookie, _ := strings.Cut(sent.Header.Get("Cookie"), "=")
	return &Error{
		RequestID: sent.Header.Get("X-Couch-Request-ID"),
		request:   r.method + " " + r.path,
		curl:      c.curl(r),
		cause:     cause,
		secrets:   slices.Concat(c.auth.secrets, slices.Collect(maps.Values(r.secrets)), []string{token, cookie}),
	}
}

func (e *Error) readReply(status int, answer reply) {
	e.Status = status
	e.RequestID = cmp.Or(answer.header.Get("X-Request-Id"), answer.header.Get("X-Couch-Request-Id"), e.RequestID)
	after := answer.header.Get("Retry-After")
	if seconds, err := strconv.Atoi(after); err == nil {
		e.retryAfter = time.Duration(max(seconds, 0)) * time.Second
	} else if at, err := http.ParseTime(after); err == nil {
		e.retryAfter = max(time.Until(at), 0)
	}
	var body struct {
		Error  string          `json:"error"`
		Reason json.RawMessage `json:"reason"`
		Class  string          `json:"class"`
		Rate   float64         `json:"rate"`
	}
	if json.Unmarshal(answer.body, &body) != nil || body.Error == "" {
		e.Reason = shorten(redact(string(answer.body), e.secrets))
		if location := answer.header.Get("Location"); location != "" {
			e.Reason = "a redirect to " + location + ", which is not followed; correct url"
		}
		return
	}
	e.Code, e.class, e.rate = body.Error, body.Class, body.Rate
	if json.Unmarshal(body.Reason, &e.Reason) != nil {
		e.Reason = string(body.Reason)
	}
}

// Summary says in one line what went wrong.
func (e *Error) Summary() string {
	var text string
	switch {
	case e.Status == 0:
		text = fmt.Sprintf("%s failed: %v", e.request, e.cause)
	case e.Code == "":
		text = fmt.Sprintf("%s got HTTP %d, in a reply that is not the database's own: %s", e.request, e.Status, e.Reason)
	default:
		text = fmt.Sprintf("%s got HTTP %d, %s: %s", e.request, e.Status, e.Code, e.Reason)
	}
	return redact(text, e.secrets)
}

var hints = map[int]string{
	http.StatusUnauthorized:    "Check the provider's credentials, and that they are an administrator's.",
	http.StatusPaymentRequired: "The Lite plan's storage is full. Delete data or change plan.",
	http.StatusForbidden:       "Check that the credentials have the Manager role. A validator, or the account's cap on databases, gives this answer too.",
	http.StatusTooManyRequests: "The instance's capacity is used up. Lower requests_per_second, or add capacity.",
}

func (e *Error) Error() string {
	var login *loginError
	if errors.As(e.cause, &login) {
		return login.Error()
	}
	// Terraform does not wrap an indented line, so the command can be pasted.
	return fmt.Sprintf("%s\n\nRequest id: %s\nTo repeat the request:\n  %s", strings.TrimSpace(e.Summary()+"\n"+hints[e.Status]), e.RequestID, e.curl)
}

func (e *Error) Unwrap() error { return e.cause }

// passing reports whether the same request might succeed later.
func (e *Error) passing() bool {
	var token *tokenError
	var login *loginError
	var loginFailure *Error
	var certificate *tls.CertificateVerificationError
	switch {
	case errors.As(e.cause, &token):
		return token.passing()
	case errors.As(e.cause, &login):
		return errors.As(login.cause, &loginFailure) && loginFailure.passing()
	case e.Status == 0:
		return !errors.As(e.cause, &certificate) && !errors.Is(e.cause, ErrReplyTooLarge) && !errors.Is(e.cause, http.ErrSchemeMismatch)
	default:
		return isPassing(e.Status) && e.Reason != "required index service unavailable"
	}
}

func isPassing(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusRequestTimeout ||
		status >= http.StatusInternalServerError && status != http.StatusNotImplemented
}

var notFoundReasons = regexp.MustCompile(`^(missing|deleted|missing_named_view|no_db_file|Database does not exist\.?|Index not found|unknown)$`)

func (e *Error) isNotFound() bool {
	return e.Status == http.StatusNotFound && e.Code == "not_found" && notFoundReasons.MatchString(e.Reason)
}

func (e *Error) isWrongPassword() bool {
	return e.Status == http.StatusUnauthorized && strings.Contains(e.Reason, "password is incorrect")
}

func errorIs(err error, test func(*Error) bool) bool {
	var failure *Error
	return errors.As(err, &failure) && test(failure)
}

// IsNotFound reports whether the database server itself said that something does not exist.
func IsNotFound(err error) bool { return errorIs(err, func(e *Error) bool { return e.notFound }) }

// IgnoreNotFound treats what is already gone as done.
func IgnoreNotFound(err error) error {
	if IsNotFound(err) {
		return nil
	}
	return err
}

// IsConflict reports whether a document was not at the revision given.
func IsConflict(err error) bool {
	return errorIs(err, func(e *Error) bool { return e.Status == http.StatusConflict })
}

// IsExists reports whether a database could not be created because it exists.
func IsExists(err error) bool {
	return errorIs(err, func(e *Error) bool { return e.Code == "file_exists" })
}

// IsForbidden reports whether the credentials may not do something.
func IsForbidden(err error) bool {
	return errorIs(err, func(e *Error) bool { return e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden })
}

// IsUnsupported reports whether the server answered that it has no such endpoint.
func IsUnsupported(err error) bool {
	return errorIs(err, func(e *Error) bool {
		return e.Code != "" && !e.notFound &&
			slices.Contains([]int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusGone, http.StatusNotImplemented}, e.Status)
	})
}

// IsPassing reports whether a failure may pass, which leaves open whether a write took effect.
func IsPassing(err error) bool {
	return errorIs(err, (*Error).passing) || errors.Is(err, context.Canceled)
}

// IsTimeout reports whether the client, a gateway or the server gave up waiting.
func IsTimeout(err error) bool {
	return errorIs(err, func(e *Error) bool {
		return errors.Is(e.cause, context.DeadlineExceeded) || e.Code == "timeout" ||
			e.Status == http.StatusGatewayTimeout || e.Status == http.StatusRequestTimeout
	})
}

func redact(text string, secrets []string) string {
	for _, secret := range secrets {
		if len(secret) > 3 { // blanking a shorter one would garble the text, and give it away
			text = strings.ReplaceAll(text, secret, "[redacted]")
		}
	}
	return text
}

func shorten(text string) string {
	return fmt.Sprintf("%.*s", maxQuotedReply, strings.Join(strings.Fields(text), " "))
}
