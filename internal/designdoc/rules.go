package designdoc

import (
	_ "embed"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// DocumentRules is what a generated validator enforces.
type DocumentRules struct {
	MaxDocumentBytes *int64   `json:"max_document_bytes,omitempty"`
	MaxArrayLength   *int64   `json:"max_array_length,omitempty"`
	AllowAttachments bool     `json:"allow_attachments"`
	RequiredFields   []string `json:"required_fields,omitempty"`
	ImmutableTypes   []string `json:"immutable_types,omitempty"`
	TypeField        string   `json:"type_field"`
}

const rulesField = "terraform_document_rules"

//go:embed rules.js
var validatorTemplate string

// Document returns the design document that enforces the rules. The rules enter
// the script only as a JSON literal, and are stored beside it for import.
func (r DocumentRules) Document() Document {
	rules := jsonvalue.From(r)
	source := strings.Replace(cleanSource(validatorTemplate), "RULES", rules.String(), 1)
	return globalValidator(source, rules)
}

// DocumentRules returns the rules that a document was generated from, if it was.
func (d Document) DocumentRules() (DocumentRules, bool) {
	stored := d.Body.Get(rulesField)
	rules, err := jsonvalue.Decode[DocumentRules](stored)
	return rules, err == nil && stored.Kind == jsonvalue.Object
}

// globalValidator returns a design document with one validator, and the rules behind it if any.
// Cloudant allows validators only in design documents that are not partitioned.
func globalValidator(source string, rules jsonvalue.Value) Document {
	return New(jsonvalue.NewObject().
		With("options", jsonvalue.NewObject().With("partitioned", jsonvalue.NewBool(false))).
		With("validate_doc_update", jsonvalue.NewString(source)).
		With(rulesField, rules))
}
