package lifecycle

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/provider/diagnose"
)

// Contents is the databases that are deleted with a resource. It is kept in private state.
type Contents struct {
	Databases []string `json:"databases,omitempty"`
	// ForceDestroy is the applied force_destroy, never the planned one.
	ForceDestroy bool `json:"force_destroy,omitempty"`
	// ArchiveURL is the applied archive_on_destroy.
	ArchiveURL string `json:"archive_url,omitempty"`
	// Held are those of the databases that the applied hold of a series names.
	Held []string `json:"held,omitempty"`
}

// guard refuses to destroy databases that hold data, or returns nil. It looks at every copy, afresh.
func (g *Gate) guard(ctx context.Context, contents Contents) diag.Diagnostic {
	if len(contents.Held) > 0 {
		return holdRefusal(contents.Held)
	}
	isPermitted := contents.ForceDestroy || contents.ArchiveURL != ""
	if len(contents.Databases) == 0 || isPermitted || g.client == nil {
		return nil
	}
	counts, err := copies.CountAll(ctx, g.client, contents.Databases)
	if err != nil {
		return diagnose.Failure("Cannot check that there is no data to lose", err)
	}
	if len(counts) == 0 {
		return nil
	}
	return dataRefusal(counts)
}

// announceArchive tells a plan where the data that it destroys will go, or returns nil.
func (g *Gate) announceArchive(ctx context.Context, c call, contents Contents) diag.Diagnostic {
	if contents.ArchiveURL == "" || g.client == nil {
		return nil
	}
	counts, err := copies.CountAll(ctx, g.client, contents.Databases)
	owner := priorOwner(ctx, c)
	maps.DeleteFunc(counts, func(name string, _ int64) bool {
		return g.isSpared(ctx, stake{database: name, verb: destroys, object: c.object, owner: owner})
	})
	if err != nil || len(counts) == 0 {
		return diagnose.Failure("Cannot count the documents that would be archived", err)
	}
	return diagnose.Warning("Data will be archived and deleted: "+diagnose.List(slices.Sorted(maps.Keys(counts))),
		"Apply will stop writes to %s, archive to %s, and then delete.",
		diagnose.DocumentCounts(counts), contents.ArchiveURL)
}

func holdRefusal(held []string) diag.Diagnostic {
	return diag.NewErrorDiagnostic("Refusing to destroy a held member", fmt.Sprintf(
		"Destroying or replacing this series would delete %s, which its hold names. "+
			"To keep that on the server, stop managing the series with a removed block that has destroy = false. "+
			"To delete it, first lift the hold, and apply that alone:\n\n  hold = []", diagnose.List(held)))
}

func dataRefusal(counts map[string]int64) diag.Diagnostic {
	return diag.NewErrorDiagnostic("Refusing to destroy data", fmt.Sprintf(
		"Destroying or replacing this resource would delete %s.\n\n"+
			"To delete the data, first set archive_on_destroy, which keeps an archive, "+
			"or force_destroy = true, which does not, and apply that alone. "+
			"To keep it, undo the change, or stop managing the resource "+
			"with a removed block that has destroy = false. "+
			"To keep it under another name, or with other partitioned or shards, "+
			"add the new database beside this one, and move the data with a cloudant_migration.",
		diagnose.DocumentCounts(counts)))
}
