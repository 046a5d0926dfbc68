package designdoc

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/jsontype"
	"terraform-provider-cloudant/internal/provider/notice"
	"terraform-provider-cloudant/internal/provider/rules"
)

// The values of rollout.
const (
	StagedRollout    = "staged"
	immediateRollout = "immediate"
)

const nameDescription = "The design document's name, without `_design/`."

const partitionedDescription = "Whether the indexes are partitioned. By default they follow the database. " +
	"Filters, validators and custom reduces need `false` in a partitioned database."

// documentType is the type of the attributes that hold a design document, or a part of one.
var documentType = jsontype.Type{Normalizer: documentNormalizer{}}

// documentNormalizer ignores what the server does, and heeds the order of a Mango index's fields.
type documentNormalizer struct{}

func (documentNormalizer) Normalize(object jsonvalue.Value) jsonvalue.Value {
	return designdoc.New(object).Normalized()
}

func (r *designResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A design document, from typed attributes or from a whole JSON document. " +
			"Its JavaScript is parsed at validate, and changed views are built before they go live.",
		Attributes: attribute.Merge(ContentAttributes(), CheckAttributes(""), attribute.Map{
			"database": attribute.Database(),
			"name":     attribute.Name(nameDescription, designdoc.ValidateName),
			"partitioned": schema.BoolAttribute{
				MarkdownDescription: partitionedDescription,
				Optional:            true,
				Computed:            true,
			},
			"rollout":  RolloutAttribute(),
			"exempt":   rules.ExemptAttribute(),
			"timeouts": attribute.Timeouts(ctx, attribute.BuildTimeout),
			"rev": schema.StringAttribute{
				MarkdownDescription: "The document's revision.",
				Computed:            true,
			},
			"staged_copy": schema.BoolAttribute{
				MarkdownDescription: "Whether an unfinished rollout has left its copy on the server. " +
					"The next apply finishes the rollout or removes the copy.",
				Computed: true,
			},
			notice.BuildingName: notice.BuildingAttribute(),
		}),
	}
}

// ContentAttributes returns the attributes of Content.
func ContentAttributes() attribute.Map {
	return attribute.Map{
		"views":          viewsAttribute(),
		"search_indexes": searchIndexesAttribute(),
		"filters": schema.MapAttribute{
			MarkdownDescription: "JavaScript filter functions, by name.",
			ElementType:         types.StringType,
			Optional:            true,
			Validators:          []validator.Map{mapvalidator.NoNullValues()},
		},
		"lib": schema.MapAttribute{
			MarkdownDescription: "CommonJS modules, which a map function loads " +
				"with `require(\"views/lib/<name>\")`.",
			ElementType: types.StringType,
			Optional:    true,
			Validators:  []validator.Map{mapvalidator.NoNullValues()},
		},
		"validate_doc_update": schema.StringAttribute{
			MarkdownDescription: "The JavaScript function that judges every write to the database.",
			Optional:            true,
		},
		"partitioned": schema.BoolAttribute{
			MarkdownDescription: partitionedDescription,
			Optional:            true,
		},
		"autoupdate": schema.BoolAttribute{
			MarkdownDescription: "Set to `false` to stop the server from building the indexes in the background.",
			Optional:            true,
		},
		"extra_json": schema.StringAttribute{
			MarkdownDescription: "A JSON object of fields that have no attribute. " +
				"Such fields show here when they are added by hand.",
			CustomType: documentType,
			Optional:   true,
			Validators: attribute.ParsedBy(jsonvalue.ParseObject),
		},
		"json": schema.StringAttribute{
			MarkdownDescription: "The whole design document, in place of the other content attributes. " +
				"Its `_id` and `_rev` are ignored.",
			CustomType: documentType,
			Optional:   true,
			Validators: attribute.ParsedBy(jsonvalue.ParseObject),
		},
	}
}

func viewsAttribute() schema.Attribute {
	return schema.MapNestedAttribute{
		MarkdownDescription: "MapReduce views, by name. Changing one rebuilds them all.",
		Optional:            true,
		Validators: []validator.Map{
			mapvalidator.NoNullValues(),
			mapvalidator.KeysAre(attribute.Check(checkViewName)),
		},
		NestedObject: schema.NestedAttributeObject{Attributes: attribute.Map{
			"map": schema.StringAttribute{
				MarkdownDescription: "The JavaScript map function.",
				Required:            true,
			},
			"reduce": schema.StringAttribute{
				MarkdownDescription: "A built-in reducer, such as `_sum`, `_count` or `_stats`. " +
					"JavaScript breaks the rule `custom_reduce`.",
				Optional: true,
			},
		}},
	}
}

func searchIndexesAttribute() schema.Attribute {
	return schema.MapNestedAttribute{
		MarkdownDescription: "Search indexes, by name.",
		Optional:            true,
		Validators:          []validator.Map{mapvalidator.NoNullValues()},
		NestedObject: schema.NestedAttributeObject{Attributes: attribute.Map{
			"index": schema.StringAttribute{
				MarkdownDescription: "The JavaScript index function.",
				Required:            true,
			},
			"analyzer": schema.StringAttribute{
				MarkdownDescription: "An analyzer's name, or the `jsonencode` of its settings.",
				Optional:            true,
			},
		}},
	}
}

// RolloutAttribute is the choice of how changed indexes go live.
func RolloutAttribute() schema.StringAttribute {
	return attribute.Choice(
		"`staged` [builds changed indexes aside](../guides/views.md) and then switches, "+
			"so that queries keep answering. `immediate` just writes.",
		StagedRollout, immediateRollout,
	)
}
