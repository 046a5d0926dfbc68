package designdoc

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/policy"
)

// functionNouns gives the fields that hold functions by name, and what a message calls one.
var functionNouns = map[string]string{
	"filters": "Filter",
	"updates": "Update handler",
	"shows":   "Show",
	"lists":   "List",
}

// functionField is a place in the document that should hold a function.
type functionField struct {
	path []string
	// subject opens a sentence about the function.
	subject string
	// buildsIndex is set if every copy of the database must get the same result from it.
	buildsIndex bool
	// harmsOnlyCallers is set if no write, index or replication depends on it.
	harmsOnlyCallers bool
}

// checkOtherFunctions checks the functions that are no part of an index.
func (c *checker) checkOtherFunctions() {
	for field, noun := range functionNouns {
		for _, function := range c.document.Body.Get(field).Members {
			path := []string{field, function.Key}
			if c.isModule(function) {
				c.checkModules(path)
				continue
			}
			c.checkFunction(functionField{
				path:             path,
				subject:          fmt.Sprintf("%s %q", noun, function.Key),
				harmsOnlyCallers: field != "filters",
			})
		}
	}
	if c.document.Body.Get("validate_doc_update").Exists() {
		c.checkFunction(functionField{
			path:    []string{"validate_doc_update"},
			subject: "validate_doc_update",
		})
	}
}

// isModule reports whether what sits among functions is a module, or a folder of them.
func (c *checker) isModule(member jsonvalue.Member) bool {
	if member.Value.Kind == jsonvalue.Object {
		return true
	}
	return exporting.MatchString(member.Value.Text) && c.isRequired(member.Key)
}

// checkFunction checks a function's source, and reports whether the field holds one.
func (c *checker) checkFunction(field functionField) bool {
	source := c.document.Body.Get(field.path...)
	switch {
	case source.Kind == jsonvalue.Object && c.document.IsMango():
		return true
	case source.Kind != jsonvalue.String:
		c.fault(field.path, "%s is %s. Give its source as a string or an array of lines, or remove it.",
			field.subject, source.Kind)
		return false
	case !c.document.isJavaScript():
		return true
	}

	function, err := parseForServers(source.Text)
	if err != nil {
		c.breach(ruleOfBroken(field.harmsOnlyCallers), field.path,
			"%s is not a valid JavaScript function: %s.", field.subject, err)
		return false
	}
	c.checkFeatures(field.path, field.subject, function.Source)
	if uses := function.Nondeterminism(); field.buildsIndex && len(uses) > 0 {
		c.breach(policy.NondeterministicMap, field.path,
			"%s uses %s.", field.subject, strings.Join(uses, " and "))
	}
	return true
}

// parseForServers parses a function that some supported server compiles.
func parseForServers(source string) (javascript.Function, error) {
	function, err := javascript.ParseFunction(cleanSource(source))
	if err != nil {
		return javascript.Function{}, err
	}
	return function, function.CheckForServers()
}

// ruleOfBroken returns the rule for source that does not compile. It is a fault unless it is harmless.
func ruleOfBroken(harmless bool) policy.RuleID {
	if harmless {
		return policy.UnusablePart
	}
	return ""
}

func (c *checker) checkFeatures(path []string, subject string, source javascript.Source) {
	if uses := source.DroppedFeatures(); len(uses) > 0 {
		c.breach(policy.DeprecatedFeature, path,
			"%s uses %s, which Cloudant's QuickJS engine does not have.", subject, strings.Join(uses, " and "))
	}
}

// checkModules checks the module at a path, or those in the folder there.
// A server compiles a module only when it is required.
func (c *checker) checkModules(path []string) {
	value := c.document.Body.Get(path...)
	for _, member := range value.Members {
		c.checkModules(append(slices.Clone(path), member.Key))
	}
	if value.Kind != jsonvalue.String || !c.document.isJavaScript() {
		return
	}

	name := path[len(path)-1]
	isInLib := len(path) == 3 && path[0] == "views"
	if !isInLib && !c.isRequired(name) {
		return // it may be a template, or any other text
	}
	subject := fmt.Sprintf("The module %q", name)
	module, err := javascript.ParseModule(cleanSource(value.Text))
	if err != nil {
		c.breach(ruleOfBroken(!c.isNeeded(name)), path, "%s is not valid JavaScript: %s.", subject, err)
		return
	}
	c.checkFeatures(path, subject, module)
}
