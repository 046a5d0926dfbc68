package series

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"

	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/listing"
	"terraform-provider-cloudant/internal/series"
)

// NewList returns the list of cloudant_database_series.
func NewList() list.ListResource {
	return listing.New(listing.Kind[model]{
		Address: resourceAddress,
		Description: "Finds databases whose names differ only in a date, and proposes a series for them: " +
			"its `prefix`, `period` and `name_format`, and the content that its members share. " +
			"The [adoption guide](../guides/adoption.md#how-series-are-found) says which names count.",
		Subject: listing.Series,
		Walk:    walk,
	})
}

func walk(ctx context.Context, scope listing.Scope, yield func(listing.Object[model]) bool, diags *diag.Diagnostics) error {
	proposals, err := scope.Series(ctx)
	if err != nil {
		return err
	}
	load := func(m *model, diags *diag.Diagnostics) error {
		return loadImport(ctx, scope.Client, m, scope.Now, diags)
	}
	for _, proposal := range proposals {
		diags.Append(warnOfLapse(proposal, scope.Now))
		parts := []string{proposal.Prefix, string(proposal.Period), proposal.Format}
		if !yield(listing.Object[model]{Parts: parts, Load: load}) {
			break
		}
	}
	return nil
}

// warnOfLapse returns nil unless the current period has no member, which an import would create.
func warnOfLapse(proposal series.Proposal, now time.Time) diag.Diagnostic {
	current := proposal.Name(proposal.Period.Box(now))
	if slices.Contains(proposal.Members, current) {
		return nil
	}
	return diagnose.Warning("A series may have ended: "+strconv.Quote(proposal.Prefix),
		"The series %q has databases from %s to %s, and none for the current period, so importing it creates %s. "+
			"If nothing writes to it any more, import its members as plain databases instead.",
		proposal.Prefix, proposal.Members[0], proposal.Members[len(proposal.Members)-1], current)
}
