package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/policy"
)

// designContent is a design document's content, in its own resource, a series or a data source.
type designContent struct {
	Views         types.Map    `tfsdk:"views"`
	SearchIndexes types.Map    `tfsdk:"search_indexes"`
	Filters       types.Map    `tfsdk:"filters"`
	Lib           types.Map    `tfsdk:"lib"`
	Validator     types.String `tfsdk:"validate_doc_update"`
	Partitioned   types.Bool   `tfsdk:"partitioned"`
	AutoUpdate    types.Bool   `tfsdk:"autoupdate"`
	ExtraJSON     types.String `tfsdk:"extra_json"`
	JSON          types.String `tfsdk:"json"`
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
	viewsType         = types.MapType{ElemType: types.ObjectType{AttrTypes: map[string]attr.Type{"map": types.StringType, "reduce": types.StringType}}}
	searchIndexesType = types.MapType{ElemType: types.ObjectType{AttrTypes: map[string]attr.Type{"index": types.StringType, "analyzer": types.StringType}}}
)

// unknownFunction stands in for source that is not known yet, so that the rest can be checked.
var unknownFunction = types.StringValue("function (doc) {}")

const partitionedIndexesDescription = "Whether the indexes are partitioned. By default they follow the database. Filters, validators and custom reduces need `false` in a partitioned database."

func designContentAttributes() attributes {
	noNulls := []validator.Map{mapvalidator.NoNullValues()}
	return attributes{
		"views": schema.MapNestedAttribute{Optional: true, MarkdownDescription: "MapReduce views, by name. Changing one rebuilds them all.",
			Validators: append(noNulls, mapvalidator.KeysAre(stringCheck(checkViewName))),
			NestedObject: schema.NestedAttributeObject{Attributes: attributes{
				"map":    schema.StringAttribute{Required: true, MarkdownDescription: "The JavaScript map function."},
				"reduce": schema.StringAttribute{Optional: true, MarkdownDescription: "A built-in reducer, such as `_sum`, `_count` or `_stats`. JavaScript breaks the rule `custom_reduce`."},
			}}},
		"search_indexes": schema.MapNestedAttribute{Optional: true, Validators: noNulls, MarkdownDescription: "Search indexes, by name.",
			NestedObject: schema.NestedAttributeObject{Attributes: attributes{
				"index":    schema.StringAttribute{Required: true, MarkdownDescription: "The JavaScript index function."},
				"analyzer": schema.StringAttribute{Optional: true, MarkdownDescription: "An analyzer's name, or the `jsonencode` of its settings."},
			}}},
		"filters":             schema.MapAttribute{Optional: true, ElementType: types.StringType, Validators: noNulls, MarkdownDescription: "JavaScript filter functions, by name."},
		"lib":                 schema.MapAttribute{Optional: true, ElementType: types.StringType, Validators: noNulls, MarkdownDescription: "CommonJS modules, which a map function loads with `require(\"views/lib/<name>\")`."},
		"validate_doc_update": schema.StringAttribute{Optional: true, MarkdownDescription: "The JavaScript function that judges every write to the database."},
		"partitioned":         schema.BoolAttribute{Optional: true, MarkdownDescription: partitionedIndexesDescription},
		"autoupdate":          schema.BoolAttribute{Optional: true, MarkdownDescription: "Set to `false` to stop the server from building the indexes in the background."},
		"extra_json": schema.StringAttribute{Optional: true, Validators: parsedBy(jsonvalue.ParseObject),
			MarkdownDescription: "A JSON object of fields that have no attribute. Such fields show here when they are added by hand."},
		"json": schema.StringAttribute{Optional: true, Validators: parsedBy(jsonvalue.ParseObject),
			MarkdownDescription: "The whole design document, in place of the other content attributes. Its `_id` and `_rev` are ignored."},
	}
}

func checkViewName(name string) error {
	if name == "" || name == "lib" {
		return fmt.Errorf("a view cannot be named %q; choose another name, and put modules in the lib attribute", name)
	}
	return nil
}

func checkDesignName(name string) error {
	switch {
	case strings.HasPrefix(name, designdoc.Prefix):
		return fmt.Errorf("%q has the prefix %s, which the provider adds; leave it out", name, designdoc.Prefix)
	case designdoc.IsReservedName(name):
		return fmt.Errorf("%q is a name that the provider uses for temporary documents; choose another", name)
	case strings.HasPrefix(name, "_"): // the prefix makes this legal
		return policy.ValidateDocumentID("x" + name)
	}
	return policy.ValidateDocumentID(name)
}

// typed returns the attributes that json replaces, but for partitioned, which may be computed.
func (c designContent) typed() []attr.Value {
	return []attr.Value{c.Views, c.SearchIndexes, c.Filters, c.Lib, c.Validator, c.AutoUpdate, c.ExtraJSON}
}

func (c designContent) isKnown(ctx context.Context) bool {
	return allKnown(ctx, append(c.typed(), c.JSON, c.Partitioned)...)
}

// setsTheSameAttributesAs reports whether Terraform would accept one in a plan for the other.
func (c designContent) setsTheSameAttributesAs(other designContent) bool {
	return slices.EqualFunc(append(c.typed(), c.JSON), append(other.typed(), other.JSON), func(a, b attr.Value) bool { return a.IsNull() == b.IsNull() })
}

// assemble builds as much of the document as is known.
func (c designContent) assemble(ctx context.Context) (designdoc.Document, error) {
	if isSet(c.JSON) {
		return designdoc.Parse(c.JSON.ValueString())
	}
	content := designdoc.Content{
		Views: map[string]designdoc.View{}, SearchIndexes: map[string]designdoc.SearchIndex{},
		Filters: stringMapOf(c.Filters), Lib: stringMapOf(c.Lib),
		Validator:   pointerTo(c.Validator, c.Validator.ValueString()),
		Partitioned: pointerTo(c.Partitioned, c.Partitioned.ValueBool()),
		AutoUpdate:  pointerTo(c.AutoUpdate, c.AutoUpdate.ValueBool()),
	}
	for name, view := range objectsOf[viewModel](ctx, c.Views) {
		content.Views[name] = designdoc.View{Map: orElse(view.Map, unknownFunction).ValueString(), Reduce: pointerTo(view.Reduce, view.Reduce.ValueString())}
	}
	for name, index := range objectsOf[searchIndexModel](ctx, c.SearchIndexes) {
		content.SearchIndexes[name] = designdoc.SearchIndex{Index: orElse(index.Index, unknownFunction).ValueString(), Analyzer: pointerTo(index.Analyzer, index.Analyzer.ValueString())}
	}
	if isSet(c.ExtraJSON) {
		var err error
		if content.Extra, err = jsonvalue.ParseObject(c.ExtraJSON.ValueString()); err != nil {
			return designdoc.Document{}, err
		}
	}
	return content.Document()
}

// document is assemble for content that has been validated, or that came from the server.
func (c designContent) document(ctx context.Context) designdoc.Document {
	document, _ := c.assemble(ctx)
	return document
}

// designContentOf describes a document with typed attributes, or else with json.
func designContentOf(ctx context.Context, document designdoc.Document, asJSON bool) designContent {
	var content designdoc.Content
	var c designContent
	if asJSON {
		c.JSON = types.StringValue(document.Body.String())
	} else {
		content = document.Content()
	}
	c.Views = valueOf[types.Map](ctx, viewsType, mapValues(content.Views, func(view designdoc.View) viewModel {
		return viewModel{types.StringValue(view.Map), types.StringPointerValue(view.Reduce)}
	}))
	c.SearchIndexes = valueOf[types.Map](ctx, searchIndexesType, mapValues(content.SearchIndexes, func(index designdoc.SearchIndex) searchIndexModel {
		return searchIndexModel{types.StringValue(index.Index), types.StringPointerValue(index.Analyzer)}
	}))
	c.Filters, c.Lib = stringMap(ctx, content.Filters), stringMap(ctx, content.Lib)
	c.Validator, c.AutoUpdate = types.StringPointerValue(content.Validator), types.BoolPointerValue(content.AutoUpdate)
	if content.Extra.Exists() {
		c.ExtraJSON = types.StringValue(content.Extra.String())
	}
	return c
}

// mapValues returns nil for an empty map.
func mapValues[T, R any](values map[string]T, convert func(T) R) map[string]R {
	if len(values) == 0 {
		return nil
	}
	converted := make(map[string]R, len(values))
	for key, value := range values {
		converted[key] = convert(value)
	}
	return converted
}

// check returns the content's faults, and its breaches of the rules. root leads to the content's attributes.
func (c designContent) check(ctx context.Context, root path.Path) (diags diag.Diagnostics, breaches []breach) {
	if isSet(c.JSON) && slices.ContainsFunc(append(c.typed(), c.Partitioned), isSet) {
		return invalid(root.AtName("json"), errors.New("it is the whole design document, so it cannot be set beside views, partitioned or another content attribute; move those into the JSON, or use extra_json")), nil
	}
	document, err := c.assemble(ctx)
	if err != nil {
		if c.JSON.IsNull() && isSet(c.SearchIndexes) { // the JSON attributes have validators of their own
			diags = invalid(root.AtName("search_indexes"), err)
		}
		return diags, nil
	}
	problems := document.Check()
	if document.Partitioned(false) {
		problems = append(problems, document.CheckPartitioning(true)...)
	}
	return c.faults(root, problems), c.breaches(root, document, problems)
}

func (c designContent) faults(root path.Path, problems []designdoc.Problem) (diags diag.Diagnostics) {
	for _, problem := range problems {
		if problem.Rule == "" {
			diags.AddAttributeError(c.pathOf(root, problem.Path), "Invalid design document", problem.Message)
		}
	}
	return diags
}

func (c designContent) breaches(root path.Path, document designdoc.Document, problems []designdoc.Problem) (breaches []breach) {
	for _, problem := range problems {
		if problem.Rule != "" {
			v := problem.Violation()
			v.Subject = root.String() + v.Subject
			source := strings.Join(strings.Fields(strings.TrimPrefix(document.Body.Get(problem.Path...).Text, jsonvalue.ByteOrderMark)), " ")
			breaches = append(breaches, breach{v, c.pathOf(root, problem.Path), source})
		}
	}
	return breaches
}

// ruleBreaches is check for content whose faults do not matter.
func (c designContent) ruleBreaches(ctx context.Context, root path.Path) []breach {
	document := c.document(ctx)
	return c.breaches(root, document, document.Check())
}

// pathOf finds the attribute that holds a field of the document.
func (c designContent) pathOf(root path.Path, field []string) path.Path {
	field = append(slices.Clone(field), "", "", "")
	has := func(m types.Map, key string) bool { return m.Elements()[key] != nil }
	switch kind, name, part := field[0], field[1], field[2]; {
	case isSet(c.JSON):
		return root.AtName("json")
	case kind == "views" && name == "lib" && has(c.Lib, part):
		return root.AtName("lib").AtMapKey(part)
	case kind == "views" && has(c.Views, name) && part != "":
		return root.AtName("views").AtMapKey(name).AtName(part)
	case kind == "indexes" && has(c.SearchIndexes, name):
		return root.AtName("search_indexes").AtMapKey(name).AtName("index")
	case kind == "filters" && isSet(c.Filters), kind == "validate_doc_update" && isSet(c.Validator):
		return root.AtName(kind)
	case kind == "options" && isSet(c.Partitioned):
		return root.AtName("partitioned")
	case kind != "" && isSet(c.ExtraJSON):
		return root.AtName("extra_json")
	default:
		return root.AtName("views")
	}
}
