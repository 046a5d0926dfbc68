package database

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/private"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/values"
)

// refillKey tells the Delete of a replacement what the new database will be restored from.
// Only the plan of a new database sets it, and a create does not keep it.
const refillKey private.Key[refill] = "refill"

type refill struct {
	// URL is empty if the plan did not know it.
	URL string `json:"url"`
	// Partitioned is nil if the plan left it to the backup.
	Partitioned *bool `json:"partitioned,omitempty"`
}

func (m *model) refill() refill {
	next := refill{URL: m.RestoreFrom.ValueString()}
	if values.IsSet(m.Partitioned) {
		next.Partitioned = m.Partitioned.ValueBoolPointer()
	}
	return next
}

// isPartitioned returns the kind of database that a backup goes into.
func (next refill) isPartitioned(backup archive.Source) bool {
	if next.Partitioned != nil {
		return *next.Partitioned
	}
	return backup.Manifest != nil && backup.Manifest.Database.Partitioned
}

var restoreFromPath = path.Root("restore_from")

// openBackup checks what restore_from names, and takes from it what the plan left open.
// It returns nil if there is nothing to restore.
func (r *databaseResource) openBackup(ctx context.Context, plan *model) (*archive.Source, error) {
	if plan.RestoreFrom.IsNull() {
		return nil, nil
	}
	backup, err := r.readBackup(ctx, plan.refill())
	if err != nil {
		return nil, err
	}
	plan.Partitioned = types.BoolValue(plan.refill().isPartitioned(backup))
	return &backup, nil
}

// readBackup reads a backup from end to end, and checks that the new database will take it.
func (r *databaseResource) readBackup(ctx context.Context, next refill) (archive.Source, error) {
	backup, err := r.storage.OpenBackup(ctx, next.URL)
	if err != nil {
		return archive.Source{}, err
	}
	return backup, backup.CheckPartitioning(next.isPartitioned(backup))
}

// glanceAtRefill refuses the plan of a replacement whose backup is missing or in cold storage, or returns nil.
// A plan needs no keys to the store, so whatever else is wrong is left to checkRefill.
func (r *databaseResource) glanceAtRefill(ctx context.Context, next refill, replaced []string) diag.Diagnostic {
	if next.URL == "" {
		return r.refuseUnknownRefill(ctx, replaced)
	}
	store, location, err := r.storage.Open(next.URL)
	if err != nil {
		return nil
	}
	file, err := store.Open(ctx, location)
	if err == nil {
		_ = file.Close() // nothing was read
	}
	if !errors.Is(err, objectstore.ErrNotFound) && !errors.Is(err, objectstore.ErrColdStorage) {
		return nil
	}
	return diagnose.Invalid(restoreFromPath, err)
}

// checkRefill refuses to delete a database for a backup that cannot be restored, or returns nil.
func (r *databaseResource) checkRefill(ctx context.Context, next refill, name string) diag.Diagnostic {
	if next.URL == "" {
		return r.refuseUnknownRefill(ctx, []string{name})
	}
	if _, err := r.readBackup(ctx, next); err != nil {
		return diagnose.Invalid(restoreFromPath,
			fmt.Errorf("%q was not deleted, since its replacement could not be restored: %w", name, err))
	}
	return nil
}

func (r *databaseResource) refuseUnknownRefill(ctx context.Context, replaced []string) diag.Diagnostic {
	if r.client == nil {
		return nil
	}
	counts, err := copies.CountAll(ctx, r.client, replaced)
	if err != nil || len(counts) == 0 {
		return diagnose.Failure("Cannot check that there is no data to lose", err)
	}
	return diagnose.Invalid(restoreFromPath, fmt.Errorf(
		"it is not known at plan, so the backup cannot be checked before %s is deleted; "+
			"first apply what it depends on, and then replace the database",
		diagnose.DocumentCounts(counts)))
}

// warnOfCustomReduces names those that came with a backup. They must not stop its restore.
func (r *databaseResource) warnOfCustomReduces(ctx context.Context, plan *model) diag.Diagnostics {
	name := plan.Name.ValueString()
	designs, err := r.client.DesignDocuments(ctx, name)
	if err != nil {
		return diag.Diagnostics{diagnose.Warning("The restored design documents were not checked: "+name,
			"%q is restored, but its design documents could not be read: %s", name, err)}
	}
	var breaches []rules.Breach
	for _, design := range slices.Sorted(maps.Keys(designs)) {
		for _, problem := range designdoc.New(designs[design].Value).Check() {
			if problem.Rule == policy.CustomReduce {
				violation := problem.Violation()
				violation.Message = "The backup has brought " + designdoc.Describe(name, design) + ". " + violation.Message
				breaches = append(breaches, rules.Breach{Violation: violation, At: restoreFromPath})
			}
		}
	}
	return rules.Warn(plan.Exempt, rules.OwnedBy(name, breaches))
}
