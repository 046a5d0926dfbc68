package cloudant

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-cloudant/internal/testenv"
)

// metered is a transport that takes every bulk write that a meter lets through.
type metered struct {
	meter *testenv.Meter
	// edit changes each reply.
	edit   func(*httptest.ResponseRecorder)
	stored chan int
	sent   *atomic.Int64
}

func (m metered) RoundTrip(r *http.Request) (*http.Response, error) {
	// Requests do not arrive as evenly as they left.
	time.Sleep(time.Duration(m.sent.Add(1)*7919%61) * time.Millisecond)
	reply := httptest.NewRecorder()
	m.meter.Layer(reply, r, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body bytes.Buffer
		_, _ = body.ReadFrom(r.Body)
		m.stored <- strings.Count(body.String(), "{}")
		_, _ = w.Write([]byte("[]"))
	}))
	time.Sleep(40 * time.Millisecond)
	m.edit(reply)
	if reply.Code == http.StatusTooManyRequests {
		return respond(reply.Code, reply.Body.String())(r)
	}
	return respond(reply.Code, reply.Body.String(), classHeader, reply.Header().Get(classHeader))(r)
}

// loadUnder writes 3,000 documents as a restore does, and returns the share of the allowance that it used.
func loadUnder(t *testing.T, meter *testenv.Meter, edit func(*httptest.ResponseRecorder), prepare func(*Client)) float64 {
	t.Helper()
	const documents = 3000
	c, _ := mocked(t)
	server := metered{meter: meter, edit: edit, stored: make(chan int, documents), sent: &atomic.Int64{}}
	c.http.Transport = server
	prepare(c)

	start := time.Now()
	var workers errgroup.Group
	for batch := range slices.Chunk(slices.Repeat([][]byte{[]byte("{}")}, documents), 600) {
		workers.Go(func() error { return c.PutRevisions(t.Context(), "db", batch, true) })
	}
	check(t, workers.Wait())
	close(server.stored)
	stored := 0
	for count := range server.stored {
		stored += count
	}
	equal(t, stored, documents)
	return documents / time.Since(start).Seconds() / float64(meter.Limits["write"])
}

func TestBulkWritesUseTheAllowanceUnderBothReadings(t *testing.T) {
	for _, meter := range []*testenv.Meter{
		testenv.LitePlan(),
		testenv.LitePlan().WithDebt(),
		testenv.StandardBlock(),
		testenv.StandardBlock().WithDebt(),
	} {
		runOnFakeClock(t, fmt.Sprint(meter.Limits["write"], meter.CarriesDebt), func(t *testing.T) {
			share := loadUnder(t, meter, func(*httptest.ResponseRecorder) {}, func(c *Client) {
				c.throttle.observe(admission{kind: "PUT database"}, http.Header{classHeader: {"write"}}, nil)
			})
			between(t, share, 0.9, 1)
			total, denied := meter.Counts()
			between(t, denied, 0, total/10)
		})
	}
}

func TestBulkWritesGiveWayToTheApplication(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		meter := testenv.StandardBlock()
		var sent, refused int
		done := make(chan bool)
		go func() {
			for {
				select {
				case <-done:
					return
				case <-time.After(time.Second / 20):
				}
				reply := httptest.NewRecorder()
				meter.Layer(reply, httptest.NewRequestWithContext(t.Context(), http.MethodPut, "/db/a", nil), http.NotFoundHandler())
				sent++
				if reply.Code == http.StatusTooManyRequests {
					refused++
				}
			}
		}()
		share := loadUnder(t, meter, func(*httptest.ResponseRecorder) {}, func(c *Client) {
			c.throttle.observe(admission{kind: "PUT database"}, http.Header{classHeader: {"write"}}, nil)
		})
		done <- true
		between(t, share, 0.45, 0.65)
		between(t, refused, 0, sent/10)
	})
}

func TestARefusedBatchIsCutToTheAllowance(t *testing.T) {
	for name, edit := range map[string]func(*httptest.ResponseRecorder){
		"only a 429 tells the limit": func(reply *httptest.ResponseRecorder) { reply.Header().Del(classHeader) },
		"nothing tells it": func(reply *httptest.ResponseRecorder) {
			reply.Header().Del(classHeader)
			if reply.Code == http.StatusTooManyRequests {
				reply.Body = bytes.NewBufferString(`{"error":"too_many_requests"}`)
			}
		},
	} {
		for _, meter := range []*testenv.Meter{testenv.StandardBlock(), testenv.StandardBlock().WithDebt()} {
			runOnFakeClock(t, fmt.Sprint(name, meter.CarriesDebt), func(t *testing.T) {
				between(t, loadUnder(t, meter, edit, func(*Client) {}), 0.4, 1.1)
			})
		}
	}
}

func TestADivisiblePageIsNotRepeatedAfterATimeout(t *testing.T) {
	timedOut := respond(504, "Gateway Timeout")
	for name, test := range map[string]struct {
		reply    responder
		query    ChangesQuery
		requests int
		divide   bool
	}{
		"timeout":      {timedOut, ChangesQuery{Divisible: true}, 1, true},
		"indivisible":  {timedOut, ChangesQuery{}, 1 + defaultRetries, false},
		"refused":      {tooMany, ChangesQuery{Divisible: true, IncludeDocs: true}, 1 + overLimitsOfAWhole, true},
		"other faults": {busy, ChangesQuery{Divisible: true}, 1 + defaultRetries, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, server := mocked(t, test.reply)
				_, err := c.Changes(t.Context(), "db", test.query)
				equal(t, errors.Is(err, ErrTooMuchAtOnce), test.divide)
				equal(t, len(server.lines()), test.requests)
			})
		})
	}
}
