package cloudant

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/wait"
)

// endsWithItsContext fails unless a call that would wait long gives up at its deadline.
func endsWithItsContext(t *testing.T, wait func(context.Context) error) {
	t.Helper()
	const patience = 10 * time.Millisecond
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	start := time.Now()
	if wait(ctx) == nil {
		t.Fatal("the call succeeded")
	}
	equal(t, time.Since(start), patience)
}

type clientCall func(context.Context, *Client) error

func ignoringResult[T any](method func(*Client, context.Context) (T, error)) clientCall {
	return func(ctx context.Context, c *Client) error {
		_, err := method(c, ctx)
		return err
	}
}

func readSecurity(ctx context.Context, c *Client) error {
	_, err := c.Security(ctx, "db")
	return err
}

func readKnownDatabase(ctx context.Context, c *Client) error {
	_, err := c.KnownDatabase(ctx, "db")
	return err
}

func TestWaitingForAnotherCallerEndsWithTheContext(t *testing.T) {
	for _, test := range []struct {
		name     string
		settings properties
		call     clientCall
	}{
		{name: "the server's description", call: ignoringResult((*Client).Server)},
		{name: "the cap", call: ignoringResult((*Client).DatabaseCap)},
		{name: "the listing", call: ignoringResult((*Client).KnownDatabases)},
		{name: "a page of databases", call: readKnownDatabase},
		{name: "a login", settings: sessionSettings, call: readSecurity},
	} {
		runOnFakeClock(t, test.name, func(t *testing.T) {
			c, server := mockedWith(t, test.settings, hang)
			c.throttle.answered = true // or the second caller would wait in the throttle
			go func() { _ = test.call(t.Context(), c) }()
			synctest.Wait()

			endsWithItsContext(t, func(ctx context.Context) error { return test.call(ctx, c) })
			equal(t, len(server.lines()), 1)
		})
	}
}

func TestWaitingInTheThrottleEndsWithTheContext(t *testing.T) {
	for name, test := range map[string]struct {
		reply     responder
		userLimit float64
		ahead     int
	}{
		"behind the first request": {reply: hang, ahead: 1},
		"for the user's limit":     {reply: succeeded, userLimit: 1, ahead: 1},
		"for the pace":             {reply: respond(200, "{}", classHeader, "query"), ahead: 1},
		"behind another's turn":    {reply: respond(200, "{}", classHeader, "query"), ahead: 2},
	} {
		runOnFakeClock(t, name, func(t *testing.T) {
			c, server := mocked(t, test.reply)
			c.throttle = newThrottle(test.userLimit)
			for range test.ahead {
				go func() { _ = get(t, c) }()
			}
			synctest.Wait()

			endsWithItsContext(t, func(ctx context.Context) error { return readSecurity(ctx, c) })
			equal(t, len(server.lines()), 1)
		})
	}
}

func TestARequestEndsWithTheContext(t *testing.T) {
	for name, reply := range map[string]responder{"its reply": hang, "its retry": busy} {
		runOnFakeClock(t, name, func(t *testing.T) {
			c, server := mocked(t, reply, succeeded)
			endsWithItsContext(t, func(ctx context.Context) error { return readSecurity(ctx, c) })
			equal(t, len(server.lines()), 1)
			check(t, get(t, c))
		})
	}
}

func TestRetryConflictsEndsWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		endsWithItsContext(t, func(ctx context.Context) error {
			return RetryConflicts(ctx, func() error { return &Error{Status: 409} })
		})
	})
}

// stalledAuthenticator is a token service that answers once the channel is closed.
type stalledAuthenticator chan struct{}

func (stalledAuthenticator) AuthenticationType() string { return "stalled" }
func (stalledAuthenticator) Validate() error            { return nil }

func (s stalledAuthenticator) Authenticate(r *http.Request) error {
	<-s
	r.Header.Set("Authorization", "Bearer late")
	return nil
}

func TestWaitingForATokenEndsWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stalled := make(stalledAuthenticator)
		var r *http.Request
		endsWithItsContext(t, func(ctx context.Context) (err error) {
			r, err = http.NewRequestWithContext(ctx, http.MethodGet, testURL, nil)
			check(t, err)
			return authenticate(stalled, r)
		})

		close(stalled)
		synctest.Wait()
		equal(t, r.Header.Get("Authorization"), "")
	})
}

func TestLazyLoadsOnceForAllCallers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var value lazy[int]
		loads := 0
		results, err := parallel.Map(t.Context(), make([]int, 3), func(int) (int, error) {
			return value.get(t.Context(), func() (int, error) {
				loads++
				return 7, wait.Sleep(t.Context(), time.Second)
			})
		})
		check(t, err)
		equal(t, results, []int{7, 7, 7})
		equal(t, loads, 1)
	})
}

func TestLazyDoesNotKeepAFailure(t *testing.T) {
	var value lazy[int]
	_, err := value.get(t.Context(), func() (int, error) { return 1, context.Canceled })
	equal(t, errors.Is(err, context.Canceled), true)

	got, err := value.get(t.Context(), func() (int, error) { return 2, nil })
	check(t, err)
	equal(t, got, 2)
}
