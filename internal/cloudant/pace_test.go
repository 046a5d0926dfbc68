package cloudant

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/wait"
)

// These tests run on a fake clock, so their times are the same on any machine.

// distant is a transport that is about 120 ms from a meter, and counts the documents that pass it.
type distant struct {
	meter  *testenv.Meter
	sent   atomic.Int64
	denied atomic.Int64
	stored atomic.Int64
}

func (d *distant) RoundTrip(r *http.Request) (*http.Response, error) {
	time.Sleep(time.Duration(50+d.sent.Add(1)*7919%31) * time.Millisecond)
	reply := httptest.NewRecorder()
	d.meter.Layer(reply, r, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		documents := bytes.Count(body, []byte("{}"))
		d.stored.Add(int64(documents))
		time.Sleep(time.Duration(documents) * 200 * time.Microsecond)
		_, _ = w.Write([]byte("[]"))
	}))
	if reply.Code == http.StatusTooManyRequests {
		d.denied.Add(1)
	}
	time.Sleep(60 * time.Millisecond)
	return respond(reply.Code, reply.Body.String(), classHeader, reply.Header().Get(classHeader))(r)
}

// during runs work side by side until the test ends.
func during(t *testing.T, workers int, work func(context.Context)) {
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	for range workers {
		running.Go(func() {
			for t.Context().Err() == nil {
				work(t.Context())
			}
		})
	}
}

// keepWriting writes batches as the data mover does.
func keepWriting(t *testing.T, meter *testenv.Meter) *distant {
	c, _ := mocked(t)
	server := &distant{meter: meter}
	c.http.Transport = server
	c.throttle.observe(admission{kind: "PUT database"}, http.Header{classHeader: {"write"}}, nil)
	during(t, 16, func(ctx context.Context) {
		batch := slices.Repeat([][]byte{[]byte("{}")}, min(c.WriteBatch(), 500))
		if err := c.PutRevisions(ctx, "db", batch, true); err != nil && ctx.Err() == nil {
			t.Error(err)
		}
	})
	return server
}

// shareOver returns how much of the allowance is used from now on, for some time.
func (d *distant) shareOver(span time.Duration) float64 {
	before := d.stored.Load()
	time.Sleep(span)
	return float64(d.stored.Load()-before) / span.Seconds() / float64(d.meter.Limits["write"])
}

// startApplication writes single documents at half the allowance, at uneven times. It returns the share that gets 429.
func startApplication(t *testing.T, meter *testenv.Meter) (denied func() float64) {
	var sent, turnedAway atomic.Int64
	random := rand.New(rand.NewPCG(1, 2))
	meanPause := 2 * time.Second / time.Duration(meter.Limits["write"])
	during(t, 1, func(ctx context.Context) {
		_ = wait.Sleep(ctx, time.Duration(random.Int64N(int64(2*meanPause))))
		reply := httptest.NewRecorder()
		meter.Layer(reply, httptest.NewRequestWithContext(ctx, http.MethodPut, "/db/a", nil), http.NotFoundHandler())
		sent.Add(1)
		if reply.Code == http.StatusTooManyRequests {
			turnedAway.Add(1)
		}
	})
	return func() float64 { return float64(turnedAway.Load()) / float64(sent.Load()) }
}

func underEachPlan(t *testing.T, test func(*testing.T, *testenv.Meter)) {
	for _, blocks := range []int{1, 3, 20} {
		for _, meter := range []*testenv.Meter{testenv.StandardBlocks(blocks), testenv.StandardBlocks(blocks).WithDebt()} {
			name := fmt.Sprintf("%d blocks, debt %t", blocks, meter.CarriesDebt)
			runOnFakeClock(t, name, func(t *testing.T) { test(t, meter) })
		}
	}
}

func TestBatchesReachFullSizeWithinASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := keepWriting(t, testenv.StandardBlocks(1000))
		time.Sleep(time.Second)
		between(t, server.stored.Load(), 4000, 50_000)
	})
}

func TestThePaceReachesTheAllowance(t *testing.T) {
	underEachPlan(t, func(t *testing.T, meter *testenv.Meter) {
		server := keepWriting(t, meter)
		time.Sleep(10 * time.Second)
		between(t, server.shareOver(5*time.Second), 0.9, 1)
		between(t, server.shareOver(20*time.Second), 0.9, 1)
		between(t, server.denied.Load(), 1, server.sent.Load()/10)
	})
}

func TestThePaceLeavesTheApplicationItsHalf(t *testing.T) {
	underEachPlan(t, func(t *testing.T, meter *testenv.Meter) {
		denied := startApplication(t, meter)
		time.Sleep(time.Second)
		server := keepWriting(t, meter)
		between(t, server.shareOver(30 * time.Second), 0.35, 0.55)
		between(t, denied(), 0, 0.05)
		between(t, server.denied.Load(), 1, server.sent.Load()/10)
	})
}

func TestThePaceGivesWayToAnApplicationThatStartsLater(t *testing.T) {
	underEachPlan(t, func(t *testing.T, meter *testenv.Meter) {
		server := keepWriting(t, meter)
		time.Sleep(20 * time.Second)
		denied := startApplication(t, meter)
		between(t, server.shareOver(60 * time.Second), 0.35, 0.55)
		between(t, denied(), 0, 0.05)
	})
}
