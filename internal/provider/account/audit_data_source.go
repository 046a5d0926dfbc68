package account

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/lookup"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/wiring"
)

const (
	auditTypeName = "cloudant_audit"

	defaultSampleSize = 100
	maxSampleSize     = 2000

	scanSample = "sample"
	scanAll    = "all"
)

var _ datasource.DataSourceWithConfigure = (*auditDataSource)(nil)

type auditDataSource struct {
	client *cloudant.Client
	tally  *rules.Tally
	clock  wiring.Clock
}

// NewAuditDataSource returns the data source cloudant_audit.
func NewAuditDataSource() datasource.DataSource {
	return &auditDataSource{}
}

func (d *auditDataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = auditTypeName
}

func (d *auditDataSource) Configure(_ context.Context, req datasource.ConfigureRequest, resp *datasource.ConfigureResponse) {
	parts := wiring.From(req.ProviderData, &resp.Diagnostics)
	d.client = parts.Client
	d.tally = parts.Tally
	d.clock = parts.Clock
}

func (d *auditDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Applies the [rules](../guides/rules.md) to a whole account, managed or not. " +
			"A sample takes up to three queries for a database of 4,000 documents, and ten for any larger one. " +
			"It keeps no document's content.",
		Attributes: lookup.Attributes{
			"scan": schema.StringAttribute{
				MarkdownDescription: "`sample`, the default, or `all` to read every document, " +
					"at one query for up to 2,000 and within the provider's limits.",
				Optional:   true,
				Validators: []validator.String{stringvalidator.OneOf(scanSample, scanAll)},
			},
			"sample_size": schema.Int64Attribute{
				MarkdownDescription: fmt.Sprintf(
					"The most documents in one database's sample, which is spread over all of it. "+
						"Defaults to %d; at most %d.",
					defaultSampleSize, maxSampleSize),
				Optional:   true,
				Validators: []validator.Int64{int64validator.Between(1, maxSampleSize)},
			},
			"exclude_databases": schema.SetAttribute{
				MarkdownDescription: "Databases to leave out. `*` stands for any text. " +
					"They still count towards `database_limit`.",
				ElementType: types.StringType,
				Optional:    true,
			},
			"exclude_rules": schema.SetAttribute{
				MarkdownDescription: "Ids of rules to leave out.",
				ElementType:         types.StringType,
				Optional:            true,
				Validators: []validator.Set{
					setvalidator.ValueStringsAre(stringvalidator.OneOf(rules.IDs()...)),
				},
			},
			"thresholds":        thresholdsAttribute(),
			"accept":            acceptAttribute(),
			"waived_by":         waivedByAttribute(),
			"series":            seriesAttribute(),
			"findings":          findingsAttribute(),
			"accepted":          acceptedAttribute(),
			"audited_databases": lookup.Int64("How many databases were read."),
			"sampled_documents": lookup.Int64("How many documents were read."),
		},
	}
}

func thresholdsAttribute() schema.Attribute {
	attributes := lookup.Attributes{}
	for _, setting := range policy.ThresholdSettings {
		attributes[setting.Name] = schema.Int64Attribute{
			MarkdownDescription: fmt.Sprintf(setting.Description, setting.Default),
			Optional:            true,
			Validators:          attribute.AtLeast(1),
		}
	}
	return schema.SingleNestedAttribute{
		MarkdownDescription: "The figures at which the measuring rules fire.",
		Optional:            true,
		Attributes:          attributes,
	}
}

func findingsAttribute() schema.Attribute {
	return lookup.Objects("What breaks the rules, sorted by rule, database and subject. "+
		"What a family of databases repeats is one finding.", findingAttributes())
}

func acceptedAttribute() schema.Attribute {
	attributes := findingAttributes()
	attributes["reason"] = lookup.String("The reason that was given for it.")
	return lookup.Objects("The findings that `accept` or `waived_by` covers. They are not in `findings`.", attributes)
}

func findingAttributes() lookup.Attributes {
	return lookup.Attributes{
		"rule":     lookup.String("The rule's id."),
		"severity": lookup.String("`error` or `warning`."),
		"database": lookup.String("The database's name, or a family's pattern such as `user-*`. " +
			"It is empty for a finding about the account."),
		"databases":      lookup.Strings("The names that `database` stands for."),
		"subject":        lookup.String("What breaks the rule, such as a view or a document's id."),
		"message":        lookup.String("The finding in words."),
		"figure":         lookup.Int64("The measurement behind it, such as a size in bytes."),
		"cure":           lookup.String("What to do about it."),
		"documents":      lookup.Int64("For a rule about documents, how many of those read break it. Otherwise 0."),
		"documents_read": lookup.Int64("How many were read of that database, for such a rule. Otherwise 0."),
		"ids":            lookup.Strings("Up to ten of the documents that break it."),
	}
}

func (d *auditDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	lookup.Read(ctx, req, resp, auditTypeName, d.client, d.load)
}

func (d *auditDataSource) load(ctx context.Context, m *auditModel, diags *diag.Diagnostics) error {
	limit, err := d.tally.Limit(ctx)
	if err != nil {
		return err
	}
	configured := m.toAudit(ctx, d.client, limit, diags)
	configured.Series = m.series(ctx, d.clock.Now(), diags)
	result, err := configured.Run(ctx)
	if err != nil {
		return err
	}
	m.setResult(ctx, result, diags)
	return nil
}
