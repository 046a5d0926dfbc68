package series

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/removal"
	"terraform-provider-cloudant/internal/series"
)

// departure is how one member left its series.
type departure struct {
	hasLeft bool
	// restored is set for a database that came from a backup, which always stays on the server.
	restored bool
	outcome  removal.Outcome
}

// probeFolders tries the folders for archives that a plan brings.
func (r *seriesResource) probeFolders(ctx context.Context, plan, state *model) diag.Diagnostics {
	diags := r.storage.Probe(ctx, "archive_url", plan.ArchiveURL, state.ArchiveURL)
	diags.Append(r.storage.Probe(ctx, "archive_on_destroy", plan.ArchiveOnDestroy, state.ArchiveOnDestroy)...)
	return diags
}

// expire takes the old members out of the series. One that fails stays a member.
func (r *roller) expire(ctx context.Context) {
	departures, err := parallel.Map(ctx, r.roll.Expire, func(name string) (departure, error) {
		left, err := r.expireMember(ctx, name)
		if err != nil {
			return departure{}, fmt.Errorf("%q is still a member, and the next apply tries again: %w", name, err)
		}
		left.hasLeft = true
		return left, nil
	})
	if err != nil {
		r.fail("expire a member of", err)
	}

	for i, left := range departures {
		if !left.hasLeft {
			continue
		}
		name := r.roll.Expire[i]
		r.members = nameset.Without(r.members, []string{name})
		r.diags.Append(lifecycle.WarnOfWeakerChecks(name, left.outcome)...)
		if left.restored && r.plan.expiry() != series.Release {
			r.diags.Append(diagnose.Warning("A restored database was not expired: "+name,
				"%q was restored from a backup, so it left the series and stays on the server.", name))
		}
	}
}

// expireMember does with a member what on_expiry says. One that stays on
// the server loses any fence, which a killed run may have left.
func (r *roller) expireMember(ctx context.Context, name string) (departure, error) {
	restored, err := isRestored(ctx, r.client, name)
	switch {
	case err != nil:
		return departure{}, cloudant.IgnoreNotFound(err)
	case restored, r.plan.expiry() == series.Release:
		return departure{restored: restored}, r.remover.Unfence(ctx, name)
	case r.plan.expiry() == series.Delete:
		return departure{}, r.remover.Delete(ctx, r.lock.Target(name))
	}

	archiver, err := r.storage.Archiver(r.plan.ArchiveURL.ValueString(), func(message string) {
		tflog.Info(ctx, message)
	})
	if err != nil {
		return departure{}, errors.Join(err, r.remover.Unfence(ctx, name))
	}
	outcome, err := r.remover.ArchiveAndDelete(ctx, r.lock.Target(name), archiver, archive.Expiry)
	return departure{outcome: outcome}, err
}
