package series

import (
	"math"
	"slices"
	"time"

	"terraform-provider-cloudant/internal/nameset"
)

// Observation is what the last refresh or apply saw. A roll is decided from it and
// never from the clock, so that a saved plan means the same in any later period.
// It is kept in private state, so its JSON outlives a release.
type Observation struct {
	// Now is the start of the current period, by the provider's now.
	Now time.Time `json:"now"`
	// Clock is the start of the current period, by the real clock.
	Clock time.Time `json:"clock"`
	// Expire says whether the provider lets members expire.
	Expire bool `json:"expire"`
	// Applied is Now as of the last apply.
	Applied time.Time `json:"applied"`
	// Strangers are the databases that fit the naming and are not members.
	Strangers []string `json:"strangers,omitempty"`
	// Recreate holds patterns of the past members that the user has asked to have created again.
	Recreate []string `json:"recreate,omitempty"`
	// Covered is the end of the periods that the last apply saw to. The state has it as an attribute.
	Covered time.Time `json:"-"`
}

// Observe returns the observation of a series that is applied now, and has no strangers.
func Observe(period Period, now, clock time.Time, expire bool) Observation {
	start := period.Start(period.Box(now))
	return Observation{
		Now:     start,
		Clock:   period.Start(period.Box(clock)),
		Expire:  expire,
		Applied: start,
	}
}

// Roll is one change to the members of a series. Each list has the oldest first.
type Roll struct {
	// Members is what the series has afterwards: Keep, Create and Adopt together.
	Members []string
	// Keep are the members that stay.
	Keep []string
	// Create are the new members that the server does not have.
	Create []string
	// Adopt are the new members that it has.
	Adopt []string
	// Expire are the members that leave.
	Expire []string
}

// NewRoll returns the roll from one set of members to another. existing are the
// other databases that the server has.
func NewRoll(from, to, existing []string) Roll {
	added := nameset.Without(to, from)
	return Roll{
		Members: to,
		Keep:    nameset.Among(from, to),
		Create:  nameset.Without(added, existing),
		Adopt:   nameset.Among(added, existing),
		Expire:  nameset.Without(from, to),
	}
}

// Added returns the new members, whether they are created or adopted.
func (r Roll) Added() []string {
	return nameset.Without(r.Members, r.Keep)
}

// Decision is a roll, with what a plan must check or say before it goes ahead.
type Decision struct {
	Roll
	// Foreign are those of Adopt that may be someone else's. They must hold no data,
	// unless an unfinished create of the series made them.
	Foreign []string
	// Gone are the past periods that the schedule wants and once had. They are not created again.
	Gone []string
	// InLastPeriod is set if the roll adds nothing, and the next period has no member.
	InLastPeriod bool
}

// Decide returns the roll of a series that has the members, when the next schedule
// follows the applied one. It fails only if the next schedule spans too many periods.
func Decide(applied, next Schedule, members []string, seen Observation) (Decision, error) {
	wanted, err := next.Wanted(seen.Now)
	if err != nil {
		return Decision{}, err
	}
	var expiring []string
	if seen.Expire {
		expiring = next.Expiring(applied, nameset.Without(members, next.Restoring), seen.Now, seen.Clock)
	}
	own := append(next.ownAmongStrangers(seen), next.Restoring...)
	gone := applied.gone(nameset.Without(wanted, slices.Concat(members, own)), seen)
	after := next.Members(nameset.Without(members, expiring), nameset.Without(wanted, gone), own)
	roll := NewRoll(members, after, seen.Strangers)

	coming := next.Period.Box(seen.Now) + 1
	coversComing := len(next.Between(after, coming, coming)) > 0
	return Decision{
		Roll:         roll,
		Foreign:      nameset.Without(roll.Adopt, own),
		Gone:         nameset.Without(gone, seen.Strangers),
		InLastPeriod: len(roll.Added()) == 0 && !coversComing,
	}, nil
}

// gone returns those of the names that are past, and that an earlier apply of this schedule saw to.
func (s Schedule) gone(absent []string, seen Observation) []string {
	if seen.Covered.IsZero() {
		return nil
	}
	wanted, _ := s.Wanted(seen.Now) // a schedule that spans too much was never applied
	last := min(s.Period.Box(seen.Now), s.Period.Box(seen.Covered)) - 1
	had := s.Between(nameset.Among(absent, wanted), Box(math.MinInt), last)
	return slices.DeleteFunc(had, func(name string) bool { return nameset.Matches(seen.Recreate, name) })
}

// ownAmongStrangers returns the strangers that the series takes, whatever they hold.
// From the period of the last apply on, they are its own: when no apply comes in
// time, the application makes a period's database itself.
func (s Schedule) ownAmongStrangers(seen Observation) []string {
	first := s.Period.Box(seen.Applied)
	last := s.Period.Box(seen.Now) + Box(s.Ahead)
	own := s.Between(seen.Strangers, first, last)
	if s.AdoptExisting {
		own = append(own, s.Kept(seen.Strangers, seen.Now)...)
	}
	return own
}

// AtRisk returns the members that some next schedule could expire, when s is the applied one.
func (s Schedule) AtRisk(members []string, seen Observation) []string {
	if !seen.Expire {
		return nil
	}
	return s.Due(members, seen.Now, seen.Clock)
}

// UncoveredSince returns the end of the last period that had a database, if the series has run out.
// A current member that an apply made, and that is gone, is another matter.
func (n Naming) UncoveredSince(members []string, seen Observation) (since time.Time, hasRunOut bool) {
	existing := n.Members(members, seen.Strangers)
	current := n.Name(n.Period.Box(seen.Now))
	if seen.Covered.After(seen.Now) || slices.Contains(existing, current) {
		return time.Time{}, false
	}
	if past := n.Past(existing, seen.Now); len(past) > 0 {
		return n.End(past[len(past)-1]), true
	}
	return seen.Covered, !seen.Covered.IsZero()
}

// First is the roll that starts a series. It keeps and expires nothing.
type First struct {
	Roll
	// Wanted are the members that the series would have on an empty server.
	Wanted []string
}

// DecideFirst returns the first members of a new series. existing are the server's
// databases. It fails only if the schedule spans too many periods.
func DecideFirst(schedule Schedule, existing []string, now time.Time) (First, error) {
	wanted, err := schedule.Wanted(now)
	if err != nil {
		return First{}, err
	}
	adopted := existing
	if !schedule.AdoptExisting {
		adopted = schedule.Kept(existing, now)
	}
	return First{
		Roll:   NewRoll(nil, schedule.Members(wanted, adopted, schedule.Restoring), existing),
		Wanted: wanted,
	}, nil
}

// LimitTo returns the first roll to other members, such as those that a plan showed.
// It adopts nothing that f does not.
func (f First) LimitTo(members []string) Roll {
	return NewRoll(nil, members, f.Adopt)
}
