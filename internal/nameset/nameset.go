// Package nameset treats slices of names as sets. It keeps their order, and never
// changes its arguments.
package nameset

import (
	"regexp"
	"slices"
	"strings"
)

// Of indexes names.
func Of(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// Without returns the names that are not in removed.
func Without(names, removed []string) []string {
	isRemoved := Of(removed)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return isRemoved[name]
	})
}

// Among returns the names that are also in others.
func Among(names, others []string) []string {
	return Without(names, Without(names, others))
}

// Matches reports whether a name fits any of the patterns, in which * stands for any text.
func Matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
		isMatch, _ := regexp.MatchString("^"+expression+"$", name) // all else is quoted
		return isMatch
	})
}
