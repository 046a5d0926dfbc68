package series

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/members"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
	"terraform-provider-cloudant/internal/series"
)

// Update carries out the planned roll. After a failure, the state has the members
// as they are, and the settings that did take effect.
func (r *seriesResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	plan := values.Decode[model](ctx, req.Plan, diags)
	state := values.Decode[model](ctx, req.State, diags)
	seen, _ := lastObservation(ctx, req.Private, diags) // the gate stops at its error
	update := r.newUpdate(ctx, plan, diags)
	update.Former = plan.ownedOf(ctx, state).content(ctx, diags)
	update.Verified = seen.Verified

	ctx, cancel := attribute.WithTimeout(ctx, plan.Timeouts.Update, attribute.CopyTimeout)
	defer cancel()
	summary := "Cannot update the series " + plan.Prefix.String()
	lock, ok := r.gate.BeginUpdate(ctx, req, resp, plan.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	diags.Append(r.probeFolders(ctx, plan, state)...)
	if diags.HasError() {
		return
	}
	roll := series.NewRoll(state.members(), plan.members(), seen.Strangers)
	created, refusals := r.tally.Admit(ctx, plan.rollGrowth(state, roll, seen.Now))
	defer created()
	diags.Append(refusals...)
	if diags.HasError() {
		return
	}
	update.Created = created
	diags.Append(r.restoreMembers(ctx, plan, state)...)
	if diags.HasError() {
		return
	}
	diags.Append(lifecycle.RecordLosses(ctx, resp.Private, nil)...) // the plan let only those through that are now restored
	roll.Create = nameset.Without(roll.Create, plan.restoredNames(state))
	roller := &roller{
		client:  r.client,
		storage: r.storage,
		remover: r.remover,
		lock:    lock,
		plan:    plan,
		roll:    roll,
		update:  update,
		members: state.members(),
		seen:    seen,
		diags:   diags,
	}
	result := state
	if roller.run(ctx) {
		plan.endGap(r.clock.Now())
		result = plan
	}

	lock.SetMembers(roller.members)
	covered := state.CoveredUntil
	result.windowModel = newWindow(plan.naming(), roller.members, seen.Now)
	if !roller.isExtended {
		// A past period below this that has no member would count as gone, and never be created.
		result.CoveredUntil = covered
	}
	roller.seen.Strangers = nameset.Without(seen.Strangers, roller.members)
	diags.Append(observationKey.Set(ctx, resp.Private, &roller.seen)...)
	diags.Append(r.Save(ctx, &resp.State, resp.Identity, result)...)
}

// roller carries out one roll.
type roller struct {
	client  *cloudant.Client
	storage wiring.Storage
	remover *lifecycle.Remover
	lock    *lifecycle.Lock
	plan    *model
	roll    series.Roll
	update  members.Update

	// The rest follows what has been done, step by step.
	members    []string
	isExtended bool
	seen       observation
	diags      *diag.Diagnostics
}

// run adds the new members, gives all their content, and then expires the old ones.
// It reports whether the plan's settings took effect, which they do even if an expiry fails.
func (r *roller) run(ctx context.Context) bool {
	if err := r.checkRealClock(); err != nil {
		r.fail("expire", err)
		return false
	}
	expireFirst := r.isAtCap(ctx)
	if expireFirst {
		r.expire(ctx)
	}
	err := r.grow(ctx)
	// An instance that is full refuses every write, and only an expiry makes room.
	if !expireFirst && (err == nil || cloudant.IsStorageFull(err)) {
		r.expire(ctx)
	}
	return err == nil
}

// grow adds the new members and gives all their content. It has reported the error that it returns.
func (r *roller) grow(ctx context.Context) error {
	made, err := r.extend(ctx)
	if err != nil {
		r.fail("extend", err)
		return err
	}
	err = r.sync(ctx, made)
	if err != nil {
		r.fail("update", err)
	}
	return err
}

// checkRealClock refuses to expire what is not due on this machine, which may not be the plan's.
func (r *roller) checkRealClock() error {
	due := r.plan.schedule().Due(r.roll.Expire, time.Now())
	if early := nameset.Without(r.roll.Expire, due); len(early) > 0 {
		return fmt.Errorf("by this machine's clock, %s is not due; nothing was changed",
			diagnose.List(early))
	}
	return nil
}

// isAtCap reports whether the server would refuse the new members before old ones go.
// In doubt it says no, so that nothing is deleted early.
func (r *roller) isAtCap(ctx context.Context) bool {
	added := r.roll.Added()
	if len(added) == 0 || len(r.roll.Expire) == 0 {
		return false
	}
	serverCap, err := r.client.DatabaseCap(ctx)
	if err != nil || serverCap <= 0 {
		return false
	}
	all, err := r.client.KnownDatabases(ctx)
	if err != nil {
		return false
	}
	others := slices.DeleteFunc(nameset.Without(all, added), policy.IsSystemDatabase)
	return int64(len(others)+len(added)) > serverCap
}

// extend adds the new members, and returns those that it had to make.
func (r *roller) extend(ctx context.Context) ([]string, error) {
	naming := r.plan.naming()
	made, err := r.update.Create(ctx, r.roll.Create)
	if err != nil {
		r.members = naming.Members(r.members, made)
		return nil, err
	}
	r.members = naming.Members(r.members, r.roll.Added())
	r.isExtended = true
	r.seen.Applied = r.seen.Now
	return made, nil
}

func (r *roller) sync(ctx context.Context, made []string) error {
	verified, err := syncMembers(ctx, r.update, roster{
		all:     r.roll.Members,
		made:    made,
		adopted: nameset.Without(r.roll.Added(), made),
		spared:  r.plan.spared(r.roll.Members, r.seen.Now),
	})
	r.seen.Verified = verified
	r.seen.Unbuilt = nil
	return err
}

func (r *roller) fail(verb string, err error) {
	summary := fmt.Sprintf("Cannot %s the series %s", verb, r.plan.Prefix)
	r.diags.Append(lifecycle.Failure(summary, err))
}
