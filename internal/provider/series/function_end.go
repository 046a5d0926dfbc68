package series

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/series"
)

type endFunction struct{}

// coverModel is the part of a series that says when it ends.
type coverModel struct {
	CoveredUntil   types.String `tfsdk:"covered_until"`
	UncoveredSince types.String `tfsdk:"uncovered_since"`
	UncoveredUntil types.String `tfsdk:"uncovered_until"`
}

// NewEndFunction returns the function series_end.
func NewEndFunction() function.Function {
	return endFunction{}
}

func (endFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "series_end"
}

func (endFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	const summary = "Returns the time from which a series has no database to write to, for a check."
	resp.Definition = function.Definition{
		Summary: summary,
		MarkdownDescription: summary + " That is its `covered_until`, or in the plan of a series that has run out, its `uncovered_since`. " +
			"It is null while that is not known, and under a mock provider, so that the check passes in a `terraform test`. " +
			"Use it only in conditions, since the result may change at apply.",
		Parameters: []function.Parameter{
			function.ObjectParameter{
				Name:                "series",
				MarkdownDescription: "A `cloudant_database_series` resource.",
				AllowUnknownValues:  true,
				AttributeTypes: map[string]attr.Type{
					"covered_until":   types.StringType,
					"uncovered_since": types.StringType,
					"uncovered_until": types.StringType,
				},
			},
		},
		Return: function.StringReturn{},
	}
}

func (endFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var argument types.Object
	resp.Error = req.Arguments.Get(ctx, &argument)
	if resp.Error != nil {
		return
	}
	var diags diag.Diagnostics
	cover := values.DecodeObject[coverModel](ctx, argument, &diags)
	resp.Error = function.FuncErrorFromDiags(ctx, diags)
	if resp.Error != nil {
		return
	}
	resp.Error = resp.Result.Set(ctx, cover.end())
}

func (c coverModel) end() types.String {
	end := c.CoveredUntil
	if values.IsSet(c.UncoveredSince) && c.UncoveredUntil.IsUnknown() {
		end = c.UncoveredSince
	}
	if _, err := series.ParseTime(end.ValueString()); err != nil {
		return types.StringNull() // a mock gives random text
	}
	return end
}
