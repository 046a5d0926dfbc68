package series

import (
	"slices"
	"time"
)

// ForecastYears is how far ahead a series that deletes nothing is counted.
const ForecastYears = 5

// Peak returns the most members that the schedule keeps: its window and its holds.
// There is no such bound if it leaves every database on the server.
func (s Schedule) Peak() (peak int, isBounded bool) {
	if s.Retain == nil || s.OnExpiry == Release {
		return 0, false
	}
	return *s.Retain + s.besideRetained(), true
}

// besideRetained counts the current member, the future ones and the held ones.
func (s Schedule) besideRetained() int {
	return 1 + s.Ahead + len(s.Hold)
}

// Forecast returns how many databases a series will have, if it has so many members once it has rolled now.
func (s Schedule) Forecast(members int, now time.Time) int {
	if peak, isBounded := s.Peak(); isBounded {
		return peak
	}
	return members + int(s.Period.Box(now.AddDate(ForecastYears, 0, 0))-s.Period.Box(now))
}

// RaisesForecast reports whether s takes a series further than the applied schedule would.
func (s Schedule) RaisesForecast(applied Schedule, members []string, now time.Time) bool {
	return s.forecastFrom(members, now) > max(applied.forecastFrom(members, now), len(members))
}

func (s Schedule) forecastFrom(members []string, now time.Time) int {
	wanted, _ := s.Wanted(now) // a schedule that spans too much is refused for that
	return s.Forecast(len(s.Members(members, wanted)), now)
}

// RetainWithin returns the highest retain that keeps the series to so many databases.
// One that keeps no past period is not worth naming.
func (s Schedule) RetainWithin(room int) (retain int, fits bool) {
	retain = room - s.besideRetained()
	return retain, retain > 0
}

// PeriodWithin returns the schedule with the shortest longer period that keeps a
// new series to so many databases, and keeps data for at least as long.
func (s Schedule) PeriodWithin(room int, now time.Time) (Schedule, bool) {
	for _, name := range Periods[slices.Index(Periods, string(s.Period))+1:] {
		longer := s
		longer.Period = Period(name)
		if s.Retain != nil {
			longer.Retain = new(longer.Period.covering(*s.Retain, s.Period))
		}
		first, last := longer.window(now)
		if longer.Forecast(int(last-first)+1, now) <= room {
			return longer, true
		}
	}
	return Schedule{}, false
}

// covering returns how many periods last as long as a number of shorter ones.
func (p Period) covering(count int, shorter Period) int {
	if count == 0 {
		return 0
	}
	return int(p.Box(shorter.Start(Box(count)).Add(-time.Second))) + 1
}
