package series

import (
	"context"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/members"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/attribute"
	design "terraform-provider-cloudant/internal/provider/designdoc"
	"terraform-provider-cloudant/internal/provider/index"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/security"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/series"
)

var resourceAddress = address.Address{
	TypeName: "cloudant_database_series",
	Parts: []address.Part{
		{Attribute: "prefix", Check: attribute.NotEmpty},
		{Attribute: "period", Check: attribute.Parses(series.ParsePeriod)},
		{Attribute: "name_format", Optional: true}, // Read checks it against the period
	},
}

type model struct {
	namingModel
	windowModel
	noticeModel
	design.Checks

	// Which members there are.
	Ahead         types.Int64  `tfsdk:"ahead"`
	Start         types.String `tfsdk:"start"`
	Retain        types.Int64  `tfsdk:"retain"`
	Hold          types.Set    `tfsdk:"hold"`
	OnExpiry      types.String `tfsdk:"on_expiry"`
	ArchiveURL    types.String `tfsdk:"archive_url"`
	AdoptExisting types.Bool   `tfsdk:"adopt_existing"`
	RestoreFrom   types.Map    `tfsdk:"restore_from"`

	// What each of them is like.
	Partitioned     types.Bool   `tfsdk:"partitioned"`
	Shards          types.Int64  `tfsdk:"shards"`
	DesignDocuments types.Map    `tfsdk:"design_documents"`
	Indexes         types.Map    `tfsdk:"indexes"`
	Security        types.Object `tfsdk:"security"`
	AdoptContent    types.Bool   `tfsdk:"adopt_content"`
	UpdateScope     types.String `tfsdk:"update_scope"`
	Rollout         types.String `tfsdk:"rollout"`
	OutOfSync       types.Map    `tfsdk:"out_of_sync"`

	ForceDestroy     types.Bool     `tfsdk:"force_destroy"`
	ArchiveOnDestroy types.String   `tfsdk:"archive_on_destroy"`
	Exempt           types.Map      `tfsdk:"exempt"`
	Timeouts         timeouts.Value `tfsdk:"timeouts"`
}

func (m *model) object() lifecycle.Object {
	return lifecycle.Object{
		Address: resourceAddress,
		Lock:    lifecycle.SeriesLock(m.naming().String()),
		Subject: "series member",
		Contents: lifecycle.Contents{
			Databases:    m.members(),
			ForceDestroy: m.ForceDestroy.ValueBool(),
			ArchiveURL:   m.ArchiveOnDestroy.ValueString(),
			Held:         nameset.Among(m.members(), values.Strings(m.Hold)),
		},
		Designs: int64(len(m.DesignDocuments.Elements()) + len(m.Indexes.Elements())),
	}
}

// intentOf says what a roll does with the members.
func (m *model) intentOf(roll series.Roll) lifecycle.Intent {
	intent := lifecycle.Intent{
		Keeps:   roll.Keep,
		Creates: roll.Added(),
	}
	if m.expiry() != series.Release {
		intent.Destroys = roll.Expire
	}
	return intent
}

// members returns the known names in databases.
func (m *model) members() []string {
	return values.Strings(m.Databases)
}

// fromAPI takes over what the server has of the members. Those that are lost stay, for the plan to refuse.
func (m *model) fromAPI(report members.Report, lost []string) {
	drift := maps.Clone(report.Drift)
	for _, name := range lost {
		drift[name] = "it is gone from the server"
	}
	m.Databases = values.StringList(m.naming().Members(report.Present, lost))
	m.OutOfSync = values.StringMap(drift)
}

func (m *model) scheduleIsKnown(ctx context.Context) bool {
	return m.namingIsKnown(ctx) &&
		values.AllKnown(ctx, m.Ahead, m.Start, m.Retain, m.Hold, m.OnExpiry, m.AdoptExisting, m.RestoreFrom)
}

func (m *model) schedule() series.Schedule {
	start, _ := series.ParseTime(m.Start.ValueString()) // validated; unset leaves it zero
	return series.Schedule{
		Naming:        m.naming(),
		Ahead:         int(m.Ahead.ValueInt64()),
		Start:         start,
		Retain:        values.PointerIfSet(m.Retain, int(m.Retain.ValueInt64())),
		Hold:          values.Strings(m.Hold),
		OnExpiry:      m.expiry(),
		AdoptExisting: m.AdoptExisting.ValueBool(),
	}
}

// scheduleAfter is schedule with the members that a plan restores. The state may be nil.
func (m *model) scheduleAfter(state *model) series.Schedule {
	schedule := m.schedule()
	schedule.Restoring = m.restoredNames(state)
	return schedule
}

// coveredUntil is zero while the attribute is not known.
func (m *model) coveredUntil() time.Time {
	end, _ := series.ParseTime(m.CoveredUntil.ValueString()) // the provider wrote it
	return end
}

func (m *model) expiry() series.Expiry {
	return series.Expiry(m.OnExpiry.ValueString())
}

func (m *model) designDocuments(ctx context.Context, diags *diag.Diagnostics) map[string]design.Content {
	return values.ConvertMap(m.designModels(ctx, diags), func(document designModel) design.Content {
		return document.Content
	})
}

func (m *model) indexes(ctx context.Context, diags *diag.Diagnostics) map[string]index.Content {
	return values.DecodeObjects[index.Content](ctx, m.Indexes, diags)
}

// content returns what every member should hold.
func (m *model) content(ctx context.Context, diags *diag.Diagnostics) members.Content {
	toDocument := func(content design.Content) designdoc.Document {
		return content.ToAPI(ctx, diags)
	}
	content := members.Content{
		DesignDocuments: values.ConvertMap(m.designDocuments(ctx, diags), toDocument),
		Indexes:         m.mangoIndexes(ctx, diags),
	}
	if values.IsSet(m.Security) {
		access := values.DecodeObject[security.Content](ctx, m.Security, diags)
		content.Security = new(access.ToAPI(ctx, diags))
	}
	return content
}

// layout returns the settings that new members are created with.
func (m *model) layout() cloudant.Layout {
	return cloudant.Layout{
		Partitioned: m.Partitioned.ValueBool(),
		Shards:      m.Shards.ValueInt64(),
	}
}

func (m *model) isStaged() bool {
	return m.Rollout.ValueString() == design.StagedRollout
}

// spared returns those of the names that update_scope leaves alone.
func (m *model) spared(names []string, now time.Time) []string {
	if m.UpdateScope.ValueString() != scopeCurrentAndFuture {
		return nil
	}
	return m.naming().Past(names, now)
}
