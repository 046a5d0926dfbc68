package designdoc

import (
	"regexp"
	"strings"

	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
)

var (
	builtInReduce = regexp.MustCompile(`^_(sum|count|stats|approx_count_distinct|first|last|(top|bottom)_([1-9]\d?|100))$`)
	bareName      = regexp.MustCompile(`^\w*$`)
)

// IsBuiltInReduce reports whether source is exactly a built-in reducer's name.
func IsBuiltInReduce(source string) bool { return builtInReduce.MatchString(source) }

func looksLikeName(source string) bool { return bareName.MatchString(source) }

func suggestBuiltIn(name string) string {
	if name == "" {
		return "Leave reduce out for a view without one."
	}
	for _, builtIn := range []string{"_sum", "_count", "_stats"} {
		if strings.HasPrefix("_"+strings.TrimLeft(strings.ToLower(name), "_"), builtIn[:4]) {
			return `Did you mean "` + builtIn + `"?`
		}
	}
	return "Use _sum, _count, _stats, _approx_count_distinct, _first, _last, _top_N or _bottom_N, with N from 1 to 100."
}

// builtInEquivalent names the built-in that a reducer imitates. It runs the
// function, because there are too many ways to spell a sum to match its text.
func builtInEquivalent(source string) string {
	function, err := javascript.ParseFunction(source)
	if err != nil {
		return ""
	}
	result, err := function.Reduce([]int{3, 50, 11, 700})
	switch {
	case err != nil:
		return ""
	case result.Kind == jsonvalue.Number && result.Text == "764":
		return "_sum"
	case result.Kind == jsonvalue.Number && result.Text == "4":
		return "_count"
	case result.Get("sum").Text == "764" && result.Get("count").Text == "4":
		return "_stats"
	default:
		return ""
	}
}
