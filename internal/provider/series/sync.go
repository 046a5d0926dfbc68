package series

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/members"
	"terraform-provider-cloudant/internal/nameset"
)

// newUpdate returns the update that gives members the plan's layout and content.
func (r *seriesResource) newUpdate(ctx context.Context, plan *model, diags *diag.Diagnostics) members.Update {
	return members.Update{
		Series: members.Series{Client: r.client, Content: plan.content(ctx, diags)},
		Layout: plan.layout(),
		Staged: plan.isStaged(),
		Checks: plan.rolloutChecks(ctx, diags),
	}
}

// roster lists the members that an apply leaves a series with.
type roster struct {
	all []string
	// made and adopted are those that joined in this apply.
	made    []string
	adopted []string
	// spared are those that update_scope leaves alone.
	spared []string
}

// syncMembers gives the members their content, and returns their new stamps.
// A past member that has just joined is spared only if it has documents to reindex.
func syncMembers(ctx context.Context, update members.Update, names roster) (map[string]string, error) {
	past := nameset.Without(names.spared, names.made)
	counts, err := copies.CountAll(ctx, update.Client, nameset.Among(past, names.adopted))
	if err != nil {
		return nil, err
	}
	spared := slices.AppendSeq(nameset.Without(past, names.adopted), maps.Keys(counts))
	update.Spared = nameset.Of(spared)
	return update.Sync(ctx, names.all, names.made)
}
