package provider

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dataschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/objectstore"
)

type archivesModel struct {
	URL      types.String `tfsdk:"url"`
	Database types.String `tfsdk:"database"`
	Archives types.List   `tfsdk:"archives"`
}

type archiveModel struct {
	URL              string `tfsdk:"url"`
	Account          string `tfsdk:"account"`
	Database         string `tfsdk:"database"`
	Partitioned      bool   `tfsdk:"partitioned"`
	CreatedAt        string `tfsdk:"created_at"`
	Reason           string `tfsdk:"reason"`
	Documents        int64  `tfsdk:"document_count"`
	DeletedDocuments int64  `tfsdk:"deleted_document_count"`
	Bytes            int64  `tfsdk:"bytes"`
	SHA256           string `tfsdk:"sha256"`
}

func newArchivesDataSource(r *run) datasource.DataSource {
	archives := computedObjects("The archives, oldest first.", dataAttributes{
		"url":                    computedString("The URL of the `.gz` file, for `restore_from`."),
		"account":                computedString("The URL of the account that it came from."),
		"database":               computedString("The database's name."),
		"partitioned":            computedBool("Whether the database was partitioned."),
		"created_at":             computedString("When it was made, in RFC 3339."),
		"reason":                 computedString("`expiry` or `backup`."),
		"document_count":         computedNumber("The number of documents, design documents included."),
		"deleted_document_count": computedNumber("The number of tombstones."),
		"bytes":                  computedNumber("The file's size."),
		"sha256":                 computedString("The file's checksum."),
	})
	return dataSource[archivesModel]{run: r, typeName: "cloudant_archives", offline: true,
		description: "The finished [archives](../guides/archives.md) below a URL, from any account. It reads the object store during the plan.",
		attributes: dataAttributes{
			"url":      requiredString("An `s3://` or `file://` folder.", stringCheckOf(objectstore.ParseLocation)),
			"database": dataschema.StringAttribute{Optional: true, MarkdownDescription: "Keeps the archives of this database."},
			"archives": archives,
		},
		load: func(ctx context.Context, m *archivesModel) error {
			store, folder, err := r.openStore(m.URL.ValueString())
			if err != nil {
				return err
			}
			found, err := archive.List(ctx, store, folder)
			models := []archiveModel{}
			for _, a := range found {
				if m.Database.IsNull() || m.Database.ValueString() == a.Database.Name {
					models = append(models, archiveModel{
						URL: a.At.String(), Account: a.Account, Database: a.Database.Name, Partitioned: a.Database.Partitioned, CreatedAt: a.CreatedAt.Format(time.RFC3339),
						Reason: string(a.Reason), Documents: a.Counts.Documents, DeletedDocuments: a.Counts.DeletedDocuments, Bytes: a.Bytes, SHA256: a.SHA256,
					})
				}
			}
			m.Archives = valueOf[types.List](ctx, archives.GetType(), models)
			return err
		}}
}
