package provider

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/rollout"
)

type replicationModel struct {
	Name               types.String   `tfsdk:"name"`
	Source             types.Object   `tfsdk:"source"`
	Target             types.Object   `tfsdk:"target"`
	CredentialsVersion types.Int64    `tfsdk:"credentials_wo_version"`
	Continuous         types.Bool     `tfsdk:"continuous"`
	CreateTarget       types.Bool     `tfsdk:"create_target"`
	TargetPartitioned  types.Bool     `tfsdk:"create_target_partitioned"`
	Selector           types.String   `tfsdk:"selector"`
	DocIDs             types.Set      `tfsdk:"doc_ids"`
	Filter             types.String   `tfsdk:"filter"`
	QueryParams        types.Map      `tfsdk:"query_params"`
	SinceSeq           types.String   `tfsdk:"since_seq"`
	WinningRevsOnly    types.Bool     `tfsdk:"winning_revs_only"`
	WorkerProcesses    types.Int64    `tfsdk:"worker_processes"`
	WorkerBatchSize    types.Int64    `tfsdk:"worker_batch_size"`
	HTTPConnections    types.Int64    `tfsdk:"http_connections"`
	WaitForCompletion  types.Bool     `tfsdk:"wait_for_completion"`
	Exempt             types.Map      `tfsdk:"exempt"`
	Timeouts           timeouts.Value `tfsdk:"timeouts"`
	State              types.String   `tfsdk:"state"`
}

type endpointModel struct {
	URL      types.String `tfsdk:"url"`
	Username types.String `tfsdk:"username"`
	Password types.String `tfsdk:"password_wo"`
	APIKey   types.String `tfsdk:"api_key_wo"`
}

func endpointAttribute(description string) schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{Required: true, MarkdownDescription: description, Attributes: attributes{
		"url":         schema.StringAttribute{Required: true, Validators: checkedBy(checkEndpointURL), MarkdownDescription: "The database's whole URL, without credentials."},
		"username":    schema.StringAttribute{Optional: true, MarkdownDescription: "The user, for basic authentication."},
		"password_wo": schema.StringAttribute{Optional: true, WriteOnly: true, Sensitive: true, MarkdownDescription: "That user's password."},
		"api_key_wo":  schema.StringAttribute{Optional: true, WriteOnly: true, Sensitive: true, MarkdownDescription: "An IAM API key, in place of a user. Only Cloudant's replicator can use one."},
	}}
}

func checkEndpointURL(text string) error {
	address, err := cloudant.ParseURL(text)
	switch {
	case err != nil || strings.Trim(address.Path, "/") == "":
		return errors.New("it is not a database's whole URL; write it as https://host/database")
	case address.User != nil:
		return errors.New("it holds credentials, which would be saved in the state; move them to username and password_wo")
	}
	return nil
}

func (e endpointModel) check(at path.Path) diag.Diagnostics {
	switch {
	case isSet(e.APIKey) && isSet(e.Username):
		return invalid(at, errors.New("it has both api_key_wo and username; keep one"))
	case isSet(e.Password) && e.Username.IsNull():
		return invalid(at, errors.New("it has password_wo but no username; add one"))
	default:
		return nil
	}
}

func (e endpointModel) endpoint() cloudant.Endpoint {
	endpoint := cloudant.Endpoint{URL: e.URL.ValueString()}
	endpoint.Auth.Basic.Username, endpoint.Auth.Basic.Password = e.Username.ValueString(), e.Password.ValueString()
	endpoint.Auth.IAM.APIKey = e.APIKey.ValueString()
	return endpoint
}

// replication has secrets only if the model is the configuration's.
func (m *replicationModel) replication(ctx context.Context) cloudant.Replication {
	r := cloudant.Replication{
		Source: objectOf[endpointModel](ctx, m.Source).endpoint(), Target: objectOf[endpointModel](ctx, m.Target).endpoint(),
		Continuous: m.Continuous.ValueBool(), CreateTarget: m.CreateTarget.ValueBool(), WinningRevsOnly: m.WinningRevsOnly.ValueBool(),
		DocIDs: slices.Sorted(slices.Values(stringsOf(m.DocIDs))), Filter: m.Filter.ValueStringPointer(), QueryParams: stringMapOf(m.QueryParams), SinceSeq: m.SinceSeq.ValueStringPointer(),
		WorkerProcesses: m.WorkerProcesses.ValueInt64Pointer(), WorkerBatchSize: m.WorkerBatchSize.ValueInt64Pointer(), HTTPConnections: m.HTTPConnections.ValueInt64Pointer(),
	}
	r.Selector, _ = jsonvalue.ParseObject(m.Selector.ValueString()) // validated; unset leaves it absent
	if m.TargetPartitioned.ValueBool() {
		r.TargetParams = &cloudant.TargetParams{Partitioned: true}
	}
	return r
}

// job returns the desired replication. Secrets that the configuration leaves out, or that
// an unchanged credentials_wo_version holds still, stay as the server has them.
func (m *replicationModel) job(ctx context.Context, stored cloudant.Document, state *replicationModel) rollout.Replication {
	desired := m.replication(ctx)
	old, _ := jsonvalue.Decode[cloudant.Replication](stored.Value) // what does not decode has no secrets to keep
	held := state != nil && !m.CredentialsVersion.IsNull() && m.CredentialsVersion.Equal(state.CredentialsVersion)
	for _, pair := range [][2]*cloudant.Endpoint{{&desired.Source, &old.Source}, {&desired.Target, &old.Target}} {
		next, before := pair[0], pair[1]
		omitted := next.Auth.Basic.Password+next.Auth.IAM.APIKey == ""
		if (held || omitted && state != nil) && next.URL == before.URL && next.Auth.Basic.Username == before.Auth.Basic.Username {
			next.Auth = before.Auth
		}
	}
	waits := orElse(m.WaitForCompletion, types.BoolValue(true)).ValueBool()
	return rollout.Replication{Name: m.Name.ValueString(), Desired: desired, UntilCompleted: waits && !desired.Continuous}
}

func (m *replicationModel) load(ctx context.Context, r cloudant.Replication) {
	endpoint := func(e cloudant.Endpoint) types.Object {
		return valueOf[types.Object](ctx, endpointAttribute("").GetType(), endpointModel{URL: types.StringValue(e.URL), Username: stringOrNull(e.Auth.Basic.Username)})
	}
	if !jsonvalue.Equal(r.Selector, m.replication(ctx).Selector) {
		if m.Selector = types.StringNull(); r.Selector.Exists() {
			m.Selector = types.StringValue(r.Selector.String())
		}
	}
	m.Source, m.Target = endpoint(r.Source), endpoint(r.Target)
	m.Continuous, m.CreateTarget, m.WinningRevsOnly = types.BoolValue(r.Continuous), types.BoolValue(r.CreateTarget), types.BoolValue(r.WinningRevsOnly)
	m.TargetPartitioned = types.BoolValue(r.TargetParams != nil && r.TargetParams.Partitioned)
	m.DocIDs, m.Filter, m.QueryParams, m.SinceSeq = stringSet(ctx, r.DocIDs), types.StringPointerValue(r.Filter), stringMap(ctx, r.QueryParams), types.StringPointerValue(r.SinceSeq)
	m.WorkerProcesses, m.WorkerBatchSize, m.HTTPConnections = types.Int64PointerValue(r.WorkerProcesses), types.Int64PointerValue(r.WorkerBatchSize), types.Int64PointerValue(r.HTTPConnections)
	m.WaitForCompletion = orElse(m.WaitForCompletion, types.BoolValue(true))
}
