package backup

import (
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/values"
)

var resourceAddress = address.Address{
	TypeName: "cloudant_backup",
	Parts:    []address.Part{{Attribute: "database"}},
}

var (
	archiveURLPath = path.Root("archive_url")
	keepDaysPath   = path.Root("keep_days")
)

type model struct {
	Database      types.String   `tfsdk:"database"`
	ArchiveURL    types.String   `tfsdk:"archive_url"`
	Triggers      types.Map      `tfsdk:"triggers"`
	Incremental   types.Bool     `tfsdk:"incremental"`
	FullEveryDays types.Int64    `tfsdk:"full_every_days"`
	KeepDays      types.Int64    `tfsdk:"keep_days"`
	Timeouts      timeouts.Value `tfsdk:"timeouts"`
	URL           types.String   `tfsdk:"url"`
	CreatedAt     types.String   `tfsdk:"created_at"`
}

// object shares the database's lock, so that one backup does not prune the chain that another extends.
func (m *model) object() lifecycle.Object {
	return lifecycle.Object{
		Address: resourceAddress,
		Lock:    lifecycle.DatabaseLock(m.Database.ValueString()),
		Uses:    []string{m.Database.ValueString()},
	}
}

// isDue reports whether a plan takes a backup, or may once its unknowns are known.
func (m *model) isDue(state *model) bool {
	if state == nil || !m.hasFolderOf(state) || m.Triggers.IsUnknown() {
		return true
	}
	return !maps.EqualFunc(m.Triggers.Elements(), state.Triggers.Elements(), attr.Value.Equal)
}

// canPutOff reports whether a plan has new values of triggers, which can wait for a later plan.
func (m *model) canPutOff(state *model) bool {
	return m != nil && state != nil &&
		values.IsSet(m.Triggers) && values.IsSet(state.Triggers) && !m.Triggers.Equal(state.Triggers)
}

// hasFolderOf reports whether a plan's backups go where the state's did, however the URL is spelt.
func (m *model) hasFolderOf(state *model) bool {
	planned, err := objectstore.ParseLocation(m.ArchiveURL.ValueString())
	applied, _ := objectstore.ParseLocation(state.ArchiveURL.ValueString()) // it was valid when it was applied
	return err == nil && planned == applied && m.Database.Equal(state.Database)
}

// keepDays returns the age from which both the applied and the new settings remove a backup, if there is one.
func (m *model) keepDays(state *model) (int64, bool) {
	if state == nil || !m.hasFolderOf(state) || !values.IsSet(m.KeepDays) || !values.IsSet(state.KeepDays) {
		return 0, false
	}
	return max(m.KeepDays.ValueInt64(), state.KeepDays.ValueInt64()), true
}

// keepsLess reports whether a plan lets later applies remove backups that the state would keep.
func (m *model) keepsLess(state *model) bool {
	if state == nil || !values.IsSet(m.KeepDays) {
		return false
	}
	return state.KeepDays.IsNull() || m.KeepDays.ValueInt64() < state.KeepDays.ValueInt64()
}

func (m *model) toOptions(state *model) archive.BackupOptions {
	options := archive.BackupOptions{
		Incremental:   m.Incremental.ValueBool(),
		FullEveryDays: m.FullEveryDays.ValueInt64(),
		Retention:     archive.Retention{KeepDays: m.KeepDays.ValueInt64()},
	}
	if state != nil {
		options.Previous, _ = objectstore.ParseLocation(state.URL.ValueString()) // the provider wrote it
	}
	return options
}

func (m *model) fromArchive(made archive.Archive) {
	m.URL = types.StringValue(made.At.String())
	m.CreatedAt = types.StringValue(made.CreatedAt.Format(time.RFC3339))
}

func (m *model) keepResult(state *model) {
	m.URL = state.URL
	m.CreatedAt = state.CreatedAt
}
