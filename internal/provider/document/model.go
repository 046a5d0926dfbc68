package document

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/jsontype"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/values"
)

var resourceAddress = address.Address{
	TypeName: "cloudant_document",
	Parts: []address.Part{
		address.DatabasePart(),
		{Attribute: "document_id", Check: policy.ValidateDocumentID},
	},
}

// hiddenPrefix starts an import id that leaves the document's contents on the server. No database's name starts so.
const hiddenPrefix = "_hidden:"

// bodyType is the type of json, which compares two documents by their bodies.
var bodyType = jsontype.Type{Normalizer: bodyNormalizer{}}

type bodyNormalizer struct{}

func (bodyNormalizer) Normalize(document jsonvalue.Value) jsonvalue.Value {
	return bodyOf(document)
}

// bodyOf returns a document without what the server adds to it and to its attachments.
// An attachment with no content type gets the one that the server would give it.
func bodyOf(document jsonvalue.Value) jsonvalue.Value {
	defaults := jsonvalue.NewObject().With("content_type", jsonvalue.NewString("application/octet-stream"))
	attachments := document.Get("_attachments").MapMembers(func(_ string, attachment jsonvalue.Value) jsonvalue.Value {
		return attachment.Only("content_type", "data").Merge(defaults)
	})
	return document.Without("_id", "_rev").With("_attachments", attachments.OrAbsent())
}

type model struct {
	Database types.String   `tfsdk:"database"`
	ID       types.String   `tfsdk:"document_id"`
	JSON     jsontype.Value `tfsdk:"json"`
	// SecretJSON is write-only, so only the configuration has it.
	SecretJSON    types.String `tfsdk:"json_wo"`
	SecretVersion types.Int64  `tfsdk:"json_wo_version"`
	CreateOnly    types.Bool   `tfsdk:"create_only"`
	Exempt        types.Map    `tfsdk:"exempt"`
	Rev           types.String `tfsdk:"rev"`
}

func (m *model) object() lifecycle.Object {
	database := m.Database.ValueString()
	id := m.ID.ValueString()
	return lifecycle.Object{
		Address:  resourceAddress,
		Database: database,
		Lock:     lifecycle.DocumentLock(database, id),
		Subject:  id,
	}
}

// describe names the document in a message.
func (m *model) describe() string {
	return fmt.Sprintf("document %s in %s", m.ID, m.Database)
}

func (m *model) alreadyExists() error {
	situation := "the " + m.describe() + " already exists with other content"
	id := address.ID(m.Database.ValueString(), m.ID.ValueString())
	if !m.SecretJSON.IsNull() {
		id = hiddenPrefix + id
	}
	return resourceAddress.AlreadyExists(situation, id)
}

// text returns json or json_wo, whichever the model has.
func (m *model) text() jsontype.Value {
	if m.SecretJSON.IsNull() {
		return m.JSON
	}
	return jsontype.Value{StringValue: m.SecretJSON}
}

// body returns what the document holds. It is absent while json is unknown or invalid.
func (m *model) body() jsonvalue.Value {
	return bodyOf(m.text().Object())
}

// toAPI returns the write of the document over a revision, which is empty for a new one.
func (m *model) toAPI(rev string) cloudant.Write {
	return cloudant.Write{
		Database: m.Database.ValueString(),
		ID:       m.ID.ValueString(),
		Rev:      rev,
		Body:     m.body(),
		Private:  true,
	}
}

// fromAPI takes over the server's document. The type of json keeps a spelling that means the same.
func (m *model) fromAPI(stored cloudant.Document) {
	if !m.hidesContents() {
		m.JSON = jsontype.New(bodyOf(stored.Value))
	}
	m.Rev = types.StringValue(stored.Rev())
}

// hidesContents reports whether a state is to go without what the server has.
// One that lacks both json and rev is an ordinary import.
func (m *model) hidesContents() bool {
	return m.CreateOnly.ValueBool() || m.JSON.IsNull() && !m.Rev.IsNull()
}

// planNoWrite completes a plan that leaves the server alone.
func (m *model) planNoWrite(state *model) {
	m.Rev = state.Rev
	// A diff would promise a write, and might show what the application has made of the document.
	if m.CreateOnly.ValueBool() && !m.JSON.IsNull() && !state.JSON.IsNull() {
		m.JSON = state.JSON
	}
}

// breaches returns the document's breaches of the rules. A nil model has none.
func (m *model) breaches() []rules.Breach {
	if m == nil {
		return nil
	}
	id := m.ID.ValueString()
	body := m.body()
	at := path.Root("json")
	if !m.SecretJSON.IsNull() {
		at = path.Empty() // Terraform prints the line that a diagnostic points at
	}
	return rules.Breaches(at, body.String(),
		policy.Defaults.CheckDocumentSize(id, body),
		policy.CheckAttachments(id, body),
	)
}

// checkJSON returns the first reason why the server would refuse the document.
func (m *model) checkJSON() error {
	document, err := jsonvalue.ParseObject(m.text().ValueString())
	if err != nil {
		return fmt.Errorf("it is not a JSON document: %w", err)
	}
	if size := policy.DocumentBytes(document); size > policy.MaxDocumentBytes {
		return fmt.Errorf("the document is %d bytes, and Cloudant's limit is %d; "+
			"split it into documents of a few KB", size, policy.MaxDocumentBytes)
	}
	if id := document.Get("_id"); id.Exists() && values.IsSet(m.ID) && id.Text != m.ID.ValueString() {
		return fmt.Errorf("its _id is %s, but document_id is %s; "+
			"make them the same, or leave _id out", id, m.ID)
	}

	for _, field := range document.Without("_id", "_rev", "_attachments").Members {
		if strings.HasPrefix(field.Key, "_") {
			return fmt.Errorf("the field %q starts with an underscore, which the server reserves; "+
				"remove or rename it", field.Key)
		}
	}
	for _, attachment := range document.Get("_attachments").Members {
		if attachment.Value.Get("data").Kind != jsonvalue.String {
			return fmt.Errorf("the attachment %q has no data; "+
				"give its content in base64, as filebase64() does", attachment.Key)
		}
	}
	return nil
}
