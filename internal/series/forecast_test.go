package series

import (
	"testing"
	"time"
)

func daily(t *testing.T, change func(*Schedule)) Schedule {
	t.Helper()
	naming, err := NewNaming("events", Day, "")
	if err != nil {
		t.Fatal(err)
	}
	schedule := Schedule{Naming: naming, Ahead: 1, Retain: new(30), OnExpiry: Archive}
	change(&schedule)
	return schedule
}

func TestWhatRaisesTheForecast(t *testing.T) {
	now := time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)
	members := []string{"events_2026_02_27", "events_2026_02_28", "events_2026_03_01"}
	unchanged := func(*Schedule) {}
	keepsAll := func(s *Schedule) { s.Retain = nil }
	for name, test := range map[string]struct {
		applied, next func(*Schedule)
		raises        bool
	}{
		"no change":                    {unchanged, unchanged, false},
		"no change, with no retain":    {keepsAll, keepsAll, false},
		"a lower retain":               {unchanged, func(s *Schedule) { s.Retain = new(29) }, false},
		"a first retain":               {keepsAll, func(s *Schedule) { s.Retain = new(730) }, false},
		"a start within retain":        {unchanged, func(s *Schedule) { s.Start = now.AddDate(-1, 0, 0) }, false},
		"a retain for what it has now": {func(s *Schedule) { s.Retain = new(0) }, func(s *Schedule) { s.Retain = new(1) }, false},
		"a higher retain":              {unchanged, func(s *Schedule) { s.Retain = new(31) }, true},
		"more ahead":                   {unchanged, func(s *Schedule) { s.Ahead = 2 }, true},
		"a hold":                       {unchanged, func(s *Schedule) { s.Hold = members[:1] }, true},
		"release":                      {unchanged, func(s *Schedule) { s.OnExpiry = Release }, true},
		"no more retain":               {unchanged, keepsAll, true},
		"a start, with no retain":      {keepsAll, func(s *Schedule) { s.Retain, s.Start = nil, now.AddDate(0, -1, 0) }, true},
	} {
		if got := daily(t, test.next).RaisesForecast(daily(t, test.applied), members, now); got != test.raises {
			t.Errorf("%s: raises is %t", name, got)
		}
	}
}

func TestThePeakIsTheMostThatMonthsOfRollsLeave(t *testing.T) {
	schedule := daily(t, func(s *Schedule) { s.Hold = []string{"events_2026_03_05", "events_2026_04_01"} })
	var members []string
	most := 0
	for now := time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC); now.Year() < 2027; now = now.AddDate(0, 0, 1) {
		decision, err := Decide(schedule, schedule, members, Observe(Day, now, now, true))
		if err != nil {
			t.Fatal(err)
		}
		members = decision.Members
		most = max(most, len(members))
	}
	if peak, isBounded := schedule.Peak(); !isBounded || peak != most {
		t.Errorf("the peak is %d, and the series reached %d", peak, most)
	}
}
