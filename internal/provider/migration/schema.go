package migration

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/notice"
)

const defaultAttachmentsField = "files"

func (r *migrationResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Moves live documents into other databases of the account, under new ids and in new shapes if need be. " +
			"See the guides to [migrations](../guides/migrations.md) and to [reshaping documents](../guides/reshaping.md). " +
			"Destroying it deletes no data, and lifts its fences: the validators that keep its sources read-only.",
		Attributes: attribute.Map{
			"name": attribute.Name(
				"Names the migration's ledger and fences, so it must be unique in the account.",
				checkName,
			),
			"sources": schema.SetAttribute{
				MarkdownDescription: "The databases to move documents out of.",
				ElementType:         types.StringType,
				Required:            true,
				Validators:          databaseNames(),
			},
			"targets": schema.SetAttribute{
				MarkdownDescription: "The databases to move them into. They must exist.",
				ElementType:         types.StringType,
				Required:            true,
				Validators:          append(databaseNames(), setvalidator.SizeAtLeast(1)),
			},
			"place": schema.StringAttribute{
				MarkdownDescription: "A JavaScript `function (doc, source)` that returns `{ id, database }`, " +
					"or `null` to leave the document behind. `id` defaults to the old one, " +
					"and `database` to the only target. Without it, every document keeps its id.",
				Optional:   true,
				Validators: attribute.ParsedBy(javascript.ParseFunction),
			},
			"transform": schema.StringAttribute{
				MarkdownDescription: "In place of `place`, a JavaScript `function (doc, source, conflicts)` that returns " +
					"a list of `{ id, database, doc }`: the documents that this one becomes. " +
					"An empty list, or `null`, leaves it behind.",
				Optional:   true,
				Validators: attribute.ParsedBy(javascript.ParseFunction),
			},
			"resolve_conflicts": schema.BoolAttribute{
				MarkdownDescription: "Writes one revision for a document that has conflicts: the winner, " +
					"or what `transform` makes of it and the losers. Defaults to `false`.",
				Optional: true,
			},
			"attachments_url": schema.StringAttribute{
				MarkdownDescription: "The `s3://` or `file://` folder to move attachments to, each under its SHA-256.",
				Optional:            true,
				Validators:          attribute.ParsedBy(objectstore.ParseLocation),
			},
			"attachments_field": schema.StringAttribute{
				MarkdownDescription: "The field in which a document then lists them. Defaults to `" + defaultAttachmentsField + "`.",
				Optional:            true,
				Validators:          attribute.CheckedBy(checkField),
			},
			"phase": attribute.Choice(
				"`copy` copies what has changed. `cutover` also makes the sources read-only, and proves the copy. "+
					"`retire` then archives and deletes them. Phases only go forward.",
				string(copyPhase), string(cutoverPhase), string(retirePhase),
			),
			"archive_url": schema.StringAttribute{
				MarkdownDescription: "The `s3://` or `file://` folder for the sources' " +
					"[archives](../guides/archives.md). `retire` needs it.",
				Optional:   true,
				Validators: attribute.ParsedBy(objectstore.ParseLocation),
			},
			"skip_late_writes": schema.SetAttribute{
				MarkdownDescription: "Documents, as `source:id`, whose [writes after the cutover]" +
					"(../guides/migrations.md#writes-that-arrive-after-the-cutover) are not copied. " +
					"They stay in the source and its archive.",
				ElementType: types.StringType,
				Optional:    true,
				Validators: []validator.Set{
					setvalidator.NoNullValues(),
					setvalidator.ValueStringsAre(attribute.Check(checkLateWrite)),
				},
			},
			"allow_changed_access": schema.BoolAttribute{
				MarkdownDescription: "Lets a single source be cut over to a target that none of its users may use. " +
					"Defaults to `false`.",
				Optional: true,
			},
			"timeouts": attribute.Timeouts(ctx, attribute.CopyTimeout),
			"copied": schema.Int64Attribute{
				MarkdownDescription: "How many of the sources' documents are in a target.",
				Computed:            true,
			},
			"skipped": schema.Int64Attribute{
				MarkdownDescription: "How many `place` or `transform` has left behind.",
				Computed:            true,
			},
			"written": schema.Int64Attribute{
				MarkdownDescription: "How many documents the targets have for them. Only with `transform` can it differ from `copied`.",
				Computed:            true,
			},
			"resolved_conflicts": schema.Int64Attribute{
				MarkdownDescription: "How many had conflicts, whose losing revisions stay in the sources and their archives.",
				Computed:            true,
			},
			"dropped_attachments": schema.Int64Attribute{
				MarkdownDescription: "How many attachments of copied documents are kept, or named, by no output of `transform`.",
				Computed:            true,
			},
			"fenced": schema.MapAttribute{
				MarkdownDescription: "The sources that the cutover made read-only and that are not retired, " +
					"each with its creation id. `retire` deletes no other database.",
				ElementType: types.StringType,
				Computed:    true,
			},
			"largest_partitions": partitionsAttribute(),
			notice.SettingsName:  notice.SettingsAttribute(),
		},
	}
}

func partitionsAttribute() schema.Attribute {
	return schema.ListNestedAttribute{
		MarkdownDescription: "The five partitions that got the most data, the largest first. Cloudant caps one at 10 GB.",
		Computed:            true,
		NestedObject: schema.NestedAttributeObject{
			Attributes: attribute.Map{
				"database": schema.StringAttribute{
					MarkdownDescription: "The target.",
					Computed:            true,
				},
				"key": schema.StringAttribute{
					MarkdownDescription: "The partition key.",
					Computed:            true,
				},
				"documents": schema.Int64Attribute{
					MarkdownDescription: "How many documents were copied into it.",
					Computed:            true,
				},
				"bytes": schema.Int64Attribute{
					MarkdownDescription: "Their size as JSON, with conflicts and attachments.",
					Computed:            true,
				},
			},
		},
	}
}

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

func checkName(name string) error {
	if !validName.MatchString(name) {
		return errors.New("it must be 1 to 64 letters, digits or _.- and start with a letter or a digit, " +
			"as in merge-users")
	}
	return nil
}

func checkField(name string) error {
	if name == "" || strings.HasPrefix(name, "_") {
		return errors.New("a field's name cannot be empty or start with an underscore; use one such as files")
	}
	return nil
}

func checkLateWrite(label string) error {
	source, id, _ := strings.Cut(label, ":")
	if id == "" || policy.ValidateDatabaseName(source) != nil {
		return fmt.Errorf("%q is not a source's name, a colon and a document's id; write it as in orders:order-17", label)
	}
	return nil
}

func databaseNames() []validator.Set {
	return []validator.Set{
		setvalidator.NoNullValues(),
		setvalidator.ValueStringsAre(attribute.Check(checkDatabase)),
	}
}

func checkDatabase(name string) error {
	if strings.HasPrefix(name, "_") {
		return errors.New("a migration cannot use a system database; take " + name + " out of the list")
	}
	return policy.ValidateDatabaseName(name)
}
