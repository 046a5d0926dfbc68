// Package account serves the data sources about a whole account:
// cloudant_account and cloudant_audit.
package account

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/lookup"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/wiring"
)

const accountTypeName = "cloudant_account"

var _ datasource.DataSourceWithConfigure = (*accountDataSource)(nil)

type accountDataSource struct {
	client *cloudant.Client
	tally  *rules.Tally
}

// NewDataSource returns the data source cloudant_account.
func NewDataSource() datasource.DataSource {
	return &accountDataSource{}
}

func (d *accountDataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = accountTypeName
}

func (d *accountDataSource) Configure(_ context.Context, req datasource.ConfigureRequest, resp *datasource.ConfigureResponse) {
	parts := wiring.From(req.ProviderData, &resp.Diagnostics)
	d.client = parts.Client
	d.tally = parts.Tally
}

func (d *accountDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "The server, and how many more databases it may have.",
		Attributes: lookup.Attributes{
			"url":            lookup.String("The server's URL, without credentials."),
			"vendor":         lookup.String("Such as `IBM Cloudant` or `The Apache Software Foundation`."),
			"version":        lookup.String("The server's version."),
			"features":       lookup.Strings("The features that the server reports, such as `search`."),
			"database_count": lookup.Int64("The number of databases, system databases aside."),
			"database_limit": lookup.Int64("The policy's `max_databases`, or the server's own cap if that is lower."),
			"headroom":       lookup.Int64("How many more databases fit. It is never below 0."),
		},
	}
}

func (d *accountDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	lookup.Read(ctx, req, resp, accountTypeName, d.client, d.load)
}

func (d *accountDataSource) load(ctx context.Context, m *accountModel, _ *diag.Diagnostics) error {
	server, err := d.client.Server(ctx)
	if err != nil {
		return err
	}
	names, err := d.client.ListDatabases(ctx)
	if err != nil {
		return err
	}
	limit, err := d.tally.Limit(ctx)
	if err != nil {
		return err
	}
	m.setServer(d.client.URL(), server)
	m.setDatabases(names, limit)
	return nil
}
