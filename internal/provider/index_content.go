package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
)

const (
	ascending  = "asc"
	descending = "desc"
)

// indexContent is a Mango index's definition, in its own resource or in a series.
type indexContent struct {
	Type                 types.String `tfsdk:"type"`
	Fields               types.List   `tfsdk:"fields"`
	Direction            types.String `tfsdk:"direction"`
	Selector             types.String `tfsdk:"partial_filter_selector"`
	Partitioned          types.Bool   `tfsdk:"partitioned"`
	FieldTypes           types.Map    `tfsdk:"field_types"`
	DefaultAnalyzer      types.String `tfsdk:"default_analyzer"`
	DefaultFieldEnabled  types.Bool   `tfsdk:"default_field_enabled"`
	DefaultFieldAnalyzer types.String `tfsdk:"default_field_analyzer"`
	IndexArrayLengths    types.Bool   `tfsdk:"index_array_lengths"`
}

const partitionedIndexDescription = "Whether the index is partitioned. By default it follows the database; `false` makes it global."

func indexContentAttributes() attributes {
	return attributes{
		"type": choiceAttribute("`json`, or `text`, which needs a server with search.", designdoc.JSONIndex, designdoc.TextIndex),
		"fields": schema.ListAttribute{Optional: true, ElementType: types.StringType,
			Validators:          []validator.List{listvalidator.SizeAtLeast(1), listvalidator.UniqueValues(), listvalidator.NoNullValues(), listvalidator.ValueStringsAre(stringvalidator.LengthAtLeast(1))},
			MarkdownDescription: "The fields to index, in order. A `json` index requires them; a `text` index without them covers every field."},
		"direction": choiceAttribute("How a `json` index sorts: `asc` or `desc`. The server allows one direction for all fields.", ascending, descending),
		"partial_filter_selector": schema.StringAttribute{Optional: true, Validators: parsedBy(jsonvalue.ParseObject),
			MarkdownDescription: "The `jsonencode` of a selector. Only the documents that match it are indexed."},
		"partitioned": schema.BoolAttribute{Optional: true, MarkdownDescription: partitionedIndexDescription},
		"field_types": schema.MapAttribute{Optional: true, ElementType: types.StringType,
			Validators:          []validator.Map{mapvalidator.ValueStringsAre(stringvalidator.OneOf("string", "number", "boolean"))},
			MarkdownDescription: "For a `text` index, the type of each field that is not a `string`: `number` or `boolean`."},
		"default_analyzer":       schema.StringAttribute{Optional: true, MarkdownDescription: "For a `text` index, the analyzer of its fields. The server's default is `keyword`."},
		"default_field_enabled":  schema.BoolAttribute{Optional: true, MarkdownDescription: "For a `text` index, whether `$text` queries work. The server's default is `true`."},
		"default_field_analyzer": schema.StringAttribute{Optional: true, MarkdownDescription: "For a `text` index, the analyzer of `$text` queries. The server's default is `standard`."},
		"index_array_lengths":    schema.BoolAttribute{Optional: true, MarkdownDescription: "For a `text` index, whether `$size` queries work. The server's default is `true`."},
	}
}

func (c indexContent) textOnly() map[string]attr.Value {
	return map[string]attr.Value{"field_types": c.FieldTypes, "default_analyzer": c.DefaultAnalyzer, "default_field_enabled": c.DefaultFieldEnabled,
		"default_field_analyzer": c.DefaultFieldAnalyzer, "index_array_lengths": c.IndexArrayLengths}
}

func (c indexContent) isKnown(ctx context.Context) bool {
	return allKnown(ctx, slices.AppendSeq([]attr.Value{c.Type, c.Fields, c.Direction, c.Selector, c.Partitioned}, maps.Values(c.textOnly()))...)
}

func (c indexContent) index() designdoc.MangoIndex {
	m := designdoc.NewMangoIndex(cmp.Or(c.Type.ValueString(), designdoc.JSONIndex))
	m.Fields, m.Descending, m.FieldTypes = stringsOf(c.Fields), c.Direction.ValueString() == descending, stringMapOf(c.FieldTypes)
	m.Selector, _ = jsonvalue.ParseObject(c.Selector.ValueString()) // validated; unset leaves it absent
	m.Partitioned = pointerTo(c.Partitioned, c.Partitioned.ValueBool())
	m.DefaultAnalyzer = cmp.Or(c.DefaultAnalyzer.ValueString(), m.DefaultAnalyzer)
	m.DefaultFieldAnalyzer = cmp.Or(c.DefaultFieldAnalyzer.ValueString(), m.DefaultFieldAnalyzer)
	m.DefaultFieldEnabled = orElse(c.DefaultFieldEnabled, types.BoolValue(m.DefaultFieldEnabled)).ValueBool()
	m.IndexArrayLengths = orElse(c.IndexArrayLengths, types.BoolValue(m.IndexArrayLengths)).ValueBool()
	return m
}

// indexContentOf leaves the server's defaults unset.
func indexContentOf(ctx context.Context, m designdoc.MangoIndex, databasePartitioned bool) indexContent {
	defaults := designdoc.NewMangoIndex(m.Type)
	c := indexContent{
		Type: types.StringValue(m.Type), Fields: stringList(ctx, m.Fields), Direction: types.StringValue(ascending),
		Partitioned: types.BoolValue(m.IsPartitioned(databasePartitioned)), FieldTypes: stringMap(ctx, m.FieldTypes),
		DefaultAnalyzer:      types.StringPointerValue(unlessDefault(m.DefaultAnalyzer, defaults.DefaultAnalyzer)),
		DefaultFieldAnalyzer: types.StringPointerValue(unlessDefault(m.DefaultFieldAnalyzer, defaults.DefaultFieldAnalyzer)),
		DefaultFieldEnabled:  types.BoolPointerValue(unlessDefault(m.DefaultFieldEnabled, defaults.DefaultFieldEnabled)),
		IndexArrayLengths:    types.BoolPointerValue(unlessDefault(m.IndexArrayLengths, defaults.IndexArrayLengths)),
	}
	if m.Descending {
		c.Direction = types.StringValue(descending)
	}
	if m.Selector.Exists() {
		c.Selector = types.StringValue(m.Selector.String())
	}
	return c
}

func unlessDefault[T comparable](value, byDefault T) *T {
	if value == byDefault {
		return nil
	}
	return &value
}

func (c indexContent) check(root path.Path) (diags diag.Diagnostics) {
	switch {
	case c.Type.IsUnknown():
	case c.Type.ValueString() != designdoc.TextIndex:
		if c.Fields.IsNull() {
			diags.Append(invalid(root.AtName("fields"), errors.New(`a json index needs its fields, as in fields = ["type", "date"]`))...)
		}
		for name, value := range c.textOnly() {
			if isSet(value) {
				diags.Append(invalid(root.AtName(name), errors.New(`it is only for text indexes; remove it, or set type = "text"`))...)
			}
		}
	case c.Direction.ValueString() == descending:
		diags.Append(invalid(root.AtName("direction"), errors.New("a text index has no direction; remove it"))...)
	case len(stringsOf(c.Fields)) == len(c.Fields.Elements()) && !c.Fields.IsUnknown():
		for name := range c.FieldTypes.Elements() {
			if !slices.Contains(stringsOf(c.Fields), name) {
				diags.Append(invalid(root.AtName("field_types"), fmt.Errorf("%q is not one of the index's fields; add it to fields", name))...)
			}
		}
	}
	return diags
}

func (c indexContent) checkPartitioning(root path.Path, databasePartitioned bool) diag.Diagnostics {
	if c.Partitioned.ValueBool() && !databasePartitioned {
		return invalid(root.AtName("partitioned"), errors.New("the index is partitioned, but its database is not; remove partitioned = true here, or use a partitioned database"))
	}
	return nil
}
