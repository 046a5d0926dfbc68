package series

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/mango"
	"terraform-provider-cloudant/internal/provider/index"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/values"
)

// mangoIndexes returns the indexes that every member should have.
func (m *model) mangoIndexes(ctx context.Context, diags *diag.Diagnostics) map[string]mango.Index {
	return values.ConvertMap(m.indexes(ctx, diags), func(content index.Content) mango.Index {
		return content.ToAPIUnder(m.Exempt)
	})
}

// checkIndexes returns the faults of the indexes.
func (m *model) checkIndexes(ctx context.Context) diag.Diagnostics {
	var diags diag.Diagnostics
	indexes := m.indexes(ctx, &diags)
	for _, name := range slices.Sorted(maps.Keys(indexes)) {
		content := indexes[name]
		diags.Append(content.Check(ctx, indexPath(name))...)
		diags.Append(content.CheckInSeries(indexPath(name), name))
		diags.Append(content.WarnOfEmptyAnswers(indexPath(name), name)...)
	}
	return diags
}

// indexBreaches returns the queries that their indexes cannot answer in the members that are yet to be made.
func (m *model) indexBreaches(ctx context.Context, diags *diag.Diagnostics) []rules.Breach {
	partitioned := values.PointerIfSet(m.Partitioned, m.Partitioned.ValueBool())
	indexes := m.indexes(ctx, diags)
	var breaches []rules.Breach
	for _, name := range slices.Sorted(maps.Keys(indexes)) {
		at := mango.Address{DesignDocument: name, Name: name}
		breaches = append(breaches, indexes[name].Breaches(indexPath(name), at, partitioned)...)
	}
	return breaches
}

// warnOfUnserved names the queries of the indexes that a plan removes.
func warnOfUnserved(ctx context.Context, plan, state *model) diag.Diagnostics {
	if plan.Indexes.IsUnknown() || plan.Indexes.Equal(state.Indexes) {
		return nil
	}
	var diags diag.Diagnostics
	indexes := state.indexes(ctx, &diags)
	for _, name := range slices.Sorted(maps.Keys(indexes)) {
		if plan.Indexes.Elements()[name] == nil {
			diags.Append(indexes[name].WarnOfRemoval(fmt.Sprintf("index %q of the series %s", name, plan.Prefix)))
		}
	}
	return diags
}
