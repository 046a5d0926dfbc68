package series

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"terraform-provider-cloudant/internal/nameset"
)

func checkSituations(t *testing.T, property func(*rapid.T, situation)) {
	t.Helper()
	rapid.Check(t, func(t *rapid.T) { property(t, anySituation(t)) })
}

// anySituation draws members, strangers, two schedules and two clocks around one period.
func anySituation(t *rapid.T) situation {
	naming := named(t, "e", anyPeriod(t))
	now := anyTime(t)
	current := naming.Period.Box(now)
	near := func(label string, before, after int) time.Time {
		return naming.Period.Start(current + Box(rapid.IntRange(-before, after).Draw(t, label)))
	}
	names, err := naming.Names(current-6, current+3)
	if err != nil {
		t.Fatal(err)
	}
	anySchedule := func() Schedule {
		schedule := Schedule{
			Naming:        naming,
			Ahead:         rapid.IntRange(0, 2).Draw(t, "ahead"),
			Retain:        rapid.Ptr(rapid.IntRange(0, 5), true).Draw(t, "retain"),
			Hold:          rapid.SliceOfN(rapid.SampledFrom(names), 0, 2).Draw(t, "hold"),
			OnExpiry:      rapid.SampledFrom([]Expiry{Release, Archive, Delete}).Draw(t, "on_expiry"),
			AdoptExisting: rapid.Bool().Draw(t, "adopt_existing"),
		}
		if rapid.Bool().Draw(t, "has start") {
			schedule.Start = near("start", 7, 2)
		}
		return schedule
	}

	s := situation{applied: anySchedule()}
	s.next = s.applied
	if rapid.Bool().Draw(t, "settings change") {
		s.next = anySchedule()
	}
	expire := rapid.SampledFrom([]bool{true, true, true, false}).Draw(t, "expire")
	s.seen = Observe(naming.Period, now, near("clock", 3, 3), expire)
	s.seen.Applied = near("applied", 5, 1)
	for _, name := range names {
		switch rapid.SampledFrom([]string{"member", "member", "stranger", "absent"}).Draw(t, name) {
		case "member":
			s.members = append(s.members, name)
		case "stranger":
			s.seen.Strangers = append(s.seen.Strangers, name)
		}
	}
	return s
}

// after returns the situation once a decision is applied, at the same time.
func (s situation) after(decision Decision) situation {
	s.applied = s.next
	s.members = decision.Members
	s.seen.Applied = s.seen.Now
	s.seen.Strangers = nameset.Without(s.seen.Strangers, decision.Adopt)
	if s.next.OnExpiry == Release {
		s.seen.Strangers = append(s.seen.Strangers, decision.Expire...)
	}
	return s
}

// reasonToKeep says why a member must stay, or is empty if it must go.
// It counts in dates, and so shares no arithmetic with Due.
func (s situation) reasonToKeep(member string) string {
	if !s.seen.Expire {
		return "the provider forbids expiry"
	}
	from := s.applied.OnExpiry
	to := s.next.OnExpiry
	if from != to && (from == Release || to == Delete) {
		return "the new on_expiry loses more than the applied one"
	}
	for _, schedule := range []Schedule{s.applied, s.next} {
		if schedule.Retain == nil {
			return "one schedule retains everything"
		}
		if slices.Contains(schedule.Hold, member) {
			return "it is held"
		}
		due := addPeriods(schedule.End(member), schedule.Period, *schedule.Retain)
		if s.seen.Now.Before(due) {
			return "it is not due by the provider's now"
		}
		if s.seen.Clock.Before(due) {
			return "it is not due by the real clock"
		}
	}
	return ""
}

func addPeriods(start time.Time, period Period, count int) time.Time {
	return map[Period]time.Time{
		Day:     start.AddDate(0, 0, count),
		Week:    start.AddDate(0, 0, 7*count),
		Month:   start.AddDate(0, count, 0),
		Quarter: start.AddDate(0, 3*count, 0),
		Year:    start.AddDate(count, 0, 0),
	}[period]
}

// expectParts fails unless the parts hold each of the whole's names once, and all
// have the oldest first. The default names sort by date.
func expectParts(t *rapid.T, whole []string, parts ...[]string) {
	t.Helper()
	for _, part := range parts {
		if !slices.IsSorted(part) {
			t.Fatalf("%q does not have the oldest first", part)
		}
	}
	joined := slices.Compact(slices.Sorted(slices.Values(slices.Concat(parts...))))
	if !slices.Equal(joined, whole) || len(slices.Concat(parts...)) != len(whole) {
		t.Fatalf("%q do not make up %q", parts, whole)
	}
}

func expectAmong(t *rapid.T, what string, names, allowed []string) {
	t.Helper()
	if others := nameset.Without(names, allowed); len(others) > 0 {
		t.Fatalf("%s: %q are not among %q", what, others, allowed)
	}
}

func TestAMemberExpiresExactlyIfNothingKeepsIt(t *testing.T) {
	checkSituations(t, func(t *rapid.T, s situation) {
		expiring := s.decide(t).Expire
		for _, member := range s.members {
			reason := s.reasonToKeep(member)
			expires := slices.Contains(expiring, member)
			if expires && reason != "" {
				t.Fatalf("%s expires, though %s", member, reason)
			}
			if !expires && reason == "" {
				t.Fatalf("%s stays, though it is due", member)
			}
		}
		expectAmong(t, "expiring and at risk", expiring, s.applied.AtRisk(s.members, s.seen))
	})
}

func TestARollAccountsForEveryNameOnce(t *testing.T) {
	checkSituations(t, func(t *rapid.T, s situation) {
		decision := s.decide(t)

		expectParts(t, s.members, decision.Keep, decision.Expire)
		expectParts(t, decision.Members, decision.Keep, decision.Create, decision.Adopt)
		expectParts(t, decision.Added(), decision.Create, decision.Adopt)
		expectAmong(t, "adopted and on the server", decision.Adopt, s.seen.Strangers)
		expectAmong(t, "foreign and adopted", decision.Foreign, decision.Adopt)
		if again := nameset.Among(decision.Create, slices.Concat(s.members, s.seen.Strangers)); len(again) > 0 {
			t.Fatalf("%q are created, but exist", again)
		}

		covered := s.next.CoveredUntil(decision.Members, s.seen.Now)
		if covered.Before(addPeriods(s.seen.Now, s.next.Period, 1+s.next.Ahead)) {
			t.Fatalf("%q cover only until %s", decision.Members, covered)
		}
		if due := s.next.Due(decision.Create, s.seen.Now); len(due) > 0 {
			t.Fatalf("%q are created past retention", due)
		}
	})
}

func TestAnOlderStrangerIsNeverAdoptedUnchecked(t *testing.T) {
	checkSituations(t, func(t *rapid.T, s situation) {
		s.next.AdoptExisting = false
		decision := s.decide(t)
		for _, name := range decision.Adopt {
			predatesLastApply := !s.next.End(name).After(s.seen.Applied)
			if slices.Contains(decision.Foreign, name) != predatesLastApply {
				t.Fatalf("%s is adopted after an apply at %s, and Foreign is %q",
					name, s.seen.Applied, decision.Foreign)
			}
		}
	})
}

// A second roll may expire what the first could not show leaving: what only the new
// settings allow, and what it adopted past retention.
func TestRollsAtOneTimeComeToRest(t *testing.T) {
	checkSituations(t, func(t *rapid.T, s situation) {
		first := s.decide(t)

		s = s.after(first)
		second := s.decide(t)
		if added := second.Added(); len(added) > 0 {
			t.Fatalf("a second roll adds %q", added)
		}

		third := s.after(second).decide(t)
		if !slices.Equal(third.Members, second.Members) {
			t.Fatalf("a third roll goes from %q to %q", second.Members, third.Members)
		}
	})
}

func TestASecondRollWithTheSameSettingsChangesNothing(t *testing.T) {
	checkSituations(t, func(t *rapid.T, s situation) {
		s.next = s.applied
		s.seen.Strangers = nameset.Without(s.seen.Strangers, s.next.Due(s.seen.Strangers, s.seen.Now))
		first := s.decide(t)

		second := s.after(first).decide(t)

		if !slices.Equal(second.Members, first.Members) {
			t.Fatalf("it goes from %q to %q", first.Members, second.Members)
		}
	})
}

func TestAFirstRollAdoptsWhatExistsAndCreatesTheRest(t *testing.T) {
	checkSituations(t, func(t *rapid.T, s situation) {
		existing := s.members
		first, err := DecideFirst(s.next, existing, s.seen.Now)
		if err != nil {
			t.Fatal(err)
		}

		expectParts(t, first.Members, first.Create, first.Adopt)
		expectParts(t, first.Create, nameset.Without(first.Wanted, existing))
		expectAmong(t, "wanted and members", first.Wanted, first.Members)
		expectAmong(t, "adopted and on the server", first.Adopt, existing)
		if due := s.next.Due(first.Members, s.seen.Now); len(due) > 0 && !s.next.AdoptExisting {
			t.Fatalf("%q are adopted, and the next roll would expire them", due)
		}
	})
}
