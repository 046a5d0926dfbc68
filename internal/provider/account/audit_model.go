package account

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/audit"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/values"
)

type auditModel struct {
	Scan             types.String `tfsdk:"scan"`
	SampleSize       types.Int64  `tfsdk:"sample_size"`
	ExcludeDatabases types.Set    `tfsdk:"exclude_databases"`
	ExcludeRules     types.Set    `tfsdk:"exclude_rules"`
	Thresholds       types.Object `tfsdk:"thresholds"`
	Accept           types.List   `tfsdk:"accept"`
	WaivedBy         types.List   `tfsdk:"waived_by"`
	Series           types.List   `tfsdk:"series"`
	Findings         types.List   `tfsdk:"findings"`
	Accepted         types.List   `tfsdk:"accepted"`
	AuditedDatabases types.Int64  `tfsdk:"audited_databases"`
	SampledDocuments types.Int64  `tfsdk:"sampled_documents"`
}

type findingModel struct {
	Rule          string     `tfsdk:"rule"`
	Severity      string     `tfsdk:"severity"`
	Database      string     `tfsdk:"database"`
	Databases     types.List `tfsdk:"databases"`
	Subject       string     `tfsdk:"subject"`
	Message       string     `tfsdk:"message"`
	Figure        int64      `tfsdk:"figure"`
	Cure          string     `tfsdk:"cure"`
	Documents     int64      `tfsdk:"documents"`
	DocumentsRead int64      `tfsdk:"documents_read"`
	IDs           types.List `tfsdk:"ids"`
}

type acceptedModel struct {
	findingModel
	Reason string `tfsdk:"reason"`
}

// toAudit returns the configured audit. databaseLimit is the default of max_databases.
func (m *auditModel) toAudit(
	ctx context.Context, client *cloudant.Client, databaseLimit int64, diags *diag.Diagnostics,
) audit.Audit {
	var skipRules []policy.RuleID
	for _, id := range values.Strings(m.ExcludeRules) {
		skipRules = append(skipRules, policy.RuleID(id))
	}
	return audit.Audit{
		Client:       client,
		Thresholds:   m.thresholds(databaseLimit),
		SampleSize:   int(cmp.Or(m.SampleSize.ValueInt64(), defaultSampleSize)),
		ScansAll:     m.Scan.ValueString() == scanAll,
		SkipDatabase: matchAnyWildcard(values.Strings(m.ExcludeDatabases)),
		SkipRules:    skipRules,
		Waivers:      m.waivers(ctx, diags),
	}
}

// thresholds lays the configured figures over the defaults.
func (m *auditModel) thresholds(databaseLimit int64) policy.Thresholds {
	thresholds := policy.Defaults
	thresholds.MaxDatabases = databaseLimit

	configured := m.Thresholds.Attributes()
	for _, setting := range policy.ThresholdSettings {
		figure, ok := configured[setting.Name].(types.Int64)
		if ok && values.IsSet(figure) {
			*setting.Field(&thresholds) = figure.ValueInt64()
		}
	}
	return thresholds
}

// setResult fills in what an audit found. A list with nothing in it is empty and not null.
func (m *auditModel) setResult(ctx context.Context, result audit.Result, diags *diag.Diagnostics) {
	findings := []findingModel{}
	accepted := []acceptedModel{}
	for _, finding := range result.Findings {
		described := findingModel{
			Rule:          string(finding.Rule),
			Severity:      string(finding.Rule.Rule().Severity),
			Database:      finding.Database,
			Databases:     values.StringList(finding.Databases),
			Subject:       finding.Subject,
			Message:       finding.Message,
			Figure:        finding.Figure,
			Cure:          finding.Rule.Rule().Cure,
			Documents:     finding.Documents,
			DocumentsRead: finding.DocumentsRead,
			IDs:           values.StringList(finding.IDs),
		}
		if finding.Reason == "" {
			findings = append(findings, described)
		} else {
			accepted = append(accepted, acceptedModel{findingModel: described, Reason: finding.Reason})
		}
	}
	m.Findings = values.Encode[types.List](ctx, findingsAttribute().GetType(), findings, diags)
	m.Accepted = values.Encode[types.List](ctx, acceptedAttribute().GetType(), accepted, diags)
	m.AuditedDatabases = types.Int64Value(result.Databases)
	m.SampledDocuments = types.Int64Value(result.SampledDocuments)
}
