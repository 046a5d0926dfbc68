package advice

import (
	"math/rand/v2"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/reducer"
)

const (
	randomSamples   = 18
	maxSampleLength = 7
	// stagedSamples is how many of the samples are reduced in stages in every way. The others are in one.
	stagedSamples = 6
	// maxLongSample bounds the sample for a function that may heed the number of its rows.
	maxLongSample = 1000
)

// trial is what a reduce function made of generated rows.
type trial struct {
	guess guess
	// hasGuessed is set if the map does not show all of its values' shape.
	hasGuessed bool
	rows       []javascript.Row
	outcome
	// isStable is set if it gave the same results in stages as all at once.
	isStable bool
}

// tryGuesses runs a function on the rows of each guess that gives other rows than those before it.
func tryGuesses(function javascript.Function, emissions []javascript.Emission) ([]trial, error) {
	uses := function.Uses()
	var trials []trial
	tried := map[string]bool{}
	for _, g := range guesses {
		// On booleans, a product is a least and much else looks alike.
		if g.kind == jsonvalue.Bool && !slices.ContainsFunc(uses.Compared[""], isBool) {
			continue
		}
		generator := newGenerator(g, uses)
		t := trial{guess: g, rows: generator.rows(emissions)}
		t.hasGuessed = generator.hasGuessed
		text := jsonvalue.From(t.rows).String()
		if tried[text] {
			continue
		}
		tried[text] = true
		if err := t.run(function, chooseSamples(len(t.rows), uses)); err != nil {
			return nil, err
		}
		trials = append(trials, t)
	}
	return trials, nil
}

func isBool(value jsonvalue.Value) bool {
	return value.Kind == jsonvalue.Bool
}

// chooseSamples returns the places of the rows of each sample.
func chooseSamples(rows int, uses javascript.Uses) [][]int {
	random := rand.New(rand.NewPCG(2, 2)) //nolint:gosec // the same view must get the same advice
	var samples [][]int
	for n := range randomSamples {
		places := random.Perm(rows)[:2+n%(maxSampleLength-1)]
		samples = append(samples, slices.Sorted(slices.Values(places)))
	}
	// A row beside itself makes a sample that is all negative, all zero and so on.
	for row := range rows {
		samples = append(samples, []int{row, row})
	}

	// With every row twice, a test that only one of them passes still shows as a count.
	longest := 2 * rows
	for _, constant := range uses.Constants {
		if constant.Kind == jsonvalue.Number && constant.Float() <= maxLongSample {
			longest = max(longest, int(constant.Float())+1)
		}
	}
	long := make([]int, longest)
	for i := range long {
		long[i] = i * rows / longest
	}
	return append(samples, long)
}

func (t *trial) run(function javascript.Function, samples [][]int) error {
	var inputs []javascript.Stages
	for _, row := range t.rows {
		inputs = append(inputs, javascript.Stages{Rows: []javascript.Row{row}})
	}
	for _, places := range samples {
		inputs = append(inputs, javascript.Stages{Rows: pick(t.rows, places)})
	}
	// staged holds the input that each further one splits.
	var staged []int
	for i := range samples {
		whole := len(t.rows) + i
		ways := splits(inputs[whole].Rows)
		if i >= stagedSamples {
			ways = ways[:1]
		}
		inputs = append(inputs, ways...)
		staged = append(staged, slices.Repeat([]int{whole}, len(ways))...)
	}

	results, err := function.Probe(inputs)
	if err != nil {
		return err
	}
	t.singles = results[:len(t.rows)]
	for i, places := range samples {
		t.samples = append(t.samples, sample{rows: places, result: results[len(t.rows)+i]})
	}
	t.isStable = true
	for i, result := range results[len(t.rows)+len(samples):] {
		t.isStable = t.isStable && reducer.SameResult(result, results[staged[i]])
	}
	return nil
}

// splits returns ways in which a server may reduce two or more rows: on two shards, on one, and in a deep index.
func splits(rows []javascript.Row) []javascript.Stages {
	again := func(parts ...javascript.Stages) javascript.Stages { return javascript.Stages{Parts: parts} }
	half := len(rows) / 2
	var each []javascript.Stages
	for i := range rows {
		each = append(each, javascript.Stages{Rows: rows[i : i+1]})
	}
	return []javascript.Stages{
		again(javascript.Stages{Rows: rows[:half]}, javascript.Stages{Rows: rows[half:]}),
		again(javascript.Stages{Rows: rows}),
		again(each[0], again(each[1:]...)),
	}
}

// isExact reports whether the rows are just such as the map emits.
func (t trial) isExact() bool {
	return t.guess.keepsConstants && !t.hasGuessed
}

// isSensible reports whether the function was meant for such rows: it never threw, nor took an object for text.
func (t trial) isSensible() bool {
	threw := slices.ContainsFunc(t.singles, func(single jsonvalue.Value) bool { return !single.Exists() })
	return !threw && t.always(func(s sample) bool {
		return s.result.Exists() && !strings.Contains(s.result.String(), "[object Object]")
	})
}

// matches reports whether a built-in gives what the function does when it gets all the rows at once.
func (t trial) matches(builtIn string) bool {
	values := t.values()
	return t.isSensible() && t.always(func(s sample) bool {
		result, err := reducer.Apply(builtIn, pick(values, s.rows), reducer.Collation{})
		return err == nil && reducer.SameResult(result, s.result)
	})
}

func (t trial) values() []jsonvalue.Value {
	values := make([]jsonvalue.Value, len(t.rows))
	for i, row := range t.rows {
		values[i] = row.Value
	}
	return values
}

func pick[T any](items []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = items[place]
	}
	return picked
}
