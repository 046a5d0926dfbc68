package wiring

import "time"

// Clock is the time by which series roll.
type Clock struct {
	// Pinned is the provider's now, or zero.
	Pinned time.Time
}

// IsPinned reports whether the time is the same at plan and at apply.
func (c Clock) IsPinned() bool {
	return !c.Pinned.IsZero()
}

// Now returns the pinned time, or else the real one.
func (c Clock) Now() time.Time {
	if c.IsPinned() {
		return c.Pinned
	}
	return time.Now()
}
