package cloudant

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-cloudant/internal/parallel"
)

// meter refuses reads past a limit in any second, as Cloudant does.
type meter struct {
	limit int
	// silent keeps the class and the limit out of the replies.
	silent bool

	mu       sync.Mutex
	accepted []time.Time
	refused  int
}

func (m *meter) respond(r *http.Request) (*http.Response, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.accepted = slices.DeleteFunc(m.accepted, func(at time.Time) bool { return time.Since(at) >= time.Second })
	if len(m.accepted) < m.limit {
		m.accepted = append(m.accepted, time.Now())
		if m.silent {
			return succeeded(r)
		}
		return respond(200, "{}", classHeader, "read")(r)
	}
	m.refused++
	if m.silent {
		return tooMany(r)
	}
	return respond(429, fmt.Sprintf(`{"error":"too_many_requests","class":"read","rate":%d}`, m.limit))(r)
}

// timeReads sends reads in parallel, and returns how long they took.
func timeReads(t *testing.T, c *Client, count int) time.Duration {
	t.Helper()
	start := time.Now()
	check(t, parallel.Each(t.Context(), make([]int, count), func(int) error { return get(t, c) }))
	return time.Since(start)
}

func TestAnUnmeteredServerIsNotPaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := mocked(t, delayed(time.Second, succeeded))
		// The first request goes alone, to learn whether the server is metered.
		equal(t, timeReads(t, c, 1+2*parallel.Limit), 3*time.Second)
	})
}

func TestTheUsersLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := mocked(t, succeeded)
		c.throttle = newThrottle(4)
		equal(t, timeReads(t, c, 21).Round(time.Millisecond), 5*time.Second)
	})
}

func TestThePaceSettlesNearTheLimit(t *testing.T) {
	for _, limit := range []int{5, 20, 50} {
		runOnFakeClock(t, fmt.Sprint(limit), func(t *testing.T) {
			server := &meter{limit: limit}
			c, _ := mocked(t, delayed(5*time.Millisecond, server.respond))
			count := 12 * limit
			pace := float64(count) / timeReads(t, c, count).Seconds()
			between(t, pace/float64(limit), 0.7, 1.1)
			between(t, server.refused, 0, 4)
		})
	}
}

func TestA429PacesAServerThatStatesNoLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &meter{limit: 20, silent: true}
		c, _ := mocked(t, delayed(5*time.Millisecond, server.respond))
		timeReads(t, c, 240)
		between(t, server.refused, 1, 40)
	})
}

func TestEachClassHasItsOwnPace(t *testing.T) {
	throttle := newThrottle(0)
	throttle.observe(admission{kind: "a"}, http.Header{classHeader: {"read"}}, nil)
	throttle.observe(admission{kind: "b"}, http.Header{classHeader: {"write"}}, nil)
	equal(t, throttle.laneOf("a").pace, 20*margin)
	equal(t, throttle.laneOf("b").pace, 10*margin)
	equal(t, throttle.laneOf("not seen yet").pace, 5*margin)
}

func TestALaneSpeedsUpOnlyIfItHeldARequestBack(t *testing.T) {
	l := newLane(10)
	start := l.pace
	l.recordAcceptance(admission{due: time.Now()})
	equal(t, l.pace, start)
	l.recordAcceptance(admission{due: time.Now(), wasHeldBack: true})
	equal(t, l.pace, start+searchStep)
}

func TestALaneGoesOnWithWhatTheServerTook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLane(10)
		early := admission{due: time.Now(), documents: 20}
		time.Sleep(time.Millisecond)
		l.recordAcceptance(early)
		l.recordOverLimit(early, 50)
		equal(t, l.pace, 20)

		// These were on their way already.
		l.recordOverLimit(early, 50)
		l.recordAcceptance(early)
		equal(t, l.pace, 40)

		l.recordOverLimit(admission{due: time.Now()}, 50)
		equal(t, math.Round(10*l.pace), 328)
		time.Sleep(2 * loneAfter)
		l.recordOverLimit(admission{due: time.Now()}, 50)
		equal(t, math.Round(10*l.pace), 321)
		for range 100 {
			l.recordOverLimit(admission{due: time.Now()}, 50)
		}
		equal(t, l.pace, minPace)
	})
}
