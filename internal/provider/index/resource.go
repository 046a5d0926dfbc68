// Package index serves cloudant_index, a Mango index, as a resource and a list,
// and the data source cloudant_query_plan.
package index

import (
	"context"
	"fmt"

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
	_ resource.ResourceWithConfigure      = (*indexResource)(nil)
	_ resource.ResourceWithValidateConfig = (*indexResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*indexResource)(nil)
	_ resource.ResourceWithImportState    = (*indexResource)(nil)
	_ resource.ResourceWithIdentity       = (*indexResource)(nil)
)

type indexResource struct {
	address.Address

	client   *cloudant.Client
	gate     *lifecycle.Gate
	restored *rollout.Restored
	room     *rollout.Room
	planned  *planned.Databases
	reporter *rules.Reporter
	tally    *rules.Tally
}

// NewResource returns the resource cloudant_index.
func NewResource() resource.Resource {
	return &indexResource{Address: resourceAddress}
}

func (r *indexResource) Configure(_ context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	parts := wiring.From(req.ProviderData, &resp.Diagnostics)
	r.client = parts.Client
	r.gate = parts.Gate
	r.restored = parts.Restored
	r.room = parts.Room
	r.planned = parts.Planned
	r.reporter = parts.Reporter
	r.tally = parts.Tally
}

func (r *indexResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	diags := &resp.Diagnostics
	config := values.Decode[model](ctx, req.Config, diags)
	if diags.HasError() {
		return
	}
	diags.Append(config.Check(ctx, path.Empty())...)
	diags.Append(config.checkAddress()...)
	if diags.HasError() {
		return
	}
	config.planAddress(config, true)
	diags.Append(r.reporter.Report(config.Exempt, config.breaches(nil))...)
	diags.Append(config.WarnOfEmptyAnswers(path.Empty(), config.Name.ValueString())...)
}

func (r *indexResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	ctx, cancel := attribute.WithTimeout(ctx, plan.Timeouts.Create, attribute.BuildTimeout)
	defer cancel()

	summary := "Cannot create " + plan.describe()
	lock, ok := r.gate.BeginCreate(ctx, req, resp, plan.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	err := r.write(ctx, plan, lock, func(live cloudant.Document, databasePartitioned bool) error {
		if _, exists := plan.location().In(live); exists {
			return r.adopt(ctx, plan, lock, live, databasePartitioned)
		}
		return r.refuseTwin(ctx, config, plan, databasePartitioned)
	})
	if err != nil {
		resp.Diagnostics.Append(r.failure(summary, err)...)
		return
	}
	resp.Diagnostics.Append(r.Save(ctx, &resp.State, resp.Identity, plan)...)
}

// adopt takes over an index that already has the definition, or that this apply has restored. It refuses any other.
func (r *indexResource) adopt(
	ctx context.Context, plan *model, lock *lifecycle.Lock, live cloudant.Document, databasePartitioned bool,
) error {
	if plan.isIn(live, databasePartitioned) {
		return lock.Claim(ctx, plan.Database.ValueString())
	}
	yields, err := r.restored.IndexYields(ctx, r.client, plan.location(), live)
	if err == nil && !yields {
		return plan.alreadyExists()
	}
	return err
}

// refuseTwin refuses to build a second copy of an index whose design document the server named,
// unless the configuration says where this one is to go.
func (r *indexResource) refuseTwin(ctx context.Context, config, plan *model, databasePartitioned bool) error {
	if config.givesDesignDocument() || r.client.IsNewDatabase(plan.Database.ValueString()) {
		return nil
	}
	twin, err := plan.change().FindTwin(ctx, r.client, databasePartitioned)
	if err == nil && twin != nil && twin.ServerNamed {
		return plan.twinExists(twin)
	}
	return err
}

func (r *indexResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	lifecycle.RefreshDesign(ctx, r.gate, req, resp, lifecycle.DesignReader[model]{
		State:  state,
		Object: state.object,
		Load: func(stored rollout.Stored, databasePartitioned bool) error {
			if !state.fromStored(stored, databasePartitioned) {
				return lifecycle.ErrGone
			}
			return nil
		},
	})
}

func (r *indexResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	ctx, cancel := attribute.WithTimeout(ctx, plan.Timeouts.Update, attribute.BuildTimeout)
	defer cancel()

	summary := "Cannot update " + plan.describe()
	lock, ok := r.gate.BeginUpdate(ctx, req, resp, plan.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	// It overwrites only what the plan has shown.
	err := r.write(ctx, plan, lock, func(live cloudant.Document, databasePartitioned bool) error {
		_, exists := plan.location().In(live)
		if exists && !state.isIn(live, databasePartitioned) && !plan.isIn(live, databasePartitioned) {
			return lifecycle.ErrChangedSincePlan
		}
		return nil
	})
	if err != nil {
		resp.Diagnostics.Append(r.failure(summary, err)...)
		return
	}
	resp.Diagnostics.Append(r.Save(ctx, &resp.State, resp.Identity, plan)...)
}

// write brings the server to the plan if allow agrees, and waits for the build if the plan asks for that.
func (r *indexResource) write(
	ctx context.Context, plan *model, lock *lifecycle.Lock, allow func(cloudant.Document, bool) error,
) error {
	change := plan.change()
	change.Allow = allow
	if err := change.Apply(ctx, r.client); err != nil {
		return err
	}
	databasePartitioned, err := r.client.IsPartitioned(ctx, change.Database)
	if err != nil {
		return err
	}
	plan.Partitioned = types.BoolValue(change.Desired.IsPartitioned(databasePartitioned))

	lock.Release() // so that the index's siblings are not kept waiting
	if !plan.WaitForBuild.ValueBool() {
		return nil
	}
	err = change.Wait(ctx, r.client)
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("the index exists and the server goes on building it, "+
			"but it is not ready; raise timeouts to wait longer: %w", err)
	}
	return err
}

func (r *indexResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	ctx, cancel := attribute.WithTimeout(ctx, state.Timeouts.Delete, attribute.BuildTimeout)
	defer cancel()

	summary := "Cannot delete " + state.describe()
	lock, ok := r.gate.BeginDelete(ctx, req, resp, state.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	remove := state.location().Remove
	if state.isStaged() {
		remove = state.location().RemoveStaged
	}
	if err := remove(ctx, r.client, state.ToAPI().Type); cloudant.IgnoreNotFound(err) != nil {
		resp.Diagnostics.Append(diagnose.Failure(summary, err))
	}
}
