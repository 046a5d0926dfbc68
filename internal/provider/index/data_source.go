package index

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/mango"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/lookup"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
)

const queryPlanTypeName = "cloudant_query_plan"

var errTwoPartitions = errors.New("partition and the query name different partitions; remove one of them")

var _ datasource.DataSourceWithConfigure = (*queryPlanDataSource)(nil)

type queryPlanDataSource struct {
	client *cloudant.Client
}

type queryPlanModel struct {
	Database  types.String `tfsdk:"database"`
	Query     types.String `tfsdk:"query"`
	Partition types.String `tfsdk:"partition"`

	UsesIndex      types.Bool   `tfsdk:"uses_index"`
	Index          types.String `tfsdk:"index"`
	DesignDocument types.String `tfsdk:"design_document"`
	Type           types.String `tfsdk:"type"`
	Fields         types.List   `tfsdk:"fields"`
	Refusal        types.String `tfsdk:"refusal"`
	JSON           types.String `tfsdk:"json"`
}

// NewQueryPlanDataSource returns the data source cloudant_query_plan.
func NewQueryPlanDataSource() datasource.DataSource {
	return &queryPlanDataSource{}
}

func (d *queryPlanDataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = queryPlanTypeName
}

func (d *queryPlanDataSource) Configure(_ context.Context, req datasource.ConfigureRequest, resp *datasource.ConfigureResponse) {
	d.client = wiring.From(req.ProviderData, &resp.Diagnostics).Client
}

func (d *queryPlanDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Which [index](../guides/indexes.md) the server would use for a Mango query, " +
			"from `_explain`. It reads no documents, and suits a `check` block.",
		Attributes: lookup.Attributes{
			"database": lookup.RequiredString("The database's name.", policy.ValidateDatabaseName),
			"query": lookup.RequiredString("The `jsonencode` of a `_find` request, as in an index's `serves`.",
				attribute.Parses(mango.ParseQuery)),
			"partition": schema.StringAttribute{
				MarkdownDescription: "The partition that the query is sent to. Without one, the query is global.",
				Optional:            true,
				Validators:          attribute.CheckedBy(policy.ValidateDocumentID),
			},
			"uses_index": lookup.Bool("Whether a Mango index answers the query. " +
				"If not, the server reads the documents by their ids, or refuses the query."),
			"index":           lookup.String("The index's name, or `_all_docs`. It is null if the query is refused."),
			"design_document": lookup.String("The index's design document, without `_design/`, if it has one."),
			"type":            lookup.String("The index's type: `json`, `text`, `nouveau`, or `special` for `_all_docs`."),
			"fields":          lookup.Strings("The index's fields, in order."),
			"refusal": lookup.String("Why the server would refuse the query, as it does a sort that has no index. " +
				"It is null otherwise."),
			"json": lookup.String("The whole reply of `_explain`, if there is one."),
		},
	}
}

func (d *queryPlanDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	lookup.Read(ctx, req, resp, queryPlanTypeName, d.client, d.load)
}

func (d *queryPlanDataSource) load(ctx context.Context, m *queryPlanModel, _ *diag.Diagnostics) error {
	query, err := mango.ParseQuery(m.Query.ValueString())
	if err != nil {
		return err
	}
	if partition := m.Partition.ValueString(); partition != "" {
		if inQuery, isGiven := query.Partition(); isGiven && inQuery != partition {
			return errTwoPartitions
		}
		query = query.In(partition)
	}
	plan, err := d.client.Explain(ctx, m.Database.ValueString(), query)
	if err != nil {
		return err
	}
	m.fromAPI(plan)
	return nil
}

func (m *queryPlanModel) fromAPI(plan cloudant.QueryPlan) {
	m.UsesIndex = types.BoolValue(plan.Index.DesignDocument != "")
	m.Index = values.StringOrNull(plan.Index.Name)
	m.DesignDocument = values.StringOrNull(plan.Index.DesignDocument)
	m.Type = values.StringOrNull(plan.Type)
	m.Fields = values.StringList(plan.Fields)
	m.Refusal = values.StringOrNull(plan.Refusal)
	if plan.Reply.Exists() {
		m.JSON = types.StringValue(plan.Reply.String())
	}
}
