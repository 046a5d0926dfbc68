package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/boolplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/policy"
)

var (
	_ resource.ResourceWithValidateConfig = databaseResource{}
	_ resource.ResourceWithModifyPlan     = databaseResource{}
	_ resource.ResourceWithImportState    = databaseResource{}
	_ resource.ResourceWithIdentity       = databaseResource{}
	_ resource.ResourceWithMoveState      = databaseResource{}
)

var databaseAddress = address{"cloudant_database", []addressPart{{attribute: "name", check: policy.ValidateDatabaseName}}}

type databaseResource struct {
	*run
	address
}

func newDatabaseResource(r *run) resource.Resource { return databaseResource{r, databaseAddress} }

type databaseModel struct {
	Name         types.String   `tfsdk:"name"`
	Partitioned  types.Bool     `tfsdk:"partitioned"`
	Shards       types.Int64    `tfsdk:"shards"`
	ForceDestroy types.Bool     `tfsdk:"force_destroy"`
	RestoreFrom  types.String   `tfsdk:"restore_from"`
	Exempt       types.Map      `tfsdk:"exempt"`
	Timeouts     timeouts.Value `tfsdk:"timeouts"`
	CreationID   types.String   `tfsdk:"creation_id"`
}

func (m *databaseModel) load(ctx context.Context, info cloudant.Database) {
	m.Partitioned, m.Shards, m.CreationID = types.BoolValue(info.Props.Partitioned), types.Int64Value(info.Cluster.Shards), types.StringValue(info.CreationID)
	if m.ForceDestroy.IsNull() {
		m.ForceDestroy, m.Exempt = types.BoolValue(false), importWaivers(ctx, m.breaches())
	}
}

func (m *databaseModel) layout() cloudant.Layout {
	return cloudant.Layout{Partitioned: m.Partitioned.ValueBool(), Shards: m.Shards.ValueInt64()}
}

func (m *databaseModel) breaches() []breach {
	if m == nil {
		return nil
	}
	return breachesOf(path.Root("name"), "", policy.CheckDatabaseName(m.Name.ValueString()))
}

func (m *databaseModel) asPredecessor() *predecessor {
	if m == nil {
		return nil
	}
	return &predecessor{[]string{m.Name.ValueString()}, m.ForceDestroy.ValueBool()}
}

func (m *databaseModel) growth(replaced *predecessor) growth {
	g := growth{Change: policy.Change{Unnamed: 1}, at: path.Root("name"), exempt: m.Exempt}
	if name := m.Name.ValueString(); name != "" {
		g.Change = policy.Change{Key: name, Creates: []string{name}}
	}
	g.Deletes = replaced.databases()
	return g
}

func (r databaseResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A database, plain or partitioned. While it holds documents, it is destroyed or replaced only with `force_destroy` already applied.",
		Attributes: attributes{
			"name": nameAttribute("The database's name: a lower-case letter, then lower-case letters, digits or `_$()+-/`.", policy.ValidateDatabaseName),
			"partitioned": schema.BoolAttribute{Optional: true, Computed: true, PlanModifiers: []planmodifier.Bool{boolplanmodifier.UseNonNullStateForUnknown()},
				MarkdownDescription: "Whether ids have the form `partition:id`. A change replaces the database. If omitted, a new database is plain, and an imported or restored one stays as it was."},
			"shards": schema.Int64Attribute{Optional: true, Computed: true, Validators: atLeast(1), PlanModifiers: []planmodifier.Int64{int64planmodifier.UseNonNullStateForUnknown()},
				MarkdownDescription: "The number of shards (`q`). A change replaces the database. If omitted, the server decides."},
			"force_destroy": forceDestroyAttribute(),
			"restore_from": schema.StringAttribute{Optional: true, Validators: parsedBy(objectstore.ParseLocation),
				MarkdownDescription: "The `s3://` or `file://` URL of an [archive](../guides/archives.md) or a couchbackup file to fill the database from. It acts only at creation."},
			"exempt":   exemptAttribute(),
			"timeouts": timeoutsAttribute(ctx, copyTimeout),
			"creation_id": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseNonNullStateForUnknown()},
				MarkdownDescription: "Changes when the database is made again. Name it in `replace_triggered_by` of what lives in the database."},
		},
	}
}

func (r databaseResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := modelOf[databaseModel](ctx, req.Config)
	resp.Diagnostics.Append(r.report(config.Exempt, config.breaches())...)
}

func (r databaseResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	plan, state := modelOf[databaseModel](ctx, req.Plan), modelOf[databaseModel](ctx, req.State)
	replaced := r.planRemoval(ctx, req, resp, state.asPredecessor())
	if plan == nil || resp.Diagnostics.HasError() {
		return
	}
	if state != nil {
		r.planUpdate(plan, state, resp)
		return
	}
	name := plan.Name.ValueString()
	if modelOf[databaseModel](ctx, req.Config).Partitioned.IsNull() && plan.RestoreFrom.IsNull() {
		plan.Partitioned = types.BoolValue(false)
		resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
	}
	if name != "" && isSet(plan.Partitioned) {
		r.plannedPartitioned.set(name, plan.Partitioned.ValueBool())
	}
	if slices.Contains(replaced.databases(), name) {
		return // it adds nothing to the account
	}
	resp.Diagnostics.Append(r.enforce(plan.Exempt, plan.breaches(), nil)...)
	resp.Diagnostics.Append(r.admitAtPlan(ctx, plan.growth(replaced))...)
	if r.client == nil || name == "" || !plan.RestoreFrom.IsNull() || resp.Diagnostics.HasError() {
		return
	}
	if exists, _ := r.client.IsKnownDatabase(ctx, name); exists && !r.journalEntry(plan).Interrupted() { // Create looks again
		resp.Diagnostics.Append(willCollide(r.databaseExists(name))...)
	}
}

// planUpdate replaces the database for a change of layout. The state has none just after a move without a refresh.
func (r databaseResource) planUpdate(plan, state *databaseModel, resp *resource.ModifyPlanResponse) {
	if !state.Partitioned.IsNull() && !plan.Partitioned.Equal(state.Partitioned) {
		resp.RequiresReplace.Append(path.Root("partitioned"))
	}
	if !state.Shards.IsNull() && !plan.Shards.Equal(state.Shards) {
		resp.RequiresReplace.Append(path.Root("shards"))
	}
	switch {
	case !plan.Name.Equal(state.Name):
	case len(resp.RequiresReplace) > 0:
		resp.Diagnostics.Append(warnOfReplacement(state.Name.ValueString())...)
	case isSet(plan.RestoreFrom) && !plan.RestoreFrom.Equal(state.RestoreFrom):
		resp.Diagnostics.AddAttributeWarning(path.Root("restore_from"), "Nothing will be restored",
			fmt.Sprintf("restore_from acts only when a database is created, and %s exists. Restore under another name.", plan.Name))
	}
}

func warnOfReplacement(name string) diag.Diagnostics {
	return warning("Replacing a database empties it",
		"Design documents, indexes and security that refer to %q by name are not replaced with it, and stay missing until the next apply. To replace them in the same one, give each:\n\n"+
			"  lifecycle {\n    replace_triggered_by = [cloudant_database.<name>.creation_id]\n  }", name)
}

func (r databaseResource) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	refresh(ctx, r.run, r.address, resp, func(m *databaseModel) error {
		info, err := r.client.KnownDatabase(ctx, m.Name.ValueString())
		m.load(ctx, info)
		return err
	})
}

func (r databaseResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan := modelOf[databaseModel](ctx, req.Plan)
	if plan.CreationID.IsUnknown() {
		info, err := r.client.Database(ctx, plan.Name.ValueString())
		if err == nil {
			plan.Partitioned = orElse(plan.Partitioned, types.BoolValue(info.Props.Partitioned))
			err = plan.layout().Check(info)
		}
		if resp.Diagnostics.Append(failed("Cannot update database "+plan.Name.String(), err)...); err != nil {
			return
		}
		plan.load(ctx, info)
	}
	resp.Diagnostics.Append(r.save(ctx, &resp.State, resp.Identity, plan)...)
}

func (r databaseResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := modelOf[databaseModel](ctx, req.State)
	ctx, cancel := within(ctx, state.Timeouts.Delete, copyTimeout)
	defer cancel()
	name := state.Name.ValueString()
	defer r.lock(name)()
	if resp.Diagnostics.Append(r.guard(ctx, *state.asPredecessor())...); resp.Diagnostics.HasError() {
		return
	}
	err := r.deleteDatabase(ctx, cloudant.Database{Name: name, CreationID: state.CreationID.ValueString()})
	resp.Diagnostics.Append(failed("Cannot delete database "+state.Name.String(), err)...)
}
