package series

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/lookup"
	"terraform-provider-cloudant/internal/provider/wiring"
	"terraform-provider-cloudant/internal/series"
)

var _ datasource.DataSourceWithConfigure = (*dataSource)(nil)

type dataSource struct {
	client *cloudant.Client
	clock  wiring.Clock
}

type dataSourceModel struct {
	namingModel
	windowModel
	StrftimePattern types.String `tfsdk:"strftime_pattern"`
}

// NewDataSource returns the data source cloudant_database_series.
func NewDataSource() datasource.DataSource {
	return &dataSource{}
}

func (d *dataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = resourceAddress.TypeName
}

func (d *dataSource) Configure(_ context.Context, req datasource.ConfigureRequest, resp *datasource.ConfigureResponse) {
	parts := wiring.From(req.ProviderData, &resp.Diagnostics)
	d.client = parts.Client
	d.clock = parts.Clock
}

func (d *dataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "The databases that fit a series' naming, whoever created them.",
		Attributes: lookup.Attributes{
			"prefix": lookup.RequiredString(prefixDescription, attribute.NotEmpty),
			"period": lookup.RequiredString(periodDescription, attribute.Parses(series.ParsePeriod)),
			"name_format": schema.StringAttribute{
				MarkdownDescription: nameFormatDescription,
				Optional:            true,
			},
			"current":          lookup.String(currentDescription + " It may not exist."),
			"databases":        lookup.Strings(databasesDescription),
			"covered_until":    lookup.String(coveredUntilDescription),
			"strftime_pattern": lookup.String(strftimeDescription),
		},
	}
}

func (d *dataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	lookup.Read(ctx, req, resp, resourceAddress.TypeName, d.client, d.load)
}

func (d *dataSource) load(ctx context.Context, m *dataSourceModel, _ *diag.Diagnostics) error {
	naming, err := m.parseNaming()
	if err != nil {
		return err
	}
	all, err := d.client.ListDatabases(ctx)
	if err != nil {
		return err
	}
	m.windowModel = newWindow(naming, naming.Members(all), d.clock.Now())
	m.StrftimePattern = m.strftimePattern(ctx)
	return nil
}
