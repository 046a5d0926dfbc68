package series

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/attribute"
	design "terraform-provider-cloudant/internal/provider/designdoc"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/rollout"
)

// designModel is one of design_documents.
type designModel struct {
	design.Content
	design.Checks
}

func designAttributes() attribute.Map {
	return attribute.Merge(design.ContentAttributes(), design.CheckAttributes(" It wins over the series' own."))
}

func (m *model) designModels(ctx context.Context, diags *diag.Diagnostics) map[string]designModel {
	return values.DecodeObjects[designModel](ctx, m.DesignDocuments, diags)
}

// rolloutChecks returns each design document's own, or else the series'.
func (m *model) rolloutChecks(ctx context.Context, diags *diag.Diagnostics) map[string]rollout.Checks {
	return values.ConvertMap(m.designModels(ctx, diags), func(document designModel) rollout.Checks {
		return document.Over(m.Checks)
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
