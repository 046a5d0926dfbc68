package series

import (
	"math"
	"slices"
	"time"

	"terraform-provider-cloudant/internal/nameset"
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
func (e Expiry) harm() int {
	return slices.Index([]Expiry{Release, Archive, Delete}, e)
}

// Schedule is the settings that say which members a series should have.
type Schedule struct {
	Naming
	// Ahead is the number of future periods that are made in advance.
	Ahead int
	// Start, if not zero, is how far back to create members.
	Start time.Time
	// Retain is the number of past periods to keep; nil keeps all.
	Retain *int
	// Hold names members that never expire.
	Hold     []string
	OnExpiry Expiry
	// AdoptExisting takes over databases that fit the naming, whatever they hold.
	AdoptExisting bool
	// Restoring names databases that this apply brings back. They become members, whatever their age.
	Restoring []string
}

// Wanted returns the members that must exist at a time, oldest first.
func (s Schedule) Wanted(now time.Time) ([]string, error) {
	return s.Names(s.window(now))
}

// window returns the periods of the oldest and the newest wanted member.
func (s Schedule) window(now time.Time) (first, last Box) {
	current := s.Period.Box(now)
	first = current
	if !s.Start.IsZero() {
		first = min(current, s.Period.Box(s.Start))
	}
	if s.Retain != nil {
		first = max(first, current-Box(*s.Retain))
	}
	return first, current + Box(s.Ahead)
}

// Due returns the members that are past retention at every one of the times.
func (s Schedule) Due(members []string, times ...time.Time) []string {
	if s.Retain == nil {
		return nil
	}
	earliest := slices.MinFunc(times, time.Time.Compare)
	oldestKept := s.Period.Box(earliest) - Box(*s.Retain)
	held := nameset.Of(s.Hold)
	return s.filter(members, func(name string, box Box) bool {
		return box < oldestKept && !held[name]
	})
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
	first := Box(math.MinInt)
	if !s.Start.IsZero() {
		first = min(current, s.Period.Box(s.Start))
	}
	retained := nameset.Without(names, s.Due(names, now))
	return s.Between(retained, first, current+Box(s.Ahead))
}

// Lost returns those of the missing members that were not due, and that no roll makes again.
func (s Schedule) Lost(missing []string, now time.Time) []string {
	wanted, _ := s.Wanted(now) // a schedule that spans too much makes nothing again
	return nameset.Without(missing, slices.Concat(wanted, s.Due(missing, now)))
}
