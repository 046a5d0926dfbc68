package designdoc

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/policy"
)

// MaxPartitionedIndexes is how many partitioned indexes Cloudant allows in a database.
const MaxPartitionedIndexes = 10

// Problem is a fault in a design document, or a breach of a rule.
type Problem struct {
	// Path leads to the field at fault.
	Path []string
	// Rule is empty for a fault, which no waiver excuses.
	Rule    policy.RuleID
	Message string
}

// Violation returns the breach in the terms of the policy.
func (p Problem) Violation() policy.Violation {
	return policy.Violation{Rule: p.Rule, Subject: strings.Join(p.Path, "."), Message: p.Message, Figure: 1}
}

type checker struct {
	document Document
	problems []Problem
}

func (c *checker) add(rule policy.RuleID, path []string, format string, args ...any) {
	c.problems = append(c.problems, Problem{path, rule, fmt.Sprintf(format, args...)})
}

func (c *checker) fault(path []string, format string, args ...any) { c.add("", path, format, args...) }

// Check finds everything that is wrong with the document in any database.
func (d Document) Check() []Problem {
	c := checker{document: d}
	if size := policy.DocumentBytes(d.Body); size > policy.MaxDocumentBytes {
		c.fault(nil, "The design document is %d bytes, and Cloudant's limit is %d. Split it in two.", size, policy.MaxDocumentBytes)
		return c.problems
	}
	c.checkFields()
	for _, view := range d.Views() {
		c.checkView(view.Key, view.Value)
	}
	for _, index := range d.SearchIndexes() {
		c.checkFunction([]string{"indexes", index.Key, "index"}, fmt.Sprintf("search index %q", index.Key), true)
	}
	for field, called := range map[string]string{"filters": "filter", "updates": "update handler", "shows": "show", "lists": "list"} {
		for _, function := range d.Body.Get(field).Members {
			c.checkFunction([]string{field, function.Key}, fmt.Sprintf("%s %q", called, function.Key), false)
		}
	}
	if d.Body.Get("validate_doc_update").Exists() {
		c.checkFunction([]string{"validate_doc_update"}, "validate_doc_update", false)
	}
	for _, module := range d.Body.Get("views", "lib").Members {
		if module.Value.Kind == jsonvalue.String && d.isJavaScript() {
			if err := javascript.CheckModule(cleanSource(module.Value.Text)); err != nil {
				c.fault([]string{"views", "lib", module.Key}, "The module %q is not valid JavaScript: %s.", module.Key, err)
			}
		}
	}
	slices.SortStableFunc(c.problems, func(a, b Problem) int { return slices.Compare(a.Path, b.Path) })
	return c.problems
}

var fieldKinds = map[string]jsonvalue.Kind{
	"views": jsonvalue.Object, "indexes": jsonvalue.Object, "filters": jsonvalue.Object, "options": jsonvalue.Object,
	"updates": jsonvalue.Object, "shows": jsonvalue.Object, "lists": jsonvalue.Object,
	"language": jsonvalue.String, "autoupdate": jsonvalue.Bool,
}

func (c *checker) checkFields() {
	for _, field := range c.document.Body.Members {
		path := []string{field.Key}
		if want, known := fieldKinds[field.Key]; known && field.Value.Kind != want {
			c.fault(path, "The field %q is %s. Make it %s.", field.Key, field.Value.Kind, want)
		}
		if strings.HasPrefix(field.Key, "_") && field.Key != "_attachments" {
			c.fault(path, "The field %q starts with an underscore, which the server reserves. Remove or rename it.", field.Key)
		}
		if slices.Contains([]string{"shows", "lists", "rewrites", "updates", "st_indexes"}, field.Key) && field.Value.OrAbsent().Exists() {
			c.add(policy.DeprecatedFeature, path, "The design document uses %q.", field.Key)
		}
	}
	if option := c.document.Body.Get("options", "partitioned"); option.Exists() && option.Kind != jsonvalue.Bool {
		c.fault([]string{"options", "partitioned"}, "options.partitioned is %s. Make it true or false.", option.Kind)
	}
}

func (c *checker) checkView(name string, view jsonvalue.Value) {
	c.checkFunction([]string{"views", name, "map"}, fmt.Sprintf("the map function of view %q", name), true)
	if view.Get("dbcopy").Exists() {
		c.add(policy.DeprecatedFeature, []string{"views", name}, "View %q uses dbcopy.", name)
	}
	reduce := view.Get("reduce")
	path := []string{"views", name, "reduce"}
	source := strings.TrimSpace(cleanSource(reduce.Text))
	switch {
	case !reduce.Exists(), reduce.Kind == jsonvalue.String && IsBuiltInReduce(source):
	case reduce.Kind == jsonvalue.String && looksLikeName(source):
		c.fault(path, "View %q has the reduce %q, which is not a built-in reducer. %s", name, source, suggestBuiltIn(source))
	case c.checkFunction(path, fmt.Sprintf("the reduce function of view %q", name), false):
		message := fmt.Sprintf("View %q has a custom reduce function.", name)
		if builtIn := builtInEquivalent(source); builtIn != "" {
			message += fmt.Sprintf(" It does the work of a built-in: write reduce = %q.", builtIn)
		}
		c.add(policy.CustomReduce, path, "%s", message)
	}
}

// checkFunction reports whether the field holds a function.
func (c *checker) checkFunction(path []string, called string, indexes bool) bool {
	source := c.document.Body.Get(path...)
	subject := strings.ToUpper(called[:1]) + called[1:]
	if path[0] == "validate_doc_update" {
		subject = called
	}
	switch {
	case source.Kind == jsonvalue.Object && c.document.IsMango():
		return true
	case source.Kind == jsonvalue.Array:
		c.fault(path, "%s is an array of lines, and the server needs one string. Join the lines with \\n.", subject)
		return false
	case source.Kind != jsonvalue.String:
		c.fault(path, "%s is %s. Give its source as a string, or remove it.", subject, source.Kind)
		return false
	case !c.document.isJavaScript():
		return true
	}
	function, err := javascript.ParseFunction(cleanSource(source.Text))
	if err != nil {
		c.fault(path, "%s is not a valid JavaScript function: %s.", subject, err)
		return false
	}
	if uses := function.DroppedFeatures(); len(uses) > 0 {
		c.add(policy.DeprecatedFeature, path, "%s uses %s, which Cloudant's QuickJS engine does not have.", subject, strings.Join(uses, " and "))
	}
	if uses := function.Nondeterminism(); indexes && len(uses) > 0 {
		c.add(policy.NondeterministicMap, path, "%s uses %s.", subject, strings.Join(uses, " and "))
	}
	return true
}

// CheckPartitioning finds what Cloudant refuses given the kind of database.
// CouchDB stores most of it, and then fails when it is used.
func (d Document) CheckPartitioning(databasePartitioned bool) []Problem {
	c := checker{document: d}
	if !d.Partitioned(databasePartitioned) {
		return nil
	}
	if !databasePartitioned {
		c.fault([]string{"options", "partitioned"}, "The design document is partitioned, but its database is not. Remove partitioned = true here, or use a partitioned database.")
		return c.problems
	}
	const cure = "Set partitioned = false (in JSON, options.partitioned), or move it to another design document that has that setting."
	for _, field := range []string{"filters", "validate_doc_update", "updates", "lists", "shows", "rewrites"} {
		if d.Body.Get(field).OrAbsent().Exists() {
			c.fault([]string{field}, "Cloudant does not allow %s in a partitioned design document. %s", field, cure)
		}
	}
	for _, view := range d.Views() {
		if reduce := strings.TrimSpace(cleanSource(view.Value.Get("reduce").Text)); !looksLikeName(reduce) {
			c.fault([]string{"views", view.Key, "reduce"},
				"View %q has a custom reduce function, which Cloudant does not allow in a partitioned design document, even with a waiver of %s. %s",
				view.Key, policy.CustomReduce, cure)
		}
	}
	if count := d.IndexCount(); count > MaxPartitionedIndexes {
		c.fault(nil, "The design document has %d partitioned indexes, and Cloudant allows %d in a database. Move some to a design document with partitioned = false.",
			count, MaxPartitionedIndexes)
	}
	return c.problems
}
