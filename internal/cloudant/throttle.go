package cloudant

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"terraform-provider-cloudant/internal/wait"
)

const (
	classHeader = "X-Cloudant-Request-Class"
	// strictestClass is assumed for a kind of request until a reply names its class.
	strictestClass = "query"
)

// litePlan is the smallest capacity that an instance can have, by class.
var litePlan = map[string]float64{
	"read":   20,
	"lookup": 20,
	"write":  10,
	"query":  5,
}

// bulkClasses are as IBM documents them. Many such requests start at once, and must not wait among the queries.
var bulkClasses = map[string]string{
	"POST _bulk_get":  "read",
	"POST _bulk_docs": "write",
}

// throttle paces all of a client's requests together. A server that names
// request classes is metered: each class has a lane, which starts at the Lite
// plan's rate. Any other server is not paced unless it sends a 429.
type throttle struct {
	userLimit *rate.Limiter
	// scout admits one request at a time until a reply shows what kind of server this is.
	scout mutex

	mu       sync.Mutex
	answered bool
	metered  bool
	// classes maps each kind of request to the class that the server gave it, or to "" until it has.
	classes map[string]string
	lanes   map[string]*lane
}

// newThrottle takes the user's own limit on all requests together, or 0 for none.
func newThrottle(requestsPerSecond float64) *throttle {
	limit := rate.Inf
	if requestsPerSecond > 0 {
		limit = rate.Limit(requestsPerSecond)
	}
	return &throttle{
		userLimit: rate.NewLimiter(limit, 1),
		classes:   map[string]string{},
		lanes:     map[string]*lane{},
	}
}

// admission is what the throttle knows of a request that it let go.
type admission struct {
	kind string
	// due is when it was to go. Counting from there, a sleep that ends late does not slow the lane.
	due time.Time
	// documents is as in request.
	documents int
	// wasHeldBack is set if it had to wait for the lane, or carries all that the lane allows.
	wasHeldBack bool
}

// cost is how much of a second's allowance the request takes.
func (a admission) cost() float64 { return float64(max(a.documents, 1)) }

// batchOf returns how many documents the pace of a request's class lets it carry.
func (t *throttle) batchOf(r request) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.laneOf(r.meteredAs()).batch()
}

// cutFor returns how many documents the next request of a kind is to carry.
func (t *throttle) cutFor(r request) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.laneOf(r.meteredAs()).cut()
}

// admit waits until a request may go. The caller reports
// the outcome to done, with a nil header if no reply arrived.
func (t *throttle) admit(
	ctx context.Context, r request,
) (done func(http.Header, error), err error) {
	kind := r.meteredAs()
	if err := t.scout.lock(ctx); err != nil {
		return nil, err
	}
	t.mu.Lock()
	// The requests that before sends would wait for their own scout.
	scouting := !t.answered && r.before == nil
	l := t.laneFor(kind)
	t.mu.Unlock()
	if !scouting {
		t.scout.unlock()
	}

	admitted, err := t.waitIn(ctx, l, admission{kind: kind, documents: r.documents})
	done = func(header http.Header, failure error) {
		if header != nil {
			t.observe(admitted, header, failure)
		}
		if scouting {
			t.scout.unlock()
		}
	}
	if err != nil {
		done(nil, err)
		return nil, err
	}
	return done, nil
}

// waitIn waits for the lane's pace, and then for the user's limit.
func (t *throttle) waitIn(ctx context.Context, l *lane, admitted admission) (admission, error) {
	if err := l.queue.lock(ctx); err != nil {
		return admitted, err
	}
	defer l.queue.unlock()

	t.mu.Lock()
	batch := l.batch()
	admitted.due = time.Now()
	admitted.wasHeldBack = admitted.documents >= batch
	if due := l.dueAt(admitted); l.paces(admitted) && due.After(admitted.due) {
		admitted.due = due
		admitted.wasHeldBack = true
	}
	t.mu.Unlock()
	// The pace may have fallen since the batch was cut.
	if admitted.documents > 2*batch {
		return admitted, errBatchTooLarge
	}
	if delay := t.userLimit.Reserve().Delay(); delay > max(time.Until(admitted.due), 0) {
		admitted.due = time.Now().Add(delay)
	}
	if err := wait.Sleep(ctx, time.Until(admitted.due)); err != nil {
		return admitted, err
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	l.recordSending(admitted)
	return admitted, nil
}

// laneFor returns the lane in which a request waits. The first of its kind
// waits in none, since its reply tells its class. The caller holds mu.
func (t *throttle) laneFor(kind string) *lane {
	if _, wasSent := t.classes[kind]; !wasSent && t.metered {
		t.classes[kind] = ""
		return newLane(0)
	}
	return t.laneOf(kind)
}

// laneOf returns the lane for a kind of request, opening it if need be. The caller holds mu.
func (t *throttle) laneOf(kind string) *lane {
	class := t.classes[kind]
	if class == "" && t.metered {
		class = cmp.Or(bulkClasses[kind], strictestClass)
	}
	if t.lanes[class] == nil {
		t.lanes[class] = newLane(litePlan[class])
	}
	return t.lanes[class]
}

// observe learns a request's class from its reply, and adjusts that class's pace.
func (t *throttle) observe(admitted admission, header http.Header, err error) {
	failure, failed := errors.AsType[*Error](err)
	isOverLimit := failed && failure.Status == http.StatusTooManyRequests
	class := header.Get(classHeader)
	if isOverLimit {
		class = cmp.Or(class, failure.class)
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	t.answered = true
	if class != "" {
		t.metered = true
		t.classes[admitted.kind] = class
	}

	l := t.laneOf(admitted.kind)
	l.recordSending(admitted) // it may have gone by another lane
	if isOverLimit {
		l.recordOverLimit(admitted, failure.rate)
	} else {
		l.recordAcceptance(admitted)
	}
}
