package designdoc

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/advice"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/reducer"
)

// Problem is a fault in a design document, or a breach of a rule.
type Problem struct {
	// Path leads to the field at fault.
	Path []string
	// Rule is empty for a fault, which no waiver excuses.
	Rule    policy.RuleID
	Message string
	// Advise is as in policy.Violation.
	Advise func() string
}

// Violation returns the breach in the terms of the policy.
func (p Problem) Violation() policy.Violation {
	return policy.Violation{
		Rule:    p.Rule,
		Subject: strings.Join(p.Path, "."),
		Message: p.Message,
		Advise:  p.Advise,
		Figure:  1,
	}
}

// fieldKinds gives the JSON type that the server expects of each field.
var fieldKinds = map[string]jsonvalue.Kind{
	"views":          jsonvalue.Object,
	"indexes":        jsonvalue.Object,
	"nouveau":        jsonvalue.Object,
	"filters":        jsonvalue.Object,
	"options":        jsonvalue.Object,
	"updates":        jsonvalue.Object,
	"shows":          jsonvalue.Object,
	"lists":          jsonvalue.Object,
	"language":       jsonvalue.String,
	"autoupdate":     jsonvalue.Bool,
	attachmentsField: jsonvalue.Object,
}

var deprecatedFields = []string{"shows", "lists", "rewrites", "updates", "st_indexes"}

// indexRequestFields are those of a request to _index.
var indexRequestFields = []string{"index", "ddoc", "name", "type", "partitioned"}

// Check finds everything that is wrong with the document in any database.
func (d Document) Check() []Problem {
	c := checker{document: d.Joined(), judged: map[string]bool{}}
	c.texts = newLibrary(c.document.Body)
	if size := policy.DocumentBytes(d.Body); size > policy.MaxDocumentBytes {
		c.fault(nil, "The design document is %d bytes, and Cloudant's limit is %d. Split it in two.",
			size, policy.MaxDocumentBytes)
		return c.problems
	}

	c.checkFields()
	c.checkAttachments()
	for _, view := range c.document.Views() {
		c.checkView(view.Key, view.Value)
	}
	for _, field := range searchFields {
		c.checkSearchIndexes(field)
	}
	c.checkOtherFunctions()
	for _, module := range c.document.Body.Get("views", "lib").Members {
		c.checkModules([]string{"views", "lib", module.Key})
	}

	slices.SortStableFunc(c.problems, func(a, b Problem) int { return slices.Compare(a.Path, b.Path) })
	return c.problems
}

// checker collects the problems of one document.
type checker struct {
	document Document
	problems []Problem
	// required is filled in when it is first needed.
	required *requirements
	texts    library
	// judged holds the paths whose features have been checked.
	judged map[string]bool
}

func (c *checker) breach(rule policy.RuleID, path []string, format string, args ...any) {
	c.problems = append(c.problems, Problem{
		Path:    path,
		Rule:    rule,
		Message: fmt.Sprintf(format, args...),
	})
}

func (c *checker) fault(path []string, format string, args ...any) {
	c.breach("", path, format, args...)
}

func (c *checker) checkFields() {
	if isIndexRequest(c.document.Body) {
		c.fault([]string{"index"}, "This is a request to _index, and as a design document it would create no index. "+
			"Give it to a cloudant_index as json.")
	}
	for _, field := range c.document.Body.Members {
		path := []string{field.Key}
		if want, known := fieldKinds[field.Key]; known && field.Value.Kind != want {
			c.breach(ruleOfWrongKind(field), path,
				"The field %q is %s. Make it %s.", field.Key, field.Value.Kind, want)
		}
		if strings.HasPrefix(field.Key, "_") && field.Key != attachmentsField {
			c.fault(path, "The field %q starts with an underscore, which the server reserves. "+
				"Remove or rename it.", field.Key)
		}
		if slices.Contains(deprecatedFields, field.Key) && field.Value.OrAbsent().Exists() {
			c.breach(policy.DeprecatedFeature, path, "The design document uses %q.", field.Key)
		}
	}

	path := []string{"options", "partitioned"}
	if option := c.document.Body.Get(path...); option.Exists() && option.Kind != jsonvalue.Bool {
		c.fault(path, "options.partitioned is %s. Make it true or false.", option.Kind)
	}
}

func isIndexRequest(body jsonvalue.Value) bool {
	return body.Get("index").Kind == jsonvalue.Object && body.Without(indexRequestFields...).IsEmptyObject()
}

// ruleOfWrongKind returns the rule for a field of the wrong type that the server stores
// and that leaves no index unbuilt. Any other is a fault.
func ruleOfWrongKind(field jsonvalue.Member) policy.RuleID {
	value := field.Value
	isEmpty := value.Kind == jsonvalue.Null || value.Kind == jsonvalue.Array && len(value.Items) == 0
	if field.Key == "autoupdate" || isEmpty && slices.Contains(searchFields, field.Key) {
		return policy.UnusablePart
	}
	return ""
}

func (c *checker) checkSearchIndexes(field string) {
	for _, index := range c.document.Body.Get(field).Members {
		path := []string{field, index.Key, "index"}
		subject := fmt.Sprintf("%s %q", functionKinds[field].noun, index.Key)
		switch {
		case isIndexRequest(index.Value):
			c.fault(path, "%s is a request to _index. Give it to a cloudant_index as json.", subject)
		case index.Value.Kind != jsonvalue.Object:
			c.fault(path, "%s is %s. Make it an object, with the function as its index.", subject, index.Value.Kind)
		default:
			c.checkFunction(functionField{path: path, subject: subject, buildsIndex: true})
		}
	}
}

func (c *checker) checkView(name string, view jsonvalue.Value) {
	c.checkFunction(functionField{
		path:        []string{"views", name, "map"},
		subject:     fmt.Sprintf("The map function of view %q", name),
		buildsIndex: true,
	})
	if view.Get("dbcopy").Exists() {
		c.breach(policy.DeprecatedFeature, []string{"views", name}, "View %q uses dbcopy.", name)
	}
	if reduce := view.Get("reduce"); reduce.Exists() {
		c.checkReduce(name, reduce)
	}
}

func (c *checker) checkReduce(view string, reduce jsonvalue.Value) {
	path := []string{"views", view, "reduce"}
	source := trimSource(reduce.Text)
	if reduce.Kind == jsonvalue.String && reducer.LooksLikeName(source) {
		if reducer.IsMisspelt(source) {
			c.fault(path, "View %q has the reduce %q, which is not a built-in reducer. %s",
				view, source, reducer.Suggest(source))
		}
		return
	}

	isFunction := c.checkFunction(functionField{
		path:    path,
		subject: fmt.Sprintf("The reduce function of view %q", view),
	})
	if !isFunction {
		return
	}
	problem := Problem{
		Path:    path,
		Rule:    policy.CustomReduce,
		Message: fmt.Sprintf("View %q has a custom reduce function.", view),
	}
	if c.document.IsJavaScript() {
		mapSource := trimSource(c.document.Body.Get("views", view, "map").Text)
		problem.Advise = func() string { return advice.For(mapSource, source).Text }
	}
	c.problems = append(c.problems, problem)
}
