// Package backup serves cloudant_backup, the action cloudant_archive and the data source cloudant_archives.
package backup

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
)

var (
	_ resource.ResourceWithConfigure      = (*backupResource)(nil)
	_ resource.ResourceWithValidateConfig = (*backupResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*backupResource)(nil)
)

// backupResource has no import: a new one goes on from the backups that it finds.
type backupResource struct {
	client  *cloudant.Client
	storage wiring.Storage
	gate    *lifecycle.Gate
	tally   *rules.Tally
}

// NewResource returns the resource cloudant_backup.
func NewResource() resource.Resource {
	return &backupResource{}
}

func (r *backupResource) Metadata(ctx context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resourceAddress.Metadata(ctx, req, resp)
}

func (r *backupResource) Configure(_ context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	parts := wiring.From(req.ProviderData, &resp.Diagnostics)
	r.client = parts.Client
	r.storage = parts.Storage
	r.gate = parts.Gate
	r.tally = parts.Tally
}

func (r *backupResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(config.checkChoice())
	resp.Diagnostics.Append(attribute.WarnOfLocalDisk(archiveURLPath, config.ArchiveURL))
}

// ModifyPlan keeps url known through a change of settings, which takes no backup.
func (r *backupResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	plan := values.Decode[model](ctx, req.Plan, diags)
	state := values.Decode[model](ctx, req.State, diags)
	if r.gate.IsOffline() && plan.canPutOff(state) {
		// Terraform lets a plan keep an attribute as the state has it, so the backup is due again later.
		plan.Triggers = state.Triggers
		diags.Append(req.Plan.Set(ctx, plan)...)
		diags.Append(putOffWarning(state))
	}
	if _, ok := r.gate.BeginPlan(ctx, req, resp, cmp.Or(state, plan, &model{}).object()); !ok {
		return
	}
	diags.Append(r.gate.DeclareUse(ctx, plan.Database.ValueString()))
	if state == nil && r.client != nil && values.IsSet(plan.Database) {
		access, _ := archive.BackupAccess(ctx, r.client, plan.Database.ValueString()) // the database may be yet to come
		diags.Append(accessWarning(plan.Database.ValueString(), access))
	}
	diags.Append(r.checkSecrets(plan)...)
	diags.Append(r.checkPatterns(ctx, plan, state)...)
	if plan.keepsLess(state) {
		diags.Append(keepsLessWarning(plan))
	}
	if plan.keepsDepartedLess(state) {
		diags.Append(keepsDepartedLessWarning(plan))
	}

	plan.clearUnusedResults(ctx)
	if !plan.isDue(state) {
		plan.keepResult(state)
	}
	diags.Append(resp.Plan.Set(ctx, plan)...)
}

// checkSecrets refuses a database that may be backed up only with encryption. No pattern with * matches one.
func (r *backupResource) checkSecrets(plan *model) diag.Diagnostics {
	var diags diag.Diagnostics
	diags.Append(diagnose.Invalid(databasePath, r.storage.CheckSecrets(plan.Database.ValueString())))
	patterns := plan.patterns()
	for _, name := range patterns.Choose(patterns.Names()) {
		diags.Append(diagnose.Invalid(databasesPath, r.storage.CheckSecrets(name)))
	}
	return diags
}

func (r *backupResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	plan := values.Decode[model](ctx, req.Plan, diags)
	ctx, cancel := attribute.WithTimeout(ctx, plan.Timeouts.Create, attribute.CopyTimeout)
	defer cancel()
	lock, ok := r.gate.BeginCreate(ctx, req, resp, plan.object(), plan.failureSummary())
	if !ok {
		return
	}
	defer lock.Release()

	r.backUp(ctx, plan, nil, resp.Private, diags)
	if !diags.HasError() {
		diags.Append(resp.State.Set(ctx, plan)...)
	}
}

// Read only checks the account. A plan has no keys to the store, and backups outlast their database.
func (r *backupResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	lifecycle.Refresh(ctx, r.gate, req, resp, lifecycle.Reader[model]{
		State:  state,
		Object: state.object,
		Load:   func() error { return nil },
	})
}

// Update leaves the old triggers in the state if it fails, so the next apply tries again.
func (r *backupResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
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

	hasResult := !plan.isDue(state) || r.backUp(ctx, plan, state, resp.Private, diags)
	switch {
	case !diags.HasError():
		diags.Append(resp.State.Set(ctx, plan)...)
	case hasResult && state.isOfAccount() && plan.hasFolderOf(state):
		state.Backups = plan.Backups
		state.Departed = plan.Departed
		diags.Append(resp.State.Set(ctx, state)...)
	}
}

// Delete leaves the files, and so needs no turn at the gate.
func (r *backupResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	if !resp.Diagnostics.HasError() {
		tflog.Info(ctx, "The backups of "+state.subject()+" stay in "+state.ArchiveURL.ValueString())
	}
}

func (m *model) failureSummary() string {
	return fmt.Sprintf("Cannot back up %q", m.subject())
}
