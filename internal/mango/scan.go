package mango

import (
	"fmt"
	"slices"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// rangeOperators are those by which the server narrows what it reads of an index.
var rangeOperators = []string{"$eq", "$lt", "$lte", "$gt", "$gte", "$beginsWith"}

// Scan says why the server reads all of the index to pick some of it for a query, and what would cure that.
// It is empty for a query that reads a part, for one that wants everything, and in doubt.
func (c Candidate) Scan(query Query) string {
	selector := normalize(query.Body.Get("selector"))
	if c.Search || len(c.Fields) == 0 || !selector.isUnderstood() {
		return ""
	}
	held := normalize(c.Filter).conjuncts()
	picking := slices.DeleteFunc(selector.conjuncts(), func(test condition) bool {
		return test.asksForPresence() && slices.Contains(c.Fields, test.field) || slices.ContainsFunc(held, test.equals)
	})
	first := c.Fields[0]
	narrows := func(test condition) bool {
		return test.field == first && !test.negated && slices.Contains(rangeOperators, test.operator)
	}
	if len(picking) == 0 || slices.ContainsFunc(picking, narrows) {
		return ""
	}

	for _, part := range picking {
		if slices.ContainsFunc(part.tests(), func(test condition) bool { return test.field == first }) {
			return fmt.Sprintf("the server narrows an index only by one value or range of its first field, and the query tests %q with %s; "+
				`send one query for each value, or add a range with "$gte" and "$lt"`, first, part.spelling())
		}
	}
	return fmt.Sprintf("the query gives no value or range for %q, the index's first field; "+
		"put a field that it does give one for first in fields", first)
}

// asksForPresence reports whether a test is one of the ways to ask only that a field be there.
func (c condition) asksForPresence() bool {
	if c.operator == "$exists" {
		return c.argument.IsTrue()
	}
	return c.argument.Kind == jsonvalue.Null && slices.Contains([]string{"$gt", "$gte", "$ne"}, c.operator)
}

func (c condition) spelling() string {
	if c.negated {
		return `"$not"`
	}
	return fmt.Sprintf("%q", c.operator)
}
