package series

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/values"
)

func (r *seriesResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	ctx, cancel := attribute.WithTimeout(ctx, state.Timeouts.Delete, attribute.CopyTimeout)
	defer cancel()
	summary := "Cannot delete the series " + state.Prefix.String()
	lock, ok := r.gate.BeginDelete(ctx, req, resp, state.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	if entries := refillKey.Get(ctx, req.Private); entries != nil {
		resp.Diagnostics.Append(r.checkRefill(ctx, *entries)...)
		if resp.Diagnostics.HasError() {
			return
		}
	}
	warnings, err := parallel.Map(ctx, state.members(), func(name string) (diag.Diagnostics, error) {
		warnings, err := r.deleteMember(ctx, lock, name)
		if cloudant.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("%q stays: %w", name, err)
		}
		return warnings, nil
	})
	for _, ofMember := range warnings {
		resp.Diagnostics.Append(ofMember...)
	}
	resp.Diagnostics.Append(lifecycle.Failure(summary, err))
}

// deleteMember deletes a member, unless another resource has adopted it or it came from a backup.
func (r *seriesResource) deleteMember(ctx context.Context, lock *lifecycle.Lock, name string) (diag.Diagnostics, error) {
	adoption, err := lock.FindAdoption(ctx, name)
	if err != nil {
		return nil, err
	}
	if adoption != nil {
		return diag.Diagnostics{adoption.Warning}, nil
	}

	restored, err := isRestored(ctx, r.client, name)
	if err != nil {
		return nil, err
	}
	if restored {
		warning := diagnose.Warning("A restored database was not deleted: "+name,
			"%q was restored from a backup, so it stays on the server. "+
				"To delete it, import it as a cloudant_database and destroy that.", name)
		return diag.Diagnostics{warning}, r.remover.Unfence(ctx, name)
	}

	outcome, err := r.remover.Destroy(ctx, lock, name)
	return lifecycle.WarnAfterDestroy(name, outcome), err
}

// isRestored reports whether a member that is about to be deleted came from a backup, and so must stay.
func isRestored(ctx context.Context, client *cloudant.Client, name string) (bool, error) {
	info, err := client.KnownDatabase(ctx, name)
	if err != nil {
		return false, err
	}
	restored, err := archive.IsRestored(ctx, client, name)
	if restored || err != nil {
		return restored, err
	}
	return false, copies.RequireMajority(ctx, client, info)
}
