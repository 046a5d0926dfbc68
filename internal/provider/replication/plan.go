package replication

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/notice"
	"terraform-provider-cloudant/internal/provider/private"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/replication"
)

// importedKey is set from an import until the next refresh.
const importedKey private.Key[bool] = "imported"

// recordImport tells the plan that follows an import from any other. It comes before the state is loaded.
func recordImport(ctx context.Context, state *model, resp *resource.ReadResponse) {
	switch {
	case state.Source.IsNull():
		resp.Diagnostics.Append(importedKey.Set(ctx, resp.Private, new(true))...)
	case importedKey.Get(ctx, resp.Private) != nil:
		resp.Diagnostics.Append(importedKey.Set(ctx, resp.Private, nil)...)
	}
}

// ModifyPlan decides whether the job is to be written. No diff can: a new secret
// is not in it, and a new timeout is in it but needs no write.
func (r *replicationResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	if _, ok := r.gate.BeginPlan(ctx, req, resp, cmp.Or(state, plan, &model{}).object()); !ok {
		return
	}

	defer notice.Plan(ctx, req, resp, notice.Values{notice.SettingsName: r.providerSettings})

	r.checkFanIn(ctx, plan, state, &resp.Diagnostics)
	r.planTarget(ctx, config, state, &resp.Diagnostics)
	if state == nil || r.client == nil || resp.Diagnostics.HasError() {
		return
	}

	// Catching up restarts the job, which an import must not.
	isImport := importedKey.Get(ctx, req.Private) != nil
	startsToWait := plan.Continuous.ValueBool() && plan.WaitUntilCaughtUp.ValueBool() && !state.WaitUntilCaughtUp.ValueBool()
	catchesUp := startsToWait && !isImport

	plan.jobModel = unknownJob()
	if req.Config.Raw.IsFullyKnown() && r.isUpToDate(ctx, config, state, &resp.Diagnostics) && !catchesUp {
		plan.jobModel = state.jobModel
	}
	resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
}

// checkFanIn counts a replication that is new, or has a new target. state may be nil.
func (r *replicationResource) checkFanIn(ctx context.Context, plan, state *model, diags *diag.Diagnostics) {
	target := plan.targetURL(ctx, diags)
	if !values.IsSet(target) || !values.IsSet(plan.Name) {
		return
	}
	if state != nil && target.Equal(state.targetURL(ctx, diags)) {
		return
	}
	diags.Append(r.fanIn.Admit(ctx, plan.Name.ValueString(), target.ValueString(), plan.Exempt)...)
}

// isUpToDate reports whether the server has the configured job, secrets included.
// It warns of what a change would lose, or else of a job in trouble that no refresh has seen.
func (r *replicationResource) isUpToDate(ctx context.Context, config, state *model, diags *diag.Diagnostics) bool {
	name := state.Name.ValueString()
	document, err := r.secrets.Recall(ctx, cloudant.ReplicatorDatabase, name)
	if err != nil {
		diags.Append(diagnose.Failure("Cannot read replication "+state.Name.String(), err))
		return false
	}
	stored := cloudant.ReadReplication(document.Value)
	job := withStoredSecrets(config.toAPI(ctx, diags), document, config.keepsCredentialsOf(state))
	if !job.Matches(document) {
		diags.Append(
			warnOfLostLogin(name, "source", job.Desired.Source, stored.Source),
			warnOfLostLogin(name, "target", job.Desired.Target, stored.Target),
		)
		return false
	}

	if !r.secrets.WasRead(cloudant.ReplicatorDatabase, name) {
		running, _ := replication.Inspect(ctx, r.client, name, document) // a plan without a refresh must not need it
		diags.Append(state.warnings(running)...)
	}
	return true
}
