// Package series is the calendar of time-boxed databases: their periods, their
// names, and the decision of which to create, adopt, keep and expire. It does no
// I/O, and never reads the clock.
package series

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Period is the span of time that one member covers, in UTC.
type Period string

// The periods. Weeks are ISO weeks.
const (
	Day     Period = "day"
	Week    Period = "week"
	Month   Period = "month"
	Quarter Period = "quarter"
	Year    Period = "year"
)

// Periods lists every period.
var Periods = []string{string(Day), string(Week), string(Month), string(Quarter), string(Year)}

// ParsePeriod checks a period's name.
func ParsePeriod(name string) (Period, error) {
	if !slices.Contains(Periods, name) {
		return "", fmt.Errorf("%q is not a period; use one of %s", name, strings.Join(Periods, ", "))
	}
	return Period(name), nil
}

// Box numbers the periods consecutively, so that the next one is Box + 1.
type Box int

const secondsPerDay = 24 * 60 * 60

// epoch is 1 January of year 1, which was a Monday.
var epoch = time.Time{}

// Box returns the period that holds t.
func (p Period) Box(t time.Time) Box {
	t = t.UTC()
	if days := p.days(); days > 0 {
		return Box((t.Unix() - epoch.Unix()) / secondsPerDay / int64(days))
	}
	return Box(((t.Year()-1)*12 + int(t.Month()) - 1) / p.months())
}

// Start returns the first instant of a box.
func (p Period) Start(box Box) time.Time {
	return epoch.AddDate(0, int(box)*p.months(), int(box)*p.days())
}

func (p Period) days() int {
	switch p {
	case Day:
		return 1
	case Week:
		return 7
	default:
		return 0
	}
}

func (p Period) months() int {
	switch p {
	case Month:
		return 1
	case Quarter:
		return 3
	case Year:
		return 12
	default:
		return 0
	}
}

// ParseTime reads an RFC 3339 time, or a date, which means its midnight in UTC.
func ParseTime(text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		t, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		if t.Year() < 1000 || t.Year() > 9000 {
			return time.Time{}, fmt.Errorf("%q is outside the years 1000 to 9000", text)
		}
		return t.UTC(), nil
	}
	return time.Time{}, fmt.Errorf("%.60q is neither a date such as 2026-01-31 "+
		"nor an RFC 3339 time such as 2026-01-31T12:00:00Z", text)
}
