// Package advice says what can take the place of a JavaScript reduce function.
//
// There are too many ways to spell a sum to match a function's text. So it runs the function on
// rows that it generates, and looks for an explanation that fits every result. With none, it says nothing.
package advice

import (
	"math"
	"slices"
	"sync"

	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// Advice is what to write in place of a reduce. It is zero if nothing is known.
type Advice struct {
	// BuiltIn is the reducer to use. It is empty if the view does better with none.
	BuiltIn string
	// IsEqual is set if BuiltIn gave the same results, with no change to the map or the reader.
	IsEqual bool
	Text    string
}

type view struct {
	mapSource    string
	reduceSource string
}

// known holds a func() Advice for each view. One view is checked several times in a run, and often shared by many databases.
var known sync.Map

// For returns the advice for a view. The map's source may be empty.
func For(mapSource, reduceSource string) Advice {
	key := view{mapSource: mapSource, reduceSource: reduceSource}
	stored, _ := known.LoadOrStore(key, sync.OnceValue(key.advise))
	advise, _ := stored.(func() Advice)
	return advise()
}

func (v view) advise() Advice {
	function, err := javascript.ParseFunction(v.reduceSource)
	if err != nil {
		return Advice{}
	}
	var emissions []javascript.Emission
	if mapFunction, err := javascript.ParseFunction(v.mapSource); err == nil {
		emissions = mapFunction.Emissions()
	}

	untouched, err := function.Probe([]javascript.Stages{{}})
	if err != nil {
		return Advice{}
	}
	if untouched[0].Exists() {
		return distinctKeys
	}
	trials, err := tryGuesses(function, emissions)
	if err != nil {
		return Advice{}
	}
	return adviseOn(trials)
}

// adviseOn takes the first guess at the values that shows the function at work. On values that it is
// not meant for, a function may seem only to count them, gather them or pick one, so that is a fallback.
func adviseOn(trials []trial) Advice {
	var forThisMap Advice
	if exact := slices.IndexFunc(trials, trial.isExact); exact >= 0 {
		forThisMap = equality(trials[exact], nil)
	}

	var fallback Advice
	fewestDoubts := math.MaxInt
	for _, t := range trials {
		if advice := equality(t, trials); advice.IsEqual {
			return advice
		}
		// What fails for some number may still hold for those that the map has.
		if forThisMap.IsEqual {
			return forThisMap
		}
		if t.guess.keepsConstants {
			continue // a map that emits 1 makes a sum, a count and much else look alike
		}
		parts := t.explain()
		if t.guess.isSparse && fallback.Text == oneRow && !isOneRow(parts) {
			return Advice{} // it merges the objects, which looks like picking one while they are alike
		}
		if parts == nil {
			continue
		}
		showsWork := slices.ContainsFunc(parts, part.heedsValues) || t.choosesText()
		if showsWork && len(withRole(parts, unknown)) == 0 {
			return rewrite(parts, t, trials)
		}
		if doubts := len(withRole(parts, unknown, constant)); doubts < fewestDoubts {
			fallback = rewrite(parts, t, trials)
			fewestDoubts = doubts
		}
	}
	return fallback
}

// equality looks for a built-in that gives what the function does, however the rows are split.
func equality(t trial, others []trial) Advice {
	if !t.isStable {
		return Advice{}
	}
	// Objects are never false, so a count of the values that are true would pass on them alone.
	countsAll := !slices.ContainsFunc(others, func(other trial) bool { return !other.matches("_count") })
	for _, builtIn := range []string{"_count", "_sum", "_stats"} {
		if t.matches(builtIn) && (builtIn != "_count" || countsAll) {
			return Advice{BuiltIn: builtIn, IsEqual: true, Text: describeEqual(builtIn, t)}
		}
	}
	return Advice{}
}

// distinctKeys is for a function that never looks at its rows.
var distinctKeys = Advice{
	BuiltIn: "_count",
	Text: `It ignores its rows, so it serves to list distinct keys: write reduce = "_count". ` +
		"The reader queries with group=true, and gets a count as each key's value.",
}

// takesText reports whether the map may emit text, and the function chooses among it.
func takesText(trials []trial) bool {
	return slices.ContainsFunc(trials, func(t trial) bool {
		isText := t.guess.kind == jsonvalue.String && !t.guess.isNumeric
		if !isText || !t.isSensible() {
			return false
		}
		return len(withRole(explainer{}.explain(t.outcome, ""), chosen)) > 0
	})
}
