package index

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/mango"
	"terraform-provider-cloudant/internal/provider/attribute"
	design "terraform-provider-cloudant/internal/provider/designdoc"
	"terraform-provider-cloudant/internal/provider/jsontype"
	"terraform-provider-cloudant/internal/provider/notice"
	"terraform-provider-cloudant/internal/provider/rules"
)

const partitionedDescription = "Whether the index is partitioned. " +
	"By default it follows the database; `false` makes it global."

func (r *indexResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	selector := selectorAttribute()
	selector.PlanModifiers = []planmodifier.String{jsontype.Type{}.KeepSpelling()}

	request := requestAttribute()
	request.PlanModifiers = []planmodifier.String{jsontype.Type{Normalizer: requestNormalizer{}}.KeepSpelling()}

	resp.Schema = schema.Schema{
		MarkdownDescription: "A Mango (Cloudant Query) [index](../guides/indexes.md). It can be held to the " +
			"application's queries, and a changed definition is built aside while they keep answering.",
		Attributes: attribute.Merge(ContentAttributes(), attribute.Map{
			"database": attribute.Database(),
			"name":     addressAttribute("The index's name. It is required unless `json` has one.", attribute.NotEmpty),
			"design_document": addressAttribute("The design document that holds the index. Defaults to the "+
				"`ddoc` of `json`, or else to the index's name, since indexes that share one are rebuilt together.",
				designdoc.ValidateName),
			"json":                    request,
			"partial_filter_selector": selector,
			"partitioned": schema.BoolAttribute{
				MarkdownDescription: partitionedDescription,
				Optional:            true,
				Computed:            true,
			},
			"wait_for_build": attribute.Flag(false, "Makes apply wait until the index answers queries."),
			"rollout":        rolloutAttribute(),
			"staged_copy": schema.BoolAttribute{
				MarkdownDescription: "Whether an unfinished rollout has left its copy on the server. " +
					"The next apply finishes the rollout or removes the copy.",
				Computed: true,
			},
			notice.BuildingName: notice.BuildingAttribute(),
			"exempt":            rules.ExemptAttribute(),
			"timeouts":          attribute.Timeouts(ctx, attribute.BuildTimeout),
		}),
	}
}

// addressAttribute is a part of the address that the configuration may leave to planAddress.
func addressAttribute(description string, check attribute.Check) schema.StringAttribute {
	return schema.StringAttribute{
		MarkdownDescription: attribute.Replaces(description),
		Optional:            true,
		Computed:            true,
		Validators:          attribute.CheckedBy(check),
		PlanModifiers: []planmodifier.String{
			stringplanmodifier.UseNonNullStateForUnknown(),
			stringplanmodifier.RequiresReplace(),
		},
	}
}

func rolloutAttribute() schema.StringAttribute {
	return schema.StringAttribute{
		MarkdownDescription: "`staged`, the default, [builds a changed `json` index aside](../guides/indexes.md#change-a-live-index) " +
			"and then switches, so that queries keep answering. `immediate` just writes.",
		Optional:   true,
		Validators: design.RolloutAttribute().Validators,
	}
}

// ContentAttributes returns the attributes of Content.
func ContentAttributes() attribute.Map {
	return attribute.Merge(textAttributes(), attribute.Map{
		"json": requestAttribute(),
		"serves": schema.ListAttribute{
			MarkdownDescription: "The application's queries that the index must answer, each the `jsonencode` of a " +
				"`_find` request. The rule `unindexed_query` refuses an index that cannot, and apply confirms it with the server.",
			ElementType: types.StringType,
			Optional:    true,
			Validators: []validator.List{
				listvalidator.NoNullValues(),
				listvalidator.ValueStringsAre(attribute.Parses(mango.ParseQuery)),
			},
		},
		"type": choiceUnlessJSON(
			"`json`, or `text`, which needs a server with search.",
			mango.JSONIndex, mango.TextIndex,
		),
		"fields": schema.ListAttribute{
			MarkdownDescription: "The fields to index, in order. " +
				"A `json` index requires them; a `text` index without them covers every field.",
			ElementType: types.StringType,
			Optional:    true,
			Validators: []validator.List{
				listvalidator.SizeAtLeast(1),
				listvalidator.UniqueValues(),
				listvalidator.NoNullValues(),
				listvalidator.ValueStringsAre(stringvalidator.LengthAtLeast(1)),
			},
		},
		"direction": choiceUnlessJSON(
			"How a `json` index sorts: `asc` or `desc`. The server allows one direction for all fields.",
			ascending, descending,
		),
		"partial_filter_selector": selectorAttribute(),
		"partitioned": schema.BoolAttribute{
			MarkdownDescription: partitionedDescription,
			Optional:            true,
		},
	})
}

func requestAttribute() schema.StringAttribute {
	return schema.StringAttribute{
		MarkdownDescription: "A whole `_index` request, such as `file(\"indexOwner.json\")`, " +
			"in place of `type`, `fields` and the rest of the definition.",
		CustomType: jsontype.Type{},
		Optional:   true,
		Validators: attribute.ParsedBy(designdoc.ParseIndexRequest),
	}
}

func selectorAttribute() schema.StringAttribute {
	return schema.StringAttribute{
		MarkdownDescription: "The `jsonencode` of a selector. Only the documents that match it are indexed.",
		CustomType:          jsontype.Type{},
		Optional:            true,
		Validators:          attribute.ParsedBy(jsonvalue.ParseObject),
	}
}

func textAttributes() attribute.Map {
	return attribute.Map{
		"field_types": schema.MapAttribute{
			MarkdownDescription: "For a `text` index, the type of each field that is not a `string`: " +
				"`number` or `boolean`.",
			ElementType: types.StringType,
			Optional:    true,
			Validators: []validator.Map{
				mapvalidator.ValueStringsAre(stringvalidator.OneOf("string", "number", "boolean")),
			},
		},
		"default_analyzer": schema.StringAttribute{
			MarkdownDescription: "For a `text` index, the analyzer of its fields. " +
				"The server's default is `keyword`.",
			Optional: true,
		},
		"default_field_enabled": schema.BoolAttribute{
			MarkdownDescription: "For a `text` index, whether `$text` queries work. " +
				"The server's default is `true`.",
			Optional: true,
		},
		"default_field_analyzer": schema.StringAttribute{
			MarkdownDescription: "For a `text` index, the analyzer of `$text` queries. " +
				"The server's default is `standard`.",
			Optional: true,
		},
		"index_array_lengths": schema.BoolAttribute{
			MarkdownDescription: "For a `text` index, whether `$size` queries work. " +
				"The server's default is `true`.",
			Optional: true,
		},
	}
}

// requestNormalizer spells a request as the provider would send it.
type requestNormalizer struct{}

func (requestNormalizer) Normalize(body jsonvalue.Value) jsonvalue.Value {
	request, err := designdoc.ParseIndexRequest(body.String())
	if err != nil {
		return body
	}
	return request.Body()
}
