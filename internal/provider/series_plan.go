package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/members"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/series"
)

func (r seriesResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	plan, state := modelOf[seriesModel](ctx, req.Plan), modelOf[seriesModel](ctx, req.State)
	replaced := r.planRemoval(ctx, req, resp, state.asPredecessor())
	if plan == nil || resp.Diagnostics.HasError() {
		return
	}
	if r.isStrict() && replaced == nil { // a replacement was judged in its first plan, which had the state
		resp.Diagnostics.Append(r.enforce(plan.Exempt, plan.breaches(ctx), state.breaches(ctx))...)
	}
	plan.seriesWindow, plan.OutOfSync = unknownWindow(), inSync()
	switch {
	case state == nil:
		resp.Diagnostics.Append(r.planCreation(ctx, plan, replaced)...)
	case !plan.isKnown(ctx) || plan.naming().String() != state.naming().String():
		resp.RequiresReplace.Append(path.Root("prefix"), path.Root("period"), path.Root("name_format"))
	default:
		seen := observationKey.get(ctx, req.Private)
		if seen == nil {
			resp.Diagnostics.AddError("The series has not been refreshed", "Its state has no record of the time. Plan again without -refresh=false.")
			return
		}
		resp.Diagnostics.Append(r.planRoll(ctx, plan, state, *seen)...)
	}
	if isSet(plan.Partitioned) && !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(plan.checkPartitioning(ctx)...)
	}
	resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
}

// founding is the first set of a series' members.
type founding struct {
	wanted []string
	// names adds the other databases that it adopts; existing are those of the names that the server has.
	names, existing []string
}

func (r seriesResource) found(ctx context.Context, plan *seriesModel, replaced *predecessor) (f founding, err error) {
	schedule, now := plan.schedule(), r.now()
	if f.wanted, err = schedule.Wanted(now); err != nil {
		return f, fmt.Errorf("start and ahead span too much: %w", err)
	}
	var found []string
	if r.client != nil {
		found, err = r.findMembers(ctx, schedule.Naming)
	}
	found = series.Without(found, replaced.databases())
	adopted := found
	if !plan.AdoptExisting.ValueBool() {
		adopted = schedule.Kept(found, now)
	}
	f.names = schedule.Members(f.wanted, adopted)
	f.existing = series.Among(f.names, found)
	return f, err
}

func (r seriesResource) planCreation(ctx context.Context, plan *seriesModel, replaced *predecessor) (diags diag.Diagnostics) {
	if !plan.scheduleIsKnown(ctx) {
		return r.admitAtPlan(ctx, growth{Change: policy.Change{Unnamed: 1 + int(plan.Ahead.ValueInt64()), Deletes: replaced.databases()}, at: path.Root("prefix"), exempt: plan.Exempt})
	}
	f, err := r.found(ctx, plan, replaced)
	if err != nil {
		return failed("Cannot plan the series "+plan.Prefix.String(), err)
	}
	g := plan.growth(f.names)
	g.Deletes = series.Without(replaced.databases(), f.names)
	diags = r.admitAtPlan(ctx, g)
	if _, err := r.checkAdoption(ctx, plan, f.existing); err != nil {
		diags.Append(failed("Cannot plan the series "+plan.Prefix.String(), err)...)
	}
	switch {
	case len(plan.naming().Members(replaced.databases())) > 0:
		// Which of the old members are left to adopt depends on the order of the replacement.
	case !r.pinnedNow.IsZero():
		plan.seriesWindow = windowOf(ctx, plan.naming(), f.names, r.pinnedNow)
	case plan.Start.IsNull() && len(f.names) == len(f.wanted) && !plan.AdoptExisting.ValueBool():
		// The apply may fall in a later period, which changes the names but not their number.
		plan.Databases = types.ListValueMust(types.StringType, slices.Repeat([]attr.Value{types.StringUnknown()}, len(f.names)))
	}
	return diags
}

// checkAdoption refuses databases that hold someone else's data. It returns those with the mark of an unfinished create.
func (r seriesResource) checkAdoption(ctx context.Context, plan *seriesModel, existing []string) (anchors []string, err error) {
	if len(existing) == 0 {
		return nil, nil
	}
	ours, anchors, err := members.FindUnfinished(ctx, r.client, existing)
	if err != nil || plan.AdoptExisting.ValueBool() || r.journalEntry(plan).Interrupted() {
		return anchors, err
	}
	holding, err := members.CountData(ctx, r.client, series.Without(existing, ours))
	if err != nil || len(holding) == 0 {
		return anchors, err
	}
	return nil, r.alreadyExists("the server has "+documentCounts(holding)+". A series takes over documents only with adopt_existing = true or by import",
		plan.Prefix.ValueString(), plan.Period.ValueString(), plan.NameFormat.ValueString())
}

func (r seriesResource) planRoll(ctx context.Context, plan, state *seriesModel, seen observation) (diags diag.Diagnostics) {
	schedule, applied, have := plan.schedule(), state.schedule(), stringsOf(state.Databases)
	mayExpire := seen.Expire && r.expire
	if !plan.scheduleIsKnown(ctx) {
		if due := applied.Due(have, seen.Now, seen.Clock); mayExpire && len(due) > 0 {
			return failed("Cannot show what would expire", errors.New(listed(due)+" may be due, and a series expires only what its plan shows. "+
				"Make ahead, start, retain, hold, on_expiry and adopt_existing known at plan, or apply once with the provider's expire = false"))
		}
		return nil
	}
	wanted, err := schedule.Wanted(seen.Now)
	if err != nil {
		return invalid(path.Root("start"), err)
	}
	current, since := schedule.Period.Box(seen.Now), schedule.Period.Box(seen.Applied)
	own := schedule.Between(seen.Strangers, since, current+series.Box(schedule.Ahead))
	if plan.AdoptExisting.ValueBool() {
		own = append(own, schedule.Kept(seen.Strangers, seen.Now)...)
	}
	var expiring []string
	if mayExpire {
		expiring = schedule.Expiring(applied, have, seen.Now, seen.Clock)
	}
	names := schedule.Members(series.Without(have, expiring), wanted, own)
	added := series.Without(names, have)
	plan.seriesWindow = windowOf(ctx, schedule.Naming, names, seen.Now)

	diags = r.admitAtPlan(ctx, plan.rollGrowth(added, expiring))
	if len(added) == 0 && len(schedule.Between(names, current+1, current+1)) == 0 {
		diags.Append(warning("The series is in its last period", "%s is the last database, and covers until %s. A series rolls only when Terraform runs: raise ahead, or apply as soon as the period ends.",
			plan.Current, plan.CoveredUntil.ValueString())...)
	}
	if r.client == nil {
		return diags
	}
	_, err = r.checkAdoption(ctx, plan, series.Among(series.Without(added, own), seen.Strangers))
	diags.Append(failed("Cannot plan the series "+plan.Prefix.String(), err)...)
	diags.Append(r.warnOfExpiry(ctx, plan, expiring)...)
	kept := series.Without(have, expiring)
	return append(diags, r.previewContent(ctx, plan, state, series.Without(kept, plan.spared(kept, seen.Now)))...)
}

func (r seriesResource) warnOfExpiry(ctx context.Context, plan *seriesModel, expiring []string) diag.Diagnostics {
	if len(expiring) == 0 {
		return nil
	}
	holding, err := members.CountData(ctx, r.client, expiring)
	if err != nil {
		return failed("Cannot count the documents that would expire", err)
	}
	action := map[series.Expiry]string{
		series.Archive: "archive to " + plan.ArchiveURL.ValueString() + ", and then delete",
		series.Delete:  "delete, with no archive",
		series.Release: "release, and leave on the server",
	}[plan.schedule().OnExpiry]
	// Unlike other lists, this one is never cut short.
	var lines strings.Builder
	for _, name := range expiring {
		fmt.Fprintf(&lines, "\n  %s (%s)", name, counted(holding[name], "document"))
	}
	return warning(fmt.Sprintf("The series %s will expire %s", plan.Prefix, counted(len(expiring), "database")), "Apply will %s:%s", action, lines.String())
}

// previewContent says what changed design documents and indexes will cost the members in scope.
func (r seriesResource) previewContent(ctx context.Context, plan, state *seriesModel, names []string) diag.Diagnostics {
	if !allKnown(ctx, plan.DesignDocuments, plan.Indexes) {
		return nil
	}
	content := plan.content(ctx)
	if content.Fingerprint() == state.content(ctx).Fingerprint() && plan.UpdateScope.Equal(state.UpdateScope) {
		names = series.Among(names, slices.Collect(maps.Keys(state.OutOfSync.Elements())))
	}
	staged := plan.Rollout.ValueString() == stagedRollout
	rebuilt, err := members.Update{Series: members.Series{Client: r.client, Content: content}, Staged: staged}.Preview(ctx, names)
	if err != nil || len(rebuilt) == 0 {
		return failed("Cannot change the members of "+plan.Prefix.String(), err)
	}
	return rebuildWarning(fmt.Sprintf("The series will index %s.", documentCounts(rebuilt)), staged && plan.Indexes.Equal(state.Indexes))
}
