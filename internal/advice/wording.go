package advice

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// LatestPerKey says how to get the latest row of each key on any server.
const LatestPerKey = "For the latest row of a key, emit [key, time] with no reduce, and query with " +
	"startkey=[key, {}], endkey=[key], descending=true and limit=1."

const (
	oneRow = "It keeps one row of each key, so put what it chooses by at the end of the key. " + LatestPerKey +
		` On Cloudant and CouchDB 3.5, reduce = "_last" or "_first" with group_level=1 gives such a row for every key at once.`
	ofText = "_stats takes only numbers. Put values that are text at the end of the key, leave the reduce out, " +
		"and query with limit=1, and descending=true for the greatest; the server's order of text is not JavaScript's."
	unstable = "It gives other results when the server reduces in stages, so today's figures may be wrong, and may change."
)

// describeEqual is the advice for a function that gave what a built-in does.
func describeEqual(builtIn string, t trial) string {
	text := fmt.Sprintf("It does the work of a built-in: write reduce = %q.", builtIn)
	if builtIn == "_count" || !t.hasGuessed {
		return text
	}
	switch t.rows[0].Value.Kind {
	case jsonvalue.Object:
		return text + " The map must emit objects with only the numbers that are to be added up."
	case jsonvalue.Array:
		return text + " The map must emit arrays of only numbers."
	default:
		return text + " The map must emit only numbers."
	}
}

// rewrite is the advice for a function whose results have these parts.
func rewrite(parts []part, t trial, all []trial) Advice {
	figures := withRole(parts, figureRoles...)
	var advice Advice
	switch {
	case t.choosesText():
		return Advice{Text: "It keeps the least or the greatest of some text. " + ofText}
	case isOneRow(parts):
		return Advice{Text: oneRow}
	case len(figures) == 0:
		advice = rewriteList(parts)
	default:
		advice = rewriteFigures(figures)
		advice.Text = sentences(advice.Text, describeBeside(parts, advice.BuiltIn))
		if len(withRole(parts, least, greatest)) > 0 && takesText(all) {
			advice.Text = sentences(advice.Text, ofText)
		}
		if !t.isStable {
			advice.Text = sentences(advice.Text, unstable)
		}
	}
	if others := namesOf(withRole(parts, unknown)); len(others) > 0 {
		advice.Text = sentences(advice.Text, fmt.Sprintf("This does not cover %s: see whether the reader can work that out.", list(others)))
	}
	return advice
}

// rewriteList is for results that list values, or count distinct ones.
func rewriteList(parts []part) Advice {
	const intoKey = `Move the value to the end of the key, and write reduce = "_count". The reader queries with group=true, `
	var advice Advice
	switch {
	case len(withRole(parts, distinct)) > 0:
		advice = Advice{BuiltIn: "_count", Text: "It lists distinct values. " + intoKey + "and gets a row for each."}
	case len(withRole(parts, distinctCount)) > 0:
		advice = Advice{BuiltIn: "_count", Text: "It counts distinct values. " + intoKey + "and counts the rows. " +
			`If an estimate will do, reduce = "_approx_count_distinct" gives one with no grouping.`}
	case len(withRole(parts, ranked)) > 0:
		advice = Advice{Text: "It keeps the first few values in some order. Put what it sorts by at the end of the key, " +
			"and leave the reduce out. The reader queries one key's range with a limit, and descending=true for the greatest."}
	default:
		advice = Advice{Text: "It gathers the values, which a view does by itself: leave the reduce out. " +
			"The reader queries a key's rows, and does with their values whatever else the reduce did."}
	}
	return advice
}

// describeBeside covers the parts that are no figures.
func describeBeside(parts []part, builtIn string) string {
	var texts []string
	if names := namesOf(withRole(parts, carried, constant)); len(names) > 0 {
		texts = append(texts, fmt.Sprintf("It carries %s along, which %s cannot: have that in the key, and read it there.",
			list(names), builtIn))
	}
	if names := namesOf(withRole(parts, append([]role{chosen}, listRoles...)...)); len(names) > 0 {
		texts = append(texts, fmt.Sprintf("For %s, the reader needs a second view, with those values in its key.", list(names)))
	}
	return sentences(texts...)
}

func namesOf(parts []part) []string {
	var names []string
	for _, p := range parts {
		names = append(names, describeField(p.name))
	}
	return names
}

func withRole(parts []part, roles ...role) []part {
	return slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return !slices.Contains(roles, p.role) })
}

func sourcesOf(parts []part) []source {
	var sources []source
	for _, p := range parts {
		sources = append(sources, p.source)
	}
	return unique(sources)
}

// sentences joins those that are not empty, once each.
func sentences(texts ...string) string {
	return strings.Join(unique(slices.DeleteFunc(texts, func(text string) bool { return text == "" })), " ")
}

// list joins items as a sentence does, once each.
func list(items []string) string {
	items = unique(items)
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

func unique[T comparable](items []T) []T {
	var kept []T
	for _, item := range items {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}
