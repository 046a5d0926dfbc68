package cloudant

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

// These tests run on a fake clock, so their times are the same on any machine.

// distant is a transport that is about 120 ms from a meter.
type distant struct {
	meter *testenv.Meter
	sent  atomic.Int64
}

func (d *distant) RoundTrip(r *http.Request) (*http.Response, error) {
	time.Sleep(time.Duration(50+d.sent.Add(1)*7919%31) * time.Millisecond)
	reply := httptest.NewRecorder()
	d.meter.Layer(reply, r, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		documents := bytes.Count(body, []byte("{}"))
		time.Sleep(time.Duration(documents) * 200 * time.Microsecond)
		_, _ = w.Write([]byte("[]"))
	}))
	time.Sleep(60 * time.Millisecond)
	return respond(reply.Code, reply.Body.String(), classHeader, reply.Header().Get(classHeader))(r)
}

// keepWriting writes batches as the data mover does.
func keepWriting(t *testing.T, meter *testenv.Meter) {
	c, _ := mocked(t)
	c.http.Transport = &distant{meter: meter}
	c.throttle.observe(admission{kind: "PUT database"}, http.Header{classHeader: {"write"}}, nil)
	var writers sync.WaitGroup
	t.Cleanup(writers.Wait)
	for range 16 {
		writers.Go(func() {
			var err error
			for err == nil {
				batch := slices.Repeat([][]byte{[]byte("{}")}, min(c.WriteBatch(), 500))
				err = cmp.Or(c.PutRevisions(t.Context(), "db", batch, true), t.Context().Err())
			}
			if t.Context().Err() == nil {
				t.Error(err)
			}
		})
	}
}

func fewGot429(t *testing.T, meter *testenv.Meter) {
	t.Helper()
	total, denied := meter.Counts()
	between(t, denied, 1, total/10)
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
		meter := testenv.StandardBlocks(2000)
		keepWriting(t, meter)
		written := meter.ShareOver("write", time.Second) * float64(meter.Limits["write"])
		between(t, written, 4000, 100_000)
	})
}

func TestThePaceReachesTheAllowance(t *testing.T) {
	underEachPlan(t, func(t *testing.T, meter *testenv.Meter) {
		keepWriting(t, meter)
		time.Sleep(10 * time.Second)
		between(t, meter.ShareOver("write", 5*time.Second), 0.9, 1)
		between(t, meter.ShareOver("write", 20*time.Second), 0.9, 1)
		fewGot429(t, meter)
	})
}

func TestThePaceLeavesTheApplicationItsHalf(t *testing.T) {
	underEachPlan(t, func(t *testing.T, meter *testenv.Meter) {
		stop := meter.StartApplication("write")
		time.Sleep(time.Second)
		keepWriting(t, meter)
		between(t, meter.ShareOver("write", 60*time.Second), 0.3, 0.55)
		between(t, stop(), 0, 0.05)
		fewGot429(t, meter)
	})
}

func TestThePaceGivesWayToAnApplicationThatStartsLater(t *testing.T) {
	underEachPlan(t, func(t *testing.T, meter *testenv.Meter) {
		keepWriting(t, meter)
		time.Sleep(20 * time.Second)
		stop := meter.StartApplication("write")
		between(t, meter.ShareOver("write", 60*time.Second), 0.3, 0.55)
		between(t, stop(), 0, 0.05)
	})
}
