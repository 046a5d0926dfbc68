package designdoc

import (
	"path"
	"regexp"

	"terraform-provider-cloudant/internal/jsonvalue"
)

var (
	exporting = regexp.MustCompile(`\bexports\s*[.\[=]`)
	// requiring has the module's path as its group, which is empty if the path is computed.
	requiring = regexp.MustCompile("\\brequire\\s*\\(\\s*(?:[\"'`]([^\"'`$]+)[\"'`]\\s*\\))?")
)

// computedName stands for a module whose path is known only at run time.
const computedName = ""

// requirements holds the modules that a document's source requires, by the last name in their paths.
type requirements struct {
	byAny map[string]bool
	// byVital leaves out what only shows, lists and update handlers require.
	byVital map[string]bool
}

// isRequired reports whether any source in the document names a module.
func (c *checker) isRequired(name string) bool {
	return c.requirements().byAny[name]
}

// isNeeded reports whether a write, an index or a replication may depend on a module.
func (c *checker) isNeeded(name string) bool {
	vital := c.requirements().byVital
	return vital[name] || vital[computedName]
}

func (c *checker) requirements() *requirements {
	if c.required == nil {
		c.required = &requirements{byAny: map[string]bool{}, byVital: map[string]bool{}}
		body := c.document.Body.Without(attachmentsField)
		addRequired(c.required.byAny, body)
		addRequired(c.required.byVital, body.Without(deprecatedFields...))
	}
	return c.required
}

func addRequired(names map[string]bool, value jsonvalue.Value) {
	for _, match := range requiring.FindAllStringSubmatch(value.Text, -1) {
		_, name := path.Split(match[1])
		names[name] = true
	}
	for _, member := range value.Members {
		addRequired(names, member.Value)
	}
}
