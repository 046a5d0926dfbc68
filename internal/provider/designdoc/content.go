package designdoc

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/provider/jsontype"
	"terraform-provider-cloudant/internal/provider/values"
)

// Content is what a design document holds, in its own resource, a series or a data source.
// It is given either whole in JSON, or in the other attributes.
type Content struct {
	Views         types.Map      `tfsdk:"views"`
	SearchIndexes types.Map      `tfsdk:"search_indexes"`
	Filters       types.Map      `tfsdk:"filters"`
	Lib           types.Map      `tfsdk:"lib"`
	Validator     types.String   `tfsdk:"validate_doc_update"`
	Partitioned   types.Bool     `tfsdk:"partitioned"`
	AutoUpdate    types.Bool     `tfsdk:"autoupdate"`
	ExtraJSON     jsontype.Value `tfsdk:"extra_json"`
	JSON          jsontype.Value `tfsdk:"json"`
}

type viewModel struct {
	Map    types.String `tfsdk:"map"`
	Reduce types.String `tfsdk:"reduce"`
}

type searchIndexModel struct {
	Index    types.String `tfsdk:"index"`
	Analyzer types.String `tfsdk:"analyzer"`
}

var (
	viewType = types.ObjectType{AttrTypes: map[string]attr.Type{
		"map":    types.StringType,
		"reduce": types.StringType,
	}}

	searchIndexType = types.ObjectType{AttrTypes: map[string]attr.Type{
		"index":    types.StringType,
		"analyzer": types.StringType,
	}}

	// placeholderFunction stands in for source that is unknown, so that the rest can be checked.
	placeholderFunction = types.StringValue("function (doc) {}")
)

// ToAPI returns as much of the document as is known. It is absent if the content is invalid.
func (c Content) ToAPI(ctx context.Context, diags *diag.Diagnostics) designdoc.Document {
	document, _ := c.assemble(ctx, diags) // Check reports the error
	return document
}

// assemble is ToAPI, with the error of an analyzer that does not parse.
// The JSON attributes give no error here, since they have validators of their own.
func (c Content) assemble(ctx context.Context, diags *diag.Diagnostics) (designdoc.Document, error) {
	if values.IsSet(c.JSON) {
		return designdoc.New(c.JSON.Object()).Joined(), nil
	}
	extra := c.ExtraJSON.Object()
	if values.IsSet(c.ExtraJSON) && !extra.Exists() {
		return designdoc.Document{}, nil
	}

	views := values.DecodeObjects[viewModel](ctx, c.Views, diags)
	searchIndexes := values.DecodeObjects[searchIndexModel](ctx, c.SearchIndexes, diags)
	content := designdoc.Content{
		Views:         values.ConvertMap(views, viewModel.toAPI),
		SearchIndexes: values.ConvertMap(searchIndexes, searchIndexModel.toAPI),
		Filters:       values.StringsByKey(c.Filters),
		Lib:           values.StringsByKey(c.Lib),
		Validator:     values.PointerIfSet(c.Validator, c.Validator.ValueString()),
		Partitioned:   values.PointerIfSet(c.Partitioned, c.Partitioned.ValueBool()),
		AutoUpdate:    values.PointerIfSet(c.AutoUpdate, c.AutoUpdate.ValueBool()),
		Extra:         extra,
	}
	document, err := content.Document()
	return document.Joined(), err
}

func (v viewModel) toAPI() designdoc.View {
	return designdoc.View{
		Map:    values.OrElse(v.Map, placeholderFunction).ValueString(),
		Reduce: values.PointerIfSet(v.Reduce, v.Reduce.ValueString()),
	}
}

func (s searchIndexModel) toAPI() designdoc.SearchIndex {
	return designdoc.SearchIndex{
		Index:    values.OrElse(s.Index, placeholderFunction).ValueString(),
		Analyzer: values.PointerIfSet(s.Analyzer, s.Analyzer.ValueString()),
	}
}

// typedFromAPI takes a document apart into attributes.
// It leaves partitioned null, since that depends on the database too.
func typedFromAPI(ctx context.Context, document designdoc.Document, diags *diag.Diagnostics) Content {
	content := document.Content()
	views := values.ConvertMap(content.Views, viewFromAPI)
	searchIndexes := values.ConvertMap(content.SearchIndexes, searchIndexFromAPI)
	return Content{
		Views:         values.Encode[types.Map](ctx, types.MapType{ElemType: viewType}, views, diags),
		SearchIndexes: values.Encode[types.Map](ctx, types.MapType{ElemType: searchIndexType}, searchIndexes, diags),
		Filters:       values.StringMapOrNull(content.Filters),
		Lib:           values.StringMapOrNull(content.Lib),
		Validator:     types.StringPointerValue(content.Validator),
		AutoUpdate:    types.BoolPointerValue(content.AutoUpdate),
		ExtraJSON:     jsontype.New(content.Extra),
	}
}

// wholeFromAPI puts a document in json, and leaves the other attributes null.
func wholeFromAPI(document designdoc.Document) Content {
	return Content{
		Views:         types.MapNull(viewType),
		SearchIndexes: types.MapNull(searchIndexType),
		Filters:       types.MapNull(types.StringType),
		Lib:           types.MapNull(types.StringType),
		JSON:          jsontype.New(document.Portable().Body),
	}
}

func viewFromAPI(view designdoc.View) viewModel {
	return viewModel{
		Map:    types.StringValue(view.Map),
		Reduce: types.StringPointerValue(view.Reduce),
	}
}

func searchIndexFromAPI(index designdoc.SearchIndex) searchIndexModel {
	return searchIndexModel{
		Index:    types.StringValue(index.Index),
		Analyzer: types.StringPointerValue(index.Analyzer),
	}
}

// typedAttributes returns those that json replaces, but for partitioned, which may be computed.
func (c Content) typedAttributes() []attr.Value {
	return []attr.Value{c.Views, c.SearchIndexes, c.Filters, c.Lib, c.Validator, c.AutoUpdate, c.ExtraJSON}
}

func (c Content) isKnown(ctx context.Context) bool {
	return values.AllKnown(ctx, append(c.typedAttributes(), c.JSON, c.Partitioned)...)
}

// setsSameAttributes reports whether both leave the same attributes null.
// Only then does Terraform accept one in the plan for the other.
func (c Content) setsSameAttributes(other Content) bool {
	ours := append(c.typedAttributes(), c.JSON)
	theirs := append(other.typedAttributes(), other.JSON)
	return slices.EqualFunc(ours, theirs, func(a, b attr.Value) bool {
		return a.IsNull() == b.IsNull()
	})
}
