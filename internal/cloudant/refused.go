package cloudant

import (
	"errors"
	"fmt"
	"slices"
)

// RefusedError says that the server would not store one document.
type RefusedError struct {
	ID string
	// Code and Reason are the server's own words.
	Code   string
	Reason string

	// request is the one that failed, unless the refusal came in the reply to a bulk write.
	request *Error
}

// Blame makes a RefusedError of a failure to write one document, if the document or a validator caused it.
func Blame(id string, err error) error {
	failure, ok := errors.AsType[*Error](err)
	isForbidden := ok && failure.Code == "forbidden"
	if !isForbidden && !IsBadContent(err) {
		return err
	}
	return &RefusedError{ID: id, Code: failure.Code, Reason: failure.Reason, request: failure}
}

// Why returns the server's own words, on one line.
func (e *RefusedError) Why() string {
	why := fmt.Sprintf("%s: %.200q", e.Code, e.Reason)
	if e.request != nil {
		return fmt.Sprintf("HTTP %d %s", e.request.Status, why)
	}
	return why
}

func (e *RefusedError) Error() string {
	return fmt.Sprintf("the server refuses document %q, with %s", e.ID, e.Why())
}

func (e *RefusedError) Unwrap() error {
	if e.request == nil {
		return nil
	}
	return e.request
}

// IsLasting reports whether the document is refused for what it holds, so that no repeat can help.
func (e *RefusedError) IsLasting() bool { return !slices.Contains(circumstances, e.Code) }

// IsBadContent reports whether the server failed a whole request for what it holds.
func IsBadContent(err error) bool {
	// The server answers an empty map or reduce with a 404.
	hasEmptyFunction := errorIs(err, func(e *Error) bool { return e.Reason == "missing function" })
	isMalformed := errorIs(err, func(e *Error) bool { return e.Code != "" }) && IsBadRequest(err)
	return isMalformed || hasEmptyFunction || IsTooLarge(err)
}

// circumstances are the verdicts on a document that say more of the credentials or the moment than of it.
var circumstances = []string{
	"error",
	"forbidden",
	"internal_server_error",
	"timeout",
	"too_many_requests",
	"unauthorized",
	"unknown_error",
}
