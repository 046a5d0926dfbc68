package backup

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/provider/values"
)

// backupModel is an entry of backups.
type backupModel struct {
	URL       string `tfsdk:"url"`
	Documents int64  `tfsdk:"document_count"`
	Bytes     int64  `tfsdk:"bytes"`
}

// departedModel is an entry of departed.
type departedModel struct {
	Database   string `tfsdk:"database"`
	URL        string `tfsdk:"url"`
	DepartedAt string `tfsdk:"departed_at"`
}

// isOfAccount reports whether the resource backs up by patterns.
func (m *model) isOfAccount() bool { return !m.Databases.IsNull() }

func (m *model) patterns() archive.Patterns {
	return archive.Patterns{
		Include: values.Strings(m.Databases),
		Exclude: values.Strings(m.ExcludeDatabases),
	}
}

// previous returns the backup that the state names for each database. The state may be nil.
func (m *model) previous(ctx context.Context, diags *diag.Diagnostics) map[string]objectstore.Location {
	if m == nil {
		return nil
	}
	urls := values.ConvertMap(m.backups(ctx, diags), func(backup backupModel) string { return backup.URL })
	if !m.isOfAccount() {
		urls = map[string]string{m.Database.ValueString(): m.URL.ValueString()}
	}
	return values.ConvertMap(urls, func(url string) objectstore.Location {
		at, _ := objectstore.ParseLocation(url) // the provider wrote it
		return at
	})
}

func (m *model) backups(ctx context.Context, diags *diag.Diagnostics) map[string]backupModel {
	var all map[string]backupModel
	if m != nil && values.IsSet(m.Backups) {
		diags.Append(m.Backups.ElementsAs(ctx, &all, false)...)
	}
	return all
}

// fromOutcomes takes over what a backup of the account did. Where that failed, what the state has stays.
func (m *model) fromOutcomes(ctx context.Context, outcomes []archive.Outcome, state *model, diags *diag.Diagnostics) {
	before := state.backups(ctx, diags)
	var departedBefore []departedModel
	if state != nil && values.IsSet(state.Departed) {
		diags.Append(state.Departed.ElementsAs(ctx, &departedBefore, false)...)
	}

	backups := map[string]backupModel{}
	departed := []departedModel{} // empty, and not null
	for _, outcome := range outcomes {
		last, hadOne := before[outcome.Name]
		switch {
		case outcome.IsGone:
		case outcome.Err == nil:
			backups[outcome.Name] = backupModel{
				URL:       outcome.Backup.At.String(),
				Documents: outcome.Documents,
				Bytes:     outcome.Backup.Bytes,
			}
		case hadOne:
			backups[outcome.Name] = last
		}
		departed = append(departed, departedOf(outcome, departedBefore)...)
	}

	m.Backups = values.Encode[types.Map](ctx, backupsAttribute().GetType(), backups, diags)
	m.Departed = values.Encode[types.List](ctx, departedAttribute().GetType(), departed, diags)
}

func departedOf(outcome archive.Outcome, before []departedModel) []departedModel {
	if outcome.Err != nil || outcome.PruneErr != nil && len(outcome.Pruning.Departed) == 0 {
		return slices.DeleteFunc(slices.Clone(before), func(entry departedModel) bool { return entry.Database != outcome.Name })
	}
	var entries []departedModel
	for _, last := range outcome.Pruning.Departed {
		entries = append(entries, departedModel{
			Database:   outcome.Name,
			URL:        last.At.String(),
			DepartedAt: last.FoundAt.UTC().Format(time.RFC3339),
		})
	}
	return entries
}
