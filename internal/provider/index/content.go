package index

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/mango"
	"terraform-provider-cloudant/internal/provider/jsontype"
	"terraform-provider-cloudant/internal/provider/values"
)

// The values of direction.
const (
	ascending  = "asc"
	descending = "desc"
)

// Content is a Mango index's definition, in its own resource or in a series.
type Content struct {
	Type        types.String   `tfsdk:"type"`
	Fields      types.List     `tfsdk:"fields"`
	Direction   types.String   `tfsdk:"direction"`
	Selector    jsontype.Value `tfsdk:"partial_filter_selector"`
	Partitioned types.Bool     `tfsdk:"partitioned"`
	// JSON takes the place of all attributes of the definition.
	JSON   jsontype.Value `tfsdk:"json"`
	Serves types.List     `tfsdk:"serves"`

	// The rest is only for text indexes.
	FieldTypes           types.Map    `tfsdk:"field_types"`
	DefaultAnalyzer      types.String `tfsdk:"default_analyzer"`
	DefaultFieldEnabled  types.Bool   `tfsdk:"default_field_enabled"`
	DefaultFieldAnalyzer types.String `tfsdk:"default_field_analyzer"`
	IndexArrayLengths    types.Bool   `tfsdk:"index_array_lengths"`
}

// ToAPI returns the index. What is null or unknown takes the server's default.
func (c Content) ToAPI() mango.Index {
	index := c.fromAttributes()
	if request, ok := c.request(); ok {
		request.Index.Partitioned = cmp.Or(index.Partitioned, request.Index.Partitioned)
		index = request.Index
	}
	for _, query := range c.queries() {
		index.Serves = append(index.Serves, query)
	}
	return index
}

// Signature is the same for two indexes that have the same definition.
func (c Content) Signature() string {
	return designdoc.IndexSignature(c.ToAPI())
}

// request parses json. It reports false if that is null, unknown or, as its validator says, not valid.
func (c Content) request() (mango.Request, bool) {
	if !values.IsSet(c.JSON) {
		return mango.Request{}, false
	}
	request, err := designdoc.ParseIndexRequest(c.JSON.ValueString())
	return request, err == nil
}

func (c Content) fromAttributes() mango.Index {
	defaults := mango.NewIndex(mango.JSONIndex)
	return mango.Index{
		Type:                 cmp.Or(c.Type.ValueString(), defaults.Type),
		Fields:               values.Strings(c.Fields),
		Descending:           c.Direction.ValueString() == descending,
		Selector:             c.Selector.Object(),
		Partitioned:          values.PointerIfSet(c.Partitioned, c.Partitioned.ValueBool()),
		FieldTypes:           values.StringsByKey(c.FieldTypes),
		DefaultAnalyzer:      cmp.Or(c.DefaultAnalyzer.ValueString(), defaults.DefaultAnalyzer),
		DefaultFieldEnabled:  boolOr(c.DefaultFieldEnabled, defaults.DefaultFieldEnabled),
		DefaultFieldAnalyzer: cmp.Or(c.DefaultFieldAnalyzer.ValueString(), defaults.DefaultFieldAnalyzer),
		IndexArrayLengths:    boolOr(c.IndexArrayLengths, defaults.IndexArrayLengths),
	}
}

// contentFromAPI describes an index. Options that have the server's default stay null.
// One that the attributes cannot spell goes whole into json, so that an edit shows all that it drops.
func contentFromAPI(index mango.Index, databasePartitioned bool) Content {
	if index.Verbatim.Exists() || index.Type == mango.NouveauIndex {
		return contentFromRequest(mango.Request{Index: index}, databasePartitioned)
	}
	content := Content{
		Serves:      types.ListNull(types.StringType),
		Type:        types.StringValue(index.Type),
		Fields:      values.StringListOrNull(index.Fields),
		Direction:   types.StringValue(ascending),
		Selector:    jsontype.New(index.Selector),
		Partitioned: types.BoolValue(index.IsPartitioned(databasePartitioned)),
		FieldTypes:  values.StringMapOrNull(index.FieldTypes),
	}
	if index.Descending {
		content.Direction = types.StringValue(descending)
	}

	defaults := mango.NewIndex(index.Type)
	if index.DefaultAnalyzer != defaults.DefaultAnalyzer {
		content.DefaultAnalyzer = types.StringValue(index.DefaultAnalyzer)
	}
	if index.DefaultFieldEnabled != defaults.DefaultFieldEnabled {
		content.DefaultFieldEnabled = types.BoolValue(index.DefaultFieldEnabled)
	}
	if index.DefaultFieldAnalyzer != defaults.DefaultFieldAnalyzer {
		content.DefaultFieldAnalyzer = types.StringValue(index.DefaultFieldAnalyzer)
	}
	if index.IndexArrayLengths != defaults.IndexArrayLengths {
		content.IndexArrayLengths = types.BoolValue(index.IndexArrayLengths)
	}
	return content
}

// contentFromRequest describes an index as json.
func contentFromRequest(request mango.Request, databasePartitioned bool) Content {
	partitioned := request.Index.IsPartitioned(databasePartitioned)
	request.Index.Partitioned = nil // the attribute says it
	return Content{
		JSON:        jsontype.New(request.Body()),
		Partitioned: types.BoolValue(partitioned),
		Fields:      types.ListNull(types.StringType),
		FieldTypes:  types.MapNull(types.StringType),
		Serves:      types.ListNull(types.StringType),
	}
}

func boolOr(value types.Bool, byDefault bool) bool {
	return values.OrElse(value, types.BoolValue(byDefault)).ValueBool()
}

// textOptions returns the attributes that only a text index may set, by name.
func (c Content) textOptions() map[string]attr.Value {
	return map[string]attr.Value{
		"field_types":            c.FieldTypes,
		"default_analyzer":       c.DefaultAnalyzer,
		"default_field_enabled":  c.DefaultFieldEnabled,
		"default_field_analyzer": c.DefaultFieldAnalyzer,
		"index_array_lengths":    c.IndexArrayLengths,
	}
}

// definition returns the attributes that json takes the place of, by name.
func (c Content) definition() map[string]attr.Value {
	attributes := c.textOptions()
	attributes["type"] = c.Type
	attributes["fields"] = c.Fields
	attributes["direction"] = c.Direction
	attributes["partial_filter_selector"] = c.Selector
	return attributes
}

// isKnown reports whether the definition is.
func (c Content) isKnown(ctx context.Context) bool {
	definition := slices.Collect(maps.Values(c.definition()))
	return values.AllKnown(ctx, c.JSON, c.Partitioned) && values.AllKnown(ctx, definition...)
}
