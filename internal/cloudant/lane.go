package cloudant

import (
	"math"
	"slices"
	"time"
)

// A lane finds its pace in two phases.
//
// Until the first 429 it searches. Single requests speed up from the Lite plan's rate. Bulk requests do not
// wait at all, but each carries only a part of what the server has taken in one second. So they reach
// full size within a few round trips, and the one that passes the limit passes it by little.
//
// From then on it is paced. It starts with what the server took in the second before the 429, which is what the
// application leaves. Each further 429 takes a little off, and the longer none comes, the faster the pace grows.

const (
	// margin keeps the pace under a stated limit despite uneven latency.
	margin  = 0.96
	minPace = 2

	// While a lane searches, each single request that had to wait adds searchStep, which makes about a third each second.
	searchStep = 0.3
	// searchBatches is how many bulk requests carry as much as the server has taken in a second.
	searchBatches = 3

	// firstRest lets the second pass whose allowance the search has spent, and what it has overdrawn.
	firstRest = 1500 * time.Millisecond
	// pacedBatches cuts a second's allowance into requests. Cloudant counts over a sliding
	// second, so larger ones would fill it unevenly, and leave no gaps for the application.
	pacedBatches = 30
	// One batch in probeEvery has a single document; cut says why.
	probeEvery = 3
	// A 429 that comes alone is mostly uneven latency. Several in a row mean that the application needs the capacity.
	loneAfter    = 2500 * time.Millisecond
	loneSlowdown = 0.98
	slowdown     = 0.82
	// boldAfter is how long after a 429 the pace more than doubles each second. Before, it grows with the square of the time.
	boldAfter = 35 * time.Second
)

// lane paces one class of request. The throttle's mutex guards all but queue.
type lane struct {
	// queue is held by the request that goes next, so that a change of pace applies to all that wait.
	queue mutex

	// pace and its ceiling are per second, in requests, or in documents for bulk ones.
	pace    float64
	ceiling float64
	// lastDue is the time of the last request that was paced.
	lastDue time.Time
	// cuts counts the batches.
	cuts int
	// proven is what the server is known to take in a second. The search goes by it.
	proven float64
	// accepted holds the requests of the last second of the search.
	accepted []admission
	// pacedSince is the time of the first 429, and slowedAt that of the latest. Both are zero during the search.
	pacedSince time.Time
	slowedAt   time.Time
}

// newLane starts just under a limit, or at full speed if that is 0.
func newLane(limit float64) *lane {
	l := &lane{pace: math.Inf(1), ceiling: math.Inf(1), proven: math.Inf(1)}
	if limit > 0 {
		l.pace = limit * margin
		l.proven = 0
	}
	return l
}

func (l *lane) isSearching() bool { return l.pacedSince.IsZero() }

// paces reports whether a request has to wait for its time.
func (l *lane) paces(admitted admission) bool { return !l.isSearching() || admitted.documents == 0 }

// batch returns how many documents one request may carry.
func (l *lane) batch() int {
	if l.isSearching() {
		return wholeDocuments(l.proven / searchBatches)
	}
	return wholeDocuments(l.pace / pacedBatches)
}

// cut returns how many documents the next request carries. Now and then that is one, which so follows
// close on a full batch. If the server lets batches overdraw, only such a request meets the 429s that the application gets.
func (l *lane) cut() int {
	l.cuts++
	if !l.isSearching() && l.cuts%probeEvery == 0 {
		return 1
	}
	return l.batch()
}

// dueAt returns when a request may go: once its own share of a second has passed since the one before.
func (l *lane) dueAt(admitted admission) time.Time {
	return l.lastDue.Add(time.Duration(float64(time.Second) * admitted.cost() / l.pace))
}

func (l *lane) recordSending(admitted admission) {
	if l.paces(admitted) && admitted.due.After(l.lastDue) {
		l.lastDue = admitted.due
	}
}

// recordAcceptance speeds up, if the pace is what holds requests back.
func (l *lane) recordAcceptance(admitted admission) {
	switch {
	case l.isSearching():
		l.search(admitted)
	case admitted.due.Before(l.pacedSince):
		l.pace += admitted.cost() // it belongs to the second before the 429
	case admitted.wasHeldBack:
		calm := min(time.Since(l.slowedAt).Seconds()/boldAfter.Seconds(), 1)
		l.pace += calm * calm * admitted.cost()
	}
	l.pace = min(l.pace, l.ceiling)
}

func (l *lane) search(admitted admission) {
	l.accepted = append(l.accepted, admitted)
	l.proven = max(l.proven, l.acceptedInASecond())
	l.pace = max(l.pace, l.proven)
	switch {
	case !admitted.wasHeldBack:
	case admitted.documents == 0:
		l.pace += searchStep
	default:
		// However slow the replies, the next batch is larger.
		l.proven = max(l.proven, searchBatches*(1.5*admitted.cost()+0.5))
	}
}

// recordOverLimit slows down after a 429. The limit is 0 unless the reply stated one.
func (l *lane) recordOverLimit(admitted admission, statedLimit float64) {
	if statedLimit > 0 {
		l.ceiling = statedLimit * margin
	}
	now := time.Now()
	switch {
	case l.isSearching():
		l.pace = l.acceptedInASecond()
		l.pacedSince = now
		l.lastDue = now.Add(firstRest)
	case admitted.due.Before(l.pacedSince):
		return // it was on its way already, and says nothing of the new pace
	case now.Sub(l.slowedAt) > loneAfter:
		l.pace *= loneSlowdown
	default:
		l.pace *= slowdown
	}
	l.pace = min(max(l.pace, minPace), l.ceiling)
	l.slowedAt = now
}

// acceptedInASecond returns the cost of the last request that was accepted, and of those in the second before it.
func (l *lane) acceptedInASecond() float64 {
	if len(l.accepted) == 0 {
		return 0
	}
	last := l.accepted[len(l.accepted)-1]
	l.accepted = slices.DeleteFunc(l.accepted, func(earlier admission) bool {
		return last.due.Sub(earlier.due) >= time.Second
	})
	var total float64
	for _, admitted := range l.accepted {
		total += admitted.cost()
	}
	return total
}
