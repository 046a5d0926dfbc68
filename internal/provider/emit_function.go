package provider

import (
	"context"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
)

type emitFunction struct{}

func newEmitFunction() function.Function { return emitFunction{} }

func (emitFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "emit"
}

func (emitFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Runs a map function on a document, and returns its rows.",
		MarkdownDescription: "Runs a map function in an embedded engine, with no server, and returns its `{ key, value }` rows in the order of their emission. " +
			"A function that throws is an error here, where a server would skip the document. So is one that runs for five seconds, recurses without end or takes 256 MiB.",
		Parameters: []function.Parameter{
			function.StringParameter{Name: "map", MarkdownDescription: "The JavaScript map function."},
			function.DynamicParameter{Name: "document", MarkdownDescription: "The document, as an object or as JSON text."},
		},
		VariadicParameter: function.MapParameter{Name: "lib", ElementType: types.StringType, MarkdownDescription: "Modules for `require`, as in a design document's `lib`."},
		Return:            function.DynamicReturn{},
	}
}

func (emitFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var source string
	var argument types.Dynamic
	var libs []map[string]string
	if resp.Error = req.Arguments.Get(ctx, &source, &argument, &libs); resp.Error != nil {
		return
	}
	document, err := jsonOf(argument, 1)
	if document.Kind == jsonvalue.String {
		document, err = jsonvalue.ParseObject(document.Text)
	} else if err == nil && document.Kind != jsonvalue.Object {
		err = fmt.Errorf("it is %s; pass an object, as in { type = \"order\" }", document.Kind)
	}
	if resp.Error = argumentError(1, err); err != nil {
		return
	}
	modules := map[string]string{}
	for _, lib := range libs {
		maps.Copy(modules, lib)
	}
	rows, err := designdoc.Emit(source, document, modules)
	if resp.Error = argumentError(0, err); err == nil {
		resp.Error = resp.Result.Set(ctx, types.DynamicValue(terraformValueOf(ctx, rows)))
	}
}

// jsonOf converts a value as jsonencode would.
func jsonOf(value attr.Value, depth int) (jsonvalue.Value, error) {
	if depth > jsonvalue.MaxDepth {
		return jsonvalue.Value{}, fmt.Errorf("it is nested more than %d levels deep", jsonvalue.MaxDepth)
	}
	if value.IsNull() {
		return jsonvalue.Value{Kind: jsonvalue.Null}, nil
	}
	switch v := value.(type) {
	case types.Dynamic:
		return jsonOf(v.UnderlyingValue(), depth)
	case types.String:
		return jsonvalue.NewString(v.ValueString()), nil
	case types.Bool:
		return jsonvalue.NewBool(v.ValueBool()), nil
	case types.Number:
		return jsonvalue.Parse(v.ValueBigFloat().Text('g', -1))
	case types.Object:
		return jsonObjectOf(v.Attributes(), depth)
	case types.Map:
		return jsonObjectOf(v.Elements(), depth)
	case interface{ Elements() []attr.Value }:
		array := jsonvalue.Value{Kind: jsonvalue.Array}
		for _, element := range v.Elements() {
			item, err := jsonOf(element, depth+1)
			if err != nil {
				return item, err
			}
			array.Items = append(array.Items, item)
		}
		return array, nil
	default:
		return jsonvalue.Value{}, fmt.Errorf("%s has no JSON form", value)
	}
}

func jsonObjectOf(elements map[string]attr.Value, depth int) (jsonvalue.Value, error) {
	object := jsonvalue.NewObject()
	for _, key := range slices.Sorted(maps.Keys(elements)) {
		value, err := jsonOf(elements[key], depth+1)
		if err != nil {
			return value, err
		}
		object.Members = append(object.Members, jsonvalue.Member{Key: key, Value: value})
	}
	return object, nil
}

// terraformValueOf converts a value as jsondecode would, so that it equals the literal that spells it.
func terraformValueOf(ctx context.Context, v jsonvalue.Value) attr.Value {
	switch v.Kind {
	case jsonvalue.String:
		return types.StringValue(v.Text)
	case jsonvalue.Bool:
		return types.BoolValue(v.IsTrue())
	case jsonvalue.Number:
		const terraformPrecision = 512
		number, _, _ := big.ParseFloat(v.Text, 10, terraformPrecision, big.ToNearestEven) // JSON numbers always parse
		return types.NumberValue(number)
	case jsonvalue.Array:
		items, itemTypes := make([]attr.Value, len(v.Items)), make([]attr.Type, len(v.Items))
		for i, item := range v.Items {
			items[i] = terraformValueOf(ctx, item)
			itemTypes[i] = items[i].Type(ctx)
		}
		return types.TupleValueMust(itemTypes, items)
	case jsonvalue.Object:
		values := map[string]attr.Value{}
		for _, member := range v.Members {
			values[member.Key] = terraformValueOf(ctx, member.Value)
		}
		return types.ObjectValueMust(mapValues(values, func(value attr.Value) attr.Type { return value.Type(ctx) }), values)
	default:
		return types.DynamicNull()
	}
}
