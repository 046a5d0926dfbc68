package database

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/lookup"
	"terraform-provider-cloudant/internal/provider/wiring"
)

var _ datasource.DataSourceWithConfigure = (*dataSource)(nil)

type dataSource struct {
	client *cloudant.Client
}

type dataSourceModel struct {
	sizeModel
	Name        types.String `tfsdk:"name"`
	URL         types.String `tfsdk:"url"`
	Partitioned types.Bool   `tfsdk:"partitioned"`
	Shards      types.Int64  `tfsdk:"shards"`
	CreationID  types.String `tfsdk:"creation_id"`
}

// NewDataSource returns the data source cloudant_database.
func NewDataSource() datasource.DataSource {
	return &dataSource{}
}

func (d *dataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = resourceAddress.TypeName
}

func (d *dataSource) Configure(_ context.Context, req datasource.ConfigureRequest, resp *datasource.ConfigureResponse) {
	d.client = wiring.From(req.ProviderData, &resp.Diagnostics).Client
}

func (d *dataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "One database's settings and size. " +
			"It fails if the database does not exist.",
		Attributes: withSize(lookup.Attributes{
			"name":        lookup.RequiredString("The database's name.", policy.ValidateDatabaseName),
			"url":         lookup.String("The database's URL, without credentials."),
			"partitioned": lookup.Bool("Whether it is partitioned."),
			"shards":      lookup.Int64("The number of shards."),
			"creation_id": lookup.String("Changes when the database is created again."),
		}),
	}
}

func (d *dataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	lookup.Read(ctx, req, resp, resourceAddress.TypeName, d.client, d.load)
}

func (d *dataSource) load(ctx context.Context, m *dataSourceModel, _ *diag.Diagnostics) error {
	info, err := d.client.Database(ctx, m.Name.ValueString())
	if err != nil {
		return err
	}
	m.fromAPI(info, d.client.DatabaseURL(info.Name))
	return nil
}

func (m *dataSourceModel) fromAPI(info cloudant.Database, url string) {
	m.sizeModel = sizeFromAPI(info.Documents, info.DeletedDocuments, info.Sizes)
	m.URL = types.StringValue(url)
	m.Partitioned = types.BoolValue(info.Props.Partitioned)
	m.Shards = types.Int64Value(info.Cluster.Shards)
	m.CreationID = types.StringValue(info.CreationID)
}
