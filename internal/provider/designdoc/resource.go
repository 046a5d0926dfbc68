// Package designdoc serves cloudant_design_document, as a resource, a data source and a list,
// and the function emit. What a design document means is the business of internal/designdoc.
package designdoc

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/planned"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
	"terraform-provider-cloudant/internal/rollout"
)

var (
	_ resource.ResourceWithConfigure      = (*designResource)(nil)
	_ resource.ResourceWithValidateConfig = (*designResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*designResource)(nil)
	_ resource.ResourceWithImportState    = (*designResource)(nil)
	_ resource.ResourceWithIdentity       = (*designResource)(nil)
	_ resource.ResourceWithMoveState      = (*designResource)(nil)
)

type designResource struct {
	address.Address

	client   *cloudant.Client
	gate     *lifecycle.Gate
	restored *rollout.Restored
	room     *rollout.Room
	planned  *planned.Databases
	reporter *rules.Reporter
	tally    *rules.Tally
}

// NewResource returns the resource cloudant_design_document.
func NewResource() resource.Resource {
	return &designResource{Address: resourceAddress}
}

func (r *designResource) Configure(_ context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	parts := wiring.From(req.ProviderData, &resp.Diagnostics)
	r.client = parts.Client
	r.gate = parts.Gate
	r.restored = parts.Restored
	r.room = parts.Room
	r.planned = parts.Planned
	r.reporter = parts.Reporter
	r.tally = parts.Tally
}

func (r *designResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	breaches, faults := config.Check(ctx, path.Empty())
	resp.Diagnostics.Append(faults...)
	resp.Diagnostics.Append(CheckMinRowRatio(path.Root("min_row_ratio"), config.MinRowRatio, config.Rollout))
	resp.Diagnostics.Append(r.reporter.Report(config.Exempt, rules.OwnedBy(config.Name.ValueString(), breaches))...)
}

func (r *designResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	desired := plan.desired(ctx, config, &resp.Diagnostics)
	ctx, cancel := attribute.WithTimeout(ctx, plan.Timeouts.Create, attribute.BuildTimeout)
	defer cancel()

	managed := plan.managed()
	summary := "Cannot create " + managed.String()
	lock, ok := r.gate.BeginCreate(ctx, req, resp, managed.Object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	rev, err := managed.Create(ctx, r.client, lock, r.restored, desired)
	if err == nil {
		err = r.fillUnknowns(ctx, plan, desired, rev)
	}
	if err != nil {
		resp.Diagnostics.Append(diagnose.Failure(summary, err))
		return
	}
	resp.Diagnostics.Append(r.Save(ctx, &resp.State, resp.Identity, plan)...)
}

func (r *designResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	lifecycle.RefreshDesign(ctx, r.gate, req, resp, lifecycle.DesignReader[model]{
		State:  state,
		Object: state.managed().Object,
		Load: func(stored rollout.Stored, databasePartitioned bool) error {
			stored, err := stored.Explained(ctx, r.client, state.Database.ValueString(), state.ToAPI(ctx, &resp.Diagnostics))
			state.fromAPI(ctx, stored, databasePartitioned, &resp.Diagnostics)
			return err
		},
	})
}

func (r *designResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	shown := state.ToAPI(ctx, &resp.Diagnostics)
	desired := plan.desired(ctx, config, &resp.Diagnostics)
	ctx, cancel := attribute.WithTimeout(ctx, plan.Timeouts.Update, attribute.BuildTimeout)
	defer cancel()

	managed := plan.managed()
	summary := "Cannot update " + managed.String()
	lock, ok := r.gate.BeginUpdate(ctx, req, resp, managed.Object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	// A plan that keeps the revision leaves the server alone, unless there is a staged copy to remove.
	if plan.Rev.IsUnknown() || state.StagedCopy.ValueBool() {
		rev, err := managed.Update(ctx, r.client, shown, desired)
		if err == nil {
			err = r.fillUnknowns(ctx, plan, desired, rev)
		}
		if err != nil {
			resp.Diagnostics.Append(diagnose.Failure(summary, err))
			return
		}
	}
	resp.Diagnostics.Append(r.Save(ctx, &resp.State, resp.Identity, plan)...)
}

// fillUnknowns completes a plan whose document has been written.
func (r *designResource) fillUnknowns(ctx context.Context, plan *model, desired Desired, rev string) error {
	databasePartitioned, err := r.client.IsPartitioned(ctx, plan.Database.ValueString())
	if err != nil {
		return err
	}
	if plan.Partitioned.IsUnknown() {
		plan.Partitioned = types.BoolValue(desired.Document.Partitioned(databasePartitioned))
	}
	if plan.Rev.IsUnknown() {
		plan.Rev = types.StringValue(rev)
	}
	return nil
}

func (r *designResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	ctx, cancel := attribute.WithTimeout(ctx, state.Timeouts.Delete, attribute.BuildTimeout)
	defer cancel()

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

func (r *designResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{
		r.MoverFrom("couchdb_database_design_document", func(source address.ForeignState) []string {
			return []string{source.Database, source.Name}
		}),
	}
}
