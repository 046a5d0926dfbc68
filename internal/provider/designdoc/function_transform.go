package designdoc

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/usertext"
)

// The positions of transform_document's arguments.
const (
	transformArgument = iota
	winnerArgument
	_
	conflictsArgument
)

type transformFunction struct{}

// NewTransformFunction returns the function transform_document, which tests a migration's transform without a server.
func NewTransformFunction() function.Function {
	return transformFunction{}
}

func (transformFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "transform_document"
}

func (transformFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Runs a migration's transform on a document, and returns what it becomes.",
		MarkdownDescription: "Runs the `transform` of a [migration](../guides/reshaping.md) with no server, " +
			"and returns its `{ id, database, doc }` outputs. It refuses what a migration would, as far as that needs no target. " +
			"`database` is null where the function names none, and `doc` has no `_id` or `_rev`. " +
			limitsDescription,
		Parameters: []function.Parameter{
			function.StringParameter{
				Name:                "transform",
				MarkdownDescription: "The JavaScript function.",
			},
			function.DynamicParameter{
				Name:                "document",
				MarkdownDescription: "The document with its `_id`, as an object or as JSON text.",
			},
			function.StringParameter{
				Name:                "source",
				MarkdownDescription: "The name of its database.",
			},
		},
		VariadicParameter: function.DynamicParameter{
			Name:                "conflicts",
			MarkdownDescription: "Its losing revisions, one argument each.",
		},
		Return: function.DynamicReturn{},
	}
}

func (transformFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var (
		script      string
		givenWinner types.Dynamic
		source      string
		givenLosers []types.Dynamic
	)
	resp.Error = req.Arguments.Get(ctx, &script, &givenWinner, &source, &givenLosers)
	if resp.Error != nil {
		return
	}
	winner, err := documentOf(givenWinner)
	if err == nil && winner.Get("_id").Kind != jsonvalue.String {
		err = errors.New(`it has no _id, which every stored document has; add one, as in { _id = "a" }`)
	}
	resp.Error = diagnose.InvalidArgument(winnerArgument, err)
	revisions := []jsonvalue.Value{winner}
	for _, given := range givenLosers {
		loser, err := documentOf(given)
		resp.Error = function.ConcatFuncErrors(resp.Error, diagnose.InvalidArgument(conflictsArgument, err))
		revisions = append(revisions, loser)
	}
	if resp.Error != nil {
		return
	}

	outputs, err := migration.TryTransform(usertext.Decode(script), source, revisions)
	if err == nil {
		err = setResult(ctx, resp, jsonvalue.From(outputs))
	}
	if err != nil {
		resp.Error = diagnose.InvalidArgument(transformArgument, err)
	}
}
