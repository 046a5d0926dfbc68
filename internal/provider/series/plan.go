package series

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/notice"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/security"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/series"
)

// declarer tells the rest of the plan what a series does with its databases.
type declarer func(lifecycle.Intent) diag.Diagnostic

func (r *seriesResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	plan := values.Decode[model](ctx, req.Plan, diags)
	state := values.Decode[model](ctx, req.State, diags)
	object := cmp.Or(state, plan, &model{}).object()
	predecessor, ok := r.gate.BeginPlan(ctx, req, resp, object)
	if !ok {
		return
	}
	config := values.Decode[model](ctx, req.Config, diags)
	plan.restoreNulls(config)
	plan.DesignDocuments = values.KeepUnknownEntries(ctx, plan.DesignDocuments, config.DesignDocuments)
	plan.Indexes = values.KeepUnknownEntries(ctx, plan.Indexes, config.Indexes)
	if !plan.Security.IsNull() {
		diags.Append(security.WarnOfGen2(ctx, r.client))
	}
	owned := plan.ownedOf(ctx, state)
	// A replacement was judged in its first plan, which had the state.
	if !predecessor.Exists {
		r.enforceRules(ctx, plan, state, diags)
	}

	plan.windowModel = unknownWindow()
	plan.noticeModel = plan.quietNotices(ctx, r.providerSettings)
	plan.OutOfSync = values.StringMap(nil) // an apply repairs every member
	declare := func(intent lifecycle.Intent) diag.Diagnostic {
		return r.gate.Declare(ctx, req, object, intent)
	}
	switch {
	case state == nil:
		diags.Append(r.planCreate(ctx, plan, predecessor.Databases, declare)...)
		r.planFirstExpiry(ctx, plan)
		diags.Append(refuseUnknownRefill(ctx, plan, predecessor.Databases))
		if entries := plan.restores(nil); len(entries) > 0 {
			diags.Append(refillKey.Set(ctx, resp.Private, &entries)...)
			diags.Append(r.planRestores(ctx, entries, nil, predecessor.Databases)...)
		}
	case !plan.namingIsKnown(ctx) || plan.naming().String() != state.naming().String():
		resp.RequiresReplace.Append(path.Root("prefix"), path.Root("period"), path.Root("name_format"))
		diags.Append(declare(lifecycle.Intent{Destroys: state.members()}))
	default:
		if lifecycle.HasLossesBeyond(ctx, req.Private, plan.restoredNames(state)) {
			diags.Append(lifecycle.RefuseLosses(ctx, req.Private, recovery))
			return
		}
		seen, ok := lastObservation(ctx, req.Private, diags)
		if !ok {
			return
		}
		seen.Covered = state.coveredUntil()
		plan.planGap(state, seen.Observation)
		diags.Append(gapWarning(plan))
		diags.Append(r.planRestores(ctx, plan.restores(state), state.members(), nil)...)
		diags.Append(r.planRoll(ctx, plan, owned, seen.Observation, declare)...)
		diags.Append(warnOfUnserved(ctx, plan, owned)...)
		plan.Building = plan.building(ctx, owned, req.Private, seen, diags)
	}

	diags.Append(plan.checkAbilities(ctx, r.client, state)...)
	if values.IsSet(plan.Partitioned) && !diags.HasError() {
		diags.Append(plan.checkPartitioning(ctx)...)
	}
	if plan.disowns(state) {
		// That what an import found leaves the state is no reason for a change.
		diags.Append(resp.Plan.Set(ctx, plan.keepFound(state))...)
		if !notice.Plan(ctx, req, resp, plan.notices()) {
			return
		}
		diags.Append(warnOfDisowned(state, owned))
	}
	diags.Append(resp.Plan.Set(ctx, plan)...)
	notice.Plan(ctx, req, resp, plan.notices())
}

// enforceRules applies the provider's policy, which validation does not see.
func (r *seriesResource) enforceRules(ctx context.Context, plan, state *model, diags *diag.Diagnostics) {
	if !r.reporter.IsStrict() {
		return // finding breaches means parsing every function
	}
	var applied []rules.Breach
	if state != nil {
		applied = state.breaches(ctx, diags)
	}
	breaches := plan.breaches(ctx, diags)
	diags.Append(r.reporter.Enforce(plan.Exempt, breaches, applied)...)
}

// planCreate checks a new series, and shows as much of its members as apply is sure to keep to.
func (r *seriesResource) planCreate(
	ctx context.Context, plan *model, replaced []string, declare declarer,
) diag.Diagnostics {
	if !plan.scheduleIsKnown(ctx) {
		return r.tally.AdmitAtPlan(ctx, plan.unnamedGrowth(ctx, replaced, r.clock.Now()))
	}
	first, err := r.decideFirst(ctx, plan, replaced)
	if err != nil {
		return diag.Diagnostics{planFailure(plan, err)}
	}

	growth := plan.firstGrowth(first.Roll, r.clock.Now())
	growth.Deletes = nameset.Without(replaced, first.Members)
	diags := r.tally.AdmitAtPlan(ctx, growth)
	diags.Append(r.admitDesigns(ctx, plan, r.clock.Now())...)
	diags.Append(declare(lifecycle.Intent{Creates: nameset.Without(first.Members, replaced)}))
	diags.Append(laterExpiryWarning(plan, plan.schedule().Due(plan.restoredNames(nil), r.clock.Now())))
	_, err = r.checkAdoption(ctx, plan, nameset.Without(first.Adopt, plan.restoredNames(nil)))
	diags.Append(planFailure(plan, err))
	if len(first.Adopt) > 0 && plan.AdoptExisting.ValueBool() && values.AllKnown(ctx, plan.DesignDocuments) {
		diags.Append(r.tryOnAdopted(ctx, plan, first.Adopt)...)
	}

	naming := plan.naming()
	onlyWanted := len(first.Members) == len(first.Wanted) && len(plan.restores(nil)) == 0
	switch {
	case len(naming.Members(replaced)) > 0:
		// Which of the old members are left to adopt depends on the order of the replacement.
	case r.clock.IsPinned():
		plan.windowModel = newWindow(naming, first.Members, r.clock.Now())
	case onlyWanted && plan.Start.IsNull() && !plan.AdoptExisting.ValueBool():
		// The apply may fall in a later period, which changes the names but not their number.
		unknowns := slices.Repeat([]attr.Value{types.StringUnknown()}, len(first.Members))
		plan.Databases = types.ListValueMust(types.StringType, unknowns)
	}
	return diags
}

// planFirstExpiry shows what a new series takes over only to expire it later.
func (r *seriesResource) planFirstExpiry(ctx context.Context, plan *model) {
	if !plan.mayAdoptDue() {
		return
	}
	plan.ExpiringNext = types.ListUnknown(types.StringType)
	if r.client != nil && values.AllKnown(ctx, plan.Databases) {
		plan.ExpiringNext = r.expiringLater(ctx, plan, r.observe(plan.naming().Period).Observation, plan.restoredNames(nil)...)
	}
}

// planRoll shows the members that a series will have, and says what getting there involves.
func (r *seriesResource) planRoll(
	ctx context.Context, plan, state *model, seen series.Observation, declare declarer,
) diag.Diagnostics {
	seen.Expire = seen.Expire && r.expire
	if !plan.scheduleIsKnown(ctx) {
		plan.ExpiringNext = types.ListUnknown(types.StringType)
		diags := refuseUnseenExpiry(state.schedule().AtRisk(state.members(), seen))
		diags.Append(declare(lifecycle.Intent{Keeps: state.members()}))
		return diags
	}
	decision, err := series.Decide(state.schedule(), plan.scheduleAfter(state), state.members(), seen)
	if err != nil {
		return diag.Diagnostics{diagnose.Invalid(path.Root("start"), err)}
	}
	plan.windowModel = newWindow(plan.naming(), decision.Members, seen.Now)
	plan.Expiring = r.withoutRestored(ctx, decision.Expire)
	plan.ExpiringNext = r.expiringLater(ctx, plan, seen, plan.restoredNames(state)...)

	growth := plan.rollGrowth(state, decision.Roll, seen.Now)
	// Only a plan refreshes, and an apply plans again only what it changes.
	growth.MayBeApplying = len(growth.Creates) > 0 && !r.gate.HasRefreshed(state.object())
	diags := r.tally.AdmitAtPlan(ctx, growth)
	if !growth.MayBeApplying {
		diags.Append(r.admitDesigns(ctx, plan, seen.Now)...)
	}
	diags.Append(goneWarning(plan, decision.Gone, lifecycle.HowToRecreate(decision.Gone)))
	if decision.InLastPeriod {
		diags.Append(lastPeriodWarning(plan))
	}
	diags.Append(declare(plan.intentOf(decision.Roll)))
	diags.Append(r.warnOfExpiry(ctx, plan, decision.Expire)...)
	dueAlready := state.schedule().Due(state.members(), seen.Now, seen.Clock)
	diags.Append(laterExpiryWarning(plan, nameset.Without(values.Strings(plan.ExpiringNext), dueAlready)))
	if r.client == nil {
		return diags
	}
	_, err = r.checkAdoption(ctx, plan, decision.Foreign)
	diags.Append(planFailure(plan, err))
	inScope := nameset.Without(decision.Keep, append(plan.spared(decision.Keep, seen.Now), plan.restoredNames(state)...))
	diags.Append(r.warnOfRebuild(ctx, plan, state, inScope)...)
	return diags
}

// refuseUnseenExpiry stops a plan that cannot tell whether members will expire.
func refuseUnseenExpiry(atRisk []string) diag.Diagnostics {
	if len(atRisk) == 0 {
		return nil
	}
	err := fmt.Errorf("%s may be due, and a series expires only what its plan shows. "+
		"Make ahead, start, retain, hold, on_expiry, adopt_existing and restore_from known at plan, "+
		"or apply once with the provider's expire = false", diagnose.List(atRisk))
	return diag.Diagnostics{diagnose.Failure("Cannot show what would expire", err)}
}

func planFailure(plan *model, err error) diag.Diagnostic {
	return diagnose.Failure("Cannot plan the series "+plan.Prefix.String(), err)
}
