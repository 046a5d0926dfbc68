// Package address says how each type of resource is named: in an import id, in an
// identity, and in the state of another provider.
package address

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cloudant/internal/hcltext"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/diagnose"
)

const separator = ":"

// Address is the naming of one type of resource. A resource embeds it, and so has
// Metadata, IdentitySchema and ImportState.
type Address struct {
	TypeName string
	// Parts make up both the import id and the identity.
	Parts []Part
}

// Part is a string attribute that helps to name a resource.
type Part struct {
	Attribute string
	// Check, if there is one, refuses a value that cannot name anything.
	Check func(string) error
	// Optional suits only the last part.
	Optional bool
	// TrimPrefix is a prefix that an id may have and the attribute may not, like _design/.
	TrimPrefix string
}

// DatabasePart is the first part of the address of whatever lives in a database.
func DatabasePart() Part {
	return Part{Attribute: "database", Check: policy.ValidateDatabaseName}
}

// Metadata implements resource.Resource.
func (a Address) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = a.TypeName
}

// ImportState sets only the address. Read knows an import by its other attributes being null.
func (a Address) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	given := a.split(req.ID)
	if req.ID == "" && req.Identity != nil {
		given = a.PartsIn(ctx, req.Identity, &resp.Diagnostics)
	}
	parts, err := a.parse(given)
	if err != nil {
		resp.Diagnostics.Append(diagnose.Failure("Cannot import "+a.TypeName, err))
		return
	}
	resp.Diagnostics.Append(a.Start(ctx, &resp.State, resp.Identity, parts)...)
}

// ID joins the values of an address's parts into an import id.
func ID(parts ...string) string {
	present := slices.DeleteFunc(slices.Clone(parts), func(part string) bool {
		return part == ""
	})
	return strings.Join(present, separator)
}

// ParseID is the reverse of ID. It returns a value for each of the address's parts.
func (a Address) ParseID(id string) ([]string, error) {
	return a.parse(a.split(id))
}

// split cuts an id into its parts, of which the last may itself hold separators.
func (a Address) split(id string) []string {
	return strings.SplitN(id, separator, len(a.Parts))
}

func (a Address) parse(given []string) ([]string, error) {
	parsed := make([]string, len(a.Parts))
	copy(parsed, given)
	for i, part := range a.Parts {
		parsed[i] = strings.TrimPrefix(parsed[i], part.TrimPrefix)
		if part.Check == nil || part.Optional && parsed[i] == "" {
			continue
		}
		if err := part.Check(parsed[i]); err != nil {
			return nil, fmt.Errorf("the id %.300q is not of the form %s; as to <%s>: %.400s",
				strings.Join(given, separator), a.form(), part.Attribute, err.Error())
		}
	}
	return parsed, nil
}

// form shows what an id looks like, as in <database>:<name>.
func (a Address) form() string {
	var placeholders []string
	for _, part := range a.Parts {
		placeholders = append(placeholders, "<"+part.Attribute+">")
	}
	return strings.Join(placeholders, separator)
}

// AlreadyExists refuses to take over an object, and gives the import block that would.
func (a Address) AlreadyExists(situation string, parts ...string) error {
	return fmt.Errorf("%s, and this resource does not manage it. Nothing was changed. "+
		"To manage it, add this block with the resource's own name:\n\n"+
		"  import {\n    to = %s.<name>\n    id = %s\n  }",
		situation, a.TypeName, hcltext.String(ID(parts...)))
}

// WillCollide gives notice, at plan, of an error from AlreadyExists.
// It is only a warning, since another resource may remove the object first.
func WillCollide(object string, err error) diag.Diagnostic {
	return diag.NewWarningDiagnostic(
		"Apply will not take over an existing object: "+object,
		diagnose.Sentence(err.Error()),
	)
}
