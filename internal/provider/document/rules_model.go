package document

import (
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/provider/address"
	design "terraform-provider-cloudant/internal/provider/designdoc"
	"terraform-provider-cloudant/internal/provider/jsontype"
	"terraform-provider-cloudant/internal/provider/values"
)

var rulesAddress = address.Address{
	TypeName: "cloudant_document_rules",
	Parts:    []address.Part{address.DatabasePart(), design.NamePart("name")},
}

type rulesModel struct {
	Database         types.String   `tfsdk:"database"`
	Name             types.String   `tfsdk:"name"`
	MaxDocumentBytes types.Int64    `tfsdk:"max_document_bytes"`
	MaxArrayLength   types.Int64    `tfsdk:"max_array_length"`
	AllowAttachments types.Bool     `tfsdk:"allow_attachments"`
	RequiredFields   types.Set      `tfsdk:"required_fields"`
	ImmutableTypes   types.Set      `tfsdk:"immutable_types"`
	TypeField        types.String   `tfsdk:"type_field"`
	JSON             jsontype.Value `tfsdk:"json"`
}

func (m *rulesModel) managed() design.Managed {
	return design.Managed{
		Address:  rulesAddress,
		Database: m.Database.ValueString(),
		Name:     m.Name.ValueString(),
	}
}

// toAPI generates the design document that enforces the rules.
func (m *rulesModel) toAPI() designdoc.Document { return m.rules().Document() }

func (m *rulesModel) rules() designdoc.DocumentRules {
	return designdoc.DocumentRules{
		MaxDocumentBytes: m.MaxDocumentBytes.ValueInt64Pointer(),
		MaxArrayLength:   m.MaxArrayLength.ValueInt64Pointer(),
		AllowAttachments: m.AllowAttachments.ValueBool(),
		RequiredFields:   sortedStrings(m.RequiredFields),
		ImmutableTypes:   sortedStrings(m.ImmutableTypes),
		TypeField:        m.TypeField.ValueString(),
	}
}

// sortedStrings gives a set one order, so that the same rules generate the same script.
func sortedStrings(set types.Set) []string {
	return slices.Sorted(slices.Values(values.Strings(set)))
}

// fromAPI takes over the rules that are stored in the server's design document.
// An edit by hand shows in json. It refuses to import a document that has no rules.
func (m *rulesModel) fromAPI(live designdoc.Document, databasePartitioned bool) error {
	stored, hasRules := live.DocumentRules()
	imported := m.JSON.IsNull()
	if imported && !hasRules {
		return fmt.Errorf("%s was not generated from rules; import it as a cloudant_design_document", m.managed())
	}
	if hasRules {
		m.MaxDocumentBytes = types.Int64PointerValue(stored.MaxDocumentBytes)
		m.MaxArrayLength = types.Int64PointerValue(stored.MaxArrayLength)
		m.AllowAttachments = types.BoolValue(stored.AllowAttachments)
		m.RequiredFields = values.StringSet(stored.RequiredFields)
		m.ImmutableTypes = values.StringSet(stored.ImmutableTypes)
		m.TypeField = types.StringValue(stored.TypeField)
	}

	// A plan compares json with the generated text, so whatever means the same takes that spelling.
	if generated := m.toAPI(); designdoc.Equivalent(live, generated, databasePartitioned) {
		live = generated
	}
	m.JSON = jsontype.New(live.Body)
	return nil
}
