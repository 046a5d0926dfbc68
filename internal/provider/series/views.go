package series

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/members"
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

// checkAbilities returns the faults of using what the server lacks. The client and the state may be nil.
func (m *model) checkAbilities(ctx context.Context, client *cloudant.Client, state *model) diag.Diagnostics {
	var diags diag.Diagnostics
	var applied members.Content
	if state != nil {
		applied = state.content(ctx, &diags)
	}
	documents := m.designDocuments(ctx, &diags)
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		diags.Append(documents[name].CheckAbilities(ctx, client, applied.DesignDocuments[name], designDocumentPath(name))...)
	}
	return diags
}
