package backup

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	resourceschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/lookup"
	"terraform-provider-cloudant/internal/provider/security"
	"terraform-provider-cloudant/internal/provider/values"
)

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
			"archives":           archivesAttribute(),
			"latest":             latestAttribute(),
			"latest_by_database": latestByDatabaseAttribute(),
			"undecided": schema.MapAttribute{
				MarkdownDescription: "The databases that `latest_by_database` lacks, each with the reason: " +
					"it has archives from several accounts, or only from after `before`, or a manifest cannot be read.",
				ElementType: types.StringType,
				Computed:    true,
			},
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
		Attributes: latestAttributes(),
		Computed:   true,
	}
}

func latestByDatabaseAttribute() schema.Attribute {
	return schema.MapNestedAttribute{
		MarkdownDescription: "The newest of `archives` for each database, by its name.",
		NestedObject:        schema.NestedAttributeObject{Attributes: latestAttributes()},
		Computed:            true,
	}
}

func latestAttributes() lookup.Attributes {
	all := archiveAttributes()
	all["shards"] = lookup.Int64("The database's number of shards.")
	all["departed_at"] = lookup.String("When a backup of the account found the database gone, in RFC 3339, or null.")
	all["security"] = schema.ObjectAttribute{
		MarkdownDescription: "Its access list, as the arguments of `cloudant_database_security`. " +
			"It is null if the backup could not read it.",
		AttributeTypes: values.ConvertMap(security.ContentAttributes(), resourceschema.Attribute.GetType),
		Computed:       true,
	}
	return all
}

func archiveAttributes() lookup.Attributes {
	return lookup.Attributes{
		"url":                    lookup.String("The URL of the data file, for `restore_from`."),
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
		"encrypted":              lookup.Bool("Whether a restore needs `decryption_keys`."),
	}
}
