package series

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"
)

// months returns members of the series e in 2026, as in months("01 02").
func months(numbers string) []string {
	var names []string
	for number := range strings.FieldsSeq(numbers) {
		names = append(names, "e_2026_"+number)
	}
	return names
}

func firstOf(month time.Month) time.Time {
	return time.Date(2026, month, 1, 0, 0, 0, 0, time.UTC)
}

func expectMonths(t *testing.T, what string, got []string, want string) {
	t.Helper()
	if !slices.Equal(got, months(want)) {
		t.Errorf("%s is %q, want %q", what, got, months(want))
	}
}

// situation is the input of Decide.
type situation struct {
	applied Schedule
	next    Schedule
	members []string
	seen    Observation
}

// inJune is a series that retains two months, and was last applied in May.
// Its roll expires March and creates July.
func inJune(t *testing.T) situation {
	schedule := Schedule{
		Naming:   named(t, "e", Month),
		Ahead:    1,
		Retain:   new(2),
		OnExpiry: Archive,
	}
	return situation{
		applied: schedule,
		next:    schedule,
		members: months("03 04 05 06"),
		seen: Observation{
			Now:     firstOf(time.June),
			Clock:   firstOf(time.June),
			Expire:  true,
			Applied: firstOf(time.May),
		},
	}
}

func (s situation) decide(t interface{ Fatal(...any) }) Decision {
	decision, err := Decide(s.applied, s.next, s.members, s.seen)
	if err != nil {
		t.Fatal(err)
	}
	return decision
}

func TestWhatARollExpires(t *testing.T) {
	tests := map[string]struct {
		change func(*situation)
		expire string
	}{
		"the period past retention": {
			change: func(*situation) {},
			expire: "03",
		},
		"every past period, with retain = 0": {
			change: func(s *situation) {
				s.applied.Retain = new(0)
				s.next.Retain = new(0)
			},
			expire: "03 04 05",
		},
		"no more for a lower retain, until that is applied": {
			change: func(s *situation) { s.next.Retain = new(0) },
			expire: "03",
		},
		"nothing once retain is raised": {
			change: func(s *situation) { s.next.Retain = new(3) },
		},
		"nothing when retain is first set": {
			change: func(s *situation) { s.applied.Retain = nil },
		},
		"nothing once retain is removed": {
			change: func(s *situation) { s.next.Retain = nil },
		},
		"nothing that is newly held": {
			change: func(s *situation) { s.next.Hold = months("03") },
		},
		"nothing whose hold is only now lifted": {
			change: func(s *situation) { s.applied.Hold = months("03") },
		},
		"the neighbours of a held member": {
			change: func(s *situation) {
				s.members = months("01 02 03 04 05 06")
				s.next.Hold = months("02")
			},
			expire: "01 03",
		},
		"nothing when archive becomes delete": {
			change: func(s *situation) { s.next.OnExpiry = Delete },
		},
		"nothing when release becomes archive": {
			change: func(s *situation) { s.applied.OnExpiry = Release },
		},
		"what is due when delete becomes archive": {
			change: func(s *situation) { s.applied.OnExpiry = Delete },
			expire: "03",
		},
		"nothing if the provider forbids it": {
			change: func(s *situation) { s.seen.Expire = false },
		},
		"only what the real clock allows, if now is ahead of it": {
			change: func(s *situation) { s.seen.Now = firstOf(time.November) },
			expire: "03",
		},
		"only what now allows, if the real clock is ahead of it": {
			change: func(s *situation) { s.seen.Clock = firstOf(time.November) },
			expire: "03",
		},
		"nothing in the future, if now goes back": {
			change: func(s *situation) { s.seen.Now = firstOf(time.January) },
		},
		"nothing for a later start or a lower ahead": {
			change: func(s *situation) {
				s.members = months("04 05 06 07 08")
				s.next.Start = firstOf(time.June)
				s.next.Ahead = 0
			},
		},
		"no stranger, however old": {
			change: func(s *situation) { s.seen.Strangers = months("01 02") },
			expire: "03",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			s := inJune(t)
			test.change(&s)
			expectMonths(t, "Expire", s.decide(t).Expire, test.expire)
		})
	}
}

func TestWhatARollAdds(t *testing.T) {
	tests := map[string]struct {
		change  func(*situation)
		create  string
		adopt   string
		foreign string
	}{
		"the next period": {
			change: func(*situation) {},
			create: "07",
		},
		"the current period, if it was deleted": {
			change: func(s *situation) { s.members = months("04 05") },
			create: "06 07",
		},
		"no period that was missed": {
			change: func(s *situation) { s.seen.Now = firstOf(time.October) },
			create: "10 11",
		},
		"the past from start on, within retention": {
			change: func(s *situation) {
				s.members = months("06")
				s.next.Start = firstOf(time.January)
			},
			create: "04 05 07",
		},
		"the current period, if start is in the future": {
			change: func(s *situation) {
				s.members = nil
				s.next.Start = firstOf(time.December)
			},
			create: "06 07",
		},
		"what the application made since the last apply": {
			change: func(s *situation) {
				s.seen.Now = firstOf(time.September)
				s.seen.Strangers = months("07 09")
			},
			create: "10",
			adopt:  "07 09",
		},
		"no stranger from before the last apply, or beyond ahead": {
			change: func(s *situation) {
				s.members = months("05 06")
				s.seen.Strangers = months("04 08")
			},
			create: "07",
		},
		"an older stranger that start asks for, as foreign": {
			change: func(s *situation) {
				s.members = months("05 06")
				s.next.Start = firstOf(time.April)
				s.seen.Strangers = months("04")
			},
			create:  "07",
			adopt:   "04",
			foreign: "04",
		},
		"with adopt_existing, the strangers within retention": {
			change: func(s *situation) {
				s.members = months("05 06")
				s.next.AdoptExisting = true
				s.seen.Strangers = months("03 04 08")
			},
			create: "07",
			adopt:  "04",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			s := inJune(t)
			test.change(&s)
			decision := s.decide(t)
			expectMonths(t, "Create", decision.Create, test.create)
			expectMonths(t, "Adopt", decision.Adopt, test.adopt)
			expectMonths(t, "Foreign", decision.Foreign, test.foreign)
		})
	}
}

func TestAMemberExpiresOnlyOnceItsLastRetainedPeriodHasEnded(t *testing.T) {
	s := inJune(t)
	june := firstOf(time.June)
	// It is already June in this zone, but periods are in UTC.
	lastOfMay := june.Add(-time.Nanosecond).In(time.FixedZone("", 14*3600))

	s.seen = Observe(Month, lastOfMay, lastOfMay, true)
	expectMonths(t, "Expire at the end of May", s.decide(t).Expire, "")

	s.seen = Observe(Month, june, june, true)
	expectMonths(t, "Expire at the start of June", s.decide(t).Expire, "03")
}

func TestASeriesIsInItsLastPeriodIfARollLeavesNothingAhead(t *testing.T) {
	for members, want := range map[string]bool{
		"05 06":    true,
		"05 06 08": true,
		"05 06 07": false,
		"05":       false, // the roll adds June
	} {
		s := inJune(t)
		s.next.Ahead = 0
		s.members = months(members)
		if got := s.decide(t).InLastPeriod; got != want {
			t.Errorf("with %s, InLastPeriod is %t", members, got)
		}
	}
}

func TestAScheduleOfTooManyPeriodsIsRefused(t *testing.T) {
	s := inJune(t)
	s.next.Retain = nil
	s.next.Start = time.Date(1000, time.January, 1, 0, 0, 0, 0, time.UTC)

	if _, err := Decide(s.applied, s.next, s.members, s.seen); err == nil {
		t.Error("Decide accepts it")
	}
	if _, err := DecideFirst(s.next, nil, s.seen.Now); err == nil {
		t.Error("DecideFirst accepts it")
	}
}

func TestTheFirstRoll(t *testing.T) {
	tests := map[string]struct {
		existing      string
		adoptExisting bool
		start         time.Time
		create        string
		adopt         string
	}{
		"on an empty server": {create: "06 07"},
		"with a start":       {start: firstOf(time.May), create: "05 06 07"},
		"adopts what is retained, up to ahead": {
			existing: "03 04 06 08",
			create:   "07",
			adopt:    "04 06",
		},
		"adopts nothing before start": {
			existing: "04 05",
			start:    firstOf(time.May),
			create:   "06 07",
			adopt:    "05",
		},
		"adopts all that fits, with adopt_existing": {
			existing:      "01 04 12",
			adoptExisting: true,
			create:        "06 07",
			adopt:         "01 04 12",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			schedule := inJune(t).next
			schedule.AdoptExisting = test.adoptExisting
			schedule.Start = test.start
			existing := append(months(test.existing), "orders", "e_2026_13", "ee_2026_06")

			first, err := DecideFirst(schedule, existing, firstOf(time.June))
			if err != nil {
				t.Fatal(err)
			}
			expectMonths(t, "Create", first.Create, test.create)
			expectMonths(t, "Adopt", first.Adopt, test.adopt)
			expectMonths(t, "Expire", first.Expire, "")
		})
	}
}

func TestAFirstRollKeepsToThePlannedMembers(t *testing.T) {
	first, err := DecideFirst(inJune(t).next, months("01 04 06"), firstOf(time.June))
	if err != nil {
		t.Fatal(err)
	}

	roll := first.LimitTo(months("01 06 07"))

	expectMonths(t, "Members", roll.Members, "01 06 07")
	expectMonths(t, "Adopt", roll.Adopt, "06")
	expectMonths(t, "Create", roll.Create, "01 07")
}

func TestOnlyAMissingMemberThatIsNeitherDueNorWantedIsLost(t *testing.T) {
	lost := inJune(t).next.Lost(months("03 04 06 07"), firstOf(time.June))
	expectMonths(t, "Lost", lost, "04")
}

func TestAnObservationKeepsItsReleasedJSON(t *testing.T) {
	const released = `{"now":"2026-06-01T00:00:00Z","clock":"2026-07-01T00:00:00Z",` +
		`"expire":true,"applied":"2026-05-01T00:00:00Z","strangers":["e_2026_01"]}`
	seen := Observe(Month, firstOf(time.June).Add(time.Hour), firstOf(time.July).Add(time.Hour), true)
	seen.Applied = firstOf(time.May)
	seen.Strangers = months("01")

	text, err := json.Marshal(seen)
	if err != nil || string(text) != released {
		t.Errorf("got %s with %v", text, err)
	}
}

func TestAPastMemberThatIsGoneIsNotCreatedAgainUnasked(t *testing.T) {
	naming, err := NewNaming("e", Month, "")
	if err != nil {
		t.Fatal(err)
	}
	month := func(number time.Month) time.Time { return time.Date(2020, number, 1, 0, 0, 0, 0, time.UTC) }
	name := func(number time.Month) string { return naming.Name(naming.Period.Box(month(number))) }
	applied := Schedule{Naming: naming, Start: month(2)}
	earlier := Schedule{Naming: naming, Start: month(1)}

	// March is gone. The last apply was in April, and it is June now.
	for title, test := range map[string]struct {
		next     Schedule
		recreate []string
		create   []string
		gone     []string
	}{
		"missed periods are created": {next: applied, create: []string{name(5), name(6)}, gone: []string{name(3)}},
		"so are those of an earlier start": {
			next:   earlier,
			create: []string{name(1), name(5), name(6)},
			gone:   []string{name(3)},
		},
		"it is asked for": {next: applied, recreate: []string{"e*03"}, create: []string{name(3), name(5), name(6)}},
	} {
		seen := Observe(Month, month(6), month(6), true)
		seen.Covered = month(5)
		seen.Recreate = test.recreate
		decision, err := Decide(applied, test.next, []string{name(2), name(4)}, seen)
		if err != nil || !slices.Equal(decision.Create, test.create) || !slices.Equal(decision.Gone, test.gone) {
			t.Errorf("%s: creates %q, and %q are gone; %v", title, decision.Create, decision.Gone, err)
		}
	}
}
