package series

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"terraform-provider-cloudant/internal/nameset"
)

// MaxMembers bounds how many names one series or function call may yield.
const MaxMembers = 10_000

const maxFormatLength = 238

var (
	defaultFormats = map[Period]string{
		Day:     "{prefix}_{yyyy}_{mm}_{dd}",
		Week:    "{prefix}_{yyyy}_w{ww}",
		Month:   "{prefix}_{yyyy}_{mm}",
		Quarter: "{prefix}_{yyyy}_q{q}",
		Year:    "{prefix}_{yyyy}",
	}
	fieldWidths = map[string]int{"{yyyy}": 4, "{mm}": 2, "{dd}": 2, "{ww}": 2, "{q}": 1}
	placeholder = regexp.MustCompile(`\{[^{}]*\}`)
)

// Naming turns periods into database names and back.
type Naming struct {
	Period Period
	// layout is the format with the prefix filled in.
	layout  string
	fields  []string
	pattern *regexp.Regexp
}

// NewNaming checks a name format. An empty one means the period's default.
func NewNaming(prefix string, period Period, format string) (Naming, error) {
	if format == "" {
		format = defaultFormats[period]
	}
	if len(format) > maxFormatLength || len(prefix) > maxFormatLength {
		return Naming{}, fmt.Errorf(
			"the prefix and the format may each have at most %d characters", maxFormatLength)
	}
	if err := checkFields(format, period); err != nil {
		return Naming{}, err
	}
	layout := strings.Replace(format, "{prefix}", prefix, 1)
	if strings.ContainsAny(prefix+placeholder.ReplaceAllString(format, ""), "{}") {
		return Naming{}, fmt.Errorf("%q has a stray brace; braces only surround fields, as in %q",
			layout, defaultFormats[period])
	}

	fields := placeholder.FindAllString(layout, -1)
	expression := regexp.QuoteMeta(layout)
	for _, field := range fields {
		digits := fmt.Sprintf(`(\d{%d})`, fieldWidths[field])
		expression = strings.Replace(expression, regexp.QuoteMeta(field), digits, 1)
	}
	pattern, err := regexp.Compile("^" + expression + "$")
	if err != nil {
		return Naming{}, err
	}
	return Naming{
		Period:  period,
		layout:  layout,
		fields:  fields,
		pattern: pattern,
	}, nil
}

// checkFields insists on exactly the period's own fields: fewer would give two
// periods one name, and others have no single value within a period.
func checkFields(format string, period Period) error {
	needed := placeholder.FindAllString(defaultFormats[period], -1)
	found := placeholder.FindAllString(format, -1)
	if !slices.Equal(slices.Sorted(slices.Values(found)), slices.Sorted(slices.Values(needed))) {
		return fmt.Errorf("%q does not fit the period %q, "+
			"which needs exactly the fields %s, once each, as in %q",
			format, period, strings.Join(needed, ", "), defaultFormats[period])
	}
	return nil
}

// String identifies the naming: two with the same string give the same names.
func (n Naming) String() string {
	return n.layout
}

// Name returns the name of a box.
func (n Naming) Name(box Box) string {
	start := n.Period.Start(box)
	year, month, day := start.Date()
	weekYear, week := start.ISOWeek()
	if n.Period == Week {
		year = weekYear
	}
	return strings.NewReplacer(
		"{yyyy}", fmt.Sprintf("%04d", year),
		"{mm}", fmt.Sprintf("%02d", month),
		"{dd}", fmt.Sprintf("%02d", day),
		"{ww}", fmt.Sprintf("%02d", week),
		"{q}", strconv.Itoa((int(month)+2)/3),
	).Replace(n.layout)
}

// Strftime returns the pattern with which strftime gives the name for a time in UTC. It has no code for a quarter.
func (n Naming) Strftime() (pattern string, exists bool) {
	year := "%Y"
	if n.Period == Week {
		year = "%G"
	}
	codes := strings.NewReplacer("{yyyy}", year, "{mm}", "%m", "{dd}", "%d", "{ww}", "%V")
	return codes.Replace(n.layout), n.Period != Quarter
}

// Names returns the names from first to last, both included.
func (n Naming) Names(first, last Box) ([]string, error) {
	if count := int(last-first) + 1; count > MaxMembers {
		return nil, fmt.Errorf("that is %d periods, and the limit is %d; "+
			"use a longer period or a shorter span", count, MaxMembers)
	}
	names := []string{}
	for box := first; box <= last; box++ {
		names = append(names, n.Name(box))
	}
	return names, nil
}

// Parse returns the box that a name stands for, if it is one of this naming's.
func (n Naming) Parse(name string) (Box, bool) {
	match := n.pattern.FindStringSubmatch(name)
	if match == nil {
		return 0, false
	}
	values := map[string]int{"{mm}": 1, "{dd}": 1}
	for i, field := range n.fields {
		values[field], _ = strconv.Atoi(match[i+1]) // the pattern admits only a few digits
	}
	month := values["{mm}"]
	day := values["{dd}"]
	switch n.Period {
	case Week:
		day = 4 + 7*(values["{ww}"]-1) // 4 January is always in week 1
	case Quarter:
		month = values["{q}"]*3 - 2
	}
	box := n.Period.Box(time.Date(values["{yyyy}"], time.Month(month), day, 0, 0, 0, 0, time.UTC))
	// time.Date carries 30 February over into March; naming the box again exposes that.
	return box, n.Name(box) == name
}

// Members returns those of the names that belong to this naming, oldest first, once each.
func (n Naming) Members(names ...[]string) []string {
	boxes := map[string]Box{}
	members := []string{}
	for _, name := range slices.Concat(names...) {
		if _, seen := boxes[name]; seen {
			continue
		}
		if box, ok := n.Parse(name); ok {
			boxes[name] = box
			members = append(members, name)
		}
	}
	slices.SortFunc(members, func(a, b string) int { return int(boxes[a] - boxes[b]) })
	return members
}

// End returns the instant at which a member's period ends.
func (n Naming) End(member string) time.Time {
	box, _ := n.Parse(member)
	return n.Period.Start(box + 1)
}

// CoveredUntil returns the end of the unbroken run of members that starts with
// the current period, or the start of that period if it has no member.
func (n Naming) CoveredUntil(members []string, now time.Time) time.Time {
	box := n.Period.Box(now)
	present := nameset.Of(members)
	for present[n.Name(box)] {
		box++
	}
	return n.Period.Start(box)
}

// Between returns those of the names whose period lies from first to last.
func (n Naming) Between(names []string, first, last Box) []string {
	return n.filter(names, func(_ string, box Box) bool {
		return first <= box && box <= last
	})
}

// Past returns those of the names whose period has ended.
func (n Naming) Past(names []string, now time.Time) []string {
	return n.Between(names, 0, n.Period.Box(now)-1)
}

// filter returns those of the names that belong to this naming and pass a test.
func (n Naming) filter(names []string, keep func(string, Box) bool) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		box, ok := n.Parse(name)
		return !ok || !keep(name, box)
	})
}
