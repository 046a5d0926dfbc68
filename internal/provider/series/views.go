package series

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/attribute"
	design "terraform-provider-cloudant/internal/provider/designdoc"
	"terraform-provider-cloudant/internal/provider/values"
)

// designModel is one of design_documents.
type designModel struct {
	design.Content
	MinRowRatio types.Float64 `tfsdk:"min_row_ratio"`
}

func designAttributes() attribute.Map {
	return attribute.Merge(design.ContentAttributes(), attribute.Map{
		"min_row_ratio": design.MinRowRatioAttribute(" It wins over the series' own."),
	})
}

func (m *model) designModels(ctx context.Context, diags *diag.Diagnostics) map[string]designModel {
	return values.DecodeObjects[designModel](ctx, m.DesignDocuments, diags)
}

// minRowRatios returns each design document's own, or else the series'.
func (m *model) minRowRatios(ctx context.Context, diags *diag.Diagnostics) map[string]*float64 {
	return values.ConvertMap(m.designModels(ctx, diags), func(document designModel) *float64 {
		return values.OrElse(document.MinRowRatio, m.MinRowRatio).ValueFloat64Pointer()
	})
}

// checkMinRowRatios refuses those that nothing would enforce.
func (m *model) checkMinRowRatios(ctx context.Context) diag.Diagnostics {
	var diags diag.Diagnostics
	diags.Append(design.CheckMinRowRatio(path.Root("min_row_ratio"), m.MinRowRatio, m.Rollout))
	documents := m.designModels(ctx, &diags)
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		at := designDocumentPath(name).AtName("min_row_ratio")
		diags.Append(design.CheckMinRowRatio(at, documents[name].MinRowRatio, m.Rollout))
	}
	return diags
}

// checkReducers returns the faults of the built-in reducers that the server lacks. The client may be nil.
func (m *model) checkReducers(ctx context.Context, client *cloudant.Client) diag.Diagnostics {
	var diags diag.Diagnostics
	documents := m.designDocuments(ctx, &diags)
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		diags.Append(documents[name].CheckReducers(ctx, client, designDocumentPath(name))...)
	}
	return diags
}
