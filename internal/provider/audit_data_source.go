package provider

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dataschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/audit"
	"terraform-provider-cloudant/internal/policy"
)

const (
	defaultSampleSize = 100
	maxSampleSize     = 2000
)

type auditModel struct {
	SampleSize       types.Int64  `tfsdk:"sample_size"`
	ExcludeDatabases types.Set    `tfsdk:"exclude_databases"`
	ExcludeRules     types.Set    `tfsdk:"exclude_rules"`
	Thresholds       types.Object `tfsdk:"thresholds"`
	Findings         types.List   `tfsdk:"findings"`
	Databases        types.Int64  `tfsdk:"audited_databases"`
	SampledDocuments types.Int64  `tfsdk:"sampled_documents"`
}

type findingModel struct {
	Rule     string `tfsdk:"rule"`
	Severity string `tfsdk:"severity"`
	Database string `tfsdk:"database"`
	Subject  string `tfsdk:"subject"`
	Message  string `tfsdk:"message"`
	Figure   int64  `tfsdk:"figure"`
}

// threshold is one attribute of thresholds, and the field that it sets.
type threshold struct {
	description string
	field       *int64
}

func thresholdsIn(t *policy.Thresholds) map[string]threshold {
	return map[string]threshold{
		"max_databases":           {"The most databases that `database_limit` passes. Defaults to the provider's limit, normally %d.", &t.MaxDatabases},
		"replications_per_target": {"Where `replication_fan_in` starts. Defaults to %d.", &t.ReplicationsPerTarget},
		"document_bytes":          {"Where `large_document` starts. Defaults to %d.", &t.DocumentBytes},
		"array_length":            {"The number of objects in one array at which `embedded_collection` starts. Defaults to %d.", &t.ArrayLength},
		"database_documents":      {"The number of documents, deleted ones included, at which `unbounded_database` starts. Defaults to %d.", &t.DatabaseDocuments},
		"database_bytes":          {"The size at which `unbounded_database` starts. Defaults to %d.", &t.DatabaseBytes},
	}
}

func findingsAttribute() dataschema.Attribute {
	return computedObjects("What breaks the rules, sorted by rule, database and subject.", dataAttributes{
		"rule":     computedString("The rule's id."),
		"severity": computedString("`error` or `warning`."),
		"database": computedString("The database's name. It is empty for a finding about the account."),
		"subject":  computedString("What breaks the rule, such as a view or a document's id."),
		"message":  computedString("The finding in words."),
		"figure":   computedNumber("The measurement behind it, such as a size in bytes."),
	})
}

func newAuditDataSource(r *run) datasource.DataSource {
	return dataSource[auditModel]{run: r, typeName: "cloudant_audit", load: r.loadAudit,
		description: "Applies the [rules](../guides/rules.md) to a whole account, managed or not. It makes up to three queries for each database, and keeps no document's content.",
		attributes: dataAttributes{
			"sample_size": dataschema.Int64Attribute{Optional: true, Validators: []validator.Int64{int64validator.Between(1, maxSampleSize)},
				MarkdownDescription: fmt.Sprintf("The most documents read from one database, from both ends of its ids. Defaults to %d; at most %d.", defaultSampleSize, maxSampleSize)},
			"exclude_databases": dataschema.SetAttribute{Optional: true, ElementType: types.StringType,
				MarkdownDescription: "Databases to leave out. `*` stands for any text. They still count towards `database_limit`."},
			"exclude_rules": dataschema.SetAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: "Ids of rules to leave out.",
				Validators: []validator.Set{setvalidator.ValueStringsAre(stringvalidator.OneOf(ruleNames()...))}},
			"thresholds": dataschema.SingleNestedAttribute{Optional: true, MarkdownDescription: "The figures at which the measuring rules fire.",
				Attributes: mapValues(thresholdsIn(new(policy.Defaults)), func(t threshold) dataschema.Attribute {
					return dataschema.Int64Attribute{Optional: true, Validators: atLeast(1), MarkdownDescription: fmt.Sprintf(t.description, *t.field)}
				})},
			"findings":          findingsAttribute(),
			"audited_databases": computedNumber("How many databases were read."),
			"sampled_documents": computedNumber("How many documents were read."),
		}}
}

func (r *run) loadAudit(ctx context.Context, m *auditModel) (err error) {
	a := audit.Audit{Client: r.client, Thresholds: policy.Defaults, SampleSize: int(cmp.Or(m.SampleSize.ValueInt64(), defaultSampleSize))}
	if a.Thresholds.MaxDatabases, err = r.databaseLimit(ctx); err != nil {
		return err
	}
	for name, t := range thresholdsIn(&a.Thresholds) {
		if value, ok := m.Thresholds.Attributes()[name].(types.Int64); ok && isSet(value) {
			*t.field = value.ValueInt64()
		}
	}
	for _, rule := range stringsOf(m.ExcludeRules) {
		a.SkipRules = append(a.SkipRules, policy.RuleID(rule))
	}
	var excluded []string
	for _, name := range stringsOf(m.ExcludeDatabases) {
		excluded = append(excluded, strings.ReplaceAll(regexp.QuoteMeta(name), `\*`, ".*"))
	}
	pattern, err := regexp.Compile("^(" + strings.Join(excluded, "|") + ")$")
	if err != nil {
		return err
	}
	a.SkipDatabase = pattern.MatchString
	result, err := a.Run(ctx)
	findings := []findingModel{}
	for _, f := range result.Findings {
		findings = append(findings, findingModel{string(f.Rule), string(f.Rule.Rule().Severity), f.Database, f.Subject, f.Message, f.Figure})
	}
	m.Findings = valueOf[types.List](ctx, findingsAttribute().GetType(), findings)
	m.Databases, m.SampledDocuments = types.Int64Value(result.Databases), types.Int64Value(result.SampledDocuments)
	return err
}
