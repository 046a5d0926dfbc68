package index

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-cloudant/internal/mango"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/values"
)

var (
	errNoFields      = errors.New(`a json index needs its fields, as in fields = ["type", "date"]`)
	errBesideJSON    = errors.New("it cannot be set beside json, which is the whole definition; move it in there")
	errTextOnly      = errors.New(`it is only for text indexes; remove it, or set type = "text"`)
	errTextDirection = errors.New("a text index has no direction; remove it")
	errPlainDatabase = errors.New("the index is partitioned, but its database is not; " +
		"remove partitioned = true here, or use a partitioned database")
)

// Check refuses attributes that do not suit the index's type. root leads to the content's attributes.
// What is unknown passes, since Terraform validates again at apply.
func (c Content) Check(ctx context.Context, root path.Path) diag.Diagnostics {
	switch {
	case values.IsSet(c.JSON):
		return c.checkRequest(root)
	case c.JSON.IsUnknown() || c.Type.IsUnknown():
		return nil
	case c.Type.ValueString() == mango.TextIndex:
		return c.checkText(ctx, root)
	default:
		return c.checkSorted(root)
	}
}

func (c Content) checkRequest(root path.Path) diag.Diagnostics {
	var diags diag.Diagnostics
	definition := c.definition()
	for _, name := range slices.Sorted(maps.Keys(definition)) {
		if values.IsSet(definition[name]) {
			diags.Append(diagnose.Invalid(root.AtName(name), errBesideJSON))
		}
	}
	request, _ := c.request()
	given := request.Index.Partitioned
	if given != nil && values.IsSet(c.Partitioned) && *given != c.Partitioned.ValueBool() {
		err := fmt.Errorf("it is %s, but json has %t; remove one of them", c.Partitioned, *given)
		diags.Append(diagnose.Invalid(root.AtName("partitioned"), err))
	}
	return diags
}

// CheckInSeries refuses a json that gives another address than the one that a series' index has.
func (c Content) CheckInSeries(root path.Path, key string) diag.Diagnostic {
	request, _ := c.request()
	for _, given := range []string{request.DesignDocument, request.Name} {
		if given != "" && given != key {
			err := fmt.Errorf("it names %q, but in a series the key %q names both the index and its design document; "+
				"take ddoc and name out of it, or make them the key", given, key)
			return diagnose.Invalid(root.AtName("json"), err)
		}
	}
	return nil
}

func (c Content) checkSorted(root path.Path) diag.Diagnostics {
	var diags diag.Diagnostics
	if c.Fields.IsNull() {
		diags.Append(diagnose.Invalid(root.AtName("fields"), errNoFields))
	}
	options := c.textOptions()
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if values.IsSet(options[name]) {
			diags.Append(diagnose.Invalid(root.AtName(name), errTextOnly))
		}
	}
	return diags
}

func (c Content) checkText(ctx context.Context, root path.Path) diag.Diagnostics {
	if c.Direction.ValueString() == descending {
		return diag.Diagnostics{diagnose.Invalid(root.AtName("direction"), errTextDirection)}
	}
	if !values.AllKnown(ctx, c.Fields) {
		return nil
	}

	var diags diag.Diagnostics
	fields := values.Strings(c.Fields)
	for _, name := range slices.Sorted(maps.Keys(c.FieldTypes.Elements())) {
		if !slices.Contains(fields, name) {
			err := fmt.Errorf("%q is not one of the index's fields; add it to fields", name)
			diags.Append(diagnose.Invalid(root.AtName("field_types"), err))
		}
	}
	return diags
}

// CheckPartitioning refuses a partitioned index in a database that is not.
func (c Content) CheckPartitioning(root path.Path, databasePartitioned bool) diag.Diagnostics {
	if databasePartitioned || !c.ToAPI().IsPartitioned(false) {
		return nil
	}
	at := root.AtName("partitioned")
	if c.Partitioned.IsNull() {
		at = root.AtName("json")
	}
	return diag.Diagnostics{diagnose.Invalid(at, errPlainDatabase)}
}
