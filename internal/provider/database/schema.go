package database

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/boolplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"

	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/notice"
	"terraform-provider-cloudant/internal/provider/rules"
)

func (r *databaseResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A database, plain or partitioned. While it holds documents, " +
			"it is destroyed or replaced only with `force_destroy` already applied.",
		Attributes: attribute.Map{
			"name": attribute.Name(
				"The database's name: a lower-case letter, "+
					"then lower-case letters, digits or `_$()+-/`.",
				policy.ValidateDatabaseName,
			),
			"partitioned": schema.BoolAttribute{
				MarkdownDescription: attribute.Replaces(
					"Whether ids have the form `partition:id`. If omitted, a new database is plain, " +
						"and an imported or restored one stays as it was."),
				Optional:      true,
				Computed:      true,
				PlanModifiers: []planmodifier.Bool{boolplanmodifier.UseNonNullStateForUnknown()},
			},
			"shards": schema.Int64Attribute{
				MarkdownDescription: attribute.Replaces(
					"The number of shards (`q`). If omitted, it is that of `restore_from`, or else the server decides."),
				Optional:      true,
				Computed:      true,
				Validators:    attribute.AtLeast(1),
				PlanModifiers: []planmodifier.Int64{int64planmodifier.UseNonNullStateForUnknown()},
			},
			"force_destroy":      attribute.ForceDestroy(),
			"archive_on_destroy": attribute.ArchiveOnDestroy(),
			"fenced": schema.BoolAttribute{
				MarkdownDescription: "True if a destroy was killed, and the database " +
					"still refuses writes. The next apply destroys it, or lets it take writes again.",
				Computed: true,
			},
			"restore_from": schema.StringAttribute{
				MarkdownDescription: "The `s3://` or `file://` URL of an [archive](../guides/archives.md) " +
					"or a couchbackup file to fill the database from. It acts only at creation.",
				Optional:   true,
				Validators: attribute.ParsedBy(objectstore.ParseLocation),
			},
			"placement": schema.StringAttribute{
				MarkdownDescription: "Any text that says which documents the application keeps here, such as `shard 1 of 4`. " +
					"A change to other text is refused while the database holds documents, since it would move none of them.",
				Optional: true,
			},
			"url": schema.StringAttribute{
				MarkdownDescription: "The database's URL, without credentials.",
				Computed:            true,
				PlanModifiers:       []planmodifier.String{stringplanmodifier.UseNonNullStateForUnknown()},
			},
			notice.SettingsName: notice.SettingsAttribute(),
			"exempt":            rules.ExemptAttribute(),
			"timeouts":          attribute.Timeouts(ctx, attribute.CopyTimeout),
			"creation_id": schema.StringAttribute{
				MarkdownDescription: "Changes when the database is created again, and is null while it is gone. " +
					"Name it in `replace_triggered_by` of what lives in the database.",
				Computed:      true,
				PlanModifiers: []planmodifier.String{stringplanmodifier.UseNonNullStateForUnknown()},
			},
		},
	}
}
