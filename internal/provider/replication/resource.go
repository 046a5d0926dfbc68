// Package replication serves cloudant_replication, a document of _replicator and its job.
package replication

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/notice"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/secrets"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
	"terraform-provider-cloudant/internal/replication"
)

var (
	_ resource.ResourceWithConfigure      = (*replicationResource)(nil)
	_ resource.ResourceWithValidateConfig = (*replicationResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*replicationResource)(nil)
	_ resource.ResourceWithImportState    = (*replicationResource)(nil)
	_ resource.ResourceWithIdentity       = (*replicationResource)(nil)
)

type replicationResource struct {
	address.Address

	client   *cloudant.Client
	gate     *lifecycle.Gate
	fanIn    *rules.FanIn
	reporter *rules.Reporter
	tally    *rules.Tally
	secrets  *secrets.Documents

	allowWeakerCheck bool
	providerSettings types.Object
}

// NewResource returns the resource cloudant_replication.
func NewResource() resource.Resource {
	return &replicationResource{Address: resourceAddress}
}

func (r *replicationResource) Configure(_ context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	parts := wiring.From(req.ProviderData, &resp.Diagnostics)
	r.client = parts.Client
	r.gate = parts.Gate
	r.fanIn = parts.FanIn
	r.reporter = parts.Reporter
	r.tally = parts.Tally
	r.secrets = parts.Secrets
	r.providerSettings = parts.ProviderSettings
	r.allowWeakerCheck = parts.AllowWeakerCheck
}

func (r *replicationResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	source := values.DecodeObject[endpointModel](ctx, config.Source, &resp.Diagnostics)
	target := values.DecodeObject[endpointModel](ctx, config.Target, &resp.Diagnostics)
	resp.Diagnostics.Append(
		diagnose.Invalid(path.Root("source"), source.checkCredentials()),
		diagnose.Invalid(path.Root("target"), target.checkCredentials()),
	)
}

func (r *replicationResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	desired := config.toAPI(ctx, &resp.Diagnostics)
	desired.AllowWeakerCheck = r.allowWeakerCheck
	ctx, cancel := attribute.WithTimeout(ctx, plan.Timeouts.Create, attribute.BuildTimeout)
	defer cancel()

	summary := "Cannot create replication " + plan.Name.String()
	lock, ok := r.gate.BeginCreate(ctx, req, resp, plan.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	r.admitTarget(ctx, config, nil, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	desired.RetryRefused = true // so that -replace is the fix for refused documents
	job, err := r.createOrAdopt(ctx, lock, desired)
	if err != nil {
		resp.Diagnostics.Append(diagnose.Failure(summary, err))
		return
	}
	plan.jobModel = newJobModel(job)
	resp.Diagnostics.Append(plan.warnings(job)...)
	resp.Diagnostics.Append(r.Save(ctx, &resp.State, resp.Identity, plan)...)
}

// createOrAdopt starts a new replication. One that exists is adopted if it is
// the same, and is otherwise left alone.
func (r *replicationResource) createOrAdopt(
	ctx context.Context, lock *lifecycle.Lock, desired replication.Replication,
) (cloudant.Job, error) {
	if err := r.client.EnsureDatabase(ctx, cloudant.ReplicatorDatabase); err != nil {
		return cloudant.Job{}, err
	}
	stored, err := r.client.FindDocument(ctx, cloudant.ReplicatorDatabase, desired.Name)
	if err != nil {
		return cloudant.Job{}, err
	}
	if stored.Exists() {
		if !desired.Owns(stored) {
			situation := fmt.Sprintf("the replication %q already exists with other settings", desired.Name)
			return cloudant.Job{}, r.AlreadyExists(situation, desired.Name)
		}
		if err := lock.Claim(ctx, cloudant.ReplicatorDatabase); err != nil {
			return cloudant.Job{}, err
		}
	}
	return desired.Apply(ctx, r.client, stored)
}

func (r *replicationResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	recordImport(ctx, state, resp)
	lifecycle.Refresh(ctx, r.gate, req, resp, lifecycle.Reader[model]{
		State:  state,
		Object: state.object,
		Load: func() error {
			state.ProviderSettings = notice.RefreshedSettings(ctx, r.providerSettings, state.ProviderSettings)
			return r.load(ctx, state, &resp.Diagnostics)
		},
	})
}

// load reads a replication's document and its job, and warns if the job is in trouble.
func (r *replicationResource) load(ctx context.Context, state *model, diags *diag.Diagnostics) error {
	name := state.Name.ValueString()
	document, err := r.secrets.Read(ctx, cloudant.ReplicatorDatabase, name)
	if err != nil {
		return err
	}
	job, err := replication.Inspect(ctx, r.client, name, document)
	if err != nil {
		return err
	}

	state.fromAPI(ctx, cloudant.ReadReplication(document.Value), diags)
	state.refresh(job)
	diags.Append(state.warnings(job)...)
	return nil
}

func (r *replicationResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	desired := config.toAPI(ctx, &resp.Diagnostics)
	desired.AllowWeakerCheck = r.allowWeakerCheck
	ctx, cancel := attribute.WithTimeout(ctx, plan.Timeouts.Update, attribute.BuildTimeout)
	defer cancel()

	summary := "Cannot update replication " + plan.Name.String()
	lock, ok := r.gate.BeginUpdate(ctx, req, resp, plan.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	r.admitTarget(ctx, config, state, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	if plan.State.IsUnknown() {
		job, err := r.update(ctx, desired, config.keepsCredentialsOf(state))
		if err != nil {
			resp.Diagnostics.Append(diagnose.Failure(summary, err))
			return
		}
		plan.jobModel = newJobModel(job)
		resp.Diagnostics.Append(plan.warnings(job)...)
	}
	resp.Diagnostics.Append(r.Save(ctx, &resp.State, resp.Identity, plan)...)
}

// update replaces the stored replication, and waits for the new job.
func (r *replicationResource) update(
	ctx context.Context, desired replication.Replication, versionUnchanged bool,
) (cloudant.Job, error) {
	stored, err := r.client.FindDocument(ctx, cloudant.ReplicatorDatabase, desired.Name)
	if err != nil {
		return cloudant.Job{}, err
	}
	desired = withStoredSecrets(desired, stored, versionUnchanged)
	return desired.Apply(ctx, r.client, stored)
}

func (r *replicationResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	ctx, cancel := attribute.WithTimeout(ctx, state.Timeouts.Delete, attribute.BuildTimeout)
	defer cancel()

	summary := "Cannot delete replication " + state.Name.String()
	lock, ok := r.gate.BeginDelete(ctx, req, resp, state.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	err := replication.Stop(ctx, r.client, state.Name.ValueString())
	if cloudant.IgnoreNotFound(err) != nil {
		resp.Diagnostics.Append(diagnose.Failure(summary, err))
	}
}
