package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/rollout"
)

var (
	_ resource.ResourceWithValidateConfig = designDocumentResource{}
	_ resource.ResourceWithModifyPlan     = designDocumentResource{}
	_ resource.ResourceWithImportState    = designDocumentResource{}
	_ resource.ResourceWithIdentity       = designDocumentResource{}
	_ resource.ResourceWithMoveState      = designDocumentResource{}
)

const stagedRollout = "staged"

var (
	databasePart          = addressPart{attribute: "database", check: policy.ValidateDatabaseName}
	designNamePart        = addressPart{attribute: "name", check: checkDesignName, designName: true}
	designDocumentAddress = address{"cloudant_design_document", []addressPart{databasePart, designNamePart}}

	errChangedSincePlan = errors.New("it was changed on the server after the plan was made, and was left as it is; plan again to see the change")
)

type designDocumentResource struct {
	*run
	address
}

func newDesignDocumentResource(r *run) resource.Resource {
	return designDocumentResource{r, designDocumentAddress}
}

type designDocumentModel struct {
	designContent
	Database   types.String   `tfsdk:"database"`
	Name       types.String   `tfsdk:"name"`
	Rollout    types.String   `tfsdk:"rollout"`
	Exempt     types.Map      `tfsdk:"exempt"`
	Timeouts   timeouts.Value `tfsdk:"timeouts"`
	Rev        types.String   `tfsdk:"rev"`
	StagedCopy types.Bool     `tfsdk:"staged_copy"`
}

// load keeps the spelling of the state for as long as the server's document means the same.
func (m *designDocumentModel) load(ctx context.Context, stored rollout.Stored, databasePartitioned bool) {
	live, imported := stored.Document(), m.Rollout.IsNull()
	if imported || !designdoc.Equivalent(live, m.document(ctx), databasePartitioned) {
		m.designContent = designContentOf(ctx, live, !m.JSON.IsNull() || imported && live.IsMango())
		// CouchDB stores what Cloudant forbids. Spelt out in generated configuration, that would not validate.
		if m.JSON.IsNull() && (!databasePartitioned || len(live.CheckPartitioning(true)) == 0) {
			m.Partitioned = types.BoolValue(live.Partitioned(databasePartitioned))
		}
	}
	if imported {
		m.Rollout, m.Exempt = types.StringValue(stagedRollout), importWaivers(ctx, m.ruleBreaches(ctx, path.Empty()))
	}
	m.Rev, m.StagedCopy = types.StringValue(stored.Live.Rev()), types.BoolValue(stored.Staged.Exists())
}

func (m *designDocumentModel) change(ctx context.Context, config designContent) rollout.Change {
	return rollout.Change{Database: m.Database.ValueString(), Name: m.Name.ValueString(), Desired: config.document(ctx), Staged: m.Rollout.ValueString() == stagedRollout}
}

func designSubject(database, name string) string {
	return fmt.Sprintf("%s%s in %q", designdoc.Prefix, name, database)
}

func rolloutAttribute() schema.StringAttribute {
	return choiceAttribute("`staged` [builds changed indexes aside](../guides/views.md) and then switches, so that queries keep answering. `immediate` just writes.", stagedRollout, "immediate")
}

func (r designDocumentResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A design document, from typed attributes or from a whole JSON document. Its JavaScript is parsed at validate, and changed views are built before they go live.",
		Attributes: merged(designContentAttributes(), attributes{
			"database":    databaseAttribute(),
			"name":        nameAttribute("The design document's name, without `_design/`.", checkDesignName),
			"partitioned": schema.BoolAttribute{Optional: true, Computed: true, MarkdownDescription: partitionedIndexesDescription},
			"rollout":     rolloutAttribute(),
			"exempt":      exemptAttribute(),
			"timeouts":    timeoutsAttribute(ctx, buildTimeout),
			"rev":         schema.StringAttribute{Computed: true, MarkdownDescription: "The document's revision."},
			"staged_copy": schema.BoolAttribute{Computed: true, MarkdownDescription: "Whether an unfinished rollout has left its copy on the server. The next apply finishes the rollout or removes the copy."},
		}),
	}
}

func (r designDocumentResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := modelOf[designDocumentModel](ctx, req.Config)
	faults, breaches := config.check(ctx, path.Empty())
	resp.Diagnostics.Append(append(faults, r.report(config.Exempt, breaches)...)...)
}

func (r designDocumentResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	plan := modelOf[designDocumentModel](ctx, req.Plan)
	ctx, cancel := within(ctx, plan.Timeouts.Create, buildTimeout)
	defer cancel()
	change := plan.change(ctx, modelOf[designDocumentModel](ctx, req.Config).designContent)
	rev, err := r.createDesignDocument(ctx, r.address, change, resp.Private)
	if err == nil {
		err = r.finish(ctx, plan, change, rev)
	}
	if resp.Diagnostics.Append(failed("Cannot create "+designSubject(change.Database, change.Name), err)...); err == nil {
		resp.Diagnostics.Append(r.save(ctx, &resp.State, resp.Identity, plan)...)
	}
}

func (r designDocumentResource) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	refresh(ctx, r.run, r.address, resp, func(m *designDocumentModel) error {
		stored, partitioned, err := r.readDesignDocument(ctx, m.Database.ValueString(), m.Name.ValueString())
		if err == nil {
			m.load(ctx, stored, partitioned)
		}
		return err
	})
}

func (r designDocumentResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan, state := modelOf[designDocumentModel](ctx, req.Plan), modelOf[designDocumentModel](ctx, req.State)
	ctx, cancel := within(ctx, plan.Timeouts.Update, buildTimeout)
	defer cancel()
	if plan.Rev.IsUnknown() || state.StagedCopy.ValueBool() {
		change := plan.change(ctx, modelOf[designDocumentModel](ctx, req.Config).designContent)
		rev, err := r.updateDesignDocument(ctx, change, state.document(ctx))
		if err == nil {
			err = r.finish(ctx, plan, change, rev)
		}
		if resp.Diagnostics.Append(failed("Cannot update "+designSubject(change.Database, change.Name), err)...); err != nil {
			return
		}
	}
	resp.Diagnostics.Append(r.save(ctx, &resp.State, resp.Identity, plan)...)
}

// finish fills in what the plan left unknown.
func (r designDocumentResource) finish(ctx context.Context, plan *designDocumentModel, change rollout.Change, rev string) error {
	partitioned, err := r.client.IsPartitioned(ctx, change.Database)
	if plan.Partitioned.IsUnknown() {
		plan.Partitioned = types.BoolValue(change.Desired.Partitioned(partitioned))
	}
	plan.Rev = orElse(plan.Rev, types.StringValue(rev))
	return err
}

func (r designDocumentResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := modelOf[designDocumentModel](ctx, req.State)
	ctx, cancel := within(ctx, state.Timeouts.Delete, buildTimeout)
	defer cancel()
	resp.Diagnostics.Append(r.deleteDesignDocument(ctx, state.Database.ValueString(), state.Name.ValueString(), req.Private)...)
}
