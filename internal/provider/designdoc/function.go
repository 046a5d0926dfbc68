package designdoc

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/provider/diagnose"
)

// The positions of emit's arguments.
const (
	mapArgument = iota
	documentArgument
	libArgument
)

type emitFunction struct{}

// NewEmitFunction returns the function emit, which tests a map function without a server.
func NewEmitFunction() function.Function {
	return emitFunction{}
}

func (emitFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "emit"
}

func (emitFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Runs a map function on a document, and returns its rows.",
		MarkdownDescription: "Runs a map function in an embedded engine, with no server, " +
			"and returns its `{ key, value }` rows in the order of their emission. " +
			"A function that throws is an error here, where a server would skip the document. " +
			limitsDescription,
		Parameters: []function.Parameter{
			function.StringParameter{
				Name:                "map",
				MarkdownDescription: "The JavaScript map function.",
			},
			function.DynamicParameter{
				Name:                "document",
				MarkdownDescription: "The document, as an object or as JSON text.",
			},
		},
		VariadicParameter: libParameter,
		Return:            function.DynamicReturn{},
	}
}

func (emitFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var (
		source   string
		argument types.Dynamic
		libs     []types.Dynamic
	)
	resp.Error = req.Arguments.Get(ctx, &source, &argument, &libs)
	if resp.Error != nil {
		return
	}
	document, err := documentOf(argument)
	if err != nil {
		resp.Error = diagnose.InvalidArgument(documentArgument, err)
		return
	}
	modules, err := mergedObjects(libs)
	if err != nil {
		resp.Error = diagnose.InvalidArgument(libArgument, err)
		return
	}

	rows, err := designdoc.Emit(source, document, modules)
	if err == nil {
		err = setResult(ctx, resp, rows)
	}
	if err != nil {
		resp.Error = diagnose.InvalidArgument(mapArgument, err)
	}
}
