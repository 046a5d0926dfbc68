package policy

import (
	"regexp"
	"strings"
	"time"
)

var (
	dateWord = regexp.MustCompile(`^(` +
		// A year, perhaps after a mark such as fy, q1 or jan,
		`(fy|cy|y|v|[qh]\d|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)?(19|20)\d\d` +
		// and perhaps before a quarter, a week, or a month with its day and time.
		`([qh]\d|[wm]\d\d?|(0[1-9]|1[0-2])([0-3]\d(t?\d\d){0,3}z?)?)?` +
		// A year of two digits, with a mark that shows it: fy24, fy24q1, 24w07, q124.
		`|(fy|cy)\d\d([qhwmp]\d\d?)?|y?\d\d[qwm]\d\d?|[qh]\d(fy)?\d\d` +
		// A date that ends in its year.
		`|[0-3]\d[0-3]\d20\d\d` +
		// An epoch, in seconds or milliseconds.
		`|1[4-9]\d{8}(\d{3})?` +
		`)$`)

	// A year and its week, quarter or day: 202435, 20243, 2024366, 24366, 2435.
	numberedInYear = regexp.MustCompile(`^(20[0-3]\d([1-4]|[0-4]\d|5[0-3]|[0-2]\d\d|3[0-6]\d)` +
		`|[23]\d([0-2]\d\d|3[0-6]\d|[0-4]\d|5[0-3]))$`)

	// Since 1970: seconds, perhaps with their fractions, or days.
	epoch = regexp.MustCompile(`^((1[4-9]|2[01])\d{8}(\d{3}){0,3}|(1[789]|2[01])\d{3})$`)

	// A date that ends just before a time of day.
	endsInDate = regexp.MustCompile(`(20[0-3]\d[-_/]?[01]\d[-_/]?[0-3]\d|[123]\d[01]\d[0-3]\d)[-_/+t]+$`)
)

// The years that a number is taken to name. With only two digits, a wider span would cover too many ids.
const (
	firstYear      = 1990
	firstShortYear = 2015
	lastYear       = 2039
)

var (
	fullDateLayouts  = []string{"2006", "200601", "012006", "20060102", "02012006", "01022006"}
	shortDateLayouts = []string{"060102", "020106", "010206"}
	yearlessLayouts  = []string{"0102", "0201", "1504"}
	timeLayouts      = []string{"", "15", "1504", "150405"}
)

// isDateNumber reports whether a run of digits can be read as a date or a time.
// before is the part of the name that leads up to it.
func isDateNumber(before, number string) bool {
	const millisecondsLength = len("20060102150405000")
	if len(number) == millisecondsLength {
		number = number[:len(number)-3]
	}
	return numberedInYear.MatchString(number) ||
		epoch.MatchString(number) ||
		hasLayout(number, yearlessLayouts, 0) ||
		hasLayout(number, fullDateLayouts, firstYear) ||
		hasLayout(number, shortDateLayouts, firstShortYear) ||
		endsInDate.MatchString(before)
}

// hasLayout reports whether a number is written in one of the layouts, and lies in a year from first on.
// After a whole date, a time of day may follow.
func hasLayout(number string, layouts []string, first int) bool {
	for _, date := range layouts {
		for _, timeOfDay := range timeLayouts {
			isWhole := strings.Contains(date, "02") && strings.Contains(date, "06")
			if len(date)+len(timeOfDay) != len(number) || timeOfDay != "" && !isWhole {
				continue
			}
			parsed, err := time.Parse(date+timeOfDay, number)
			if err == nil && first <= parsed.Year() && parsed.Year() <= lastYear {
				return true
			}
		}
	}
	return false
}
