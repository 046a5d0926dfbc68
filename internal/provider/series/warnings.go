package series

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/nameset"
	design "terraform-provider-cloudant/internal/provider/designdoc"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/series"
)

func lastPeriodWarning(plan *model) diag.Diagnostic {
	return diagnose.Warning("The series is in its last period: "+plan.Prefix.String(),
		"%s is the last database, and covers until %s. A series rolls only when Terraform runs: "+
			"raise ahead, or apply as soon as the period ends.",
		plan.Current, plan.CoveredUntil.ValueString())
}

// gapWarning returns nil unless the series has run out.
func gapWarning(plan *model) diag.Diagnostic {
	if plan.UncoveredSince.IsNull() {
		return nil
	}
	return diagnose.Warning(fmt.Sprintf("The series %s has run out", plan.Prefix),
		"There has been no database to write to since %s. Apply creates the current one. "+
			"Find out why no apply ran, and what became of the application's writes meanwhile.",
		plan.UncoveredSince.ValueString())
}

// warnOfExpiry says what becomes of the members that leave the series, and counts their documents.
func (r *seriesResource) warnOfExpiry(ctx context.Context, plan *model, leaving []string) diag.Diagnostics {
	if len(leaving) == 0 {
		return nil
	}
	if r.client == nil {
		return diag.Diagnostics{expiryWarning(plan, leaving, nil)}
	}

	var diags diag.Diagnostics
	expiring := values.Strings(plan.Expiring)
	if restored := nameset.Without(leaving, expiring); len(restored) > 0 {
		diags.Append(diagnose.Warning("A restored database will not be expired: "+diagnose.List(restored),
			"It is due, but came from a backup. Apply will take it out of the series %s, and leave it on the server.",
			plan.Prefix))
	}
	counts, err := copies.CountAll(ctx, r.client, expiring)
	diags.Append(diagnose.Failure("Cannot count the documents that would expire", err))
	if err == nil && len(expiring) > 0 {
		diags.Append(expiryWarning(plan, expiring, counts))
	}
	return diags
}

// laterExpiryWarning names the members that only the plan's settings make due, or returns nil.
func laterExpiryWarning(plan *model, added []string) diag.Diagnostic {
	if len(added) == 0 {
		return nil
	}
	summary := fmt.Sprintf("These settings make %s of the series %s due", diagnose.Count(len(added), "database"), plan.Prefix)
	return diagnose.Warning(summary, "A later apply will %s:\n  %s",
		plan.describeExpiry(), strings.Join(added, "\n  "))
}

func (m *model) describeExpiry() string {
	switch m.expiry() {
	case series.Archive:
		return "archive to " + m.ArchiveURL.ValueString() + ", and then delete"
	case series.Delete:
		return "delete, with no archive"
	default:
		return "release, and leave on the server"
	}
}

// expiryWarning names every expiring member. Unlike other lists, this one is never cut short.
// counts is nil if the server is not known.
func expiryWarning(plan *model, expiring []string, counts map[string]int64) diag.Diagnostic {
	var lines strings.Builder
	for _, name := range expiring {
		lines.WriteString("\n  " + name)
		if counts != nil {
			fmt.Fprintf(&lines, " (%s)", diagnose.Count(counts[name], "document"))
		}
	}
	summary := fmt.Sprintf("The series %s will expire %s",
		plan.Prefix, diagnose.Count(len(expiring), "database"))
	return diagnose.Warning(summary, "Apply will %s:%s", plan.describeExpiry(), lines.String())
}

// warnOfRebuild says what changed design documents and indexes will cost the named members,
// and what changed maps do with a sample. It fails if one of them cannot take the content.
func (r *seriesResource) warnOfRebuild(ctx context.Context, plan, state *model, names []string) diag.Diagnostics {
	if !values.AllKnown(ctx, plan.DesignDocuments, plan.Indexes) {
		return nil
	}
	var diags diag.Diagnostics
	update := r.newUpdate(ctx, plan, &diags)
	update.Former = state.content(ctx, &diags)
	if diags.HasError() {
		return diags
	}
	if update.Content.Fingerprint() == update.Former.Fingerprint() && plan.UpdateScope.Equal(state.UpdateScope) {
		drifted := slices.Collect(maps.Keys(state.OutOfSync.Elements()))
		names = nameset.Among(names, drifted)
	}

	rebuilt, err := update.Preview(ctx, names)
	switch {
	case err != nil:
		diags.Append(diagnose.Failure("Cannot change the members of "+plan.Prefix.String(), err))
	case len(rebuilt) > 0 && !r.gate.RepeatsPlan(state.object(), true):
		rebuild := fmt.Sprintf("The series will index %s.", diagnose.DocumentCounts(rebuilt))
		staged := plan.isStaged() && update.Content.StagesIndexesAfter(update.Former, plan.Partitioned.ValueBool())
		diags.Append(design.RebuildWarning("the series "+plan.Prefix.String(), rebuild, staged))
		holdingData := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return rebuilt[name] == 0 })
		for _, finding := range update.Try(ctx, holdingData) {
			diags.Append(design.SampleWarning(finding))
		}
	}
	return diags
}

// tryOnAdopted says what a new series' maps do with a sample of the databases that it takes over.
func (r *seriesResource) tryOnAdopted(ctx context.Context, plan *model, adopted []string) diag.Diagnostics {
	var diags diag.Diagnostics
	update := r.newUpdate(ctx, plan, &diags)
	infos, _ := r.client.KnownInfos(ctx, adopted) // this only advises
	holdingData := slices.DeleteFunc(slices.Clone(adopted), func(name string) bool { return infos[name].Documents == 0 })
	for _, finding := range update.Try(ctx, holdingData) {
		diags.Append(design.SampleWarning(finding))
	}
	return diags
}
