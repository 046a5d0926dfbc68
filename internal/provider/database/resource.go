// Package database serves cloudant_database, and the data sources that describe databases.
package database

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/fence"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/notice"
	"terraform-provider-cloudant/internal/provider/planned"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
	"terraform-provider-cloudant/internal/removal"
	"terraform-provider-cloudant/internal/rollout"
)

var (
	_ resource.ResourceWithConfigure      = (*databaseResource)(nil)
	_ resource.ResourceWithValidateConfig = (*databaseResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*databaseResource)(nil)
	_ resource.ResourceWithImportState    = (*databaseResource)(nil)
	_ resource.ResourceWithIdentity       = (*databaseResource)(nil)
	_ resource.ResourceWithMoveState      = (*databaseResource)(nil)
)

type databaseResource struct {
	address.Address

	client           *cloudant.Client
	storage          wiring.Storage
	gate             *lifecycle.Gate
	restored         *rollout.Restored
	remover          *lifecycle.Remover
	journal          *ownership.Journal
	reporter         *rules.Reporter
	tally            *rules.Tally
	planned          *planned.Databases
	providerSettings types.Object
}

// NewResource returns the resource cloudant_database.
func NewResource() resource.Resource {
	return &databaseResource{Address: resourceAddress}
}

func (r *databaseResource) Configure(_ context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	parts := wiring.From(req.ProviderData, &resp.Diagnostics)
	r.client = parts.Client
	r.storage = parts.Storage
	r.gate = parts.Gate
	r.restored = parts.Restored
	r.remover = parts.Remover
	r.journal = parts.Journal
	r.reporter = parts.Reporter
	r.tally = parts.Tally
	r.planned = parts.Planned
	r.providerSettings = parts.ProviderSettings
}

func (r *databaseResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(r.reporter.Report(config.Exempt, config.breaches())...)
}

func (r *databaseResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	lifecycle.Refresh(ctx, r.gate, req, resp, lifecycle.Reader[model]{
		State: state,
		Object: func() lifecycle.Object {
			object := state.object()
			object.IsImport = state.isImport() && !address.WasMoved(ctx, req.Private)
			return object
		},
		Load: func() error {
			state.ProviderSettings = notice.RefreshedSettings(ctx, r.providerSettings, state.ProviderSettings)
			before := *state
			err := read(ctx, r.client, state)
			if cloudant.IsNotFound(err) {
				state.CreationID = types.StringNull() // so that a refresh alone shows the loss
			}
			if err != nil {
				return err
			}
			resp.Diagnostics.Append(recordReshard(ctx, resp.Private, &before, state)...)
			if !r.mayBeFenced(&before) {
				return nil
			}
			return r.readFence(ctx, state)
		},
	})
}

// read updates a model from the server.
func read(ctx context.Context, client *cloudant.Client, m *model) error {
	info, err := client.KnownDatabase(ctx, m.Name.ValueString())
	if err != nil {
		return err
	}
	m.fromAPI(info, client.DatabaseURL(info.Name))
	return nil
}

// mayBeFenced reports whether the fence of a killed destroy is worth a request. That of an empty
// database ends by itself, so it is looked for only where this machine has a note of it.
func (r *databaseResource) mayBeFenced(state *model) bool {
	return !state.ArchiveOnDestroy.IsNull() ||
		state.Fenced.ValueBool() ||
		ownership.IsFenceNoted(r.client.URL(), state.Name.ValueString())
}

// readFence looks for the fence of a destroy that was killed.
func (r *databaseResource) readFence(ctx context.Context, m *model) error {
	isUp, err := fence.Archive.Blocks(ctx, r.client, m.Name.ValueString())
	m.Fenced = types.BoolNull()
	if isUp {
		m.Fenced = types.BoolValue(true)
	}
	return err
}

// Update writes nothing to the server but to lift a fence, since a database has no setting that can change.
func (r *databaseResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	summary := "Cannot update database " + plan.Name.String()
	lock, ok := r.gate.BeginUpdate(ctx, req, resp, plan.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	resp.Diagnostics.Append(r.storage.Probe(ctx, "archive_on_destroy", plan.ArchiveOnDestroy, state.ArchiveOnDestroy)...)
	if resp.Diagnostics.HasError() {
		return
	}
	if state.Fenced.ValueBool() {
		if err := r.remover.Unfence(ctx, plan.Name.ValueString()); err != nil {
			resp.Diagnostics.Append(diagnose.Failure(summary, err))
			return
		}
	}
	plan.URL = values.OrElse(plan.URL, types.StringValue(r.client.DatabaseURL(plan.Name.ValueString())))
	if plan.CreationID.IsUnknown() {
		if err := r.finishMove(ctx, plan); err != nil {
			resp.Diagnostics.Append(diagnose.Failure(summary, err))
			return
		}
	}
	resp.Diagnostics.Append(r.Save(ctx, &resp.State, resp.Identity, plan)...)
}

// finishMove fills in what a move without a refresh left unknown, and checks the rest.
func (r *databaseResource) finishMove(ctx context.Context, plan *model) error {
	info, err := r.client.Database(ctx, plan.Name.ValueString())
	if err != nil {
		return err
	}
	plan.Partitioned = values.OrElse(plan.Partitioned, types.BoolValue(info.Props.Partitioned))
	if err := plan.layout().Check(info); err != nil {
		return err
	}
	plan.fromAPI(info, r.client.DatabaseURL(info.Name))
	return nil
}

func (r *databaseResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	ctx, cancel := attribute.WithTimeout(ctx, state.Timeouts.Delete, attribute.CopyTimeout)
	defer cancel()
	summary := "Cannot delete database " + state.Name.String()
	lock, ok := r.gate.BeginDelete(ctx, req, resp, state.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	name := state.Name.ValueString()
	if next := refillKey.Get(ctx, req.Private); next != nil {
		if refusal := r.checkRefill(ctx, *next, name); refusal != nil {
			resp.Diagnostics.Append(refusal)
			return
		}
	}
	outcome, err := r.remover.Destroy(ctx, lock, name)
	if errors.Is(err, removal.ErrMadeAgain) && lifecycle.HasLosses(ctx, req.Private) {
		return // the plan showed that it was gone, and this is its successor
	}
	resp.Diagnostics.Append(lifecycle.WarnAfterDestroy(name, outcome)...)
	resp.Diagnostics.Append(lifecycle.Failure(summary, err))
}

func (r *databaseResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{
		r.MoverFrom("ibm_cloudant_database", func(source address.ForeignState) []string {
			return []string{source.DB}
		}),
		r.MoverFrom("couchdb_database", func(source address.ForeignState) []string {
			return []string{source.ID}
		}),
	}
}
