package provider

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/policy"
)

var (
	_ resource.ResourceWithValidateConfig = documentResource{}
	_ resource.ResourceWithModifyPlan     = documentResource{}
	_ resource.ResourceWithImportState    = documentResource{}
	_ resource.ResourceWithIdentity       = documentResource{}
)

type documentResource struct {
	*run
	address
}

func newDocumentResource(r *run) resource.Resource {
	return documentResource{r, address{"cloudant_document", []addressPart{databasePart, {attribute: "document_id", check: policy.ValidateDocumentID}}}}
}

type documentModel struct {
	Database types.String `tfsdk:"database"`
	ID       types.String `tfsdk:"document_id"`
	JSON     types.String `tfsdk:"json"`
	Exempt   types.Map    `tfsdk:"exempt"`
	Rev      types.String `tfsdk:"rev"`
}

func (m *documentModel) subject() string { return fmt.Sprintf("document %s in %s", m.ID, m.Database) }

// body is absent while json is unknown or invalid.
func (m *documentModel) body() jsonvalue.Value {
	parsed, _ := jsonvalue.ParseObject(m.JSON.ValueString())
	return documentBody(parsed)
}

// documentBody leaves out what the server adds to a document and to its attachments.
func documentBody(document jsonvalue.Value) jsonvalue.Value {
	untyped := jsonvalue.NewObject().With("content_type", jsonvalue.NewString("application/octet-stream"))
	return document.Without("_id", "_rev").With("_attachments", document.Get("_attachments").MapMembers(func(_ string, attachment jsonvalue.Value) jsonvalue.Value {
		return attachment.Only("content_type", "data").Merge(untyped)
	}).OrAbsent())
}

func (m *documentModel) breaches() []breach {
	if m == nil {
		return nil
	}
	body, id := m.body(), m.ID.ValueString()
	return breachesOf(path.Root("json"), body.String(), policy.Defaults.CheckDocumentSize(id, body), policy.CheckAttachments(id, body))
}

func (m *documentModel) check() error {
	document, err := jsonvalue.ParseObject(m.JSON.ValueString())
	if err != nil {
		return fmt.Errorf("it is not a JSON document: %w", err)
	}
	if size := policy.DocumentBytes(document); size > policy.MaxDocumentBytes {
		return fmt.Errorf("the document is %d bytes, and Cloudant's limit is %d; split it into documents of a few KB", size, policy.MaxDocumentBytes)
	}
	if id := document.Get("_id"); id.Exists() && isSet(m.ID) && id.Text != m.ID.ValueString() {
		return fmt.Errorf("its _id is %s, but document_id is %s; make them the same, or leave _id out", id, m.ID)
	}
	for _, field := range document.Without("_id", "_rev", "_attachments").Members {
		if strings.HasPrefix(field.Key, "_") {
			return fmt.Errorf("the field %q starts with an underscore, which the server reserves; remove or rename it", field.Key)
		}
	}
	for _, attachment := range document.Get("_attachments").Members {
		if attachment.Value.Get("data").Kind != jsonvalue.String {
			return fmt.Errorf("the attachment %q has no data; give its content in base64, as filebase64() does", attachment.Key)
		}
	}
	return nil
}

func (r documentResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A configuration or seed document, compared by value. It counts as data: to destroy its database in the same run, " +
			"the database needs `force_destroy`. Without that, remove the documents in one apply and the database in the next.",
		Attributes: attributes{
			"database":    databaseAttribute(),
			"document_id": nameAttribute("The document's id. In a partitioned database it has the form `partition:id`.", policy.ValidateDocumentID),
			"json":        schema.StringAttribute{Required: true, MarkdownDescription: "The document, as a JSON object of at most 1 MB. Its `_rev` is ignored."},
			"exempt":      exemptAttribute(),
			"rev":         schema.StringAttribute{Computed: true, MarkdownDescription: "The document's revision."},
		},
	}
}

func (r documentResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if config := modelOf[documentModel](ctx, req.Config); isSet(config.JSON) {
		if resp.Diagnostics.Append(invalid(path.Root("json"), config.check())...); !resp.Diagnostics.HasError() {
			resp.Diagnostics.Append(r.report(config.Exempt, config.breaches())...)
		}
	}
}

func (r documentResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	plan, state := modelOf[documentModel](ctx, req.Plan), modelOf[documentModel](ctx, req.State)
	if plan == nil {
		return
	}
	if state != nil && isSet(plan.JSON) && jsonvalue.Equal(plan.body(), state.body()) {
		plan.JSON, plan.Rev = state.JSON, state.Rev
		resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
	}
	if !isReplacement(ctx, req, resp) {
		resp.Diagnostics.Append(r.enforce(plan.Exempt, plan.breaches(), state.breaches())...)
	}
	if state == nil && isSet(plan.ID) {
		database, err := r.planned(ctx, plan.Database.ValueString())
		resp.Diagnostics.Append(failed("Cannot read database "+plan.Database.String(), err)...)
		if database.partitioned {
			resp.Diagnostics.Append(invalid(path.Root("document_id"), policy.ValidatePartitionedID(plan.ID.ValueString()))...)
		}
	}
}

func (r documentResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	plan := modelOf[documentModel](ctx, req.Plan)
	database, id := plan.Database.ValueString(), plan.ID.ValueString()
	owner := ownerOf(ctx, resp.Private, id)
	err := r.put(ctx, plan, "", func(stored jsonvalue.Value) error {
		if !jsonvalue.Equal(stored, plan.body()) {
			return r.alreadyExists("the "+plan.subject()+" already exists with other content", database, id)
		}
		return owner.Claim(ctx, r.client, database)
	})
	if resp.Diagnostics.Append(failed("Cannot create "+plan.subject(), err)...); err == nil {
		resp.Diagnostics.Append(r.save(ctx, &resp.State, resp.Identity, plan)...)
	}
}

func (r documentResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan, state := modelOf[documentModel](ctx, req.Plan), modelOf[documentModel](ctx, req.State)
	var err error
	if plan.Rev.IsUnknown() {
		err = r.put(ctx, plan, state.Rev.ValueString(), func(stored jsonvalue.Value) error {
			if !jsonvalue.Equal(stored, state.body()) && !jsonvalue.Equal(stored, plan.body()) {
				return errChangedSincePlan
			}
			return nil
		})
	}
	if resp.Diagnostics.Append(failed("Cannot update "+plan.subject(), err)...); err == nil {
		resp.Diagnostics.Append(r.save(ctx, &resp.State, resp.Identity, plan)...)
	}
}

// put writes the document over a revision. If the server has another, allow decides whether to go on from that.
func (r documentResource) put(ctx context.Context, plan *documentModel, rev string, allow func(stored jsonvalue.Value) error) error {
	write := cloudant.Write{Database: plan.Database.ValueString(), ID: plan.ID.ValueString(), Rev: rev, Body: plan.body(), Private: true}
	defer r.lock(write.Database, write.ID)()
	return cloudant.RetryConflicts(ctx, func() error {
		rev, err := r.client.PutDocument(ctx, write)
		if plan.Rev = types.StringValue(rev); !cloudant.IsConflict(err) {
			return err
		}
		stored, readErr := r.client.Document(ctx, write.Database, write.ID)
		if write.Rev = stored.Rev(); readErr != nil {
			return cmp.Or(cloudant.IgnoreNotFound(readErr), err)
		}
		if refusal := allow(documentBody(stored.Value)); refusal != nil || jsonvalue.Equal(documentBody(stored.Value), write.Body) {
			plan.Rev = types.StringValue(stored.Rev())
			return refusal
		}
		return err
	})
}

func (r documentResource) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	refresh(ctx, r.run, r.address, resp, func(m *documentModel) error {
		stored, err := r.client.Document(ctx, m.Database.ValueString(), m.ID.ValueString())
		if body := documentBody(stored.Value); m.JSON.IsNull() || !jsonvalue.Equal(body, m.body()) {
			m.JSON = types.StringValue(body.String())
		}
		m.Rev = types.StringValue(stored.Rev())
		return err
	})
}

func (r documentResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := modelOf[documentModel](ctx, req.State)
	database, id := state.Database.ValueString(), state.ID.ValueString()
	defer r.lock(database, id)()
	err := r.unlessSucceeded(ctx, req.Private, database, id, func() error { return r.client.DeleteDocument(ctx, database, id) })
	resp.Diagnostics.Append(failed("Cannot delete "+state.subject(), err)...)
}
