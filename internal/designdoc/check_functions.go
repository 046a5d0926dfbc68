package designdoc

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/policy"
)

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
	for _, field := range []string{"filters", "updates", "shows", "lists"} {
		for _, function := range c.document.Body.Get(field).Members {
			path := []string{field, function.Key}
			if c.isModule(function) {
				c.checkModules(path)
				continue
			}
			c.checkFunction(functionField{
				path:             path,
				subject:          fmt.Sprintf("%s %q", functionKinds[field].noun, function.Key),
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
	case !c.document.IsJavaScript():
		return true
	}

	function, err := parseForServers(source.Text)
	if err != nil {
		c.breach(ruleOfBroken(field.harmsOnlyCallers), field.path,
			"%s is not a valid JavaScript function: %s.", field.subject, err)
		return false
	}
	c.checkFeatures(field, function.Source)
	if uses := function.Nondeterminism(); field.buildsIndex && len(uses) > 0 {
		c.breach(policy.NondeterministicMap, field.path,
			"%s uses %s.", field.subject, strings.Join(uses, " and "))
	}
	if field.path[0] == "views" && field.buildsIndex && function.EmitsDocument() {
		c.breach(policy.EmittedDocument, field.path, "%s emits the whole document.", field.subject)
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

// checkFeatures checks a function, and each of its modules that no other function has required.
func (c *checker) checkFeatures(field functionField, function javascript.Source) {
	sources := []javascript.Source{function}
	fields := []functionField{field}
	for _, required := range c.texts.modulesOf(c.document.Body.Get(field.path...).Text) {
		if source, err := required.parse(); err == nil {
			sources = append(sources, source)
			fields = append(fields, functionField{path: required.path, subject: moduleSubject(required.path)})
		}
	}
	for i, source := range sources {
		c.reportDropped(fields[i], source, sources)
	}
}

// reportDropped judges each field once.
func (c *checker) reportDropped(field functionField, source javascript.Source, beside []javascript.Source) {
	key := fmt.Sprintf("%q", field.path)
	if c.judged[key] {
		return
	}
	c.judged[key] = true
	if uses := source.DroppedFeatures(beside...); len(uses) > 0 {
		c.breach(policy.DeprecatedFeature, field.path,
			"%s uses %s, which Cloudant's QuickJS engine does not have.", field.subject, strings.Join(uses, " and "))
	}
}

func moduleSubject(path []string) string { return fmt.Sprintf("The module %q", path[len(path)-1]) }

// checkModules checks the module at a path, or those in the folder there.
// A server compiles a module only when it is required.
func (c *checker) checkModules(path []string) {
	value := c.document.Body.Get(path...)
	for _, member := range value.Members {
		c.checkModules(append(slices.Clone(path), member.Key))
	}
	if value.Kind != jsonvalue.String || !c.document.IsJavaScript() {
		return
	}

	name := path[len(path)-1]
	isInLib := len(path) == 3 && path[0] == "views"
	if !isInLib && !c.isRequired(name) {
		return // it may be a template, or any other text
	}
	subject := moduleSubject(path)
	source, err := javascript.ParseModule(cleanSource(value.Text))
	if err != nil {
		c.breach(ruleOfBroken(!c.isNeeded(name)), path, "%s is not valid JavaScript: %s.", subject, err)
		return
	}
	if !c.isRequired(name) {
		c.reportDropped(functionField{path: path, subject: subject}, source, nil)
	}
}
