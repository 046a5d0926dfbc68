package provider

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/series"
)

// seriesFunction is series_name or series_names, which differ in how many times they take.
type seriesFunction struct {
	name, summary string
	times         []function.Parameter
	returns       function.Return
	result        func(ctx context.Context, naming series.Naming, boxes []series.Box) (attr.Value, error)
}

func timeParameter(name, description string) function.Parameter {
	return function.StringParameter{Name: name, MarkdownDescription: description + " It is a date or an RFC 3339 time, and is read in UTC."}
}

func newSeriesNameFunction() function.Function {
	return seriesFunction{"series_name", "Returns the name of the series' database for a time.",
		[]function.Parameter{timeParameter("time", "Any time in the period.")}, function.StringReturn{},
		func(_ context.Context, naming series.Naming, boxes []series.Box) (attr.Value, error) {
			return types.StringValue(naming.Name(boxes[0])), nil
		}}
}

func newSeriesNamesFunction() function.Function {
	return seriesFunction{"series_names", "Returns the names of the series' databases from one time to another, both included.",
		[]function.Parameter{timeParameter("from", "Any time in the first period."), timeParameter("to", "Any time in the last period.")},
		function.ListReturn{ElementType: types.StringType},
		func(ctx context.Context, naming series.Naming, boxes []series.Box) (attr.Value, error) {
			if boxes[1] < boxes[0] {
				return nil, errors.New("it is earlier than from; swap the two")
			}
			names, err := naming.Names(boxes[0], boxes[1])
			return stringList(ctx, names), err
		}}
}

func (f seriesFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = f.name
}

func (f seriesFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: f.summary, MarkdownDescription: f.summary + " It does not ask the server what exists.",
		Parameters: append([]function.Parameter{
			function.StringParameter{Name: "prefix", MarkdownDescription: prefixDescription},
			function.StringParameter{Name: "period", MarkdownDescription: periodDescription},
		}, f.times...),
		VariadicParameter: function.StringParameter{Name: "name_format", MarkdownDescription: "At most one. " + nameFormatDescription},
		Return:            f.returns,
	}
}

func (f seriesFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	const firstTime = 2
	arguments := make([]string, firstTime+len(f.times))
	for i := range arguments {
		resp.Error = function.ConcatFuncErrors(resp.Error, req.Arguments.GetArgument(ctx, i, &arguments[i]))
	}
	var formats []string
	if resp.Error = function.ConcatFuncErrors(resp.Error, req.Arguments.GetArgument(ctx, len(arguments), &formats)); resp.Error != nil {
		return
	}
	if len(formats) > 1 {
		resp.Error = function.NewFuncError("give at most one name_format")
		return
	}
	naming, err := newNaming(arguments[0], arguments[1], strings.Join(formats, ""))
	if err != nil {
		resp.Error = function.NewFuncError(err.Error())
		return
	}
	var boxes []series.Box
	for i := firstTime; i < len(arguments); i++ {
		at, err := series.ParseTime(arguments[i])
		if resp.Error = argumentError(i, err); err != nil {
			return
		}
		boxes = append(boxes, naming.Period.Box(at))
	}
	result, err := f.result(ctx, naming, boxes)
	if resp.Error = argumentError(len(arguments)-1, err); err == nil {
		resp.Error = resp.Result.Set(ctx, result)
	}
}

func argumentError(position int, err error) *function.FuncError {
	if err == nil {
		return nil
	}
	return function.NewArgumentFuncError(int64(position), err.Error())
}
