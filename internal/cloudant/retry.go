package cloudant

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

const (
	firstWait = 100 * time.Millisecond
	// A 429 is no fault, and the throttle slows down after it, so it gets more tries.
	refusalsPerRetry = 8
	// A cluster can answer "not found" for a moment after a write.
	absenceChecks            = 2
	absenceChecksAfterCreate = 5
)

// do sends a request until it succeeds or cannot. decode is given each
// successful reply, and is not called if a lost write turns out to have landed.
func (c *Client) do(ctx context.Context, r request, decode func([]byte) error) error {
	if r.writes() {
		defer c.catalog.written(r.database)
	}
	var failures, refusals, absences int
	var renewed, uncertain bool
	for {
		generation, err := c.attempt(ctx, r, decode)
		var failure *Error
		if !errors.As(err, &failure) || ctx.Err() != nil {
			return err
		}
		var wait time.Duration
		again := true
		switch {
		case failure.Status == http.StatusUnauthorized && c.auth.renewable && !renewed:
			renewed = true
			c.auth.renew(generation)
		case failure.Status == http.StatusTooManyRequests && refusals < c.retry.retries*refusalsPerRetry:
			wait = c.retry.wait(min(refusals, 4), failure.retryAfter)
			refusals++
		case failure.isNotFound() && absences < c.absenceChecks(r):
			wait = c.retry.wait(absences, 0)
			absences++
		case failure.passing():
			uncertain, renewed = true, false
			again = failures < c.retry.retries && !r.once
			wait = c.retry.wait(failures, failure.retryAfter)
			failures++
		default:
			again = false
		}
		if again {
			tflog.Debug(ctx, "Repeating a request after "+wait.String()+": "+failure.Summary())
			if Sleep(ctx, wait) != nil {
				return err
			}
		}
		if uncertain && r.landed != nil {
			landed, lookErr := r.landed(ctx)
			if landed {
				return nil
			}
			// Without a look, repeating the write could do it twice.
			again = again && lookErr == nil
		}
		if !again {
			return c.vouch(ctx, r, failure)
		}
	}
}

func (c *Client) absenceChecks(r request) int {
	switch {
	case r.mayBeAbsent:
		return 0
	case c.catalog.isNew(r.database):
		return absenceChecksAfterCreate
	default:
		return absenceChecks
	}
}

// vouch lets "not found" stand only if the URL is a server's root. Under a
// wrong path prefix, CouchDB says the same of every database.
func (c *Client) vouch(ctx context.Context, r request, failure *Error) error {
	if !failure.isNotFound() || r.path == "/" {
		return failure
	}
	if !c.catalog.hasSeenDatabases() {
		if _, err := c.Server(ctx); err != nil {
			return err
		}
	}
	failure.notFound = true
	return failure
}

// wait doubles with each try, and is jittered so that parallel requests part ways.
func (p retryPolicy) wait(tries int, asked time.Duration) time.Duration {
	ceiling := min(firstWait<<min(tries, 10), p.maxWait)
	return min(asked, time.Minute) + ceiling/2 + rand.N(ceiling) //nolint:gosec // jitter is no secret
}

// Sleep waits, unless the context ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
