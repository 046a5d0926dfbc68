package provider

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/members"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/series"
)

const (
	scopeAll              = "all"
	scopeCurrentAndFuture = "current_and_future"
	defaultAhead          = 1
)

// seriesNaming is what names a series, in its resource and its data source.
type seriesNaming struct {
	Prefix     types.String `tfsdk:"prefix"`
	Period     types.String `tfsdk:"period"`
	NameFormat types.String `tfsdk:"name_format"`
}

// seriesWindow is what a series covers.
type seriesWindow struct {
	Current      types.String `tfsdk:"current"`
	Databases    types.List   `tfsdk:"databases"`
	CoveredUntil types.String `tfsdk:"covered_until"`
}

type seriesModel struct {
	seriesNaming
	seriesWindow
	Ahead           types.Int64    `tfsdk:"ahead"`
	Start           types.String   `tfsdk:"start"`
	Retain          types.Int64    `tfsdk:"retain"`
	Hold            types.Set      `tfsdk:"hold"`
	OnExpiry        types.String   `tfsdk:"on_expiry"`
	ArchiveURL      types.String   `tfsdk:"archive_url"`
	Partitioned     types.Bool     `tfsdk:"partitioned"`
	Shards          types.Int64    `tfsdk:"shards"`
	DesignDocuments types.Map      `tfsdk:"design_documents"`
	Indexes         types.Map      `tfsdk:"indexes"`
	Security        types.Object   `tfsdk:"security"`
	UpdateScope     types.String   `tfsdk:"update_scope"`
	Rollout         types.String   `tfsdk:"rollout"`
	AdoptExisting   types.Bool     `tfsdk:"adopt_existing"`
	ForceDestroy    types.Bool     `tfsdk:"force_destroy"`
	Exempt          types.Map      `tfsdk:"exempt"`
	Timeouts        timeouts.Value `tfsdk:"timeouts"`
	OutOfSync       types.Map      `tfsdk:"out_of_sync"`
}

// observation is what the last refresh or apply saw. A plan works from it and
// never from the clock, so that a saved plan means the same in any later period.
type observation struct {
	// Now and Clock are the starts of the current period, by the provider's now and by the real clock.
	Now    time.Time `json:"now"`
	Clock  time.Time `json:"clock"`
	Expire bool      `json:"expire"`
	// Applied is Now as of the last apply. Databases of that period and later are the series' own.
	Applied time.Time `json:"applied"`
	// Strangers are the databases that fit the naming and are not members.
	Strangers []string          `json:"strangers,omitempty"`
	Verified  map[string]string `json:"verified,omitempty"`
}

const observationKey privateKey[observation] = "observation"

func (r *run) observe(period series.Period) observation {
	now := period.Start(period.Box(r.now()))
	return observation{Now: now, Clock: period.Start(period.Box(time.Now())), Expire: r.expire, Applied: now}
}

func (n seriesNaming) isKnown(ctx context.Context) bool {
	return allKnown(ctx, n.Prefix, n.Period, n.NameFormat)
}

func (n seriesNaming) parse() (series.Naming, error) {
	return newNaming(n.Prefix.ValueString(), n.Period.ValueString(), n.NameFormat.ValueString())
}

// naming is parse for what has been validated.
func (n seriesNaming) naming() series.Naming {
	naming, _ := n.parse()
	return naming
}

func newNaming(prefix, periodName, format string) (series.Naming, error) {
	period, err := series.ParsePeriod(periodName)
	if err != nil {
		return series.Naming{}, err
	}
	naming, err := series.NewNaming(prefix, period, format)
	if err != nil {
		return naming, err
	}
	return naming, policy.ValidateDatabaseName(sampleName(naming))
}

// sampleName stands for every member where the verdict must not depend on the date.
func sampleName(naming series.Naming) string {
	return naming.Name(naming.Period.Box(time.Date(2026, time.January, 31, 0, 0, 0, 0, time.UTC)))
}

func windowOf(ctx context.Context, naming series.Naming, names []string, now time.Time) seriesWindow {
	return seriesWindow{
		Current:      types.StringValue(naming.Name(naming.Period.Box(now))),
		Databases:    stringList(ctx, append([]string{}, names...)),
		CoveredUntil: types.StringValue(naming.CoveredUntil(names, now).Format(time.RFC3339)),
	}
}

func unknownWindow() seriesWindow {
	return seriesWindow{types.StringUnknown(), types.ListUnknown(types.StringType), types.StringUnknown()}
}

func (m *seriesModel) scheduleIsKnown(ctx context.Context) bool {
	return m.isKnown(ctx) && allKnown(ctx, m.Ahead, m.Start, m.Retain, m.Hold, m.OnExpiry, m.AdoptExisting)
}

func (m *seriesModel) schedule() series.Schedule {
	start, _ := series.ParseTime(m.Start.ValueString()) // validated; unset leaves it zero
	return series.Schedule{
		Naming: m.naming(), Ahead: int(m.Ahead.ValueInt64()), Start: start, Retain: pointerTo(m.Retain, int(m.Retain.ValueInt64())),
		Hold: stringsOf(m.Hold), OnExpiry: series.Expiry(m.OnExpiry.ValueString()),
	}
}

func (m *seriesModel) content(ctx context.Context) members.Content {
	content := members.Content{
		DesignDocuments: mapValues(objectsOf[designContent](ctx, m.DesignDocuments), func(c designContent) designdoc.Document { return c.document(ctx) }),
		Indexes:         mapValues(objectsOf[indexContent](ctx, m.Indexes), indexContent.index),
	}
	if isSet(m.Security) {
		content.Security = new(objectOf[securityContent](ctx, m.Security).security(ctx))
	}
	return content
}

// spared returns those of the names that update_scope leaves alone.
func (m *seriesModel) spared(names []string, now time.Time) []string {
	if m.UpdateScope.ValueString() != scopeCurrentAndFuture {
		return nil
	}
	naming := m.naming()
	return naming.Between(names, 0, naming.Period.Box(now)-1)
}

func (m *seriesModel) layout() cloudant.Layout {
	return cloudant.Layout{Partitioned: m.Partitioned.ValueBool(), Shards: m.Shards.ValueInt64()}
}

func (m *seriesModel) asPredecessor() *predecessor {
	if m == nil {
		return nil
	}
	return &predecessor{stringsOf(m.Databases), m.ForceDestroy.ValueBool()}
}

// eachDesignDocument visits the design documents in the order of their names.
func (m *seriesModel) eachDesignDocument(ctx context.Context, visit func(name string, at path.Path, content designContent)) {
	contents := objectsOf[designContent](ctx, m.DesignDocuments)
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		visit(name, path.Root("design_documents").AtMapKey(name), contents[name])
	}
}

func (m *seriesModel) breaches(ctx context.Context) []breach {
	if m == nil {
		return nil
	}
	var breaches []breach
	if naming, err := m.parse(); err == nil && m.isKnown(ctx) {
		breaches = breachesOf(path.Root("prefix"), "", policy.CheckDatabaseName(sampleName(naming)))
	}
	m.eachDesignDocument(ctx, func(_ string, at path.Path, content designContent) {
		breaches = append(breaches, content.ruleBreaches(ctx, at)...)
	})
	return breaches
}

func (m *seriesModel) growth(added []string) growth {
	return growth{Change: policy.Change{Key: "series " + m.naming().String(), Creates: added}, at: path.Root("prefix"), exempt: m.Exempt}
}

// rollGrowth counts as deleted only what leaves the server. A series that exists is no new member of a family.
func (m *seriesModel) rollGrowth(added, expiring []string) growth {
	g := m.growth(added)
	g.WaivesFamily = true
	if m.schedule().OnExpiry != series.Release {
		g.Deletes = expiring
	}
	return g
}

func inSync() types.Map { return types.MapValueMust(types.StringType, nil) }
