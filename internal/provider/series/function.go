package series

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/series"
)

// The positions of the times, which follow the prefix and the period.
const (
	firstTimeArgument = 2
	lastTimeArgument  = 3
)

type nameFunction struct{}

// NewNameFunction returns the function series_name.
func NewNameFunction() function.Function {
	return nameFunction{}
}

func (nameFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "series_name"
}

func (nameFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = definition(
		"Returns the name of the series' database for a time.",
		function.StringReturn{},
		timeParameter("time", "Any time in the period."),
	)
}

func (nameFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var prefix, period, at string
	var formats []string
	resp.Error = req.Arguments.Get(ctx, &prefix, &period, &at, &formats)
	if resp.Error != nil {
		return
	}
	naming, boxes, failure := parseArguments(prefix, period, formats, at)
	if failure != nil {
		resp.Error = failure
		return
	}
	resp.Error = resp.Result.Set(ctx, naming.Name(boxes[0]))
}

type namesFunction struct{}

// NewNamesFunction returns the function series_names.
func NewNamesFunction() function.Function {
	return namesFunction{}
}

func (namesFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "series_names"
}

func (namesFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = definition(
		"Returns the names of the series' databases from one time to another, both included.",
		function.ListReturn{ElementType: types.StringType},
		timeParameter("from", "Any time in the first period."),
		timeParameter("to", "Any time in the last period."),
	)
}

func (namesFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var prefix, period, from, to string
	var formats []string
	resp.Error = req.Arguments.Get(ctx, &prefix, &period, &from, &to, &formats)
	if resp.Error != nil {
		return
	}
	naming, boxes, failure := parseArguments(prefix, period, formats, from, to)
	if failure != nil {
		resp.Error = failure
		return
	}
	names, err := namesBetween(naming, boxes[0], boxes[1])
	if err != nil {
		resp.Error = diagnose.InvalidArgument(lastTimeArgument, err)
		return
	}
	resp.Error = resp.Result.Set(ctx, names)
}

func namesBetween(naming series.Naming, first, last series.Box) ([]string, error) {
	if last < first {
		return nil, errors.New("it is earlier than from; swap the two")
	}
	return naming.Names(first, last)
}

// definition describes a function of a prefix, a period, some times and an optional name format.
func definition(summary string, returns function.Return, times ...function.Parameter) function.Definition {
	naming := []function.Parameter{
		function.StringParameter{Name: "prefix", MarkdownDescription: prefixDescription},
		function.StringParameter{Name: "period", MarkdownDescription: periodDescription},
	}
	return function.Definition{
		Summary:             summary,
		MarkdownDescription: summary + " It does not ask the server what exists.",
		Parameters:          slices.Concat(naming, times),
		VariadicParameter: function.StringParameter{
			Name:                "name_format",
			MarkdownDescription: "At most one. " + nameFormatDescription,
		},
		Return: returns,
	}
}

func timeParameter(name, description string) function.Parameter {
	return function.StringParameter{
		Name:                name,
		MarkdownDescription: description + " It is a date or an RFC 3339 time, and is read in UTC.",
	}
}

// parseArguments returns the naming, and the period of each of the times.
func parseArguments(
	prefix, period string, formats []string, times ...string,
) (series.Naming, []series.Box, *function.FuncError) {
	if len(formats) > 1 {
		return series.Naming{}, nil, function.NewFuncError("give at most one name_format")
	}
	naming, err := parseNaming(prefix, period, strings.Join(formats, ""))
	if err != nil {
		return series.Naming{}, nil, function.NewFuncError(err.Error())
	}

	var boxes []series.Box
	for i, text := range times {
		at, err := series.ParseTime(text)
		if err != nil {
			return series.Naming{}, nil, diagnose.InvalidArgument(firstTimeArgument+i, err)
		}
		boxes = append(boxes, naming.Period.Box(at))
	}
	return naming, boxes, nil
}
