package index

import (
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/mango"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/values"
)

var errNoName = errors.New(`the index needs a name; set name, or give its json a "name"`)

// address returns as much of the index's address in its database as is known.
func (m *model) address() mango.Address {
	return mango.Address{
		DesignDocument: m.DesignDocument.ValueString(),
		Name:           m.Name.ValueString(),
	}
}

// givesDesignDocument reports whether a configuration says which design document holds the index.
func (m *model) givesDesignDocument() bool {
	request, _ := m.request()
	return !m.DesignDocument.IsNull() || request.DesignDocument != ""
}

// checkAddress refuses a configuration that gives the index no address, or two.
func (m *model) checkAddress() diag.Diagnostics {
	request, isParsed := m.request()
	if !m.JSON.IsNull() && !isParsed {
		return nil
	}
	var diags diag.Diagnostics
	diags.Append(checkAgreement("name", m.Name, request.Name))
	diags.Append(checkAgreement("design_document", m.DesignDocument, request.DesignDocument))

	// By default the name is the design document's too.
	switch {
	case m.Name.IsNull() && request.Name == "":
		diags.Append(diagnose.Invalid(path.Root("name"), errNoName))
	case m.givesDesignDocument():
	case m.Name.IsNull():
		diags.Append(diagnose.Invalid(path.Root("json"), designdoc.ValidateName(request.Name)))
	case m.Name.ValueString() != "":
		diags.Append(diagnose.Invalid(path.Root("name"), designdoc.ValidateName(m.Name.ValueString())))
	}
	return diags
}

// checkAgreement refuses to choose between an attribute and json, since queries may name the index by either.
func checkAgreement(attribute string, configured types.String, inJSON string) diag.Diagnostic {
	if inJSON == "" || !values.IsSet(configured) || configured.ValueString() == inJSON {
		return nil
	}
	err := fmt.Errorf("it is %s, but json has %q; remove one of them", configured, inJSON)
	return diagnose.Invalid(path.Root(attribute), err)
}

// planAddress fills in the parts of the address that the configuration leaves to json or to the default.
// An index that exists keeps those that neither gives.
func (m *model) planAddress(config *model, isNew bool) {
	request, _ := config.request()
	takesDefault := isNew && !config.givesDesignDocument() && !config.JSON.IsUnknown()
	if config.Name.IsNull() && request.Name != "" {
		m.Name = types.StringValue(request.Name)
	}
	if config.DesignDocument.IsNull() && request.DesignDocument != "" {
		m.DesignDocument = types.StringValue(request.DesignDocument)
	}
	if takesDefault {
		m.DesignDocument = m.Name
	}
}

// movedFrom returns the parts of a planned address that differ from the state's.
func (m *model) movedFrom(state *model) []path.Path {
	var moved []path.Path
	if state != nil && !m.Name.Equal(state.Name) {
		moved = append(moved, path.Root("name"))
	}
	if state != nil && !m.DesignDocument.Equal(state.DesignDocument) {
		moved = append(moved, path.Root("design_document"))
	}
	return moved
}
