package backup

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/policy"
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
		MarkdownDescription: "Takes a verified backup of databases that stay in use, and another whenever " +
			"`triggers` changes. See the [guide](../guides/backups.md). " +
			"Destroying it leaves the files.",
		Attributes: attribute.Map{
			"databases": patternsAttribute("The databases to back up, as names or as patterns in which `*` stands for any text. "+
				"They are matched at apply. A system database, such as `_users`, matches only its whole name. "+
				"A database that has not changed gets no new file.", setvalidator.SizeAtLeast(1)),
			"exclude_databases": patternsAttribute("Names or patterns to leave out of `databases`."),
			"database": schema.StringAttribute{
				MarkdownDescription: attribute.Replaces("A single database, in place of `databases`. It gets a new file every time."),
				Optional:            true,
				Validators:          attribute.CheckedBy(policy.ValidateDatabaseName),
				PlanModifiers:       []planmodifier.String{stringplanmodifier.RequiresReplace()},
			},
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
				MarkdownDescription: "After each backup, removes this account's backups of that database that are " +
					"older than this, in whole chains. Another resource's stay for as long as that one asked. " +
					"It counts only once it has been applied. Without it, all are kept.",
				Optional:   true,
				Validators: days(),
			},
			"keep_departed_days": schema.Int64Attribute{
				MarkdownDescription: "With `databases`, removes all backups of a database this many days after it was " +
					"found gone, or created again. It counts only once it has been applied. Without it, the last chain is kept.",
				Optional:   true,
				Validators: days(),
			},
			"backups":    backupsAttribute(),
			"departed":   departedAttribute(),
			"timeouts":   attribute.Timeouts(ctx, attribute.CopyTimeout),
			"url":        attribute.ComputedString("With `database`, the URL of the newest backup that this resource took, for `restore_from`."),
			"created_at": attribute.ComputedString("When the last backup was begun, in RFC 3339."),
		},
	}
}

func days() []validator.Int64 {
	return []validator.Int64{int64validator.Between(1, maxDays)}
}

func patternsAttribute(description string, validators ...validator.Set) schema.Attribute {
	return schema.SetAttribute{
		MarkdownDescription: description,
		ElementType:         types.StringType,
		Optional:            true,
		Validators: append(validators,
			setvalidator.NoNullValues(),
			setvalidator.ValueStringsAre(attribute.Check(policy.ValidateNamePattern)),
		),
	}
}

func backupsAttribute() schema.Attribute {
	return schema.MapNestedAttribute{
		MarkdownDescription: "With `databases`, the newest backup of each, by its name.",
		Computed:            true,
		NestedObject: schema.NestedAttributeObject{Attributes: attribute.Map{
			"url":            attribute.ComputedString("The backup's URL, for `restore_from`."),
			"document_count": attribute.ComputedInt64("The number of documents in the database, design documents included."),
			"bytes":          attribute.ComputedInt64("The size of the file at `url`."),
		}},
	}
}

func departedAttribute() schema.Attribute {
	return schema.ListNestedAttribute{
		MarkdownDescription: "With `databases`, the last backups that are kept of those that are gone, or were created again.",
		Computed:            true,
		NestedObject: schema.NestedAttributeObject{Attributes: attribute.Map{
			"database":    attribute.ComputedString("The database's name."),
			"url":         attribute.ComputedString("The backup's URL, for `restore_from`."),
			"departed_at": attribute.ComputedString("When a backup first found it gone, in RFC 3339."),
		}},
	}
}
