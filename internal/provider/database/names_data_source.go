package database

import (
	"context"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/listing"
	"terraform-provider-cloudant/internal/provider/lookup"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
)

const namesTypeName = "cloudant_databases"

var _ datasource.DataSourceWithConfigure = (*namesDataSource)(nil)

type namesDataSource struct {
	client *cloudant.Client
}

type namesModel struct {
	listing.Filter
	Names types.List `tfsdk:"names"`
}

// NewNamesDataSource returns the data source cloudant_databases.
func NewNamesDataSource() datasource.DataSource {
	return &namesDataSource{}
}

func (d *namesDataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = namesTypeName
}

func (d *namesDataSource) Configure(_ context.Context, req datasource.ConfigureRequest, resp *datasource.ConfigureResponse) {
	d.client = wiring.From(req.ProviderData, &resp.Diagnostics).Client
}

func (d *namesDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "The names of the account's databases, system databases aside.",
		Attributes: lookup.Attributes{
			"prefix": schema.StringAttribute{
				MarkdownDescription: listing.PrefixDescription,
				Optional:            true,
			},
			"pattern": schema.StringAttribute{
				MarkdownDescription: listing.PatternDescription,
				Optional:            true,
				Validators:          attribute.ParsedBy(regexp.Compile),
			},
			"names": lookup.Strings("The names, sorted."),
		},
	}
}

func (d *namesDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	lookup.Read(ctx, req, resp, namesTypeName, d.client, d.load)
}

func (d *namesDataSource) load(ctx context.Context, m *namesModel, _ *diag.Diagnostics) error {
	names, err := m.Databases(ctx, d.client)
	if err != nil {
		return err
	}
	m.Names = values.StringList(names)
	return nil
}
