package drill

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
)

var (
	_ resource.ResourceWithConfigure  = (*drillResource)(nil)
	_ resource.ResourceWithModifyPlan = (*drillResource)(nil)
)

var resourceAddress = address.Address{TypeName: "cloudant_drill"}

// drillResource does everything at apply. A plan that failed would stop the backups too.
type drillResource struct {
	storage wiring.Storage
	gate    *lifecycle.Gate
	remover *lifecycle.Remover
}

type model struct {
	Database         types.String   `tfsdk:"database"`
	ArchiveURL       types.String   `tfsdk:"archive_url"`
	Triggers         types.Map      `tfsdk:"triggers"`
	Timeouts         timeouts.Value `tfsdk:"timeouts"`
	URL              types.String   `tfsdk:"url"`
	Documents        types.Int64    `tfsdk:"document_count"`
	DeletedDocuments types.Int64    `tfsdk:"deleted_document_count"`
}

// NewResource returns the resource cloudant_drill.
func NewResource() resource.Resource {
	return &drillResource{}
}

func (r *drillResource) Metadata(ctx context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resourceAddress.Metadata(ctx, req, resp)
}

func (r *drillResource) Configure(_ context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	parts := wiring.From(req.ProviderData, &resp.Diagnostics)
	r.storage = parts.Storage
	r.gate = parts.Gate
	r.remover = parts.Remover
}

func (r *drillResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Restores a database's newest backup beside it, checks the counts of the copy, and deletes it. " +
			"Any change runs it again. It never fails a plan, so it cannot stop a backup. " +
			"See the [guide](../guides/backups.md#try-the-restore).",
		Attributes: attribute.Map{
			"database": schema.StringAttribute{
				MarkdownDescription: "The database whose backup is tried.",
				Required:            true,
				Validators:          attribute.CheckedBy(policy.ValidateDatabaseName),
			},
			"archive_url": schema.StringAttribute{
				MarkdownDescription: "The `archive_url` of its `cloudant_backup`.",
				Required:            true,
				Validators:          attribute.ParsedBy(objectstore.ParseLocation),
			},
			"triggers": schema.MapAttribute{
				MarkdownDescription: "Any values, such as the month. A change runs another drill.",
				ElementType:         types.StringType,
				Optional:            true,
			},
			"timeouts":               attribute.Timeouts(ctx, attribute.CopyTimeout),
			"url":                    attribute.ComputedString("The backup that last passed."),
			"document_count":         attribute.ComputedInt64("The number of documents that it restored, design documents included."),
			"deleted_document_count": attribute.ComputedInt64("The number of tombstones that it restored."),
		},
	}
}

func (m *model) object() lifecycle.Object {
	return lifecycle.Object{Address: resourceAddress, Lock: lifecycle.DrillLock(m.Database.ValueString())}
}

// ModifyPlan puts a drill off while the account is down.
func (r *drillResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	if r.gate.IsOffline() && plan != nil && state != nil && values.IsSet(plan.Triggers) && values.IsSet(state.Triggers) {
		plan.Triggers = state.Triggers
		resp.Diagnostics.Append(req.Plan.Set(ctx, plan)...)
	}
	r.gate.BeginPlan(ctx, req, resp, lifecycle.Object{Address: resourceAddress})
}

func (r *drillResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	ctx, cancel := attribute.WithTimeout(ctx, plan.Timeouts.Create, attribute.CopyTimeout)
	defer cancel()
	lock, ok := r.gate.BeginCreate(ctx, req, resp, plan.object(), plan.failureSummary())
	if !ok {
		return
	}
	defer lock.Release()

	resp.Diagnostics.Append(r.run(ctx, plan))
	if !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(resp.State.Set(ctx, plan)...)
	}
}

// Read has only the state to look at: a drill leaves nothing behind.
func (r *drillResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	values.Decode[model](ctx, req.State, &resp.Diagnostics)
}

// Update leaves the old triggers in the state if it fails, so the next apply tries again.
func (r *drillResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	ctx, cancel := attribute.WithTimeout(ctx, plan.Timeouts.Update, attribute.CopyTimeout)
	defer cancel()
	lock, ok := r.gate.BeginUpdate(ctx, req, resp, plan.object(), plan.failureSummary())
	if !ok {
		return
	}
	defer lock.Release()

	resp.Diagnostics.Append(r.run(ctx, plan))
	if !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(resp.State.Set(ctx, plan)...)
	}
}

// Delete has nothing to remove.
func (r *drillResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	if !resp.Diagnostics.HasError() {
		tflog.Info(ctx, "The backups of "+state.Database.String()+" are no longer tried")
	}
}

// run fills in the plan's unknowns, or returns why the drill failed.
func (r *drillResource) run(ctx context.Context, plan *model) diag.Diagnostic {
	archiver, err := r.storage.Archiver(plan.ArchiveURL.ValueString(), func(message string) { tflog.Info(ctx, message) })
	if err != nil {
		return diagnose.Failure(plan.failureSummary(), err)
	}
	passed, err := Drill{
		Archiver: archiver,
		Remover:  r.remover.Remover,
		Database: plan.Database.ValueString(),
	}.Run(ctx)

	plan.URL = types.StringValue(passed.Backup.At.String())
	plan.Documents = types.Int64Value(passed.Copy.Documents)
	plan.DeletedDocuments = types.Int64Value(passed.Copy.DeletedDocuments)
	return diagnose.Failure(plan.failureSummary(), err)
}

func (m *model) failureSummary() string {
	return "The restore drill failed for " + m.Database.String()
}
