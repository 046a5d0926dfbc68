package provider

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/rollout"
)

var (
	_ resource.ResourceWithValidateConfig = replicationResource{}
	_ resource.ResourceWithModifyPlan     = replicationResource{}
	_ resource.ResourceWithImportState    = replicationResource{}
	_ resource.ResourceWithIdentity       = replicationResource{}
)

type replicationResource struct {
	*run
	address
}

func newReplicationResource(r *run) resource.Resource {
	return replicationResource{r, address{"cloudant_replication", []addressPart{{attribute: "name", check: policy.ValidateDocumentID}}}}
}

func (r replicationResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A one-off or continuous replication, run by this provider's server. Apply waits for the job to start, and fails with the reason if it cannot; " +
			"a failed change leaves the old job in place. Credentials are never in the plan or the state.",
		Attributes: attributes{
			"name":                      nameAttribute("The id of the document in `_replicator`, which is created if need be.", policy.ValidateDocumentID),
			"source":                    endpointAttribute("The database to read."),
			"target":                    endpointAttribute("The database to write."),
			"credentials_wo_version":    secretVersionAttribute("password or API key"),
			"continuous":                flagAttribute(false, "Keeps replicating as the source changes."),
			"create_target":             flagAttribute(false, "Lets the replicator create the target. The rules do not see such a database."),
			"create_target_partitioned": flagAttribute(false, "Makes a target that the replicator creates partitioned."),
			"selector": schema.StringAttribute{Optional: true, MarkdownDescription: "The `jsonencode` of a selector. Only the documents that match it are copied.",
				Validators: append(parsedBy(jsonvalue.ParseObject), stringvalidator.ConflictsWith(path.MatchRoot("doc_ids"), path.MatchRoot("filter")))},
			"doc_ids": schema.SetAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: "The only documents to copy.",
				Validators: []validator.Set{setvalidator.SizeAtLeast(1), setvalidator.NoNullValues(), setvalidator.ConflictsWith(path.MatchRoot("filter"))}},
			"filter": schema.StringAttribute{Optional: true, MarkdownDescription: "A filter function in the source, as `design_document/name`. A selector is faster."},
			"query_params": schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: "Parameters for the filter.",
				Validators: []validator.Map{mapvalidator.SizeAtLeast(1), mapvalidator.NoNullValues()}},
			"since_seq":           schema.StringAttribute{Optional: true, MarkdownDescription: "The source's sequence to start from."},
			"winning_revs_only":   flagAttribute(false, "Leaves conflicting revisions behind."),
			"worker_processes":    schema.Int64Attribute{Optional: true, Validators: atLeast(1), MarkdownDescription: "The replicator's workers. Fewer draw less of the source's capacity."},
			"worker_batch_size":   schema.Int64Attribute{Optional: true, Validators: atLeast(1), MarkdownDescription: "The documents in one batch."},
			"http_connections":    schema.Int64Attribute{Optional: true, Validators: atLeast(1), MarkdownDescription: "The replicator's connections. Fewer draw less of the source's capacity."},
			"wait_for_completion": flagAttribute(true, "Makes apply wait for the end of a one-off replication, and not only for its start."),
			"exempt":              exemptAttribute(),
			"timeouts":            timeoutsAttribute(ctx, buildTimeout),
			"state":               schema.StringAttribute{Computed: true, MarkdownDescription: "The scheduler's state, such as `running`, `completed` or `crashing`."},
		},
	}
}

func (r replicationResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := modelOf[replicationModel](ctx, req.Config)
	resp.Diagnostics.Append(objectOf[endpointModel](ctx, config.Source).check(path.Root("source"))...)
	resp.Diagnostics.Append(objectOf[endpointModel](ctx, config.Target).check(path.Root("target"))...)
}

func (r replicationResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	plan, state := modelOf[replicationModel](ctx, req.Plan), modelOf[replicationModel](ctx, req.State)
	if plan == nil {
		return
	}
	config := modelOf[replicationModel](ctx, req.Config)
	if state == nil || !objectOf[endpointModel](ctx, plan.Target).URL.Equal(objectOf[endpointModel](ctx, state.Target).URL) {
		resp.Diagnostics.Append(r.checkFanIn(ctx, plan)...)
	}
	if state == nil || r.client == nil || !req.Config.Raw.IsFullyKnown() && plan.State.IsUnknown() {
		return
	}
	stored, err := r.storedSecrets(ctx, cloudant.ReplicatorDatabase, state.Name.ValueString())
	resp.Diagnostics.Append(failed("Cannot read replication "+state.Name.String(), err)...)
	if plan.State = types.StringUnknown(); req.Config.Raw.IsFullyKnown() && config.job(ctx, stored, state).Matches(stored) {
		plan.State, plan.Selector = state.State, orElse(state.Selector, plan.Selector)
	}
	resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
}

// checkFanIn counts the server's replications and this plan's together.
func (r replicationResource) checkFanIn(ctx context.Context, plan *replicationModel) diag.Diagnostics {
	url := objectOf[endpointModel](ctx, plan.Target).URL
	if !isSet(url) || !isSet(plan.Name) {
		return nil
	}
	defer r.lock("replicationTargets")()
	if r.replicationTargets == nil {
		targets := map[string]string{}
		if r.client != nil {
			var err error
			if targets, err = r.client.ReplicationTargets(ctx); err != nil {
				return failed("Cannot count the replications", err)
			}
		}
		r.replicationTargets = targets
	}
	r.replicationTargets[plan.Name.ValueString()] = url.ValueString()
	target := policy.ReplicationTarget(url.ValueString())
	breaches := breachesOf(path.Root("target"), "", policy.Defaults.CheckFanIn(target, policy.CountByTarget(r.replicationTargets)[target]))
	if diags := r.enforce(plan.Exempt, breaches, nil); diags.HasError() {
		return diags
	}
	return r.report(plan.Exempt, breaches)
}

func (r replicationResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	plan := modelOf[replicationModel](ctx, req.Plan)
	ctx, cancel := within(ctx, plan.Timeouts.Create, buildTimeout)
	defer cancel()
	name := plan.Name.ValueString()
	owner := ownerOf(ctx, resp.Private, name)
	err := r.client.EnsureDatabase(ctx, cloudant.ReplicatorDatabase)
	if err == nil {
		err = r.put(ctx, plan, modelOf[replicationModel](ctx, req.Config), nil, &resp.Diagnostics, func(same bool) error {
			if !same {
				return r.alreadyExists("the replication "+plan.Name.String()+" already exists with other settings", name)
			}
			return owner.Claim(ctx, r.client, cloudant.ReplicatorDatabase)
		})
	}
	if resp.Diagnostics.Append(failed("Cannot create replication "+plan.Name.String(), err)...); err == nil {
		resp.Diagnostics.Append(r.save(ctx, &resp.State, resp.Identity, plan)...)
	}
}

func (r replicationResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan := modelOf[replicationModel](ctx, req.Plan)
	ctx, cancel := within(ctx, plan.Timeouts.Update, buildTimeout)
	defer cancel()
	var err error
	if plan.State.IsUnknown() {
		err = r.put(ctx, plan, modelOf[replicationModel](ctx, req.Config), modelOf[replicationModel](ctx, req.State), &resp.Diagnostics, func(bool) error { return nil })
	}
	if resp.Diagnostics.Append(failed("Cannot update replication "+plan.Name.String(), err)...); err == nil {
		resp.Diagnostics.Append(r.save(ctx, &resp.State, resp.Identity, plan)...)
	}
}

func (r replicationResource) put(ctx context.Context, plan, config, state *replicationModel, diags *diag.Diagnostics, ifExists func(same bool) error) error {
	name := plan.Name.ValueString()
	defer r.lock(cloudant.ReplicatorDatabase, name)()
	stored, err := r.client.FindDocument(ctx, cloudant.ReplicatorDatabase, name)
	desired := config.job(ctx, stored, state)
	if stored.Exists() {
		err = ifExists(desired.Matches(stored))
	}
	if err != nil {
		return err
	}
	job, err := desired.Apply(ctx, r.client, stored)
	plan.State = types.StringValue(job.State)
	diags.Append(warnOfUncopied(name, job)...)
	return err
}

func warnOfUncopied(name string, job cloudant.Job) diag.Diagnostics {
	if job.Info.DocWriteFailures == 0 {
		return nil
	}
	return warning("A replication left documents behind", "The target of %q refused %s. Look for a validator, missing permissions or oversized documents.",
		name, counted(job.Info.DocWriteFailures, "document"))
}

func (r replicationResource) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	refresh(ctx, r.run, r.address, resp, func(m *replicationModel) error {
		name := m.Name.ValueString()
		stored, err := r.readSecrets(ctx, cloudant.ReplicatorDatabase, name)
		if err != nil {
			return err
		}
		replication, err := jsonvalue.Decode[cloudant.Replication](stored.Value)
		if err != nil {
			return err
		}
		m.load(ctx, replication)
		job, err := r.client.Job(ctx, name, replication.Secrets())
		m.State = types.StringValue(cmp.Or(job.State, "initializing"))
		if job.Info.Error != "" {
			resp.Diagnostics.Append(warning("A replication is failing", "%q is %s, because of %s.", name, job.State, job.Info.Error)...)
		}
		return err
	})
}

func (r replicationResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := modelOf[replicationModel](ctx, req.State)
	ctx, cancel := within(ctx, state.Timeouts.Delete, buildTimeout)
	defer cancel()
	name := state.Name.ValueString()
	defer r.lock(cloudant.ReplicatorDatabase, name)()
	err := r.unlessSucceeded(ctx, req.Private, cloudant.ReplicatorDatabase, name, func() error { return rollout.StopReplication(ctx, r.client, name) })
	resp.Diagnostics.Append(failed("Cannot delete replication "+state.Name.String(), err)...)
}
