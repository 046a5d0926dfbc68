package reducer

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	builtInReduce = regexp.MustCompile(`^_(sum|count|stats|approx_count_distinct|first|last|(top|bottom)_([1-9]\d?|100))$`)
	// A server looks no further than these names, whatever follows them.
	leadingName = regexp.MustCompile(`^_(sum|count|stats|approx_count_distinct|first|last)`)
	bareName    = regexp.MustCompile(`^\w*$`)
)

// IsBuiltIn reports whether source is exactly a built-in reducer's name.
func IsBuiltIn(source string) bool { return builtInReduce.MatchString(source) }

// Plain returns the name of the built-in reducer that a server takes source for, as it does "_count;".
// It returns any other source as it is.
func Plain(source string) string { return cmp.Or(leadingName.FindString(source), source) }

// LooksLikeName tells what is meant for a built-in reducer from a function.
func LooksLikeName(source string) bool { return bareName.MatchString(Plain(source)) }

// Suggest says what to write for a name that is no built-in reducer.
// The first three letters are enough for a guess.
func Suggest(name string) string {
	if name == "" {
		return "Leave reduce out for a view without one."
	}
	spelt := "_" + strings.TrimLeft(strings.ToLower(name), "_")
	for _, builtIn := range []string{"_sum", "_count", "_stats"} {
		if strings.HasPrefix(spelt, builtIn[:4]) {
			return `Did you mean "` + builtIn + `"?`
		}
	}
	return "Use _sum, _count, _stats, _approx_count_distinct, _first, _last, " +
		"_top_N or _bottom_N, with N from 1 to 100."
}

// IsMisspelt reports whether source is a name, and no built-in reducer's. A server may still take it
// for one, as it takes _count_distinct for _count, and then gives what was not meant.
func IsMisspelt(source string) bool { return bareName.MatchString(source) && !IsBuiltIn(source) }
