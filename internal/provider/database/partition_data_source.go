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

const partitionTypeName = "cloudant_partition"

var _ datasource.DataSourceWithConfigure = (*partitionDataSource)(nil)

type partitionDataSource struct {
	client *cloudant.Client
}

type partitionModel struct {
	sizeModel
	Database types.String `tfsdk:"database"`
	Key      types.String `tfsdk:"key"`
}

// NewPartitionDataSource returns the data source cloudant_partition.
func NewPartitionDataSource() datasource.DataSource {
	return &partitionDataSource{}
}

func (d *partitionDataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = partitionTypeName
}

func (d *partitionDataSource) Configure(_ context.Context, req datasource.ConfigureRequest, resp *datasource.ConfigureResponse) {
	d.client = wiring.From(req.ProviderData, &resp.Diagnostics).Client
}

func (d *partitionDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "One partition's size. Cloudant allows a partition 10 GB.",
		Attributes: withSize(lookup.Attributes{
			"database": lookup.RequiredString("The partitioned database's name.", policy.ValidateDatabaseName),
			"key":      lookup.RequiredString("The partition key.", policy.ValidateDocumentID),
		}),
	}
}

func (d *partitionDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	lookup.Read(ctx, req, resp, partitionTypeName, d.client, d.load)
}

func (d *partitionDataSource) load(ctx context.Context, m *partitionModel, _ *diag.Diagnostics) error {
	partition, err := d.client.Partition(ctx, m.Database.ValueString(), m.Key.ValueString())
	if err != nil {
		return err
	}
	m.sizeModel = sizeFromAPI(partition.Documents, partition.DeletedDocuments, partition.Sizes)
	return nil
}
