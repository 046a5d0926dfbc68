package cloudant

import (
	"math"
	"slices"
	"time"
)

const (
	// margin keeps a pace under the limit despite uneven latency.
	margin  = 0.9
	minPace = 2
	// slowdown is the share of its pace that a lane keeps after a 429.
	slowdown = 0.8
	// Each request that had to wait adds a step to the pace, which so
	// grows by about a third each second until the first 429, and a twentieth after it.
	boldStep    = 0.3
	carefulStep = 0.05

	// Bulk work lasts for hours and goes at an even pace, so it keeps
	// closer to the limit, gives way in smaller steps, and finds the limit sooner.
	bulkMargin   = 0.98
	bulkSlowdown = 0.9
	bulkBoldStep = 1
	// Near the ceiling a 429 is mostly uneven latency, and the pace moves in fine steps.
	nearCeiling  = 0.9
	fineSlowdown = 0.98
	fineStep     = 0.005
)

// temper is how a lane reacts to the outcome of a request.
type temper struct {
	margin      float64
	slowdown    float64
	boldStep    float64
	carefulStep float64
	// settling is how long after a change of pace a 429 is put down to the old one.
	settling time.Duration
}

func (l *lane) temperFor(admitted admission) temper {
	if admitted.documents == 0 {
		return temper{
			margin:      margin,
			slowdown:    slowdown,
			boldStep:    boldStep,
			carefulStep: carefulStep,
		}
	}
	bulk := temper{
		margin:      bulkMargin,
		carefulStep: carefulStep,
		slowdown:    bulkSlowdown,
		boldStep:    bulkBoldStep,
		settling:    time.Second,
	}
	if l.pace > nearCeiling*l.ceiling {
		bulk.slowdown = fineSlowdown
		bulk.carefulStep = fineStep
	}
	return bulk
}

// lane paces one class of request. The throttle's mutex guards all but turn.
type lane struct {
	// turn is held by the request that goes next,
	// so that a change of pace applies to all that wait.
	turn gate

	// pace and its ceiling are per second, in requests, or in documents for bulk ones.
	pace     float64
	ceiling  float64
	lastSent time.Time
	lastCost float64
	// slowedAt is zero until the first 429.
	slowedAt time.Time
	// metLimit is set once a 429 has shown roughly where the limit is.
	metLimit bool
	// accepted holds each request of the last second, unless it was refused.
	accepted []admission
}

// newLane starts just under a limit, or at full speed if that is 0.
func newLane(limit float64) *lane {
	l := &lane{
		pace:     math.Inf(1),
		ceiling:  math.Inf(1),
		lastCost: 1,
	}
	if limit > 0 {
		l.pace = limit * margin
	}
	return l
}

// batch returns how many documents one request may carry. Near the server's
// limit that is a tenth of it, since batches of any other size do not fill a second evenly.
func (l *lane) batch() int {
	if l.pace > l.ceiling/2 {
		return batchAt(math.Round(l.ceiling / bulkMargin))
	}
	return batchAt(l.pace)
}

// nextTurn returns when the next request may go.
func (l *lane) nextTurn() time.Time {
	return l.lastSent.Add(time.Duration(float64(time.Second) * l.lastCost / l.pace))
}

// recordAcceptance speeds up, if the pace is what holds requests back.
func (l *lane) recordAcceptance(admitted admission) {
	l.catchUp(admitted.sent)
	l.accepted = append(l.accepted, admitted)
	if !admitted.waited {
		return
	}
	reaction := l.temperFor(admitted)
	step := reaction.carefulStep
	if !l.metLimit {
		step = reaction.boldStep
	}
	l.pace = min(l.pace+step*admitted.cost(), l.ceiling)
}

// recordRefusal slows down after a 429. The limit is 0 unless the reply stated one.
func (l *lane) recordRefusal(admitted admission, statedLimit float64) {
	l.catchUp(admitted.sent)
	reaction := l.temperFor(admitted)
	if !admitted.sent.After(l.slowedAt.Add(reaction.settling)) {
		return // a request that was already on its way says nothing of the new pace
	}

	var pace float64
	if statedLimit > 0 {
		l.ceiling = statedLimit * reaction.margin
	}
	switch {
	case statedLimit <= 0:
		achieved := max(l.acceptedCost(), litePlan[strictestClass])
		pace = slowdown * min(l.pace, achieved)
	case l.pace > l.ceiling:
		pace = l.ceiling
	default:
		// At or under the ceiling, a refusal means that the application needs the capacity too.
		pace = reaction.slowdown * l.pace
	}
	l.pace = min(max(pace, minPace), l.ceiling)
	l.slowedAt = time.Now()
	l.lastSent = l.slowedAt
	l.lastCost = 1
	// A batch may be refused for its size alone, which leaves open how fast smaller ones may go.
	l.metLimit = l.metLimit || admitted.cost() <= l.pace
}

// catchUp counts a request that may have gone by another lane
// before its class was known, and forgets those over a second old.
func (l *lane) catchUp(sent time.Time) {
	if sent.After(l.lastSent) {
		l.lastSent = sent
	}
	l.accepted = slices.DeleteFunc(l.accepted, func(earlier admission) bool {
		return time.Since(earlier.sent) > time.Second
	})
}

func (l *lane) acceptedCost() float64 {
	var total float64
	for _, admitted := range l.accepted {
		total += admitted.cost()
	}
	return total
}
