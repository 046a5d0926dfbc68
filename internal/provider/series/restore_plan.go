package series

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/values"
)

func restorePath(member string) path.Path { return path.Root("restore_from").AtMapKey(member) }

// restores returns the entries of restore_from that are not applied yet. The state may be nil.
func (m *model) restores(state *model) map[string]string {
	entries := values.StringsByKey(m.RestoreFrom)
	if state != nil {
		applied := values.StringsByKey(state.RestoreFrom)
		maps.DeleteFunc(entries, func(member, url string) bool { return applied[member] == url })
	}
	return entries
}

func (m *model) restoredNames(state *model) []string {
	return slices.Sorted(maps.Keys(m.restores(state)))
}

// restoreStep is what an entry of restore_from asks for, given what the server has.
type restoreStep int

const (
	// fill creates the member, or finishes an earlier try.
	fill restoreStep = iota + 1
	// takeOver makes a database that was restored from that archive the series' own.
	takeOver
	// leaveAlone is for a member that exists, and is not empty.
	leaveAlone
)

// decideRestore fails for a database that is in the way.
func decideRestore(ctx context.Context, client *cloudant.Client, member, url string, members []string) (restoreStep, error) {
	info, err := client.Database(ctx, member)
	if err != nil {
		return fill, cloudant.IgnoreNotFound(err)
	}
	origin, err := archive.OriginOf(ctx, client, member)
	switch {
	case err != nil:
		return 0, err
	case origin.IsOf(url) && origin.IsFinished:
		return takeOver, nil
	case origin.IsOf(url):
		return fill, nil
	case origin != nil && !origin.IsFinished:
		return 0, fmt.Errorf("%q is half restored from another archive. Delete it to start afresh, "+
			"or finish with that one: %s", member, origin.URL)
	}

	// An apply may have been killed just after it created the database.
	count, err := copies.CountData(ctx, client, info)
	switch {
	case err != nil:
		return 0, err
	case count.Documents+info.Documents+info.DeletedDocuments == 0:
		return fill, nil
	case slices.Contains(members, member):
		return leaveAlone, nil
	case origin != nil:
		return 0, fmt.Errorf("%q exists, and was restored from another archive. "+
			"To make it a member as it is, give that one: %s", member, origin.URL)
	default:
		return 0, fmt.Errorf("%q exists and is not empty, and a restore never writes into other data. Take it out of "+
			"restore_from, restore the archive under another name with a cloudant_database, and replicate that into it", member)
	}
}

// planRestores refuses what an apply could not restore. members are those of the state, and replaced those that go first.
func (r *seriesResource) planRestores(ctx context.Context, entries map[string]string, members, replaced []string) diag.Diagnostics {
	found, _ := parallel.Map(ctx, slices.Sorted(maps.Keys(entries)), func(member string) (diag.Diagnostic, error) {
		url := entries[member]
		step := fill
		var err error
		if r.client != nil && !slices.Contains(replaced, member) {
			step, err = decideRestore(ctx, r.client, member, url, members)
		}
		if err == nil && step == fill {
			err = r.storage.CheckKey(ctx, url)
		}
		if step == leaveAlone {
			return diag.NewAttributeWarningDiagnostic(restorePath(member), "Nothing will be restored into a member that exists: "+member,
				"To look at that archive, restore it under another name with a cloudant_database."), nil
		}
		return diagnose.Invalid(restorePath(member), err), nil
	})

	var diags diag.Diagnostics
	diags.Append(found...)
	return diags
}
