package series

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/boolplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/provider/attribute"
	design "terraform-provider-cloudant/internal/provider/designdoc"
	"terraform-provider-cloudant/internal/provider/index"
	"terraform-provider-cloudant/internal/provider/jsontype"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/security"
	"terraform-provider-cloudant/internal/series"
)

const defaultAhead = 1

// The values of update_scope.
const (
	scopeAll              = "all"
	scopeCurrentAndFuture = "current_and_future"
)

func (r *seriesResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A [series](../guides/series.md) of time-boxed databases " +
			"with the same design documents, indexes and security. " +
			"Each apply creates the coming periods and expires the old ones.",
		Attributes: attribute.Merge(
			namingAttributes(),
			windowAttributes(),
			noticeAttributes(),
			scheduleAttributes(),
			memberAttributes(),
			design.CheckAttributes(" It holds in each member, and none switches until all have passed."),
			attribute.Map{
				"force_destroy":      attribute.ForceDestroy(),
				"archive_on_destroy": attribute.ArchiveOnDestroy(),
				"exempt":             rules.ExemptAttribute(),
				"timeouts":           attribute.Timeouts(ctx, attribute.CopyTimeout),
			},
		),
	}
}

// namingAttributes have no plan modifiers: ModifyPlan replaces the series only if its names change.
func namingAttributes() attribute.Map {
	return attribute.Map{
		"prefix": schema.StringAttribute{
			MarkdownDescription: attribute.Replaces(prefixDescription),
			Required:            true,
			Validators:          attribute.CheckedBy(attribute.NotEmpty),
		},
		"period": schema.StringAttribute{
			MarkdownDescription: attribute.Replaces(periodDescription),
			Required:            true,
			Validators:          attribute.ParsedBy(series.ParsePeriod),
		},
		"name_format": schema.StringAttribute{
			MarkdownDescription: nameFormatDescription,
			Optional:            true,
			Validators:          []validator.String{stringvalidator.LengthAtLeast(1)},
		},
	}
}

func windowAttributes() attribute.Map {
	return attribute.Map{
		"current": schema.StringAttribute{
			MarkdownDescription: currentDescription,
			Computed:            true,
		},
		"databases": schema.ListAttribute{
			MarkdownDescription: databasesDescription,
			ElementType:         types.StringType,
			Computed:            true,
		},
		"covered_until": schema.StringAttribute{
			MarkdownDescription: coveredUntilDescription,
			Computed:            true,
		},
	}
}

// scheduleAttributes say which members there are.
func scheduleAttributes() attribute.Map {
	periodCount := []validator.Int64{int64validator.Between(0, series.MaxMembers-1)}
	return attribute.Map{
		"ahead": schema.Int64Attribute{
			MarkdownDescription: "How many future periods are created in advance. Defaults to 1.",
			Optional:            true,
			Computed:            true,
			Default:             int64default.StaticInt64(defaultAhead),
			Validators:          periodCount,
		},
		"start": schema.StringAttribute{
			MarkdownDescription: "A date. Past periods from there on are created too, within `retain`.",
			Optional:            true,
			Validators:          attribute.ParsedBy(series.ParseTime),
		},
		"retain": schema.Int64Attribute{
			MarkdownDescription: "How many past periods are kept beside the current one. " +
				"If omitted, nothing expires.",
			Optional:   true,
			Validators: periodCount,
		},
		"hold": schema.SetAttribute{
			MarkdownDescription: "Names of members that never expire. While it names one, the series cannot be destroyed.",
			ElementType:         types.StringType,
			Optional:            true,
			Validators:          []validator.Set{setvalidator.NoNullValues()},
		},
		"on_expiry": schema.StringAttribute{
			MarkdownDescription: "What happens past `retain`, which requires it: `archive` and then delete, " +
				"`delete`, or `release`, which leaves the database on the server.",
			Optional: true,
			Validators: []validator.String{
				stringvalidator.OneOf(string(series.Archive), string(series.Delete), string(series.Release)),
			},
		},
		"archive_url": schema.StringAttribute{
			MarkdownDescription: "The `s3://` or `file://` folder for [archives](../guides/archives.md).",
			Optional:            true,
			Validators:          attribute.ParsedBy(objectstore.ParseLocation),
		},
		"adopt_existing": attribute.Flag(false,
			"Takes over databases that fit the naming and already hold documents."),
		"restore_from": schema.MapAttribute{
			MarkdownDescription: "The URL of an archive to [restore](../guides/backups.md#bring-back-a-member-of-a-series), " +
				"by the member's name. Each entry acts once. Its database is then a member, and expires like the rest.",
			ElementType: types.StringType,
			Optional:    true,
			Validators: []validator.Map{
				mapvalidator.NoNullValues(),
				mapvalidator.ValueStringsAre(attribute.Parses(objectstore.ParseLocation)),
			},
		},
	}
}

// memberAttributes say what each member is like.
func memberAttributes() attribute.Map {
	designNames := []validator.Map{
		mapvalidator.NoNullValues(),
		mapvalidator.KeysAre(attribute.Check(designdoc.ValidateName)),
	}
	return attribute.Map{
		"partitioned": schema.BoolAttribute{
			MarkdownDescription: "Whether members created from now on are partitioned. " +
				"If omitted, they follow the newest adopted or imported member, or else are plain.",
			Optional:      true,
			Computed:      true,
			PlanModifiers: []planmodifier.Bool{boolplanmodifier.UseNonNullStateForUnknown()},
		},
		"shards": schema.Int64Attribute{
			MarkdownDescription: "The number of shards of members created from now on.",
			Optional:            true,
			Validators:          attribute.AtLeast(1),
		},
		"design_documents": schema.MapNestedAttribute{
			MarkdownDescription: "The design documents of every member, by name. " +
				"Others in a member are left alone.",
			Optional:     true,
			Computed:     true,
			Validators:   designNames,
			NestedObject: schema.NestedAttributeObject{Attributes: keepingSpelling(designAttributes())},
		},
		"indexes": schema.MapNestedAttribute{
			MarkdownDescription: "The Mango indexes of every member, by name. " +
				"Each has a design document of the same name.",
			Optional:     true,
			Computed:     true,
			Validators:   designNames,
			NestedObject: schema.NestedAttributeObject{Attributes: keepingSpelling(index.ContentAttributes())},
		},
		"security": schema.SingleNestedAttribute{
			MarkdownDescription: "The access list of every member, whatever `update_scope` says.",
			Optional:            true,
			Computed:            true,
			Attributes:          security.ContentAttributes(),
		},
		"adopt_content": schema.BoolAttribute{
			MarkdownDescription: "Takes over the design documents, indexes and security that an import " +
				"found in every member, so that leaving one out removes it. Generated configuration sets it. " +
				"Without it, what the configuration never had stays on the members.",
			Optional: true,
			Computed: true,
		},
		"update_scope": attribute.Choice(
			"Which members get changed design documents and indexes: `all`, "+
				"or `current_and_future`, which spares old ones a reindex.",
			scopeAll, scopeCurrentAndFuture,
		),
		"rollout": design.RolloutAttribute(),
		"out_of_sync": schema.MapAttribute{
			MarkdownDescription: "For each member that has drifted, how. An apply repairs them.",
			ElementType:         types.StringType,
			Computed:            true,
		},
	}
}

// keepingSpelling plans no change to JSON that is only respelt, as generated configuration is.
func keepingSpelling(attributes attribute.Map) attribute.Map {
	for name, generic := range attributes {
		text, _ := generic.(schema.StringAttribute)
		if json, ok := text.CustomType.(jsontype.Type); ok {
			text.PlanModifiers = append(text.PlanModifiers, json.KeepSpelling())
			attributes[name] = text
		}
	}
	return attributes
}
