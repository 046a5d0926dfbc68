package advice

import (
	"slices"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// outcome is a function's results, or one part of each.
type outcome struct {
	// singles holds the result for each row by itself.
	singles []jsonvalue.Value
	samples []sample
}

// sample is some of the rows, by their places and in their order, and the result for them together.
type sample struct {
	rows   []int
	result jsonvalue.Value
}

// all returns the samples, and each row by itself as one more.
func (o outcome) all() []sample {
	all := slices.Clone(o.samples)
	for i, single := range o.singles {
		if single.Exists() {
			all = append(all, sample{rows: []int{i}, result: single})
		}
	}
	return all
}

// always reports whether something holds of every sample.
func (o outcome) always(holds func(sample) bool) bool {
	return !slices.ContainsFunc(o.all(), func(s sample) bool { return !holds(s) })
}

// picksByPlace reports whether each result is that for its first row, or each that for its last.
// Rows whose own result is false to JavaScript may be passed over, as a || b does.
func (o outcome) picksByPlace() bool {
	picks := func(order func([]jsonvalue.Value)) bool {
		return o.always(func(s sample) bool {
			singles := pick(o.singles, s.rows)
			order(singles)
			firstTrue := slices.IndexFunc(singles, func(single jsonvalue.Value) bool { return !isFalsy(single) })
			if firstTrue < 0 {
				return isFalsy(s.result)
			}
			return jsonvalue.Equal(s.result, singles[0]) || jsonvalue.Equal(s.result, singles[firstTrue])
		})
	}
	return !o.isAlways(jsonvalue.Bool) && (picks(func([]jsonvalue.Value) {}) || picks(slices.Reverse))
}

func isFalsy(value jsonvalue.Value) bool {
	return slices.Contains([]string{"0", "null", "false", `""`}, value.String())
}

func (o outcome) isConstant() bool {
	first := o.all()[0].result
	return o.always(func(s sample) bool { return jsonvalue.Equal(s.result, first) })
}

// picksByOrder reports whether each result is that for the best of its rows, in some order.
// A median is one of the rows too, but no order always puts it first.
func (o outcome) picksByOrder() bool {
	beats := map[[2]string]bool{}
	return o.always(func(s sample) bool {
		winner := s.result.String()
		rivals := textsOf(pick(o.singles, s.rows))
		for _, rival := range rivals {
			if rival != winner && beats[[2]string{rival, winner}] {
				return false
			}
			beats[[2]string{winner, rival}] = true
		}
		return slices.Contains(rivals, winner)
	})
}

func (o outcome) isAlways(kind jsonvalue.Kind) bool {
	return o.always(func(s sample) bool { return s.result.Kind == kind })
}

// within returns one part of each result.
func (o outcome) within(part func(jsonvalue.Value) jsonvalue.Value) outcome {
	inner := outcome{singles: make([]jsonvalue.Value, len(o.singles))}
	for i, single := range o.singles {
		if single.Exists() {
			inner.singles[i] = part(single)
		}
	}
	for _, s := range o.samples {
		inner.samples = append(inner.samples, sample{rows: s.rows, result: part(s.result)})
	}
	return inner
}
