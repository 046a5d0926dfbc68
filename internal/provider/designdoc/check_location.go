package designdoc

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/provider/values"
)

// maxQuotedBytes is the largest value that a diagnostic points at.
// Terraform prints all the source of what it points at, in every plan.
const maxQuotedBytes = 2000

// locate returns what a problem's diagnostic points at, and its message.
// In a series, the message names the design document. For a large value,
// it names the attribute, and the diagnostic points at what names the resource.
func (c Content) locate(problem designdoc.Problem, root path.Path) (path.Path, string) {
	at, value := c.attributeOf(problem, root)
	message := problem.Message
	naming := path.Root("name")
	step, _ := root.Steps().LastStep()
	if name, isInSeries := step.(path.PathStepElementKeyString); isInSeries {
		message = fmt.Sprintf("%s%s: %s", designdoc.Prefix, string(name), message)
		naming = path.Root("prefix")
	}
	if len(value.String()) > maxQuotedBytes {
		return naming, fmt.Sprintf("%s It is in %s.", message, at)
	}
	return at, message
}

// attributeOf returns the attribute that holds the field with the problem, and its value.
func (c Content) attributeOf(problem designdoc.Problem, root path.Path) (path.Path, attr.Value) {
	var steps [3]string // as in views, totals, map
	copy(steps[:], problem.Path)
	field := steps[0]
	name := steps[1]
	part := steps[2]
	module := c.Lib.Elements()[part]
	view := partOf(c.Views, name, part)
	index := partOf(c.SearchIndexes, name, "index")

	switch {
	case values.IsSet(c.JSON):
		return root.AtName("json"), c.JSON
	case field == "views" && name == "lib" && module != nil:
		return root.AtName("lib").AtMapKey(part), module
	case field == "views" && view != nil:
		return root.AtName("views").AtMapKey(name).AtName(part), view
	case field == "indexes" && index != nil:
		return root.AtName("search_indexes").AtMapKey(name).AtName("index"), index
	case field == "filters" && (c.Filters.Elements()[name] != nil || name == "" && values.IsSet(c.Filters)):
		return root.AtName("filters"), c.Filters
	case field == "validate_doc_update" && values.IsSet(c.Validator):
		return root.AtName("validate_doc_update"), c.Validator
	case field == "options" && values.IsSet(c.Partitioned):
		return root.AtName("partitioned"), c.Partitioned
	case field != "" && values.IsSet(c.ExtraJSON):
		return root.AtName("extra_json"), c.ExtraJSON
	default:
		return root.AtName("views"), c.Views
	}
}

// partOf returns an attribute of one of a map's objects, or nil.
func partOf(objects types.Map, key, name string) attr.Value {
	object, _ := objects.Elements()[key].(types.Object)
	return object.Attributes()[name]
}
