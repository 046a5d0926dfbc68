package reducer

import (
	"regexp"
	"strings"
)

var (
	builtInReduce = regexp.MustCompile(`^_(sum|count|stats|approx_count_distinct|first|last|(top|bottom)_([1-9]\d?|100))$`)
	bareName      = regexp.MustCompile(`^\w*$`)
)

// IsBuiltIn reports whether source is exactly a built-in reducer's name.
func IsBuiltIn(source string) bool { return builtInReduce.MatchString(source) }

// LooksLikeName tells what is meant for a built-in reducer from a function.
func LooksLikeName(source string) bool { return bareName.MatchString(source) }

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
