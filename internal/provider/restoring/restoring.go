// Package restoring fills a database from a backup, for the resources that have a restore_from.
package restoring

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/diagnose"
)

// Fill restores a backup, and warns of the design documents that the server would not take.
func Fill(
	ctx context.Context, client *cloudant.Client, name string, backup archive.Source, owner archive.Owner, diags *diag.Diagnostics,
) (archive.Restored, error) {
	restored, err := backup.Restore(ctx, client, name, owner)
	if refused, ok := errors.AsType[*cloudant.RefusedError](err); ok && refused.IsLasting() {
		return restored, fmt.Errorf("the restore cannot go on, since %w.\n\n"+
			"Applying again will not help by itself. If a limit of the server is the cause, raise it, and the next "+
			"apply resumes. Otherwise delete the unfinished %q, and restore a copy of the file in which "+
			"that document is corrected or left out", err, name)
	}
	if err != nil {
		return restored, fmt.Errorf("the restore stopped, and the next apply resumes it: %w", err)
	}
	diags.Append(leftOutWarning(name, restored.LeftOut))
	return restored, nil
}

func leftOutWarning(name string, leftOut []*cloudant.RefusedError) diag.Diagnostic {
	if len(leftOut) == 0 {
		return nil
	}
	var lines []string
	for _, refused := range leftOut {
		lines = append(lines, refused.ID+", with "+refused.Why())
	}
	return diagnose.Warning("Design documents were left out of the restore: "+name,
		"%q has all of the backup's data, but the server refused:\n\n%s\n\n"+
			"They are still in the backup. Correct those that you need, and declare them with cloudant_design_document.",
		name, strings.Join(lines, "\n"))
}

// ShardsWarning returns nil if a database has as many shards as the one that its backup was taken of.
func ShardsWarning(backup archive.Source, info cloudant.Database) diag.Diagnostic {
	if backup.Shards() == 0 || backup.Shards() == info.Cluster.Shards {
		return nil
	}
	return diagnose.Warning("A restored database has another number of shards: "+info.Name,
		"The backup is of a database with %s, and %q has %d: this server chooses the number, or had the database already. "+
			"No document is affected.", diagnose.Count(backup.Shards(), "shard"), info.Name, info.Cluster.Shards)
}
