package series

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"terraform-provider-cloudant/internal/nameset"
)

// What keeps numbered databases, and copies that were dated by hand, from passing for a series.
const (
	earliestYear  = 1990
	maxYearsAhead = 5
	// maxStep is how many periods apart the two closest members may be.
	maxStep = 3
)

// Proposal is a series that some existing names fit.
type Proposal struct {
	Naming
	Prefix string
	// Format is empty if it is the period's default.
	Format string
	// Members are oldest first.
	Members []string
}

// dateForm is one way to write a period in a name.
type dateForm struct {
	period Period
	// mark comes just before the first digit.
	mark    string
	pattern *regexp.Regexp
	fields  []string
	// doubt is how many members the form must gain over another to be preferred.
	doubt int
}

// dateForms has the likelier forms first. A ~ stands for a separator, or none.
var dateForms = []dateForm{
	newDateForm(Day, "", "{yyyy}~m?{mm}~d?{dd}", 0),
	newDateForm(Day, "", "{dd}~{mm}~{yyyy}", 0),
	newDateForm(Day, "", "{mm}~{dd}~{yyyy}", 0),
	newDateForm(Week, "", "{yyyy}~(?:w|wk|cw|kw|week)~{ww}", 0),
	newDateForm(Week, "w", "{ww}~{yyyy}", 0),
	newDateForm(Quarter, "", "{yyyy}~q{q}", 0),
	newDateForm(Quarter, "q", "{q}~{yyyy}", 0),
	newDateForm(Month, "", "{yyyy}~m?{mm}", 0),
	newDateForm(Month, "", "{mm}~{yyyy}", 0),
	newDateForm(Week, "", "{yyyy}~{ww}", 1), // one stray month 13 does not make weeks of months
	newDateForm(Year, "", "{yyyy}", 0),
}

var (
	digitRun = regexp.MustCompile(`\d+`)
	// beforeDate is what joins a prefix to the date.
	beforeDate = regexp.MustCompile(`([-_/$+(]+[qwy]?)?$`)
)

func newDateForm(period Period, mark, template string, doubt int) dateForm {
	expression := placeholder.ReplaceAllStringFunc(template, func(field string) string {
		return "(" + strings.Repeat(`\d`, fieldWidths[field]) + ")"
	})
	expression = strings.ReplaceAll(expression, "~", "[-_/]?")
	return dateForm{
		period:  period,
		mark:    mark,
		pattern: regexp.MustCompile("^" + expression + `(?:\D|$)`),
		fields:  placeholder.FindAllString(template, -1),
		doubt:   doubt,
	}
}

// split reads a name as having a date of this form from an offset on.
func (f dateForm) split(name string, offset int) (prefix, format string, fits bool) {
	before, rest := name[:offset], name[offset:]
	spans := f.pattern.FindStringSubmatchIndex(rest)
	if spans == nil || !strings.HasSuffix(before, f.mark) {
		return "", "", false
	}
	joint := beforeDate.FindString(before)
	format = "{prefix}" + joint
	end := 0
	for i, field := range f.fields {
		start := spans[2*i+2]
		format += rest[end:start] + field
		end = spans[2*i+3]
	}
	return strings.TrimSuffix(before, joint), format + rest[end:], true
}

// reading is a naming that some names may have.
type reading struct {
	// form is an index of dateForms.
	form   int
	prefix string
	format string
}

// candidate is a reading whose names hold up as a series.
type candidate struct {
	reading
	naming  Naming
	members []string
}

// Detect finds the series among database names, sorted by their first members. No name is in two,
// and each has exactly the members that an import of it would take.
func Detect(names []string, now time.Time) []Proposal {
	var candidates []candidate
	for r, fitting := range readingsOf(names) {
		if c, holds := r.judge(fitting, now); holds {
			candidates = append(candidates, c)
		}
	}
	slices.SortFunc(candidates, compareCandidates)

	var proposals []Proposal
	taken := map[string]bool{}
	for _, c := range candidates {
		if slices.ContainsFunc(c.members, func(name string) bool { return taken[name] }) {
			continue
		}
		maps.Copy(taken, nameset.Of(c.members))
		proposals = append(proposals, c.proposal())
	}
	slices.SortFunc(proposals, func(a, b Proposal) int {
		return cmp.Compare(a.Members[0], b.Members[0])
	})
	return proposals
}

// readingsOf returns the names that have the shape of each reading.
func readingsOf(names []string) map[reading][]string {
	readings := map[reading][]string{}
	for _, name := range names {
		for _, run := range digitRun.FindAllStringIndex(name, -1) {
			for i, form := range dateForms {
				if prefix, format, fits := form.split(name, run[0]); fits && prefix != "" {
					r := reading{form: i, prefix: prefix, format: format}
					readings[r] = append(readings[r], name)
				}
			}
		}
	}
	return readings
}

// judge reports whether the names of a reading's shape make a series.
func (r reading) judge(fitting []string, now time.Time) (candidate, bool) {
	if len(fitting) < 2 {
		return candidate{}, false
	}
	naming, err := NewNaming(r.prefix, dateForms[r.form].period, r.format)
	if err != nil {
		return candidate{}, false
	}
	members := naming.Members(fitting)
	likely := naming.Between(members,
		naming.Period.Box(time.Date(earliestYear, time.January, 1, 0, 0, 0, 0, time.UTC)),
		naming.Period.Box(now.AddDate(maxYearsAhead, 0, 0)),
	)
	mostlyDates := 2*len(members) > len(fitting)
	holds := mostlyDates && len(likely) == len(members) && hasNeighbours(naming, members)
	return candidate{reading: r, naming: naming, members: members}, holds
}

func hasNeighbours(naming Naming, members []string) bool {
	for i := 1; i < len(members); i++ {
		earlier, _ := naming.Parse(members[i-1])
		later, _ := naming.Parse(members[i])
		if later-earlier <= maxStep {
			return true
		}
	}
	return false
}

// compareCandidates puts first what explains the most names.
func compareCandidates(a, b candidate) int {
	return cmp.Or(
		cmp.Compare(b.weight(), a.weight()),
		cmp.Compare(a.form, b.form),
		cmp.Compare(a.prefix, b.prefix),
		cmp.Compare(a.format, b.format),
	)
}

func (c candidate) weight() int {
	return len(c.members) - dateForms[c.form].doubt
}

func (c candidate) proposal() Proposal {
	proposal := Proposal{
		Naming:  c.naming,
		Prefix:  c.prefix,
		Members: c.members,
	}
	if c.format != defaultFormats[proposal.Period] {
		proposal.Format = c.format
	}
	return proposal
}
