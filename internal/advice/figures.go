package advice

import (
	"math"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/reducer"
)

// formula is one way to get a figure from a column.
type formula struct {
	role role
	of   func(figures []float64) float64
}

var formulas = []formula{
	{role: sum, of: total},
	{role: least, of: slices.Min[[]float64]},
	{role: greatest, of: slices.Max[[]float64]},
	{role: mean, of: average},
	{role: squares, of: func(x []float64) float64 { return squaresAround(0, x) }},
	{role: spread, of: func(x []float64) float64 { return slices.Max(x) - slices.Min(x) }},
	{role: spread, of: func(x []float64) float64 { return squaresAround(average(x), x) }},
	{role: spread, of: func(x []float64) float64 { return variance(x, len(x)) }},
	{role: spread, of: func(x []float64) float64 { return variance(x, len(x)-1) }},
	{role: spread, of: func(x []float64) float64 { return math.Sqrt(variance(x, len(x))) }},
	{role: spread, of: func(x []float64) float64 { return math.Sqrt(variance(x, len(x)-1)) }},
	{role: distinctCount, of: func(x []float64) float64 { return float64(len(slices.Compact(slices.Sorted(slices.Values(x))))) }},
}

// explainScalars explains results that are numbers, text or booleans.
func (e explainer) explainScalars(o outcome) (part, bool) {
	if o.isAlways(jsonvalue.Bool) {
		return part{role: anyOrAll, source: source{origin: derived}}, o.isAnyOrAll()
	}
	if p, found := e.explainFigures(o); found {
		return p, true
	}
	if !o.isAlways(jsonvalue.String) {
		return part{}, false
	}
	texts := func(s sample) []string {
		var all []string
		for _, single := range pick(o.singles, s.rows) {
			all = append(all, single.Text)
		}
		return all
	}
	isJoined := func(s sample) bool {
		return !slices.ContainsFunc(texts(s), func(text string) bool { return !strings.Contains(s.result.Text, text) })
	}
	return part{role: collected}, o.always(isJoined)
}

// explainFigures tries the plainest explanations first.
func (e explainer) explainFigures(o outcome) (part, bool) {
	if o.fits(reducer.SameNumber, func(rows []int) float64 { return float64(len(rows)) }) {
		return part{role: count}, true
	}
	own := e.ownColumn(o)
	inRows := slices.DeleteFunc(slices.Clone(e.columns), func(c column) bool { return c.origin != emitted })
	if p, found := o.findFormula(inRows, reducer.SameNumber); found {
		return p, true
	}
	if p, found := o.findFormula(inRows, isRounded); found && own.origin != filtered {
		p.isRounded = true
		return p, true
	}

	p, found := o.findFormula(append([]column{own}, e.columns[len(inRows):]...), reducer.SameNumber)
	if found && p.role == sum && !slices.ContainsFunc(own.figures, func(x float64) bool { return x != 0 && x != 1 }) {
		return part{role: count, source: source{origin: filtered}}, true
	}
	if found {
		return p, true
	}
	return part{role: quotient}, o.isQuotient(e.columns)
}

func (o outcome) findFormula(columns []column, same func(got, want float64) bool) (part, bool) {
	for _, c := range columns {
		for _, f := range formulas {
			if o.fits(same, func(rows []int) float64 { return f.of(pick(c.figures, rows)) }) {
				return part{role: f.role, source: c.source}, true
			}
		}
	}
	return part{}, false
}

// isQuotient looks for two columns whose sums give each result as a ratio or a percentage.
func (o outcome) isQuotient(columns []column) bool {
	for _, above := range columns {
		for _, below := range columns {
			for _, scale := range []float64{1, 100} {
				ratio := func(rows []int) float64 {
					return scale * total(pick(above.figures, rows)) / total(pick(below.figures, rows))
				}
				if o.fits(reducer.SameNumber, ratio) {
					return true
				}
			}
		}
	}
	return false
}

// fits reports whether every result is the figure for its rows. Where there is no such figure,
// as for the variance of one row, any result will do; but that must be the exception.
func (o outcome) fits(same func(got, want float64) bool, figure func(rows []int) float64) bool {
	compared := 0
	for _, s := range o.samples {
		want := figure(s.rows)
		if math.IsNaN(want) || math.IsInf(want, 0) {
			continue
		}
		if !same(figureOf(s.result), want) {
			return false
		}
		compared++
	}
	for row, single := range o.singles {
		want := figure([]int{row})
		if single.Exists() && !math.IsNaN(want) && !math.IsInf(want, 0) && !same(figureOf(single), want) {
			return false
		}
	}
	return 2*compared > len(o.samples)
}

// isRounded passes a figure that was rounded either way, to a whole number or to some decimals.
func isRounded(got, want float64) bool {
	return math.Abs(got-want) < 1
}

func (o outcome) isAnyOrAll() bool {
	has := func(s sample, answer bool) bool {
		return slices.ContainsFunc(pick(o.singles, s.rows), func(single jsonvalue.Value) bool { return single.IsTrue() == answer })
	}
	return o.always(func(s sample) bool { return s.result.IsTrue() == has(s, true) }) ||
		o.always(func(s sample) bool { return s.result.IsTrue() != has(s, false) })
}

func total(figures []float64) float64 {
	all := 0.0
	for _, figure := range figures {
		all += figure
	}
	return all
}

func average(figures []float64) float64 {
	return total(figures) / float64(len(figures))
}

func variance(figures []float64, divisor int) float64 {
	return squaresAround(average(figures), figures) / float64(divisor)
}

func squaresAround(centre float64, figures []float64) float64 {
	all := 0.0
	for _, figure := range figures {
		all += (figure - centre) * (figure - centre)
	}
	return all
}
