package cloudant

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/IBM/go-sdk-core/v5/core"

	"terraform-provider-cloudant/internal/wait"
)

const (
	defaultRetries        = 5
	defaultMaxWaitSeconds = 15
	firstWait             = 100 * time.Millisecond
	// maxRetryAfter is the longest that a server may ask the client to wait.
	maxRetryAfter = time.Minute

	// A 429 is no fault, and the throttle slows down after it, so it gets more tries.
	overLimitsPerRetry = 8
	// Bulk work has hours to lose, so it waits some minutes for a busy application.
	bulkOverLimitsPerRetry = 40
	// overLimitsOfAWhole is how often a divisible request is refused before its size gets the blame.
	overLimitsOfAWhole = 3
	// A cluster can answer "not found" for a moment after a write.
	absenceChecks            = 2
	absenceChecksAfterCreate = 5
	// maxDetours is how often a request is repeated in the hope of reaching a node that knows its database.
	maxDetours = 4
)

// retryPolicy says how often a failed request is repeated, and after how long.
type retryPolicy struct {
	retries int
	maxWait time.Duration
}

func newRetryPolicy(p properties) (retryPolicy, error) {
	retries, err := p.count(core.PROPNAME_SVC_MAX_RETRIES, defaultRetries)
	if err != nil {
		return retryPolicy{}, err
	}
	seconds, err := p.count(core.PROPNAME_SVC_RETRY_INTERVAL, defaultMaxWaitSeconds)
	if err != nil {
		return retryPolicy{}, err
	}
	if p[core.PROPNAME_SVC_ENABLE_RETRIES] != "" && !p.isTrue(core.PROPNAME_SVC_ENABLE_RETRIES) {
		retries = 0
	}
	return retryPolicy{
		retries: retries,
		maxWait: time.Duration(seconds) * time.Second,
	}, nil
}

// wait returns the pause after so many tries, on top of what the server asked for.
// It doubles with each try, and is jittered so that parallel requests part ways.
func (p retryPolicy) wait(tries int, asked time.Duration) time.Duration {
	typical := min(firstWait<<min(tries, 10), p.maxWait)
	jitter := rand.N(typical) //nolint:gosec // jitter is no secret
	return min(asked, maxRetryAfter) + typical/2 + jitter
}

// history is how a request's attempts have gone so far.
type history struct {
	failures   int // faults that may pass
	overLimits int // replies of 429
	absences   int // replies of "not found"
	detours    int // those of them that another node contradicted
	// renewed is set once the credentials were renewed, until the next fault.
	renewed bool
}

// mayHaveLanded reports whether an attempt may have taken effect unseen.
func (h *history) mayHaveLanded() bool { return h.failures > 0 }

// beforeError carries the error of a request's before. It has no Unwrap, or the retries
// would take a failure of the check's own requests for one of this request.
type beforeError struct{ cause error }

func (e *beforeError) Error() string { return e.cause.Error() }

// do sends a request until it succeeds or cannot. decode is given each
// successful reply, and is not called if a lost write turns out to have landed.
func (c *Client) do(ctx context.Context, r request, decode func([]byte) error) error {
	if r.writes() {
		defer c.catalog.written(r.database)
	}

	var past history
	for {
		generation, err := c.attempt(ctx, r, decode)
		if stopped, ok := errors.AsType[*beforeError](err); ok {
			return stopped.cause
		}
		failure, ok := errors.AsType[*Error](err)
		if !ok {
			return err
		}
		if ctx.Err() != nil {
			return failure
		}

		if r.divisible && isTooMuchAtOnce(r, failure, past) {
			return fmt.Errorf("%w: %w", ErrTooMuchAtOnce, failure)
		}

		pause, again := c.prepareRetry(r, failure, generation, &past)
		if again {
			logRepeat(ctx, r, failure, pause)
			if err := wait.Sleep(ctx, pause); err != nil {
				return failure
			}
		}
		if past.mayHaveLanded() && r.landed != nil {
			landed, err := r.landed(ctx)
			if landed {
				return nil
			}
			if err != nil {
				again = false // without a look, repeating the write could do it twice
			}
		}
		if !again {
			err := c.conclude(ctx, r, failure)
			if _, isBehind := errors.AsType[*NodeBehindError](err); !isBehind || past.detours == maxDetours {
				return err
			}
			past.detours++
		}
		if failure.Status == http.StatusTooManyRequests && r.documents > c.batchFor(r) {
			return errBatchTooLarge
		}
	}
}

// isTooMuchAtOnce reports whether a smaller request stands a better chance than a repeat.
// The throttle cuts bulk requests to size, but does not know what a page of documents costs.
func isTooMuchAtOnce(r request, failure *Error, past history) bool {
	if failure.Status == http.StatusTooManyRequests {
		return r.query.Get("include_docs") == "true" && past.overLimits >= overLimitsOfAWhole
	}
	return IsTimeout(failure)
}

// prepareRetry records a failure, and says whether to try again and after how long.
// After a 401 it also renews the credentials.
func (c *Client) prepareRetry(
	r request, failure *Error, generation int, past *history,
) (pause time.Duration, again bool) {
	maxOverLimits := c.retry.retries * overLimitsPerRetry
	if r.documents > 0 {
		maxOverLimits = c.retry.retries * bulkOverLimitsPerRetry
	}
	switch {
	case failure.Status == http.StatusUnauthorized && c.auth.renewable && !past.renewed:
		c.auth.renew(generation)
		past.renewed = true
		return 0, true

	case failure.Status == http.StatusTooManyRequests && past.overLimits < maxOverLimits:
		pause = c.retry.wait(min(past.overLimits, 4), failure.retryAfter)
		past.overLimits++
		return pause, true

	case failure.saysNotFound() && past.absences < c.absenceChecks(r, failure):
		pause = c.retry.wait(past.absences, 0)
		past.absences++
		return pause, true

	case failure.passing():
		pause = c.retry.wait(past.failures, failure.retryAfter)
		past.failures++
		past.renewed = false
		return pause, past.failures <= c.retry.retries && !r.once

	default:
		return 0, false
	}
}

// absenceChecks returns how often to ask again before believing "not found".
func (c *Client) absenceChecks(r request, failure *Error) int {
	switch {
	case r.mayBeAbsent && !lacksDatabase(r, failure):
		return 0
	case c.catalog.isNew(r.database):
		return absenceChecksAfterCreate
	default:
		return absenceChecks
	}
}

// lacksDatabase reports whether a request failed for want of its database.
func lacksDatabase(r request, failure *Error) bool {
	return r.database != "" && failure.saysNoDatabase()
}

// conclude returns the error of a request whose last attempt has failed.
func (c *Client) conclude(ctx context.Context, r request, failure *Error) error {
	if failure.saysNotFound() && r.path != "/" {
		return c.confirmNotFound(ctx, r, failure)
	}
	if failure.Code == compilationError {
		failure.Reason = withoutSource(failure.Reason, r.body)
	}
	isValidated := r.private && r.writes() && r.kind != localPrefix
	if isValidated && failure.Code != "" {
		failure.Reason = c.withoutContents(ctx, r.database, failure.Code, failure.Reason)
	}
	return failure
}

// confirmNotFound marks a failure for IsNotFound if it comes from a server's root, and no other node
// knows better. Under a wrong path prefix, CouchDB says "not found" of every database.
func (c *Client) confirmNotFound(ctx context.Context, r request, failure *Error) error {
	if !c.catalog.hasSeenDatabases() {
		if err := c.confirmRoot(ctx); err != nil {
			return err
		}
	}
	if lacksDatabase(r, failure) {
		if _, err := c.ConfirmGone(ctx, r.database); err != nil {
			return err
		}
	}
	failure.notFound = true
	return failure
}
