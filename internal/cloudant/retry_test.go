package cloudant

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-cloudant/internal/jsonvalue"
)

func TestHowOftenARequestIsSent(t *testing.T) {
	twoRetries := properties{"MAX_RETRIES": "2"}
	for _, test := range []struct {
		name     string
		settings properties
		script   []responder
		sent     int
		succeeds bool
	}{
		{name: "faults that pass", script: []responder{busy, dropped, tooMany, succeeded}, sent: 4, succeeds: true},
		{name: "a fault that stays", script: []responder{busy}, sent: 6},
		{name: "0 is the default", settings: properties{"MAX_RETRIES": "0"}, script: []responder{busy}, sent: 6},
		{name: "fewer retries", settings: twoRetries, script: []responder{busy}, sent: 3},
		{name: "429 gets more", settings: twoRetries, script: []responder{tooMany}, sent: 3 + 2*overLimitsPerRetry},
		{name: "retries off", settings: noRetries, script: []responder{tooMany}, sent: 1},
		{name: "a conflict", script: []responder{conflict}, sent: 1},
		{name: "401 with a password", script: []responder{expired}, sent: 1},
		{name: "absent for a moment", script: []responder{missing, missing, succeeded}, sent: 3, succeeds: true},
		{name: "no reply in time", script: []responder{hang, succeeded}, sent: 2, succeeds: true},
	} {
		runOnFakeClock(t, test.name, func(t *testing.T) {
			c, server := mockedWith(t, test.settings, test.script...)
			equal(t, get(t, c) == nil, test.succeeds)
			equal(t, len(server.lines()), test.sent)
		})
	}
}

func TestWaitsDoubleUpToTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, server := mockedWith(t, properties{"MAX_RETRIES": "70", "RETRY_INTERVAL": "1"}, busy)
		errorHas(t, get(t, c), "HTTP 503")
		sent := server.requests()
		equal(t, len(sent), 71)
		typical := firstWait
		for i := 1; i < len(sent); i++ {
			between(t, sent[i].at.Sub(sent[i-1].at), typical/2, typical*3/2)
			typical = min(2*typical, time.Second)
		}
	})
}

func TestRetryAfterIsObeyedUpToAMinute(t *testing.T) {
	for asked, want := range map[string]time.Duration{"7": 7 * time.Second, "3600": time.Minute} {
		runOnFakeClock(t, asked, func(t *testing.T) {
			c, _ := mocked(t, respond(429, "", "Retry-After", asked), succeeded)
			start := time.Now()
			check(t, get(t, c))
			between(t, time.Since(start), want, want+2*firstWait)
		})
	}
}

func TestAProbeIsNotRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, server := mocked(t, hang)
		start := time.Now()
		err := c.Query(t.Context(), Probe{Database: "db", DesignDocument: "d", Index: "v"})
		equal(t, IsTimeout(err), true)
		equal(t, time.Since(start), globalProbeTimeout)
		equal(t, len(server.lines()), 1)
	})
}

func TestANewDatabaseGetsLongerToAppear(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, server := mocked(t, welcome, oneNode, succeeded, missing)
		_, err := c.Server(t.Context())
		check(t, err)
		check(t, c.CreateDatabase(t.Context(), "new", Layout{}))

		for name, checks := range map[string]int{"new": absenceChecksAfterCreate, "old": absenceChecks} {
			before := len(server.lines())
			_, err := c.Database(t.Context(), name)
			equal(t, IsNotFound(err), true)
			equal(t, len(server.lines())-before, 1+checks)
		}
	})
}

func TestAWriteWhoseReplyIsLost(t *testing.T) {
	const put, look = "PUT /db/a", "GET /db/a"
	ours := respond(200, `{"_id":"a","_rev":"1-ours","n":1}`)
	theirs := respond(200, `{"_id":"a","_rev":"1-theirs","n":2}`)
	for _, test := range []struct {
		name   string
		script []responder
		sent   []string
		rev    string
	}{
		{"it landed", []responder{dropped, ours}, []string{put, look}, "1-ours"},
		{"not landed", []responder{dropped, missing, welcome, succeeded}, []string{put, look, "GET /", put}, "1-a"},
		{"it lands late", []responder{dropped, theirs, conflict, ours}, []string{put, look, put, look}, "1-ours"},
		{"another landed", []responder{dropped, theirs, conflict, theirs}, []string{put, look, put, look}, ""},
		{"the look fails", []responder{dropped, expired, succeeded}, []string{put, look}, ""},
		{"a 429 cannot have landed", []responder{tooMany, succeeded}, []string{put, put}, "1-a"},
	} {
		runOnFakeClock(t, test.name, func(t *testing.T) {
			c, server := mocked(t, test.script...)
			body := jsonvalue.From(map[string]int{"n": 1})
			rev, err := c.PutDocument(t.Context(), Write{Database: "db", ID: "a", Body: body})
			equal(t, rev, test.rev)
			equal(t, err == nil, test.rev != "")
			equal(t, server.lines(), test.sent)
		})
	}
}

func TestTheCheckRunsBeforeEachAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, server := mocked(t, tooMany, busy, succeeded)
		// This would be repeated if it were taken for the deletion's own failure.
		stop := &Error{Status: 503}
		checks := 0
		err := c.DeleteDatabase(t.Context(), "db", func(context.Context) error {
			checks++
			if checks == 3 {
				return stop
			}
			return nil
		})
		equal(t, errors.Is(err, stop), true)
		equal(t, server.lines(), []string{"DELETE /db", "DELETE /db"})
	})
}

func TestTheCheckOfAFirstRequestCanSendRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, server := mocked(t, oneNode, succeeded)
		check(t, c.CreateDatabaseAfter(t.Context(), "db", Layout{}, func(context.Context) error {
			return get(t, c)
		}))
		equal(t, server.lines(), []string{"GET /_membership", "GET /db/_security", "PUT /db"})
	})
}

func TestRetryConflicts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for status, want := range map[int]int{409: conflictTries, 503: 1} {
			tries := 0
			err := RetryConflicts(t.Context(), func() error {
				tries++
				return &Error{Status: status}
			})
			equal(t, hasStatus(err, status), true)
			equal(t, tries, want)
		}
	})
}
