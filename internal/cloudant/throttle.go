package cloudant

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	classHeader = "X-Cloudant-Request-Class"
	// strictestClass is assumed for a kind of request until a reply names its class.
	strictestClass = "query"
	// margin keeps a pace under the limit despite uneven latency.
	margin  = 0.9
	minPace = 2
)

// litePlan is the smallest capacity that an instance can have, by class.
var litePlan = map[string]float64{"read": 20, "lookup": 20, "write": 10, "query": 5}

// throttle paces all of a client's requests together. A server that names
// request classes is metered: each class starts at the Lite plan's rate and
// speeds up until a 429. Any other server is not paced unless it sends a 429.
type throttle struct {
	userLimit *rate.Limiter
	// scout admits one request at a time until a reply shows what kind of server this is.
	scout chan struct{}

	mu       sync.Mutex
	answered bool
	metered  bool
	classes  map[string]string
	lanes    map[string]*lane
}

// lane paces one class.
type lane struct {
	// turn is held by the request that goes next, so that a change of pace applies to all that wait.
	turn     chan struct{}
	pace     float64
	ceiling  float64
	refused  bool
	lastSent time.Time
	slowedAt time.Time
	accepted []time.Time
}

func newThrottle(requestsPerSecond float64) *throttle {
	t := &throttle{userLimit: rate.NewLimiter(rate.Inf, 1), scout: make(chan struct{}, 1), classes: map[string]string{}, lanes: map[string]*lane{}}
	if requestsPerSecond > 0 {
		t.userLimit.SetLimit(rate.Limit(requestsPerSecond))
	}
	return t
}

// admit waits until a request may go. The caller reports the outcome to done.
func (t *throttle) admit(ctx context.Context, kind string) (done func(http.Header, error), err error) {
	if err := acquire(ctx, t.scout); err != nil {
		return nil, err
	}
	t.mu.Lock()
	scouting := !t.answered
	l := t.laneOf(kind)
	t.mu.Unlock()
	if !scouting {
		<-t.scout
	}
	waited, err := t.waitTurn(ctx, l)
	sent := time.Now()
	done = func(header http.Header, failure error) {
		t.observe(kind, header, failure, sent, waited)
		if scouting {
			<-t.scout
		}
	}
	if err != nil {
		done(nil, err)
	}
	return done, err
}

func (t *throttle) waitTurn(ctx context.Context, l *lane) (waited bool, err error) {
	if err := acquire(ctx, l.turn); err != nil {
		return false, err
	}
	defer func() { <-l.turn }()
	t.mu.Lock()
	wait := time.Until(l.lastSent.Add(time.Duration(float64(time.Second) / l.pace)))
	t.mu.Unlock()
	if err := Sleep(ctx, max(wait, t.userLimit.Reserve().Delay())); err != nil {
		return false, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	l.lastSent = time.Now()
	return wait > 0, nil
}

func acquire(ctx context.Context, slot chan struct{}) error {
	select {
	case slot <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *throttle) laneOf(kind string) *lane {
	class := t.classes[kind]
	if class == "" && t.metered {
		class = strictestClass
	}
	if t.lanes[class] == nil {
		l := &lane{turn: make(chan struct{}, 1), pace: math.Inf(1), ceiling: math.Inf(1)}
		if limit, metered := litePlan[class]; metered {
			l.pace = limit * margin
		}
		t.lanes[class] = l
	}
	return t.lanes[class]
}

func (t *throttle) observe(kind string, header http.Header, err error, sent time.Time, waited bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if header == nil {
		return
	}
	var refusal *Error
	if !errors.As(err, &refusal) || refusal.Status != http.StatusTooManyRequests {
		refusal = &Error{}
	}
	t.answered = true
	if class := cmp.Or(header.Get(classHeader), refusal.class); class != "" {
		t.metered, t.classes[kind] = true, class
	}
	l := t.laneOf(kind)
	if sent.After(l.lastSent) {
		l.lastSent = sent
	}
	l.accepted = slices.DeleteFunc(l.accepted, func(at time.Time) bool { return time.Since(at) > time.Second })
	if refusal.Status == 0 {
		l.accepted = append(l.accepted, sent)
		l.speedUp(waited)
	} else if sent.After(l.slowedAt) { // requests already on their way say nothing of the new pace
		l.slowDown(refusal.rate)
	}
}

// speedUp acts only when the pace is what holds requests back. It adds about a
// third each second until the first 429, and a twentieth after it.
func (l *lane) speedUp(waited bool) {
	step := 0.3
	if l.refused {
		step = 0.05
	}
	if waited {
		l.pace = min(l.pace+step, l.ceiling)
	}
}

func (l *lane) slowDown(statedLimit float64) {
	pace := 0.8 * min(l.pace, max(float64(len(l.accepted)), litePlan[strictestClass]))
	if statedLimit > 0 {
		l.ceiling = statedLimit * margin
		// At or under the ceiling, a refusal means that the application needs the capacity too.
		if pace = 0.8 * l.pace; l.pace > l.ceiling {
			pace = l.ceiling
		}
	}
	l.pace = min(max(pace, minPace), l.ceiling)
	l.refused, l.slowedAt = true, time.Now()
	l.lastSent = l.slowedAt
}
