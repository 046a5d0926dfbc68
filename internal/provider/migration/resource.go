// Package migration serves cloudant_migration.
package migration

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/notice"
	"terraform-provider-cloudant/internal/provider/planned"
	"terraform-provider-cloudant/internal/provider/private"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
)

var (
	_ resource.ResourceWithConfigure      = (*migrationResource)(nil)
	_ resource.ResourceWithValidateConfig = (*migrationResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*migrationResource)(nil)
)

// migrationResource has no import: a new one of the same name takes up the ledger.
type migrationResource struct {
	client  *cloudant.Client
	storage wiring.Storage
	gate    *lifecycle.Gate
	remover *lifecycle.Remover
	planned *planned.Databases

	allowWeakerCheck bool
	providerSettings types.Object
}

// NewResource returns the resource cloudant_migration.
func NewResource() resource.Resource {
	return &migrationResource{}
}

func (r *migrationResource) Metadata(ctx context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resourceAddress.Metadata(ctx, req, resp)
}

func (r *migrationResource) Configure(_ context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	parts := wiring.From(req.ProviderData, &resp.Diagnostics)
	r.client = parts.Client
	r.storage = parts.Storage
	r.gate = parts.Gate
	r.remover = parts.Remover
	r.planned = parts.Planned
	r.providerSettings = parts.ProviderSettings
	r.allowWeakerCheck = parts.AllowWeakerCheck
}

func (r *migrationResource) toMigration(ctx context.Context, m *model) migration.Migration {
	return migration.Migration{
		Client:             r.client,
		Name:               m.Name.ValueString(),
		Sources:            m.sources(),
		Targets:            m.targets(),
		Recipe:             m.recipe(),
		Storage:            r.storage.Settings(),
		SkipLate:           values.Strings(m.SkipLateWrites),
		AllowChangedAccess: m.AllowChangedAccess.ValueBool(),
		AllowWeakerCheck:   r.allowWeakerCheck,
		Progress:           func(message string) { tflog.Info(ctx, message) },
	}
}

func (r *migrationResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(config.check()...)
}

// Create returns no state on failure. The ledger lets the next apply resume.
func (r *migrationResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	plan := values.Decode[model](ctx, req.Plan, diags)
	ctx, cancel := attribute.WithTimeout(ctx, plan.Timeouts.Create, attribute.CopyTimeout)
	defer cancel()
	lock, ok := r.gate.BeginCreate(ctx, req, resp, plan.object(), plan.failureSummary())
	if !ok {
		return
	}
	defer lock.Release()

	diags.Append(r.probeFolders(ctx, plan, &model{})...)
	if diags.HasError() {
		return
	}
	r.copy(ctx, plan, nil, resp.Private, diags)
	if !diags.HasError() {
		diags.Append(resp.State.Set(ctx, plan)...)
	}
}

// Read watches the sources of a cutover. Before one, what has changed in them is for the plan to find.
func (r *migrationResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	lifecycle.Refresh(ctx, r.gate, req, resp, lifecycle.Reader[model]{
		State:  state,
		Object: state.object,
		Load: func() error {
			state.ProviderSettings = notice.RefreshedSettings(ctx, r.providerSettings, state.ProviderSettings)
			return r.watch(ctx, state, resp.Private, &resp.Diagnostics)
		},
	})
}

func (r *migrationResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	plan := values.Decode[model](ctx, req.Plan, diags)
	state := values.Decode[model](ctx, req.State, diags)
	ctx, cancel := attribute.WithTimeout(ctx, plan.Timeouts.Update, attribute.CopyTimeout)
	defer cancel()
	lock, ok := r.gate.BeginUpdate(ctx, req, resp, plan.object(), plan.failureSummary())
	if !ok {
		return
	}
	defer lock.Release()

	diags.Append(r.probeFolders(ctx, plan, state)...)
	switch {
	case diags.HasError():
		return
	case !state.phase().isCutOver():
		r.copy(ctx, plan, recordKey.Get(ctx, req.Private), resp.Private, diags)
	case state.phase() != plan.phase():
		r.retire(ctx, lock, plan, state, resp.Private, diags)
	case plan.Copied.IsUnknown():
		r.copyLateWrites(ctx, plan, state, resp.Private, diags)
	}
	if !diags.HasError() {
		diags.Append(resp.State.Set(ctx, plan)...)
	}
}

// probeFolders tries those that are new in the plan. Some servers would create a mistyped bucket at the first file.
func (r *migrationResource) probeFolders(ctx context.Context, plan, state *model) diag.Diagnostics {
	return append(
		r.storage.Probe(ctx, "archive_url", plan.ArchiveURL, state.ArchiveURL),
		r.storage.ProbeForFiles(ctx, "attachments_url", plan.AttachmentsURL, state.AttachmentsURL)...,
	)
}

// copy runs a copy or a cutover, and fills in the plan's unknowns.
func (r *migrationResource) copy(
	ctx context.Context, plan *model, earlier *migration.Record, next private.State, diags *diag.Diagnostics,
) {
	work := r.toMigration(ctx, plan)
	run := work.Copy
	if plan.phase() == cutoverPhase {
		run = work.Cutover
	}
	result, err := run(ctx, earlier)
	if err != nil {
		diags.Append(failure(plan.failureSummary(), err))
		return
	}
	plan.fromResult(ctx, result, diags)
	diags.Append(resultWarnings(plan, result)...)
	diags.Append(recordKey.Set(ctx, next, &result.Record)...)
}

// Delete lifts the fences. The ledger stays, so that a new migration of the same name can go on.
func (r *migrationResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	ctx, cancel := attribute.WithTimeout(ctx, state.Timeouts.Delete, attribute.CopyTimeout)
	defer cancel()
	summary := "Cannot lift the fences of migration " + state.Name.String()
	lock, ok := r.gate.BeginDelete(ctx, req, resp, state.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	work := r.toMigration(ctx, state)
	work.Sources = state.mayBeFenced()
	err := work.Undo(ctx, recordKey.Get(ctx, req.Private), state.phase().isCutOver())
	if errors.Is(err, migration.ErrOthersCutover) {
		resp.Diagnostics.Append(othersCutoverWarning(state))
		return
	}
	resp.Diagnostics.Append(diagnose.Failure(summary, err))
}

func (m *model) failureSummary() string {
	return "Cannot migrate documents for " + m.Name.String()
}

// failure points at the argument in which the cure lies, if there is one.
func failure(summary string, err error) diag.Diagnostic {
	reported := lifecycle.Failure(summary, err)
	if fault, ok := errors.AsType[*migration.DocumentError](err); ok && fault.Argument != "" {
		return diag.WithPath(path.Root(fault.Argument), reported)
	}
	return reported
}
