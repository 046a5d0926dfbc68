package designdoc

import (
	"fmt"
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

// suggestBuiltIn says what to write for a name that is no built-in reducer.
// The first three letters are enough for a guess.
func suggestBuiltIn(name string) string {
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

// LatestPerKeyAdvice says how to get the latest row of each key on any server.
const LatestPerKeyAdvice = "For the latest row of a key, emit [key, time] with no reduce, and query with " +
	"startkey=[key, {}], endkey=[key], descending=true and limit=1."

// replacementAdvice says what to use in place of a reducer, in sentences that each start with a space.
// It runs the function, because there are too many ways to spell a sum to match its text.
func replacementAdvice(source string) string {
	function, err := javascript.ParseFunction(source)
	if err != nil {
		return ""
	}
	const (
		sum      = "764"
		count    = "4"
		least    = "3"
		greatest = "700"
		builtIn  = " It does the work of a built-in: write reduce = %q."
	)
	result, err := function.ReduceSample([]int{50, 3, 700, 11})
	number := ""
	if err == nil && result.Kind == jsonvalue.Number {
		number = result.Text
	}
	switch {
	case number == sum:
		return fmt.Sprintf(builtIn, "_sum")
	case number == count:
		return fmt.Sprintf(builtIn, "_count")
	case result.Get("sum").Text == sum && result.Get("count").Text == count:
		return fmt.Sprintf(builtIn, "_stats")
	case number == least || number == greatest:
		return ` It keeps the least or the greatest value, which reduce = "_stats" gives for numbers. ` +
			LatestPerKeyAdvice
	case function.PicksOneValue():
		return " It keeps one row of each key. " + LatestPerKeyAdvice +
			` On Cloudant and CouchDB 3.5, reduce = "_last" with group_level=1 gives that row for every key at once.`
	default:
		return ""
	}
}
