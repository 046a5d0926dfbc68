package designdoc

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/jsontype"
	"terraform-provider-cloudant/internal/provider/lookup"
	"terraform-provider-cloudant/internal/provider/wiring"
	"terraform-provider-cloudant/internal/rollout"
)

var _ datasource.DataSourceWithConfigure = (*dataSource)(nil)

type dataSource struct {
	client *cloudant.Client
}

type dataSourceModel struct {
	Content
	Database types.String `tfsdk:"database"`
	Name     types.String `tfsdk:"name"`
	Rev      types.String `tfsdk:"rev"`
}

// NewDataSource returns the data source cloudant_design_document.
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
		MarkdownDescription: "A design document, both whole and taken apart. " +
			"It fails if the document does not exist.",
		Attributes: lookup.Attributes{
			"database":            lookup.RequiredString("The database's name.", policy.ValidateDatabaseName),
			"name":                lookup.RequiredString(nameDescription, designdoc.ValidateName),
			"json":                computedJSON("The whole document, without `_id` and `_rev`."),
			"views":               computedMap("JavaScript views, by name.", viewType),
			"search_indexes":      computedMap("Search indexes, by name.", searchIndexType),
			"filters":             computedMap("Filter functions, by name.", types.StringType),
			"lib":                 computedMap("CommonJS modules, by name.", types.StringType),
			"validate_doc_update": lookup.String("The validator."),
			"partitioned":         lookup.Bool("Whether the indexes are partitioned."),
			"autoupdate":          lookup.Bool("The document's `autoupdate`, if it has one."),
			"extra_json":          computedJSON("The fields that have no attribute, as a JSON object."),
			"rev":                 lookup.String("The document's revision."),
		},
	}
}

func computedMap(description string, element attr.Type) schema.Attribute {
	return schema.MapAttribute{
		MarkdownDescription: description,
		ElementType:         element,
		Computed:            true,
	}
}

func computedJSON(description string) schema.Attribute {
	return schema.StringAttribute{
		MarkdownDescription: description,
		CustomType:          documentType,
		Computed:            true,
	}
}

func (d *dataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	lookup.Read(ctx, req, resp, resourceAddress.TypeName, d.client, d.load)
}

func (d *dataSource) load(ctx context.Context, m *dataSourceModel, diags *diag.Diagnostics) error {
	database := m.Database.ValueString()
	databasePartitioned, err := d.client.IsPartitioned(ctx, database)
	if err != nil {
		return err
	}
	stored, err := rollout.Read(ctx, d.client, database, m.Name.ValueString())
	if err != nil {
		return err
	}
	m.fromAPI(ctx, stored, databasePartitioned, diags)
	return nil
}

func (m *dataSourceModel) fromAPI(
	ctx context.Context, stored rollout.Stored, databasePartitioned bool, diags *diag.Diagnostics,
) {
	live := stored.Document()
	m.Content = typedFromAPI(ctx, live, diags)
	m.JSON = jsontype.New(live.Body)
	m.Partitioned = types.BoolValue(live.Partitioned(databasePartitioned))
	m.Rev = types.StringValue(stored.Live.Rev())
}
