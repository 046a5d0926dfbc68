package document

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/attribute"
	design "terraform-provider-cloudant/internal/provider/designdoc"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/jsontype"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/planned"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
	"terraform-provider-cloudant/internal/rollout"
)

var (
	_ resource.ResourceWithConfigure   = (*rulesResource)(nil)
	_ resource.ResourceWithModifyPlan  = (*rulesResource)(nil)
	_ resource.ResourceWithImportState = (*rulesResource)(nil)
	_ resource.ResourceWithIdentity    = (*rulesResource)(nil)
)

type rulesResource struct {
	address.Address

	client   *cloudant.Client
	gate     *lifecycle.Gate
	restored *rollout.Restored
	planned  *planned.Databases
}

// NewRulesResource returns the resource cloudant_document_rules.
func NewRulesResource() resource.Resource {
	return &rulesResource{Address: rulesAddress}
}

func (r *rulesResource) Configure(_ context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	parts := wiring.From(req.ProviderData, &resp.Diagnostics)
	r.client = parts.Client
	r.gate = parts.Gate
	r.restored = parts.Restored
	r.planned = parts.Planned
}

func (r *rulesResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A generated validator, with which the server holds every writer to IBM's advice. " +
			"Deletions and replicated tombstones always pass. " +
			"A document that breaks a rule already may still be edited, as long as the breach gets no worse. " +
			"The plan says how many of a sample break rules that are new.",
		Attributes: attribute.Map{
			"database": attribute.Database(),
			"name": schema.StringAttribute{
				MarkdownDescription: attribute.Replaces(
					"The name of the generated design document. Defaults to `document-rules`."),
				Optional:      true,
				Computed:      true,
				Default:       stringdefault.StaticString("document-rules"),
				Validators:    attribute.CheckedBy(designdoc.ValidateName),
				PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
			},
			"max_document_bytes": schema.Int64Attribute{
				MarkdownDescription: "The largest document, as compact UTF-8 JSON " +
					"without the fields that start with `_`.",
				Optional:   true,
				Validators: attribute.AtLeast(2),
			},
			"max_array_length": schema.Int64Attribute{
				MarkdownDescription: "The most items in an array, at any depth.",
				Optional:            true,
				Validators:          attribute.AtLeast(0),
			},
			"allow_attachments": attribute.Flag(true, "Set to `false` to refuse documents with attachments."),
			"required_fields": attribute.StringSet("Fields that must be present and not null. " +
				"A dot reaches into an object, as in `customer.id`."),
			"immutable_types": attribute.StringSet("Types of document that can be created and deleted, " +
				"but not updated."),
			"type_field": schema.StringAttribute{
				MarkdownDescription: "The field that holds a document's type. Defaults to `type`.",
				Optional:            true,
				Computed:            true,
				Default:             stringdefault.StaticString("type"),
				Validators:          attribute.CheckedBy(attribute.NotEmpty),
			},
			"json": schema.StringAttribute{
				MarkdownDescription: "The generated design document. An edit by hand shows here as drift.",
				CustomType:          jsontype.Type{},
				Computed:            true,
			},
		},
	}
}

// ModifyPlan plans the generated document, so that an edit by hand shows as a change.
// A new resource's stays unknown, since the script would only crowd the plan.
func (r *rulesResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	plan := values.Decode[rulesModel](ctx, req.Plan, &resp.Diagnostics)
	state := values.Decode[rulesModel](ctx, req.State, &resp.Diagnostics)
	_, ok := r.gate.BeginPlan(ctx, req, resp, cmp.Or(state, plan, &rulesModel{}).managed().Object())
	if !ok || !req.Config.Raw.IsFullyKnown() {
		return
	}
	resp.Diagnostics.Append(r.warnOfExisting(ctx, plan, state))
	if state == nil {
		return
	}
	plan.JSON = jsontype.New(plan.toAPI().Body)
	resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
}

func (r *rulesResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	plan := values.Decode[rulesModel](ctx, req.Plan, &resp.Diagnostics)
	managed := plan.managed()
	summary := "Cannot create " + managed.String()
	lock, ok := r.gate.BeginCreate(ctx, req, resp, managed.Object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	generated := plan.toAPI()
	if _, err := managed.Create(ctx, r.client, lock, r.restored, design.Desired{Document: generated}); err != nil {
		resp.Diagnostics.Append(diagnose.Failure(summary, err))
		return
	}
	plan.JSON = jsontype.New(generated.Body)
	resp.Diagnostics.Append(r.Save(ctx, &resp.State, resp.Identity, plan)...)
}

func (r *rulesResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := values.Decode[rulesModel](ctx, req.State, &resp.Diagnostics)
	lifecycle.RefreshDesign(ctx, r.gate, req, resp, lifecycle.DesignReader[rulesModel]{
		State:  state,
		Object: state.managed().Object,
		Load: func(stored rollout.Stored, databasePartitioned bool) error {
			generated := state.toAPI()
			stored, err := stored.Explained(ctx, r.client, state.Database.ValueString(), generated)
			if err != nil {
				return err
			}
			return state.fromAPI(stored.Document().Beside(generated), databasePartitioned)
		},
	})
}

func (r *rulesResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan := values.Decode[rulesModel](ctx, req.Plan, &resp.Diagnostics)
	state := values.Decode[rulesModel](ctx, req.State, &resp.Diagnostics)
	managed := plan.managed()
	summary := "Cannot update " + managed.String()
	lock, ok := r.gate.BeginUpdate(ctx, req, resp, managed.Object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	shown, err := designdoc.Parse(state.JSON.ValueString())
	if err != nil {
		resp.Diagnostics.Append(diagnose.Failure(summary, err))
		return
	}
	generated := plan.toAPI()
	if _, err := managed.Update(ctx, r.client, shown, design.Desired{Document: generated}); err != nil {
		resp.Diagnostics.Append(diagnose.Failure(summary, err))
		return
	}
	plan.JSON = jsontype.New(generated.Body)
	resp.Diagnostics.Append(r.Save(ctx, &resp.State, resp.Identity, plan)...)
}

func (r *rulesResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := values.Decode[rulesModel](ctx, req.State, &resp.Diagnostics)
	managed := state.managed()
	summary := "Cannot delete " + managed.String()
	lock, ok := r.gate.BeginDelete(ctx, req, resp, managed.Object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	if err := managed.Delete(ctx, r.client); err != nil {
		resp.Diagnostics.Append(diagnose.Failure(summary, err))
	}
}
