package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/rollout"
)

var (
	_ resource.ResourceWithModifyPlan  = documentRulesResource{}
	_ resource.ResourceWithImportState = documentRulesResource{}
	_ resource.ResourceWithIdentity    = documentRulesResource{}
)

const defaultRulesName = "document-rules"

type documentRulesResource struct {
	*run
	address
}

func newDocumentRulesResource(r *run) resource.Resource {
	return documentRulesResource{r, address{"cloudant_document_rules", []addressPart{databasePart, designNamePart}}}
}

type documentRulesModel struct {
	Database         types.String `tfsdk:"database"`
	Name             types.String `tfsdk:"name"`
	MaxDocumentBytes types.Int64  `tfsdk:"max_document_bytes"`
	MaxArrayLength   types.Int64  `tfsdk:"max_array_length"`
	AllowAttachments types.Bool   `tfsdk:"allow_attachments"`
	RequiredFields   types.Set    `tfsdk:"required_fields"`
	ImmutableTypes   types.Set    `tfsdk:"immutable_types"`
	TypeField        types.String `tfsdk:"type_field"`
	JSON             types.String `tfsdk:"json"`
}

func (m *documentRulesModel) change() rollout.Change {
	rules := designdoc.DocumentRules{
		MaxDocumentBytes: m.MaxDocumentBytes.ValueInt64Pointer(), MaxArrayLength: m.MaxArrayLength.ValueInt64Pointer(),
		AllowAttachments: m.AllowAttachments.ValueBool(), TypeField: m.TypeField.ValueString(),
		RequiredFields: slices.Sorted(slices.Values(stringsOf(m.RequiredFields))), ImmutableTypes: slices.Sorted(slices.Values(stringsOf(m.ImmutableTypes))),
	}
	return rollout.Change{Database: m.Database.ValueString(), Name: m.Name.ValueString(), Desired: rules.Document()}
}

func (m *documentRulesModel) subject() string {
	return designSubject(m.Database.ValueString(), m.Name.ValueString())
}

func (m *documentRulesModel) load(ctx context.Context, live designdoc.Document, databasePartitioned bool) error {
	if rules, generated := live.DocumentRules(); generated {
		m.MaxDocumentBytes, m.MaxArrayLength = types.Int64PointerValue(rules.MaxDocumentBytes), types.Int64PointerValue(rules.MaxArrayLength)
		m.AllowAttachments, m.TypeField = types.BoolValue(rules.AllowAttachments), types.StringValue(rules.TypeField)
		m.RequiredFields, m.ImmutableTypes = presentStringSet(ctx, rules.RequiredFields), presentStringSet(ctx, rules.ImmutableTypes)
	} else if m.JSON.IsNull() {
		return fmt.Errorf("%s was not generated from rules; import it as a cloudant_design_document", m.subject())
	}
	if generated := m.change().Desired; designdoc.Equivalent(live, generated, databasePartitioned) {
		live = generated
	}
	m.JSON = types.StringValue(live.Body.String())
	return nil
}

func (r documentRulesResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	name := nameAttribute("The name of the generated design document. Defaults to `"+defaultRulesName+"`.", checkDesignName)
	name.Required, name.Optional, name.Computed, name.Default = false, true, true, stringdefault.StaticString(defaultRulesName)
	resp.Schema = schema.Schema{
		MarkdownDescription: "A generated validator, with which the server holds every writer to IBM's advice. Deletions and replicated tombstones always pass. Existing documents are judged only when they are next written.",
		Attributes: attributes{
			"database":           databaseAttribute(),
			"name":               name,
			"max_document_bytes": schema.Int64Attribute{Optional: true, Validators: atLeast(2), MarkdownDescription: "The largest document, as compact UTF-8 JSON without the fields that start with `_`."},
			"max_array_length":   schema.Int64Attribute{Optional: true, Validators: atLeast(0), MarkdownDescription: "The most items in an array, at any depth."},
			"allow_attachments":  flagAttribute(true, "Set to `false` to refuse documents with attachments."),
			"required_fields":    stringSetAttribute("Fields that must be present and not null. A dot reaches into an object, as in `customer.id`."),
			"immutable_types":    stringSetAttribute("Types of document that can be created and deleted, but not updated."),
			"type_field": schema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString("type"), Validators: checkedBy(checkNotEmpty),
				MarkdownDescription: "The field that holds a document's type. Defaults to `type`."},
			"json": schema.StringAttribute{Computed: true, MarkdownDescription: "The generated design document. An edit by hand shows here as drift."},
		},
	}
}

func (r documentRulesResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	// A new resource's script would only crowd the plan.
	if plan := modelOf[documentRulesModel](ctx, req.Plan); plan != nil && !req.State.Raw.IsNull() && req.Config.Raw.IsFullyKnown() {
		plan.JSON = types.StringValue(plan.change().Desired.Body.String())
		resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
	}
}

func (r documentRulesResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	plan := modelOf[documentRulesModel](ctx, req.Plan)
	plan.JSON = types.StringValue(plan.change().Desired.Body.String())
	_, err := r.createDesignDocument(ctx, r.address, plan.change(), resp.Private)
	if resp.Diagnostics.Append(failed("Cannot create "+plan.subject(), err)...); err == nil {
		resp.Diagnostics.Append(r.save(ctx, &resp.State, resp.Identity, plan)...)
	}
}

func (r documentRulesResource) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	refresh(ctx, r.run, r.address, resp, func(m *documentRulesModel) error {
		stored, partitioned, err := r.readDesignDocument(ctx, m.Database.ValueString(), m.Name.ValueString())
		if err != nil {
			return err
		}
		return m.load(ctx, stored.Document(), partitioned)
	})
}

func (r documentRulesResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan := modelOf[documentRulesModel](ctx, req.Plan)
	plan.JSON = types.StringValue(plan.change().Desired.Body.String())
	shown, err := designdoc.Parse(modelOf[documentRulesModel](ctx, req.State).JSON.ValueString())
	if err == nil {
		_, err = r.updateDesignDocument(ctx, plan.change(), shown)
	}
	if resp.Diagnostics.Append(failed("Cannot update "+plan.subject(), err)...); err == nil {
		resp.Diagnostics.Append(r.save(ctx, &resp.State, resp.Identity, plan)...)
	}
}

func (r documentRulesResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := modelOf[documentRulesModel](ctx, req.State)
	resp.Diagnostics.Append(r.deleteDesignDocument(ctx, state.Database.ValueString(), state.Name.ValueString(), req.Private)...)
}
