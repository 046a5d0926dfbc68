package replication

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/values"
)

var targetPath = path.Root("target").AtName("url")

// planTarget holds a database that create_target adds to the account to the rules, like any other. state may be nil.
func (r *replicationResource) planTarget(ctx context.Context, config, state *model, diags *diag.Diagnostics) {
	name := r.newTarget(ctx, config, state, diags)
	if name == "" {
		return
	}
	breaches := rules.Breaches(targetPath, "", policy.CheckDatabaseName(name))
	diags.Append(r.reporter.Report(config.Exempt, breaches)...)
	diags.Append(r.reporter.Enforce(config.Exempt, breaches, nil)...)
	diags.Append(r.tally.AdmitAtPlan(ctx, config.growth(name))...)
}

// admitTarget counts that database at apply.
func (r *replicationResource) admitTarget(ctx context.Context, config, state *model, diags *diag.Diagnostics) {
	if name := r.newTarget(ctx, config, state, diags); name != "" {
		created, refusals := r.tally.Admit(ctx, config.growth(name))
		created() // the server creates it in its own time
		diags.Append(refusals...)
	}
}

// newTarget returns the database that a new or redirected replication will create in the provider's account, or "".
func (r *replicationResource) newTarget(ctx context.Context, config, state *model, diags *diag.Diagnostics) string {
	url := config.targetURL(ctx, diags)
	isApplied := state != nil && state.CreateTarget.ValueBool() && url.Equal(state.targetURL(ctx, diags))
	if r.client == nil || !config.CreateTarget.ValueBool() || !values.IsSet(url) || isApplied {
		return ""
	}
	target := endpointToAPI(ctx, config.Target, diags)
	if !r.client.IsOwnServer(ctx, target) {
		return ""
	}
	// If the account cannot be listed, the tally says so.
	if exists, _ := r.client.IsKnownDatabase(ctx, target.Database()); exists {
		return ""
	}
	return target.Database()
}

func (m *model) growth(target string) rules.Growth {
	return rules.Growth{
		TallyEntry: policy.TallyEntry{Key: target, Creates: []string{target}},
		At:         targetPath,
		Exempt:     m.Exempt,
	}
}
