package replication

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/jsontype"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/replication"
)

var resourceAddress = address.Address{
	TypeName: "cloudant_replication",
	Parts:    []address.Part{{Attribute: "name", Check: policy.ValidateDocumentID}},
}

type model struct {
	Name               types.String   `tfsdk:"name"`
	Source             types.Object   `tfsdk:"source"`
	Target             types.Object   `tfsdk:"target"`
	CredentialsVersion types.Int64    `tfsdk:"credentials_wo_version"`
	Continuous         types.Bool     `tfsdk:"continuous"`
	CreateTarget       types.Bool     `tfsdk:"create_target"`
	TargetPartitioned  types.Bool     `tfsdk:"create_target_partitioned"`
	Selector           jsontype.Value `tfsdk:"selector"`
	DocIDs             types.Set      `tfsdk:"doc_ids"`
	Filter             types.String   `tfsdk:"filter"`
	QueryParams        types.Map      `tfsdk:"query_params"`
	SinceSeq           types.String   `tfsdk:"since_seq"`
	WinningRevsOnly    types.Bool     `tfsdk:"winning_revs_only"`
	WorkerProcesses    types.Int64    `tfsdk:"worker_processes"`
	WorkerBatchSize    types.Int64    `tfsdk:"worker_batch_size"`
	HTTPConnections    types.Int64    `tfsdk:"http_connections"`
	WaitForCompletion  types.Bool     `tfsdk:"wait_for_completion"`
	WaitUntilCaughtUp  types.Bool     `tfsdk:"wait_until_caught_up"`
	Exempt             types.Map      `tfsdk:"exempt"`
	Timeouts           timeouts.Value `tfsdk:"timeouts"`
	ProviderSettings   types.Object   `tfsdk:"provider_settings"`
	jobModel
}

func (m *model) object() lifecycle.Object {
	name := m.Name.ValueString()
	return lifecycle.Object{
		Address:  resourceAddress,
		Database: cloudant.ReplicatorDatabase,
		Lock:     lifecycle.DocumentLock(cloudant.ReplicatorDatabase, name),
		Subject:  name,
	}
}

func (m *model) targetURL(ctx context.Context, diags *diag.Diagnostics) types.String {
	return values.DecodeObject[endpointModel](ctx, m.Target, diags).URL
}

// waitsForCompletion applies the default, which a configuration and an import lack.
func (m *model) waitsForCompletion() bool {
	return values.OrElse(m.WaitForCompletion, types.BoolValue(true)).ValueBool()
}

// toAPI returns the replication. It has secrets only if the model is the configuration's.
func (m *model) toAPI(ctx context.Context, diags *diag.Diagnostics) replication.Replication {
	document := cloudant.Replication{
		Source:          endpointToAPI(ctx, m.Source, diags),
		Target:          endpointToAPI(ctx, m.Target, diags),
		Continuous:      m.Continuous.ValueBool(),
		CreateTarget:    m.CreateTarget.ValueBool(),
		Selector:        m.Selector.Object(),
		DocIDs:          slices.Sorted(slices.Values(values.Strings(m.DocIDs))),
		Filter:          m.Filter.ValueStringPointer(),
		QueryParams:     values.StringsByKey(m.QueryParams),
		SinceSeq:        m.SinceSeq.ValueStringPointer(),
		WinningRevsOnly: m.WinningRevsOnly.ValueBool(),
		WorkerProcesses: m.WorkerProcesses.ValueInt64Pointer(),
		WorkerBatchSize: m.WorkerBatchSize.ValueInt64Pointer(),
		HTTPConnections: m.HTTPConnections.ValueInt64Pointer(),
	}
	if m.TargetPartitioned.ValueBool() {
		document.TargetParams = &cloudant.TargetParams{Partitioned: true}
	}
	waits := m.waitsForCompletion() || m.WaitUntilCaughtUp.ValueBool()
	return replication.Replication{
		Name:           m.Name.ValueString(),
		Desired:        document,
		UntilCompleted: waits && !document.Continuous,
		UntilCaughtUp:  m.WaitUntilCaughtUp.ValueBool() && document.Continuous,
	}
}

// withStoredSecrets prepares a replication for an update. Its secrets stay as the server
// has them if the configuration leaves them out, or credentials_wo_version is unchanged.
func withStoredSecrets(job replication.Replication, stored cloudant.Document, versionUnchanged bool) replication.Replication {
	old := cloudant.ReadReplication(stored.Value)
	keepSecrets(&job.Desired.Source, old.Source, versionUnchanged)
	keepSecrets(&job.Desired.Target, old.Target, versionUnchanged)
	return job
}

// keepsCredentialsOf reports whether credentials_wo_version is set, and is the same as in the state.
func (m *model) keepsCredentialsOf(state *model) bool {
	return !m.CredentialsVersion.IsNull() && m.CredentialsVersion.Equal(state.CredentialsVersion)
}

// fromAPI takes over a stored replication, without its secrets.
func (m *model) fromAPI(ctx context.Context, stored cloudant.Replication, diags *diag.Diagnostics) {
	m.Source = endpointFromAPI(ctx, withHeaderUser(ctx, stored.Source, m.Source, diags), diags)
	m.Target = endpointFromAPI(ctx, withHeaderUser(ctx, stored.Target, m.Target, diags), diags)
	m.Continuous = types.BoolValue(stored.Continuous)
	m.CreateTarget = types.BoolValue(stored.CreateTarget)
	m.TargetPartitioned = types.BoolValue(stored.TargetParams != nil && stored.TargetParams.Partitioned)
	m.Selector = jsontype.New(stored.Selector)
	m.DocIDs = values.StringSetOrNull(stored.DocIDs)
	m.Filter = types.StringPointerValue(stored.Filter)
	m.QueryParams = values.StringMapOrNull(stored.QueryParams)
	m.SinceSeq = types.StringPointerValue(stored.SinceSeq)
	m.WinningRevsOnly = types.BoolValue(stored.WinningRevsOnly)
	m.WorkerProcesses = types.Int64PointerValue(stored.WorkerProcesses)
	m.WorkerBatchSize = types.Int64PointerValue(stored.WorkerBatchSize)
	m.HTTPConnections = types.Int64PointerValue(stored.HTTPConnections)
	m.WaitForCompletion = types.BoolValue(m.waitsForCompletion())
}
