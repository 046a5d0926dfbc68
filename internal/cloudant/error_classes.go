package cloudant

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"slices"
	"strings"
)

// IsNotFound reports whether the database server itself said that something does not exist.
func IsNotFound(err error) bool {
	return errorIs(err, func(e *Error) bool { return e.notFound })
}

// IgnoreNotFound treats what is already gone as done.
func IgnoreNotFound(err error) error {
	if IsNotFound(err) {
		return nil
	}
	return err
}

// IsConflict reports whether a document was not at the revision given.
func IsConflict(err error) bool {
	return hasStatus(err, http.StatusConflict)
}

// IsExists reports whether a database could not be created because it exists.
func IsExists(err error) bool {
	_, isOnAnotherNode := errors.AsType[*NodeBehindError](err)
	return isOnAnotherNode || errorIs(err, func(e *Error) bool { return e.Code == "file_exists" })
}

// IsForbidden reports whether the credentials may not do something.
func IsForbidden(err error) bool {
	return hasStatus(err, http.StatusUnauthorized, http.StatusForbidden)
}

// IsStorageFull reports whether a Lite instance refused a write for lack of space.
func IsStorageFull(err error) bool {
	return hasStatus(err, http.StatusPaymentRequired)
}

// IsBadRequest reports whether the server could not make sense of a request.
func IsBadRequest(err error) bool {
	return hasStatus(err, http.StatusBadRequest)
}

// IsTooLarge reports whether a request, or a document in it, is over a limit of size.
func IsTooLarge(err error) bool {
	return hasStatus(err, http.StatusRequestEntityTooLarge)
}

// IsUnsupported reports whether the server answered that it has no such endpoint.
func IsUnsupported(err error) bool {
	fromDatabase := errorIs(err, func(e *Error) bool { return e.Code != "" })
	if !fromDatabase || IsNotFound(err) || errorIs(err, (*Error).saysDesignChanged) {
		return false
	}
	return hasStatus(err,
		http.StatusNotFound,
		http.StatusMethodNotAllowed,
		http.StatusGone,
		http.StatusNotImplemented,
	)
}

// IsPassing reports whether a failure may pass, which leaves open whether a write took effect.
func IsPassing(err error) bool {
	return errorIs(err, (*Error).passing) || errors.Is(err, context.Canceled)
}

// IsTimeout reports whether the client, a gateway or the server gave up waiting.
func IsTimeout(err error) bool {
	if hasStatus(err, http.StatusGatewayTimeout, http.StatusRequestTimeout) {
		return true
	}
	return errorIs(err, func(e *Error) bool {
		return e.Code == "timeout" || errors.Is(e.cause, context.DeadlineExceeded)
	})
}

// errorIs reports whether err is a failed request that passes a test.
func errorIs(err error, test func(*Error) bool) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && test(failure)
}

func hasStatus(err error, statuses ...int) bool {
	return errorIs(err, func(e *Error) bool { return slices.Contains(statuses, e.Status) })
}

// passing reports whether the same request might succeed later.
func (e *Error) passing() bool {
	if token, ok := errors.AsType[*tokenError](e.cause); ok {
		return token.passing()
	}
	if login, ok := errors.AsType[*loginError](e.cause); ok {
		return errorIs(login.cause, (*Error).passing)
	}
	if e.Status == 0 {
		return !isLastingFault(e.cause)
	}
	// A request that waited for a frozen node gets this 412 once the others have given it up.
	if e.saysDesignChanged() || e.Code == "nodedown" {
		return true
	}
	// A server without search gives this 503 for good.
	return isPassingStatus(e.Status) && e.Reason != "required index service unavailable"
}

// isLastingFault reports whether a request that got no usable reply would fail so again.
func isLastingFault(err error) bool {
	var badCertificate *tls.CertificateVerificationError
	return errors.As(err, &badCertificate) ||
		errors.Is(err, ErrTooMuchAtOnce) ||
		errors.Is(err, http.ErrSchemeMismatch)
}

func isPassingStatus(status int) bool {
	switch status {
	case http.StatusTooManyRequests, http.StatusRequestTimeout:
		return true
	case http.StatusNotImplemented:
		return false
	default:
		return status >= http.StatusInternalServerError
	}
}

// notFoundReasons are the database's ways to say that an object does not exist.
var notFoundReasons = []string{
	"missing",
	"deleted",
	"missing_named_view",
	"no_db_file",
	"Database does not exist",
	"Database does not exist.",
	"Index not found",
	"unknown",
}

// saysNotFound reports whether the reply is worded as the database's own "not found".
func (e *Error) saysNotFound() bool {
	return e.Status == http.StatusNotFound &&
		e.Code == "not_found" &&
		slices.Contains(notFoundReasons, e.Reason)
}

// saysNoDatabase reports whether the reply is that the database itself does not exist.
func (e *Error) saysNoDatabase() bool {
	return e.saysNotFound() && strings.HasPrefix(e.Reason, "Database does not exist")
}

// saysDesignChanged reports whether the server ended a query because its index gave way to another.
func (e *Error) saysDesignChanged() bool {
	return e.Status == http.StatusNotFound && e.Reason == "Design document was updated or deleted."
}

func (e *Error) isWrongPassword() bool {
	return e.Status == http.StatusUnauthorized && strings.Contains(e.Reason, "password is incorrect")
}

// isLockout reports whether the server refuses even the right password, after too many wrong ones.
func (e *Error) isLockout() bool {
	return e.Status == http.StatusForbidden && strings.Contains(e.Reason, "temporarily locked")
}

// isClosedEndpoint reports whether the server lacks an endpoint, or keeps it from these credentials.
func isClosedEndpoint(err error) bool {
	return IsForbidden(err) || errorIs(err, func(e *Error) bool { return e.Code != "" && !e.passing() })
}
