package archive

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/policy"
)

// DrillPrefix starts the name of the copy that a drill restores, which no pattern chooses.
const DrillPrefix = "terraform-drill-"

// Patterns choose databases by name. In them, * stands for any text.
type Patterns struct {
	Include []string
	Exclude []string
}

// Choose returns the chosen ones of some names.
func (p Patterns) Choose(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !p.chooses(name) })
}

func (p Patterns) chooses(name string) bool {
	switch {
	case nameset.Matches(p.Exclude, name):
		return false
	case policy.IsSystemDatabase(name) || strings.HasSuffix(name, "/_replicator") || strings.HasPrefix(name, DrillPrefix):
		return slices.Contains(p.Include, name)
	default:
		return nameset.Matches(p.Include, name)
	}
}

// Names returns the patterns that are whole names.
func (p Patterns) Names() []string {
	return slices.DeleteFunc(slices.Clone(p.Include), func(pattern string) bool { return strings.Contains(pattern, "*") })
}

// Unmatched returns the patterns that choose none of the names.
func (p Patterns) Unmatched(names []string) []string {
	return slices.DeleteFunc(slices.Clone(p.Include), func(pattern string) bool {
		return slices.ContainsFunc(names, Patterns{Include: []string{pattern}, Exclude: p.Exclude}.chooses)
	})
}

// mayDepart returns the patterns whose missing databases count as deleted. A whole family that is missing does not,
// nor does anything if no pattern matches, since the account may then be the wrong one.
func (p Patterns) mayDepart(unmatched []string) Patterns {
	if len(unmatched) == len(p.Include) {
		return Patterns{}
	}
	p.Include = nameset.Without(p.Include, nameset.Without(unmatched, p.Names()))
	return p
}

// ExplainUnmatched returns the error of a pattern that chooses nothing.
func ExplainUnmatched(pattern string) error {
	return fmt.Errorf("%q matches no database, or only excluded ones; correct it, or take it out. "+
		"If this apply creates the database, add depends_on for it. "+
		"A system database, such as _users, matches only its whole name", pattern)
}
