package backup

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/values"
)

var resourceAddress = address.Address{
	TypeName: "cloudant_backup",
	Parts:    []address.Part{{Attribute: "database"}},
}

var (
	archiveURLPath       = path.Root("archive_url")
	keepDaysPath         = path.Root("keep_days")
	keepDepartedDaysPath = path.Root("keep_departed_days")
	databasePath         = path.Root("database")
	databasesPath        = path.Root("databases")
	excludeDatabasesPath = path.Root("exclude_databases")
)

type model struct {
	Database         types.String   `tfsdk:"database"`
	Databases        types.Set      `tfsdk:"databases"`
	ExcludeDatabases types.Set      `tfsdk:"exclude_databases"`
	ArchiveURL       types.String   `tfsdk:"archive_url"`
	Triggers         types.Map      `tfsdk:"triggers"`
	Incremental      types.Bool     `tfsdk:"incremental"`
	FullEveryDays    types.Int64    `tfsdk:"full_every_days"`
	KeepDays         types.Int64    `tfsdk:"keep_days"`
	KeepDepartedDays types.Int64    `tfsdk:"keep_departed_days"`
	Timeouts         timeouts.Value `tfsdk:"timeouts"`
	URL              types.String   `tfsdk:"url"`
	CreatedAt        types.String   `tfsdk:"created_at"`
	Backups          types.Map      `tfsdk:"backups"`
	Departed         types.List     `tfsdk:"departed"`
}

// object shares the database's lock, so that one backup does not prune the chain that another extends.
func (m *model) object() lifecycle.Object {
	if m.isOfAccount() { // it takes each database's lock in turn
		return lifecycle.Object{Address: resourceAddress, Lock: lifecycle.AccountBackupLock()}
	}
	return lifecycle.Object{
		Address: resourceAddress,
		Lock:    lifecycle.DatabaseLock(m.Database.ValueString()),
		Uses:    []string{m.Database.ValueString()},
	}
}

// subject names what is backed up, for a message.
func (m *model) subject() string {
	if m.isOfAccount() {
		return diagnose.List(m.patterns().Include)
	}
	return m.Database.ValueString()
}

// checkChoice refuses a resource that does not say in one way what it backs up, or returns nil.
func (m *model) checkChoice() diag.Diagnostic {
	switch {
	case values.IsSet(m.Database) && values.IsSet(m.Databases):
		return diagnose.Invalid(databasesPath,
			errors.New("a backup takes database or databases, not both; add that name to databases, and remove database"))
	case m.Database.IsNull() && m.Databases.IsNull():
		return diagnose.Invalid(databasesPath,
			errors.New(`say what to back up: databases = ["*"] for the whole account, or database for just one`))
	case m.Databases.IsNull() && values.IsSet(m.ExcludeDatabases):
		return diagnose.Invalid(excludeDatabasesPath, errNeedsDatabases)
	case m.Databases.IsNull() && values.IsSet(m.KeepDepartedDays):
		return diagnose.Invalid(keepDepartedDaysPath, errNeedsDatabases)
	default:
		return nil
	}
}

var errNeedsDatabases = errors.New("it goes only with databases; write databases = [...] in place of database, or remove it")

// isDue reports whether a plan takes a backup, or may once its unknowns are known.
func (m *model) isDue(state *model) bool {
	if state == nil || !m.hasFolderOf(state) || m.Triggers.IsUnknown() {
		return true
	}
	if m.isOfAccount() && (!m.Databases.Equal(state.Databases) || !m.ExcludeDatabases.Equal(state.ExcludeDatabases)) {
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

// keeping returns the ages from which both the applied and the new settings remove a backup.
func (m *model) keeping(state *model) archive.Keeping {
	if state == nil || !m.hasFolderOf(state) {
		return archive.Keeping{}
	}
	return archive.Keeping{
		Days:         longer(m.KeepDays, state.KeepDays),
		DepartedDays: longer(m.KeepDepartedDays, state.KeepDepartedDays),
	}
}

// longer returns the greater of two numbers of days, or 0 if either keeps for good.
func longer(planned, applied types.Int64) int64 {
	if !values.IsSet(planned) || !values.IsSet(applied) {
		return 0
	}
	return max(planned.ValueInt64(), applied.ValueInt64())
}

// keepsLess reports whether a plan lets later applies remove backups that the state would keep.
func (m *model) keepsLess(state *model) bool {
	return state != nil && isShorter(m.KeepDays, state.KeepDays)
}

// keepsDepartedLess is keepsLess for the backups of databases that are gone.
func (m *model) keepsDepartedLess(state *model) bool {
	return state != nil && isShorter(m.KeepDepartedDays, state.KeepDepartedDays)
}

func isShorter(planned, applied types.Int64) bool {
	return values.IsSet(planned) && (applied.IsNull() || planned.ValueInt64() < applied.ValueInt64())
}

func (m *model) toOptions(self taker) archive.BackupOptions {
	return archive.BackupOptions{
		Incremental:   m.Incremental.ValueBool(),
		FullEveryDays: m.FullEveryDays.ValueInt64(),
		Retention: archive.Retention{
			Taker:            self.ID,
			KeepDays:         m.KeepDays.ValueInt64(),
			KeepDepartedDays: m.KeepDepartedDays.ValueInt64(),
		},
	}
}

func (m *model) fromArchive(made archive.Archive) {
	m.URL = types.StringValue(made.At.String())
	m.CreatedAt = types.StringValue(made.CreatedAt.Format(time.RFC3339))
}

// clearUnusedResults makes null the results of the other way to choose databases.
func (m *model) clearUnusedResults(ctx context.Context) {
	if m.Database.IsNull() {
		m.URL = types.StringNull()
	}
	if m.Databases.IsNull() {
		m.Backups = types.MapNull(m.Backups.ElementType(ctx))
		m.Departed = types.ListNull(m.Departed.ElementType(ctx))
	}
}

func (m *model) keepResult(state *model) {
	m.URL = state.URL
	m.CreatedAt = state.CreatedAt
	m.Backups = state.Backups
	m.Departed = state.Departed
}
