package series

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/series"
)

// peak returns the planned peak_databases.
func (m *model) peak(ctx context.Context) types.Int64 {
	if !values.AllKnown(ctx, m.Ahead, m.Retain, m.Hold, m.OnExpiry) {
		return types.Int64Unknown()
	}
	peak, isBounded := m.schedule().Peak()
	if !isBounded {
		return types.Int64Null()
	}
	return types.Int64Value(int64(peak))
}

func (m *model) outlook(members int, now time.Time) *policy.Outlook {
	return &policy.Outlook{
		Prefix:   m.Prefix.ValueString(),
		Schedule: m.schedule(),
		Now:      now,
		Members:  members,
	}
}

// growth returns what a roll does to the account. It counts as deleted only what leaves the server.
func (m *model) growth(roll series.Roll, now time.Time) rules.Growth {
	entry := policy.TallyEntry{
		Key:     "series " + m.naming().String(),
		Creates: roll.Added(),
		Outlook: m.outlook(len(roll.Members), now),
	}
	if m.expiry() != series.Release {
		entry.Deletes = roll.Expire
	}
	return rules.Growth{TallyEntry: entry, At: path.Root("prefix"), Exempt: m.Exempt}
}

// firstGrowth is growth for a new series.
func (m *model) firstGrowth(roll series.Roll, now time.Time) rules.Growth {
	growth := m.growth(roll, now)
	growth.Outlook.IsNew = true
	return growth
}

// rollGrowth is growth for a series that exists.
func (m *model) rollGrowth(state *model, roll series.Roll, now time.Time) rules.Growth {
	growth := m.growth(roll, now)
	growth.WaivesFamily = true // the series was judged when it was new
	growth.IsRoll = !m.schedule().RaisesForecast(state.schedule(), state.members(), now)
	return growth
}

// unnamedGrowth is growth for a new series whose schedule is not all known. It counts the
// fewest members that the series can have, now and later.
func (m *model) unnamedGrowth(ctx context.Context, replaced []string, now time.Time) rules.Growth {
	entry := policy.TallyEntry{
		Unnamed: 1 + int(m.Ahead.ValueInt64()),
		Deletes: replaced,
	}
	if values.AllKnown(ctx, m.Period, m.Retain) {
		entry.Outlook = m.outlook(entry.Unnamed, now)
		entry.Outlook.Schedule.Period = series.Period(m.Period.ValueString())
		entry.Outlook.IsNew = true
	}
	return rules.Growth{TallyEntry: entry, At: path.Root("prefix"), Exempt: m.Exempt}
}

// admitDesigns counts the design documents and indexes towards per_user_database.
// The current member stands for all, so that a series counts once.
func (r *seriesResource) admitDesigns(ctx context.Context, plan *model, now time.Time) diag.Diagnostics {
	if !values.AllKnown(ctx, plan.DesignDocuments, plan.Indexes) {
		return nil
	}
	var diags diag.Diagnostics
	var signatures []string
	for _, content := range plan.designDocuments(ctx, &diags) {
		signatures = append(signatures, content.ToAPI(ctx, &diags).Signature())
	}
	for _, content := range plan.indexes(ctx, &diags) {
		signatures = append(signatures, content.Signature())
	}

	naming := plan.naming()
	current := naming.Name(naming.Period.Box(now))
	for _, signature := range signatures {
		if refusals := r.tally.AdmitDesign(current, signature, path.Root("prefix"), plan.Exempt); refusals.HasError() {
			return refusals
		}
	}
	return diags
}
