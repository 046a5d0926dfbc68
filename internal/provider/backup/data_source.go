package backup

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/archive"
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
	m.fromAPI(ctx, listing, latest, diags)
	return nil
}
