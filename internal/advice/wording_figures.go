package advice

import (
	"fmt"
	"slices"
	"strings"
)

// rewriteFigures is for results that hold counts, sums or statistics.
func rewriteFigures(figures []part) Advice {
	builtIn := builtInFor(figures)
	var roles []string
	for _, p := range figures {
		roles = append(roles, string(p.role))
	}
	what := list(roles)
	if len(figures) > 1 && len(unique(roles)) == 1 {
		what += " for each of several fields"
	}
	does := fmt.Sprintf("It works out %s.", what)
	if slices.ContainsFunc(figures, func(p part) bool { return p.isGrouped }) {
		does = fmt.Sprintf("It groups the rows by something in them, and works out %s. "+
			"Move what it groups by to the end of the key: the reader queries with group=true, and gets a row for each group.", what)
	}
	change := fmt.Sprintf("%s, and write reduce = %q.", describeMap(figures, builtIn), builtIn)
	return Advice{BuiltIn: builtIn, Text: sentences(does, change, describeReader(figures, builtIn))}
}

func builtInFor(figures []part) string {
	sources := sourcesOf(slices.DeleteFunc(slices.Clone(figures), part.isCountOfAll))
	switch {
	case len(figures) == 1 && figures[0].role == count:
		return "_count"
	case len(withRole(figures, squares, least, greatest, mean, spread, anyOrAll)) > 0:
		return "_stats"
	case len(figures) == 2 && slices.Equal(sources, []source{{}}) && slices.ContainsFunc(figures, part.isCountOfAll):
		return "_stats" // it gives both with the map as it is
	default:
		return "_sum"
	}
}

// describeMap says what the map must emit, as the start of a sentence.
func describeMap(figures []part, builtIn string) string {
	if builtIn == "_sum" && len(figures) > 1 {
		return "Have the map emit " + describeAddends(figures)
	}
	needed := slices.DeleteFunc(slices.Clone(figures), func(p part) bool {
		return p.isCountOfAll() || p.role == quotient && len(figures) > 1
	})
	sources := sourcesOf(needed)
	switch {
	case len(sources) == 0:
		return "Keep the map's value"
	case len(sources) > 1:
		var names []string
		for _, p := range needed {
			names = append(names, describeSource(p))
		}
		return "Have the map emit an array of numbers, for statistics of each: " + list(names)
	case needed[0].role == quotient:
		return "Have the map emit an array of the two figures whose sums it divides"
	case needed[0].role == anyOrAll:
		return "Have the map emit 1 for a row that passes, and 0 for one that does not"
	case sources[0].origin == filtered && len(withRole(needed, least, greatest)) > 0:
		return "It passes over some values, or starts from a fixed one, and _stats does neither. " +
			"Have the map emit " + describeField(sources[0].field) + " only where it should count"
	case sources[0].origin == filtered && builtIn == "_count":
		return "It leaves some rows out, so filter in the map: emit only those that it counts"
	case sources[0].origin == filtered:
		return "It leaves some rows out, so filter in the map: emit " + describeField(sources[0].field) + " only for those that it takes"
	case sources[0] == source{}:
		return "Keep the map's value, which must be a number"
	default:
		return "Have the map emit just " + describeSource(needed[0])
	}
}

// describeAddends spells a value that _sum turns into the function's own result.
func describeAddends(figures []part) string {
	var addends []string
	for _, p := range withRole(figures, count, sum) {
		addend := p.name
		if from := describeSource(p); from != p.name {
			addend += ": " + from
		}
		addends = append(addends, addend)
	}
	container := "an object"
	if strings.HasPrefix(figures[0].name, "[") {
		container = "an array"
	}
	return fmt.Sprintf("%s of only these numbers (%s)", container, strings.Join(addends, "; "))
}

// describeSource says what one row gives to a figure.
func describeSource(p part) string {
	switch {
	case p.isCountOfAll():
		return "1"
	case p.role == count || p.role == anyOrAll:
		return "1 or 0, by the reduce's test"
	case p.source.origin == filtered && p.role == sum:
		return describeField(p.source.field) + " or 0, by the reduce's test"
	case p.source.origin == derived:
		return "what the reduce makes of that one row"
	default:
		return describeField(p.source.field)
	}
}

func describeField(field string) string {
	switch {
	case field == "":
		return "the value"
	case strings.HasPrefix(field, "["):
		return "item " + field
	default:
		return field
	}
}

// describeReader says what changes for whoever queries the view.
func describeReader(figures []part, builtIn string) string {
	var changes []string
	switch {
	case builtIn == "_stats":
		changes = append(changes, "The reader gets sum, count, min, max and sumsqr.")
	case len(figures) == 1 && figures[0].name != "":
		changes = append(changes, fmt.Sprintf("The reader gets %s as the whole value.", describeField(figures[0].name)))
	}
	for _, r := range []role{mean, spread, quotient} {
		if parts := withRole(figures, r); len(parts) > 0 {
			changes = append(changes, fmt.Sprintf(readerSteps[r], fieldsOr(parts, string(r))))
		}
	}
	if len(withRole(figures, anyOrAll)) > 0 {
		changes = append(changes, "A max of 1 means some row, and a min of 1 every row.")
	}
	if slices.ContainsFunc(figures, func(p part) bool { return p.isRounded }) {
		changes = append(changes, fmt.Sprintf("It rounds, and %s does not, so the reader must.", builtIn))
	}
	return sentences(changes...)
}

// readerSteps says how to get the figures that no built-in gives.
var readerSteps = map[role]string{
	mean:     "_stats does not give %s, so the reader divides sum by count.",
	spread:   "_stats does not give %s, so the reader works that out.",
	quotient: "To get %s, the reader divides one by the other.",
}

// fieldsOr calls parts by their fields, if they have such.
func fieldsOr(parts []part, otherwise string) string {
	if name := parts[0].name; name == "" || strings.HasPrefix(name, "[") {
		return otherwise
	}
	return list(namesOf(parts))
}
