package series

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/members"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/notice"
	"terraform-provider-cloudant/internal/provider/private"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/series"
)

// noticeModel is what a series tells the reader of a plan.
type noticeModel struct {
	Expiring         types.List   `tfsdk:"expiring"`
	ExpiringNext     types.List   `tfsdk:"expiring_next"`
	UncoveredSince   types.String `tfsdk:"uncovered_since"`
	UncoveredUntil   types.String `tfsdk:"uncovered_until"`
	Building         types.Map    `tfsdk:"building"`
	PeakDatabases    types.Int64  `tfsdk:"peak_databases"`
	StrftimePattern  types.String `tfsdk:"strftime_pattern"`
	ProviderSettings types.Object `tfsdk:"provider_settings"`
}

func noticeAttributes() attribute.Map {
	return attribute.Map{
		"expiring": schema.ListAttribute{
			MarkdownDescription: "The members that this plan's apply archives, deletes or releases, as `on_expiry` says. " +
				notice.Lingers,
			ElementType: types.StringType,
			Computed:    true,
		},
		"expiring_next": schema.ListAttribute{
			MarkdownDescription: "The members that are due under this plan's settings, and that a later apply will expire: " +
				"after a lower `retain`, say, or while the provider has `expire = false`.",
			ElementType: types.StringType,
			Computed:    true,
		},
		"uncovered_since": schema.StringAttribute{
			MarkdownDescription: "In the plan of a series that has run out, the RFC 3339 time since when " +
				"there has been no database to write to. Otherwise it is null. " + notice.Lingers,
			Computed: true,
		},
		"uncovered_until": schema.StringAttribute{
			MarkdownDescription: "When an apply ended that gap. It is not known in the plan of that apply.",
			Computed:            true,
		},
		"peak_databases": schema.Int64Attribute{
			MarkdownDescription: "The most databases that the series keeps: `retain`, the current one, `ahead` and `hold`. " +
				"It is null with no `retain` or with `release`, and [`database_limit`](../guides/rules.md#database_limit) " +
				"then counts five years of growth.",
			Computed: true,
		},
		"strftime_pattern": schema.StringAttribute{
			MarkdownDescription: strftimeDescription,
			Computed:            true,
		},
		notice.BuildingName: notice.BuildingAttribute(),
		notice.SettingsName: notice.SettingsAttribute(),
	}
}

func (n noticeModel) notices() notice.Values {
	return notice.Values{
		"expiring":          n.Expiring,
		"expiring_next":     n.ExpiringNext,
		"uncovered_since":   n.UncoveredSince,
		"uncovered_until":   n.UncoveredUntil,
		"peak_databases":    n.PeakDatabases,
		"strftime_pattern":  n.StrftimePattern,
		notice.BuildingName: n.Building,
		notice.SettingsName: n.ProviderSettings,
	}
}

// quietNotices returns those of a series to which nothing is about to happen.
func (m *model) quietNotices(ctx context.Context, providerSettings types.Object) noticeModel {
	return noticeModel{
		Expiring:         values.StringList(nil),
		ExpiringNext:     values.StringList(nil),
		UncoveredSince:   types.StringNull(),
		UncoveredUntil:   types.StringNull(),
		Building:         notice.NoBuilding(),
		PeakDatabases:    m.peak(ctx),
		StrftimePattern:  m.strftimePattern(ctx),
		ProviderSettings: providerSettings,
	}
}

// refreshNotices updates those that say how a series stands. Those of its last apply stay.
func (r *seriesResource) refreshNotices(ctx context.Context, state *model, seen series.Observation) {
	state.Expiring = values.OrElse(state.Expiring, values.StringList(nil))
	state.ExpiringNext = r.expiringLater(ctx, state, seen)
	state.PeakDatabases = state.peak(ctx)
	state.StrftimePattern = state.strftimePattern(ctx)
	state.ProviderSettings = notice.RefreshedSettings(ctx, r.providerSettings, state.ProviderSettings)
}

// expiringLater returns those of a model's members that its settings make due. own are those that a plan takes over.
func (r *seriesResource) expiringLater(ctx context.Context, m *model, seen series.Observation, own ...string) types.List {
	return r.withoutRestored(ctx, m.schedule().Due(m.members(), seen.Now, seen.Clock), own...)
}

// withoutRestored leaves out the members that were restored on their own, since no expiry touches those.
func (r *seriesResource) withoutRestored(ctx context.Context, due []string, own ...string) types.List {
	if r.client == nil && len(due) > 0 {
		return types.ListUnknown(types.StringType)
	}
	// A member in doubt is listed. Apply looks again before it deletes.
	restored, _ := parallel.Map(ctx, nameset.Without(due, own), func(name string) (string, error) {
		if isRestored, _ := archive.IsRestored(ctx, r.client, name); isRestored {
			return name, nil
		}
		return "", nil
	})
	return values.StringList(nameset.Without(due, restored))
}

// mayAdoptDue reports whether a new series may take over or restore databases that are past its retain.
func (m *model) mayAdoptDue() bool {
	adopts := m.AdoptExisting.ValueBool() || m.AdoptExisting.IsUnknown()
	restores := len(m.RestoreFrom.Elements()) > 0 || m.RestoreFrom.IsUnknown()
	return !m.Retain.IsNull() && (adopts || restores)
}

// planGap shows since when a series that has run out has had no database.
func (m *model) planGap(state *model, seen series.Observation) {
	if since, hasRunOut := state.naming().UncoveredSince(state.members(), seen); hasRunOut {
		m.UncoveredSince = types.StringValue(since.Format(time.RFC3339))
		m.UncoveredUntil = types.StringUnknown()
	}
}

// endGap fills in the end of a planned gap.
func (m *model) endGap(now time.Time) {
	if m.UncoveredUntil.IsUnknown() {
		m.UncoveredUntil = types.StringValue(now.UTC().Format(time.RFC3339))
	}
}

// building returns what a plan builds in the members that it keeps.
func (m *model) building(
	ctx context.Context, state *model, prior private.State, seen observation, diags *diag.Diagnostics,
) types.Map {
	if !values.AllKnown(ctx, m.DesignDocuments, m.Indexes, m.Databases, m.UpdateScope, m.Partitioned) {
		return notice.UnknownBuilding()
	}
	isSame := m.DesignDocuments.Equal(state.DesignDocuments) && m.Indexes.Equal(state.Indexes)
	if isSame && m.UpdateScope.Equal(state.UpdateScope) && len(seen.Unbuilt) == 0 {
		return notice.NoBuilding()
	}

	content := m.content(ctx, diags)
	partitioned := m.Partitioned.ValueBool()
	all := content.BuiltAfter(members.Content{}, partitioned)
	changed := content.BuiltAfter(state.content(ctx, diags), partitioned)
	kept := nameset.Among(state.members(), m.members())
	wasSpared := nameset.Of(state.spared(kept, seen.Now))
	documents := lifecycle.DocumentsSeen(ctx, prior)

	building := notice.Building{}
	for _, member := range nameset.Without(kept, m.spared(kept, seen.Now)) {
		labels := nameset.Among(all, slices.Concat(changed, seen.Unbuilt[member]))
		if wasSpared[member] {
			labels = all // no refresh has looked at what it has
		}
		building.Add(labels, documents[member])
	}
	return building.Value()
}
