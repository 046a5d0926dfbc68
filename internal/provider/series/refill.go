package series

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/private"
	"terraform-provider-cloudant/internal/provider/values"
)

// refillKey tells the Delete of a replacement which archives the new series will be restored from, by member.
// Only the plan of a new series sets it, and a create does not keep it.
const refillKey private.Key[map[string]string] = "refill"

// refuseUnknownRefill refuses a replacement whose archives cannot be checked before the old series goes, or returns nil.
func refuseUnknownRefill(ctx context.Context, plan *model, replaced []string) diag.Diagnostic {
	if len(replaced) == 0 || values.AllKnown(ctx, plan.RestoreFrom) {
		return nil
	}
	return diagnose.Invalid(path.Root("restore_from"), errors.New(
		"it is not known at plan, so its archives cannot be checked before the members are deleted; "+
			"first apply what it depends on, and then replace the series"))
}

// checkRefill refuses to delete a series for archives that its replacement could not restore.
func (r *seriesResource) checkRefill(ctx context.Context, entries map[string]string) diag.Diagnostics {
	var diags diag.Diagnostics
	for _, member := range slices.Sorted(maps.Keys(entries)) {
		if _, err := r.storage.OpenBackup(ctx, entries[member]); err != nil {
			diags.Append(diagnose.Invalid(restorePath(member),
				fmt.Errorf("the series was not deleted, since its replacement could not be restored: %w", err)))
		}
	}
	return diags
}
