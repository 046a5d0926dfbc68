package mango

import (
	"cmp"
	"fmt"
	"slices"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Candidate is what decides whether the planner may use an index.
type Candidate struct {
	Address
	// Search is set for a text index, whose fields only a server with search can judge.
	Search bool
	Fields []string
	Filter jsonvalue.Value
	// Partitioned is nil if that is not known.
	Partitioned *bool
}

// Obstacle says why the index cannot answer a query, and what would cure that, in a clause
// such as `the query sorts by "a", …`. It is empty if the index can, and also in doubt.
func (c Candidate) Obstacle(query Query) string {
	return cmp.Or(c.obstacleInScope(query), c.obstacleInFields(query), c.obstacleInName(query))
}

func (c Candidate) obstacleInScope(query Query) string {
	partition, isGiven := query.Partition()
	switch {
	case !isGiven || c.Partitioned == nil:
		return ""
	case *c.Partitioned && partition == "":
		return "the query is global, and the index is partitioned; set partitioned = false on the index"
	case !*c.Partitioned && partition != "":
		return fmt.Sprintf("the query is for the partition %q, and the index is global; "+
			"a partition's queries need a partitioned index, in a partitioned database", partition)
	default:
		return ""
	}
}

func (c Candidate) obstacleInName(query Query) string {
	cure := fmt.Sprintf("give the query use_index = %s, here and in the application", c.useIndex())
	switch {
	case c.DesignDocument == "" || c.Name == "" || query.Names(c.Address):
		return ""
	case len(c.Filter.Members) > 0:
		return "the index has a partial_filter_selector, and the server uses such an index only for a query that names it; " + cure
	case query.NamesAnother(c.Address) && query.forbidsFallback():
		return "the query's use_index names another index, and with allow_fallback = false the server uses that one or none; " + cure
	default:
		return ""
	}
}

func (c Candidate) obstacleInFields(query Query) string {
	selector := normalize(query.Body.Get("selector"))
	if c.Search || !selector.isUnderstood() {
		return ""
	}
	if slices.ContainsFunc(selector.tests(), func(test condition) bool { return test.operator == "$text" }) {
		return `the query has "$text", which only an index with type = "text" answers`
	}

	sort := query.sortFields()
	for _, field := range sort {
		if !slices.Contains(c.Fields, field) {
			return fmt.Sprintf("the query sorts by %q, which the index lacks; add it to fields", field)
		}
	}
	for _, field := range c.Fields {
		isInEveryDocument := field == "_id" || field == "_rev"
		if !isInEveryDocument && !slices.Contains(sort, field) && !selector.requires(field) {
			return describeUnrequired(selector, field)
		}
	}
	return c.obstacleInOrder(selector, sort)
}

// describeUnrequired explains that a selector may match documents which the index leaves out.
func describeUnrequired(selector condition, field string) string {
	tests := slices.DeleteFunc(selector.tests(), func(test condition) bool { return test.field != field })
	reason := fmt.Sprintf("the index holds only documents that have %q, and ", field)
	switch {
	case len(tests) == 0:
		return reason + "the query's selector does not ask for that field; " +
			`take it out of fields, or have the selector require it, as { "$exists" = true } does`
	case slices.ContainsFunc(tests, condition.asksForAbsence):
		return reason + "the query's selector asks for those without it; take it out of fields"
	default:
		return reason + `only some branches of the query's "$or" ask for that field; ` +
			"take it out of fields, or require it in every branch"
	}
}

// obstacleInOrder checks that the index's order is the sort's, after any fields that have one value.
// Every sort field is one of the index's.
func (c Candidate) obstacleInOrder(selector condition, sort []string) string {
	if len(sort) == 0 {
		return ""
	}
	start := slices.Index(c.Fields, sort[0])
	for _, field := range c.Fields[:start] {
		if !selector.fixes(field) {
			return fmt.Sprintf("the query sorts by %q, but the index is ordered by %q first, "+
				"which the selector does not fix to one value; move %[1]q before it in fields", sort[0], field)
		}
	}
	following := c.Fields[start:]
	for n, field := range sort {
		if n >= len(following) || following[n] != field {
			return fmt.Sprintf("the query sorts by %q and then by %q, which is not the index's order; "+
				"put %[2]q right after %[1]q in fields", sort[n-1], field)
		}
	}
	return ""
}

// Excluded returns a field that the index's filter fixes to another value than the query does,
// or "" if there is none. The server uses the index all the same, and finds nothing.
func (c Candidate) Excluded(query Query) string {
	asked := normalize(query.Body.Get("selector")).equalities()
	for _, held := range normalize(c.Filter).equalities() {
		differs := func(test condition) bool {
			return test.field == held.field && !jsonvalue.Equal(test.argument, held.argument)
		}
		if slices.ContainsFunc(asked, differs) {
			return held.field
		}
	}
	return ""
}
