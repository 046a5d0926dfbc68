package policy

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"terraform-provider-cloudant/internal/series"
)

// Outlook is where a series is going.
type Outlook struct {
	Prefix   string
	Schedule series.Schedule
	Now      time.Time
	// Members is how many it has once the plan is applied.
	Members int
	// IsNew is set if the series does not exist yet, and so may still take another period.
	IsNew bool
}

// toCome is the growth that follows the plan. It is negative for a series whose expiry is overdue.
func (o Outlook) toCome() int64 {
	return int64(o.Schedule.Forecast(o.Members, o.Now) - o.Members)
}

// grownBy is the part of that growth that has come by a time.
func (o Outlook) grownBy(t time.Time) int64 {
	period := o.Schedule.Period
	return min(o.toCome(), max(0, int64(period.Box(t)-period.Box(o.Now))))
}

// forecast is the number of databases that an account will have.
type forecast struct {
	// total includes all that is to come of the series in growing.
	total   int64
	growing []Outlook
}

// CheckForecast applies database_limit to an account with so many databases, and the series among them.
func CheckForecast(count, limit int64, outlooks []Outlook) *Violation {
	if count > limit {
		return violation(DatabaseLimit, "", count, "The account has %d databases; the limit is %d.", count, limit)
	}
	f := forecast{total: count}
	for _, outlook := range outlooks {
		if outlook.toCome() > 0 {
			f.total += outlook.toCome()
			f.growing = append(f.growing, outlook)
		}
	}
	if f.total <= limit {
		return nil
	}
	return violation(DatabaseLimit, "", f.total, "The account has %d databases; the limit is %d. %s",
		count, limit, f.explain(limit))
}

// explain says when growing series take the account past a limit, and what would fit.
func (f forecast) explain(limit int64) string {
	text := fmt.Sprintf("As its series grow, it reaches %d", f.total)
	if day, isLater := f.passes(limit); isLater {
		text += ", and passes the limit in " + day.Format("January 2006")
	}
	text += "."

	// The series with the most to come has the most to give.
	largest := slices.MaxFunc(f.growing, func(a, b Outlook) int {
		return cmp.Or(cmp.Compare(a.toCome(), b.toCome()), cmp.Compare(a.Prefix, b.Prefix))
	})
	size := largest.Schedule.Forecast(largest.Members, largest.Now)
	if _, isBounded := largest.Schedule.Peak(); isBounded {
		text += fmt.Sprintf(" The series %q grows to %d databases.", largest.Prefix, size)
	} else {
		text += fmt.Sprintf(" The series %q deletes nothing, so it counts as the %d databases that it has in %d years.",
			largest.Prefix, size, series.ForecastYears)
	}
	if fixes := largest.fitting(size - int(f.total-limit)); len(fixes) > 0 {
		text += fmt.Sprintf(" It would fit with %s.", strings.Join(fixes, ", or with "))
	}
	return text
}

// passes returns the first day on which the account has more databases than a limit, unless it has already.
func (f forecast) passes(limit int64) (day time.Time, isLater bool) {
	const lastDay = 366 * 2 * series.MaxMembers // a yearly series may take that long
	first := slices.MinFunc(f.growing, func(a, b Outlook) int { return a.Now.Compare(b.Now) }).Now
	days := sort.Search(lastDay, func(days int) bool {
		count := f.total
		for _, outlook := range f.growing {
			count -= outlook.toCome() - outlook.grownBy(first.AddDate(0, 0, days))
		}
		return count > limit
	})
	return first.AddDate(0, 0, days), days > 0
}

// fitting spells the settings with which the series would have at most so many databases.
func (o Outlook) fitting(room int) []string {
	var fixes []string
	if retain, fits := o.Schedule.RetainWithin(room); fits {
		fix := fmt.Sprintf("retain = %d", retain)
		if _, isBounded := o.Schedule.Peak(); !isBounded {
			fix += ` and on_expiry = "archive"`
		}
		fixes = append(fixes, fix)
	}
	if longer, fits := o.Schedule.PeriodWithin(room, o.Now); fits && o.IsNew {
		fix := fmt.Sprintf("period = %q", longer.Period)
		if longer.Retain != nil {
			fix += fmt.Sprintf(" and retain = %d", *longer.Retain)
		}
		fixes = append(fixes, fix)
	}
	return fixes
}
