package database

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/private"
)

// formerShardsKey holds the numbers of shards that this very database had before the server split them.
const formerShardsKey private.Key[[]int64] = "former_shards"

// recordReshard remembers the state's number of shards if a refresh found another.
func recordReshard(ctx context.Context, state private.State, before, after *model) diag.Diagnostics {
	if !before.CreationID.Equal(after.CreationID) {
		return formerShardsKey.Set(ctx, state, nil)
	}
	if before.Shards.Equal(after.Shards) {
		return nil
	}
	former := append(formerShards(ctx, state), before.Shards.ValueInt64())
	return formerShardsKey.Set(ctx, state, &former)
}

func formerShards(ctx context.Context, state private.State) []int64 {
	if former := formerShardsKey.Get(ctx, state); former != nil {
		return *former
	}
	return nil
}

// refuseUndoingReshard stops a replacement that only a split on the server calls for, or returns nil.
func refuseUndoingReshard(ctx context.Context, prior private.State, plan, state *model) diag.Diagnostic {
	isFormer := slices.Contains(formerShards(ctx, prior), plan.Shards.ValueInt64())
	if !isFormer || !plan.Name.Equal(state.Name) {
		return nil
	}
	return diagnose.Invalid(path.Root("shards"), fmt.Errorf(
		"the server has split the shards of %s, which now has %s and not %s. "+
			"Update the configuration to shards = %[2]s, or leave shards out; the data stays as it is. "+
			"To go back to %[3]s, move the data to a new database with a cloudant_migration",
		state.Name, state.Shards, plan.Shards))
}
