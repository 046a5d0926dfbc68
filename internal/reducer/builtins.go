// Package reducer is the server's built-in reducers, and the order in which a view holds its rows.
package reducer

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

var (
	errNotSummable = errors.New("_sum needs numbers, arrays of numbers, or objects of those, " +
		"and cannot mix objects with the others")
	errNoStatistics = errors.New("_stats needs numbers, arrays of numbers that are all of one length, " +
		"or objects with sum, count, min, max and sumsqr")
	errOverflow = errors.New("the result is too large for a number")
)

var (
	zero             = jsonvalue.NewInteger(0)
	statisticsFields = []string{"sum", "count", "min", "max", "sumsqr"}
)

// Apply runs a reducer that IsBuiltIn accepts on the values of one group, which come in the order of their rows.
// It is not for _approx_count_distinct, which counts keys.
func Apply(name string, values []jsonvalue.Value, order Collation) (jsonvalue.Value, error) {
	switch name {
	case "_count":
		return jsonvalue.NewInteger(len(values)), nil
	case "_first":
		return values[0], nil
	case "_last":
		return values[len(values)-1], nil
	case "_sum":
		return fold(zero, values, addValues)
	case "_stats":
		return fold(jsonvalue.Value{}, values, addStatistics)
	}

	end, digits, _ := strings.Cut(name[1:], "_")
	count, _ := strconv.Atoi(digits)
	slices.SortStableFunc(values, order.Compare)
	values = slices.CompactFunc(values, func(a, b jsonvalue.Value) bool { return order.Compare(a, b) == 0 })
	if end == "top" {
		slices.Reverse(values)
	}
	return jsonvalue.NewArray(values[:min(count, len(values))]...), nil
}

type adder func(total, value jsonvalue.Value) (jsonvalue.Value, error)

func fold(total jsonvalue.Value, values []jsonvalue.Value, add adder) (jsonvalue.Value, error) {
	for _, value := range values {
		var err error
		if total, err = add(total, value); err != nil {
			return jsonvalue.Value{}, err
		}
	}
	return total, nil
}

// addValues is one step of _sum. Beside an array, a number counts as an array of one.
func addValues(total, value jsonvalue.Value) (jsonvalue.Value, error) {
	switch {
	case total.Kind == jsonvalue.Number && value.Kind == jsonvalue.Number:
		return addNumbers(total, value)
	case value.Kind == jsonvalue.Object && jsonvalue.Equal(total, zero):
		return value, nil
	case value.Kind == jsonvalue.Object && total.Kind == jsonvalue.Object:
		return addObjects(total, value)
	default:
		return addArrays(asArray(total), asArray(value))
	}
}

func addObjects(total, value jsonvalue.Value) (jsonvalue.Value, error) {
	for _, member := range value.Members {
		sum := member.Value
		if soFar := total.Get(member.Key); soFar.Exists() {
			var err error
			if sum, err = addValues(soFar, member.Value); err != nil {
				return jsonvalue.Value{}, err
			}
		}
		total = total.With(member.Key, sum)
	}
	return total, nil
}

func addArrays(a, b []jsonvalue.Value) (jsonvalue.Value, error) {
	if len(a) < len(b) {
		a, b = b, a
	}
	if slices.ContainsFunc(a, isNotNumber) || slices.ContainsFunc(b, isNotNumber) {
		return jsonvalue.Value{}, errNotSummable
	}
	sums := slices.Clone(a)
	for i := range b {
		var err error
		if sums[i], err = addNumbers(a[i], b[i]); err != nil {
			return jsonvalue.Value{}, err
		}
	}
	return jsonvalue.NewArray(sums...), nil
}

// addStatistics is one step of _stats. The total is absent at first.
func addStatistics(total, value jsonvalue.Value) (jsonvalue.Value, error) {
	if value.Kind != jsonvalue.Array {
		statistics, err := statisticsOf(value)
		if err != nil || !total.Exists() {
			return statistics, err
		}
		return mergeStatistics(total, statistics)
	}

	totals := slices.Clone(total.Items)
	if !total.Exists() {
		totals = make([]jsonvalue.Value, len(value.Items))
	} else if total.Kind != jsonvalue.Array || len(totals) != len(value.Items) {
		return jsonvalue.Value{}, errNoStatistics
	}
	for i, item := range value.Items {
		var err error
		if totals[i], err = addStatistics(totals[i], item); err != nil {
			return jsonvalue.Value{}, err
		}
	}
	return jsonvalue.NewArray(totals...), nil
}

// statisticsOf reads a number, or statistics that a map function has worked out itself.
func statisticsOf(value jsonvalue.Value) (jsonvalue.Value, error) {
	if value.Kind == jsonvalue.Number {
		square, err := multiplyNumbers(value, value)
		return newStatistics(value, jsonvalue.NewInteger(1), value, value, square), err
	}
	statistics := value.Only(statisticsFields...)
	for _, field := range statisticsFields {
		if isNotNumber(statistics.Get(field)) {
			return jsonvalue.Value{}, errNoStatistics
		}
	}
	return statistics, nil
}

func mergeStatistics(a, b jsonvalue.Value) (jsonvalue.Value, error) {
	if a.Kind != jsonvalue.Object {
		return jsonvalue.Value{}, errNoStatistics
	}
	both := func(field string) []jsonvalue.Value { return []jsonvalue.Value{a.Get(field), b.Get(field)} }
	sums, err := addObjects(a.Without("min", "max"), b.Without("min", "max"))
	return newStatistics(
		sums.Get("sum"),
		sums.Get("count"),
		slices.MinFunc(both("min"), CompareTerms),
		slices.MaxFunc(both("max"), CompareTerms),
		sums.Get("sumsqr"),
	), err
}

// newStatistics takes its figures in the order of statisticsFields.
func newStatistics(figures ...jsonvalue.Value) jsonvalue.Value {
	statistics := jsonvalue.NewObject()
	for i, field := range statisticsFields {
		statistics = statistics.With(field, figures[i])
	}
	return statistics
}

func addNumbers(a, b jsonvalue.Value) (jsonvalue.Value, error) {
	return calculate(a, b, (*big.Int).Add, a.Float()+b.Float())
}

func multiplyNumbers(a, b jsonvalue.Value) (jsonvalue.Value, error) {
	return calculate(a, b, (*big.Int).Mul, a.Float()*b.Float())
}

// calculate is exact for two integers, as the server is. Otherwise it gives the rounded result.
func calculate(
	a, b jsonvalue.Value, exactly func(result, x, y *big.Int) *big.Int, rounded float64,
) (jsonvalue.Value, error) {
	x, xIsInteger := new(big.Int).SetString(a.Text, 10)
	y, yIsInteger := new(big.Int).SetString(b.Text, 10)
	switch {
	case xIsInteger && yIsInteger:
		return jsonvalue.Value{Kind: jsonvalue.Number, Text: exactly(x, x, y).String()}, nil
	case math.IsInf(rounded, 0):
		return jsonvalue.Value{}, errOverflow
	default:
		// The exponent keeps it from being taken for an integer in the next step.
		return jsonvalue.Value{Kind: jsonvalue.Number, Text: strconv.FormatFloat(rounded, 'e', -1, 64)}, nil
	}
}

func isNotNumber(value jsonvalue.Value) bool { return value.Kind != jsonvalue.Number }

func asArray(value jsonvalue.Value) []jsonvalue.Value {
	if value.Kind == jsonvalue.Array {
		return value.Items
	}
	return []jsonvalue.Value{value}
}
