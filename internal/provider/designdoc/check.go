package designdoc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/usertext"
)

var errJSONBesideTyped = errors.New("it is the whole design document, so it cannot be set beside views, " +
	"partitioned or another content attribute; move those into the JSON, or use extra_json")

// Check returns the content's breaches of the rules, which a waiver may excuse, and its faults,
// which none does. root leads to the content's attributes.
func (c Content) Check(ctx context.Context, root path.Path) ([]rules.Breach, diag.Diagnostics) {
	var diags diag.Diagnostics
	hasTyped := slices.ContainsFunc(append(c.typedAttributes(), c.Partitioned), values.IsSet)
	if hasTyped && values.IsSet(c.JSON) {
		diags.Append(diagnose.Invalid(root.AtName("json"), errJSONBesideTyped))
		return nil, diags
	}
	document, err := c.assemble(ctx, &diags)
	if err != nil {
		diags.Append(diagnose.Invalid(root.AtName("search_indexes"), err))
		return nil, diags
	}

	problems := document.Check()
	if document.Partitioned(false) {
		// It says that it is partitioned, so there is no need to wait for the database.
		problems = append(problems, document.CheckPartitioning(true)...)
	}
	diags.Append(c.faultsAmong(problems, root)...)
	return c.breachesAmong(problems, document, root), diags
}

// Breaches returns the content's breaches of the rules, whatever its faults.
func (c Content) Breaches(ctx context.Context, root path.Path, diags *diag.Diagnostics) []rules.Breach {
	document := c.ToAPI(ctx, diags)
	return c.breachesAmong(document.Check(), document, root)
}

// CheckPartitioning returns the content's faults in a database of one kind.
// It passes content that may yet turn out to be global.
func (c Content) CheckPartitioning(ctx context.Context, root path.Path, databasePartitioned bool) diag.Diagnostics {
	if !c.PartitioningIsKnown() {
		return nil
	}
	var diags diag.Diagnostics
	problems := c.ToAPI(ctx, &diags).CheckPartitioning(databasePartitioned)
	diags.Append(c.faultsAmong(problems, root)...)
	return diags
}

// PartitioningIsKnown reports whether the typed attributes that can make the document global are known.
func (c Content) PartitioningIsKnown() bool {
	return !c.Partitioned.IsUnknown() && !c.ExtraJSON.IsUnknown()
}

func (c Content) faultsAmong(problems []designdoc.Problem, root path.Path) diag.Diagnostics {
	var diags diag.Diagnostics
	for _, problem := range problems {
		if problem.Rule == "" {
			at, message := c.locate(problem, root)
			diags.AddAttributeError(at, "Invalid design document", message)
		}
	}
	return diags
}

func (c Content) breachesAmong(
	problems []designdoc.Problem, document designdoc.Document, root path.Path,
) []rules.Breach {
	var breaches []rules.Breach
	for _, problem := range problems {
		if problem.Rule == "" {
			continue
		}
		at, message := c.locate(problem, root)
		violation := problem.Violation()
		violation.Message = message
		violation.Subject = strings.TrimPrefix(root.String()+"."+violation.Subject, ".")
		breaches = append(breaches, rules.Breach{
			Violation: violation,
			At:        at,
			Evidence:  withoutLayout(document.Body.Get(problem.Path...).Text),
		})
	}
	return breaches
}

// withoutLayout puts source on one line, so that reformatting a breach does not make it a new one.
func withoutLayout(source string) string {
	return strings.Join(strings.Fields(usertext.Decode(source)), " ")
}

func checkViewName(name string) error {
	if name == "" || name == "lib" {
		return fmt.Errorf("a view cannot be named %q; "+
			"choose another name, and put modules in the lib attribute", name)
	}
	return nil
}
