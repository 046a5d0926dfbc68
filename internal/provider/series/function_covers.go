package series

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/series"
)

type coversFunction struct{}

// NewCoversFunction returns the function series_covers.
func NewCoversFunction() function.Function {
	return coversFunction{}
}

func (coversFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "series_covers"
}

func (coversFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	const summary = "Returns false if a series is known to run out by a time."
	resp.Definition = function.Definition{
		Summary: summary,
		MarkdownDescription: summary + " Unlike `timecmp`, it has an answer in the first plan and under a mock provider, " +
			"where a `check` would fail a `terraform test`. Use it only in conditions: the answer may change at apply.",
		Parameters: []function.Parameter{
			function.StringParameter{
				Name: "end",
				MarkdownDescription: "The series' `covered_until` or `uncovered_since`. " +
					"The result is true if that is null, not yet known, or a mock's random text.",
				AllowNullValue:     true,
				AllowUnknownValues: true,
			},
			function.StringParameter{
				Name:                "time",
				MarkdownDescription: "A date or an RFC 3339 time at which there must be a database to write to.",
				AllowUnknownValues:  true,
			},
		},
		Return: function.BoolReturn{},
	}
}

func (coversFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var endText, timeText types.String
	resp.Error = req.Arguments.Get(ctx, &endText, &timeText)
	if resp.Error != nil {
		return
	}
	at, err := series.ParseTime(timeText.ValueString())
	if err != nil && !timeText.IsUnknown() {
		resp.Error = diagnose.InvalidArgument(1, err)
		return
	}
	end, err := series.ParseTime(endText.ValueString())
	resp.Error = resp.Result.Set(ctx, err != nil || end.After(at))
}
