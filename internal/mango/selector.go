package mango

import (
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

const (
	allOf = "$and"
	anyOf = "$or"
)

// opposites pairs the operators that the server turns into one another under a negation.
var opposites = map[string]string{
	"$eq":  "$ne",
	"$ne":  "$eq",
	"$lt":  "$gte",
	"$gte": "$lt",
	"$gt":  "$lte",
	"$lte": "$gt",
	"$in":  "$nin",
	"$nin": "$in",
}

// nestingOperators take a selector of their own, for the items of an array or the keys of an object.
var nestingOperators = []string{"$elemMatch", "$allMatch", "$keyMapMatch"}

// otherOperators are the rest of those that test one field.
var otherOperators = []string{"$exists", "$type", "$size", "$mod", "$regex", "$all", "$beginsWith"}

// condition is a selector in the form in which the server's planner reads it: field names
// are joined with dots, and negations are pushed down to single tests.
type condition struct {
	// operator is allOf, anyOf, or that of a test of one field.
	operator string
	// parts are the conditions under allOf or anyOf, or the selector of a nesting operator.
	parts []condition

	field    string
	argument jsonvalue.Value
	// negated is set for a negated test that has no opposite.
	negated bool
}

func normalize(selector jsonvalue.Value) condition {
	if len(selector.Members) == 0 {
		return condition{operator: allOf}
	}
	return conditionOn("", selector, false)
}

// conditionOn reads what a selector says of a field, which is empty at the top.
func conditionOn(field string, selector jsonvalue.Value, negated bool) condition {
	switch len(selector.Members) {
	case 0:
		return fieldTest(field, "$eq", selector, negated)
	case 1:
		return memberOn(field, selector.Members[0], negated)
	}
	var parts []condition
	for _, member := range selector.Members {
		parts = append(parts, memberOn(field, member, negated))
	}
	return combine(allOf, parts, negated)
}

func memberOn(field string, member jsonvalue.Member, negated bool) condition {
	isList := len(member.Value.Items) > 0
	switch key := member.Key; {
	case (key == allOf || key == anyOf) && isList:
		return combine(key, eachOn(field, member.Value.Items, negated), negated)
	case key == "$nor" && isList:
		return combine(anyOf, eachOn(field, member.Value.Items, !negated), !negated)
	case key == "$not" && member.Value.Kind == jsonvalue.Object:
		return conditionOn(field, member.Value, !negated)
	case key == "$default": // how the server spells $text once it has read it
		return conditionOn(field, member.Value, negated)
	case strings.HasPrefix(key, "$"):
		return fieldTest(field, key, member.Value, negated)
	case field == "":
		return conditionOn(key, member.Value, negated)
	default:
		return conditionOn(field+"."+key, member.Value, negated)
	}
}

func eachOn(field string, selectors []jsonvalue.Value, negated bool) []condition {
	var parts []condition
	for _, selector := range selectors {
		parts = append(parts, conditionOn(field, selector, negated))
	}
	return parts
}

// combine joins conditions. If they were negated one by one, "all" and "any" change places.
func combine(operator string, parts []condition, negated bool) condition {
	combined := condition{operator: anyOf}
	if (operator == allOf) != negated {
		combined.operator = allOf
	}
	for _, part := range parts {
		if part.operator == combined.operator && len(part.parts) > 0 {
			combined.parts = append(combined.parts, part.parts...)
		} else {
			combined.parts = append(combined.parts, part)
		}
	}
	return combined
}

func fieldTest(field, operator string, argument jsonvalue.Value, negated bool) condition {
	test := condition{operator: operator, field: field, argument: argument}
	if slices.Contains(nestingOperators, operator) {
		test.parts = []condition{conditionOn("", argument, false)}
		test.argument = jsonvalue.Value{}
	}
	switch {
	case !negated:
	case opposites[operator] != "":
		test.operator = opposites[operator]
	case operator == "$exists" && argument.Kind == jsonvalue.Bool:
		test.argument = jsonvalue.NewBool(!argument.IsTrue())
	default:
		test.negated = true
	}
	return test
}

// isCombination is false for an empty $and or $or in a selector, which is kept as an unknown test.
func (c condition) isCombination() bool {
	return (c.operator == allOf || c.operator == anyOf) && !c.argument.Exists()
}

// tests returns the tests of single fields, at any depth of combination.
func (c condition) tests() []condition {
	if !c.isCombination() {
		return []condition{c}
	}
	var tests []condition
	for _, part := range c.parts {
		tests = append(tests, part.tests()...)
	}
	return tests
}

// isUnderstood is false if the condition has anything of which servers may make different things.
func (c condition) isUnderstood() bool {
	return !slices.ContainsFunc(c.tests(), func(test condition) bool {
		if test.operator == "$text" {
			return test.field != ""
		}
		isKnown := opposites[test.operator] != "" ||
			slices.Contains(nestingOperators, test.operator) ||
			slices.Contains(otherOperators, test.operator)
		return !isKnown || test.field == ""
	})
}

// requires reports whether the planner sees that only documents with a field can match.
func (c condition) requires(field string) bool {
	switch c.operator {
	case allOf:
		return slices.ContainsFunc(c.parts, func(part condition) bool { return part.requires(field) })
	case anyOf:
		return !slices.ContainsFunc(c.parts, func(part condition) bool { return !part.requires(field) })
	default:
		return c.field == field && !c.asksForAbsence()
	}
}

func (c condition) asksForAbsence() bool {
	return c.operator == "$exists" && !c.argument.IsTrue()
}

// conjuncts returns the conditions that every match must meet.
func (c condition) conjuncts() []condition {
	if c.operator == allOf {
		return slices.Clone(c.parts)
	}
	return []condition{c}
}

// equalities returns those of them that test with $eq.
func (c condition) equalities() []condition {
	return slices.DeleteFunc(c.conjuncts(), func(test condition) bool { return test.operator != "$eq" })
}

// fixes reports whether the planner sees that all matches have one value in a field.
func (c condition) fixes(field string) bool {
	return slices.ContainsFunc(c.equalities(), func(test condition) bool { return test.field == field })
}

// SameSelector reports whether two selectors differ only in how they are spelt, as one
// that was sent does from the server's rewriting of it. An absent one matches everything.
func SameSelector(a, b jsonvalue.Value) bool {
	return jsonvalue.Equal(a.OrAbsent(), b.OrAbsent()) || normalize(a).equals(normalize(b))
}

func (c condition) equals(other condition) bool {
	isSameTest := c.operator == other.operator &&
		c.field == other.field &&
		c.negated == other.negated &&
		jsonvalue.Equal(c.argument, other.argument)
	if !isSameTest || len(c.parts) != len(other.parts) {
		return false
	}
	// The parts come in the order of an object's keys, which formatters change.
	unmatched := slices.Clone(other.parts)
	for _, part := range c.parts {
		i := slices.IndexFunc(unmatched, part.equals)
		if i < 0 {
			return false
		}
		unmatched[i] = unmatched[0]
		unmatched = unmatched[1:]
	}
	return true
}
