package backup

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/provider/attribute"
)

// maxDays is a century. Far more would overflow a date, and could then lie in the future.
const maxDays = 36_500

const incrementalDescription = "Archives only what has changed since the database's newest backup in `archive_url`. " +
	"A full backup is taken when there is none, or its chain is broken."

var fullEveryDescription = fmt.Sprintf("With `incremental`, takes a full backup this many days after the last, "+
	"by the date in UTC. Defaults to `%d`.", archive.DefaultFullEveryDays)

func (r *backupResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Takes a verified backup of a database that stays in use, and another whenever " +
			"`triggers` changes. See the [guide](../guides/archives.md#back-up-a-live-database). " +
			"Destroying it leaves the files.",
		Attributes: attribute.Map{
			"database": attribute.Database(),
			"archive_url": schema.StringAttribute{
				MarkdownDescription: "The `s3://` or `file://` folder for the backups. " +
					"A change takes a backup there, and leaves the old folder as it is.",
				Required:   true,
				Validators: attribute.ParsedBy(objectstore.ParseLocation),
			},
			"triggers": schema.MapAttribute{
				MarkdownDescription: "Any values, such as the date. A change takes another backup.",
				ElementType:         types.StringType,
				Optional:            true,
			},
			"incremental": attribute.Flag(false, incrementalDescription),
			"full_every_days": schema.Int64Attribute{
				MarkdownDescription: fullEveryDescription,
				Optional:            true,
				Computed:            true,
				Default:             int64default.StaticInt64(archive.DefaultFullEveryDays),
				Validators:          days(),
			},
			"keep_days": schema.Int64Attribute{
				MarkdownDescription: "After each backup, removes this account's backups of the database that are " +
					"older than this, in whole chains. Another resource's stay for as long as that one asked. " +
					"It counts only once it has been applied. Without it, all are kept.",
				Optional:   true,
				Validators: days(),
			},
			"timeouts": attribute.Timeouts(ctx, attribute.CopyTimeout),
			"url": schema.StringAttribute{
				MarkdownDescription: "The URL of the newest backup that this resource took, for `restore_from`.",
				Computed:            true,
			},
			"created_at": schema.StringAttribute{
				MarkdownDescription: "When that backup was begun, in RFC 3339.",
				Computed:            true,
			},
		},
	}
}

func days() []validator.Int64 {
	return []validator.Int64{int64validator.Between(1, maxDays)}
}
