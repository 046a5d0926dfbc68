package backup

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lookup"
	"terraform-provider-cloudant/internal/provider/wiring"
)

const archivesTypeName = "cloudant_archives"

var _ datasource.DataSourceWithConfigure = (*dataSource)(nil)

type dataSource struct {
	storage wiring.Storage
}

// NewDataSource returns the data source cloudant_archives.
func NewDataSource() datasource.DataSource {
	return &dataSource{}
}

func (d *dataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = archivesTypeName
}

func (d *dataSource) Configure(_ context.Context, req datasource.ConfigureRequest, resp *datasource.ConfigureResponse) {
	d.storage = wiring.From(req.ProviderData, &resp.Diagnostics).Storage
}

func (d *dataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "The finished [archives](../guides/archives.md) below a URL, " +
			"from any account. It reads the object store during the plan.",
		Attributes: lookup.Attributes{
			"url": lookup.RequiredString(
				"An `s3://` or `file://` folder.",
				attribute.Parses(objectstore.ParseLocation),
			),
			"database": schema.StringAttribute{
				MarkdownDescription: "Keeps the archives of this database.",
				Optional:            true,
			},
			"account": schema.StringAttribute{
				MarkdownDescription: "Keeps the archives of the account with this URL, " +
					"such as the `url` of `cloudant_account`.",
				Optional:   true,
				Validators: attribute.ParsedBy(parseAccount),
			},
			"before": schema.StringAttribute{
				MarkdownDescription: "Keeps the archives that had ended before this time, in RFC 3339. " +
					"With it, later backups do not change the plan.",
				Optional:   true,
				Validators: attribute.ParsedBy(parseTime),
			},
			"archives": archivesAttribute(),
			"latest":   latestAttribute(),
		},
	}
}

func archivesAttribute() schema.Attribute {
	return lookup.Objects("The archives, oldest first. "+
		"One whose manifest is damaged or in cold storage is left out, with a warning.", archiveAttributes())
}

func latestAttribute() schema.Attribute {
	return schema.SingleNestedAttribute{
		MarkdownDescription: "The newest of `archives`. It is null if there is none, if they are of several " +
			"accounts or databases, or if a newer one's manifest cannot be read.",
		Attributes: archiveAttributes(),
		Computed:   true,
	}
}

func archiveAttributes() lookup.Attributes {
	return lookup.Attributes{
		"url":                    lookup.String("The URL of the `.gz` file, for `restore_from`."),
		"account":                lookup.String("The URL of the account that it came from."),
		"database":               lookup.String("The database's name."),
		"partitioned":            lookup.Bool("Whether the database was partitioned."),
		"created_at":             lookup.String("When it was begun, in RFC 3339."),
		"ended_at":               lookup.String("When its last document had been read, in RFC 3339. It is null if not recorded."),
		"weaker_check":           lookup.Bool("Whether it had only [the weaker check](../guides/deleting.md#the-weaker-check)."),
		"reason":                 lookup.String("`expiry`, `destroy`, `retire` or `backup`."),
		"incremental":            lookup.Bool("Whether it holds only what changed since its parent."),
		"parent_url":             lookup.String("The `url` of an incremental's parent."),
		"document_count":         lookup.Int64("The number of documents in the file, design documents included."),
		"deleted_document_count": lookup.Int64("The number of tombstones in the file."),
		"bytes":                  lookup.Int64("The file's size."),
		"sha256":                 lookup.String("The file's checksum."),
	}
}

func (d *dataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	lookup.ReadOffline(ctx, req, resp, archivesTypeName, d.load)
}

func (d *dataSource) load(ctx context.Context, m *dataSourceModel, diags *diag.Diagnostics) error {
	store, folder, err := d.storage.Open(m.URL.ValueString())
	if err != nil {
		return err
	}
	selection, err := m.selection()
	if err != nil {
		return err
	}
	listing, err := archive.List(ctx, store, folder, selection)
	if err != nil {
		return err
	}
	diags.Append(unreadWarning(folder.String(), listing.Faults()))

	latest, err := listing.Latest()
	// A listing of every database is no search for one archive.
	if err != nil && !m.Database.IsNull() {
		diags.AddWarning("There is no latest archive: "+m.Database.ValueString(), diagnose.Sentence(err.Error()))
	}
	if latest != nil {
		diags.Append(weakerCheckWarning(*latest))
		if err := listing.CheckChain(*latest); err != nil {
			diags.AddWarning("The latest archive cannot be restored: "+latest.Database.Name, diagnose.Sentence(err.Error()))
		}
	}
	m.fromAPI(ctx, listing.Archives(), latest, diags)
	return nil
}
