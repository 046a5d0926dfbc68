package document

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/lookup"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
)

var _ datasource.DataSourceWithConfigure = (*dataSource)(nil)

type dataSource struct {
	client *cloudant.Client
}

type dataSourceModel struct {
	Database     types.String `tfsdk:"database"`
	ID           types.String `tfsdk:"document_id"`
	AllowMissing types.Bool   `tfsdk:"allow_missing"`
	Exists       types.Bool   `tfsdk:"exists"`
	JSON         types.String `tfsdk:"json"`
	Rev          types.String `tfsdk:"rev"`
}

// NewDataSource returns the data source cloudant_document.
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
		MarkdownDescription: "One document of data, as for a `check` block. Its contents are saved in the state, " +
			"so `_users` and `_replicator`, which hold credentials, are refused.",
		Attributes: lookup.Attributes{
			"database":    lookup.RequiredString("The database's name.", checkReadableDatabase),
			"document_id": lookup.RequiredString(idDescription, policy.ValidateDocumentID),
			"allow_missing": schema.BoolAttribute{
				MarkdownDescription: "Reports a missing document in `exists`, in place of failing. " +
					"The database must still exist. Defaults to `false`.",
				Optional: true,
			},
			"exists": lookup.Bool("Whether the document exists."),
			"json": lookup.String("The document, without `_id` and `_rev`, for `jsondecode`. " +
				"Attachments are described, but not fetched."),
			"rev": lookup.String("The document's revision."),
		},
	}
}

func checkReadableDatabase(name string) error {
	if name == cloudant.UsersDatabase || name == cloudant.ReplicatorDatabase {
		return fmt.Errorf("the documents of %s hold credentials, which would be saved in the state; "+
			"use cloudant_user or cloudant_replication", name)
	}
	return policy.ValidateDatabaseName(name)
}

func (d *dataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	lookup.Read(ctx, req, resp, resourceAddress.TypeName, d.client, d.load)
}

func (d *dataSource) load(ctx context.Context, m *dataSourceModel, _ *diag.Diagnostics) error {
	database := m.Database.ValueString()
	stored, err := d.client.FindDocument(ctx, database, m.ID.ValueString())
	if err != nil {
		return err
	}
	m.Exists = types.BoolValue(stored.Exists())
	m.Rev = values.StringOrNull(stored.Rev())
	if stored.Exists() {
		m.JSON = types.StringValue(stored.Content().String())
		return nil
	}

	if _, err := d.client.KnownDatabase(ctx, database); err != nil {
		return err
	}
	if m.AllowMissing.ValueBool() {
		return nil
	}
	return fmt.Errorf("there is no document %s in %s; correct document_id, or set allow_missing = true", m.ID, m.Database)
}
