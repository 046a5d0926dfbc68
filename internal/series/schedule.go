package series

import (
	"slices"
	"time"
)

// Expiry is what happens to a member that is past retention.
type Expiry string

// The kinds of expiry.
const (
	Release Expiry = "release"
	Archive Expiry = "archive"
	Delete  Expiry = "delete"
)

// harm orders the kinds of expiry by how much they can lose.
func (e Expiry) harm() int { return slices.Index([]Expiry{Release, Archive, Delete}, e) }

// Schedule says which members a series should have.
type Schedule struct {
	Naming
	Ahead int
	// Start, if not zero, is how far back to create members.
	Start time.Time
	// Retain is the number of past periods to keep; nil keeps all.
	Retain   *int
	Hold     []string
	OnExpiry Expiry
}

// Wanted returns the members that must exist at a time, oldest first.
func (s Schedule) Wanted(now time.Time) ([]string, error) {
	current := s.Period.Box(now)
	first := current
	if !s.Start.IsZero() {
		first = min(current, s.Period.Box(s.Start))
	}
	if s.Retain != nil {
		first = max(first, current-Box(*s.Retain))
	}
	return s.Names(first, current+Box(s.Ahead))
}

// Due returns the members that are past retention at every one of the times.
func (s Schedule) Due(members []string, times ...time.Time) []string {
	if s.Retain == nil {
		return nil
	}
	oldestKept := s.Period.Box(slices.MinFunc(times, time.Time.Compare)) - Box(*s.Retain)
	held := SetOf(s.Hold)
	return s.filter(members, func(name string, box Box) bool { return box < oldestKept && !held[name] })
}

// Expiring returns the members that may expire when s follows the applied
// schedule. Both must agree, so that a mistyped setting is seen before it acts.
func (s Schedule) Expiring(applied Schedule, members []string, times ...time.Time) []string {
	if s.OnExpiry.harm() > applied.OnExpiry.harm() {
		return nil
	}
	return s.Due(applied.Due(members, times...), times...)
}

// Kept returns those of the names that a new series would count as its own:
// inside retention, not before Start, and not beyond Ahead.
func (s Schedule) Kept(names []string, now time.Time) []string {
	current := s.Period.Box(now)
	return s.filter(Without(names, s.Due(names, now)), func(_ string, box Box) bool {
		return box <= current+Box(s.Ahead) && (s.Start.IsZero() || box >= min(current, s.Period.Box(s.Start)))
	})
}

// Between returns those of the names whose period lies from first to last.
func (n Naming) Between(names []string, first, last Box) []string {
	return n.filter(names, func(_ string, box Box) bool { return first <= box && box <= last })
}

func (n Naming) filter(names []string, keep func(string, Box) bool) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		box, ok := n.Parse(name)
		return !ok || !keep(name, box)
	})
}

// SetOf indexes names.
func SetOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// Without returns the names that are not in removed, in their order.
func Without(names, removed []string) []string {
	set := SetOf(removed)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return set[name] })
}

// Among returns the names that are also in others, in their order.
func Among(names, others []string) []string { return Without(names, Without(names, others)) }
