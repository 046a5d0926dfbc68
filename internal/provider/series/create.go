package series

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/members"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/series"
)

// Create makes or adopts the first members. It returns no state on failure: Terraform
// would taint it, and destroy the members on the next apply.
func (r *seriesResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	plan := values.Decode[model](ctx, req.Plan, diags)
	update := r.newUpdate(ctx, plan, diags)
	ctx, cancel := attribute.WithTimeout(ctx, plan.Timeouts.Create, attribute.CopyTimeout)
	defer cancel()
	summary := "Cannot create the series " + plan.Prefix.String()
	lock, ok := r.gate.BeginCreate(ctx, req, resp, plan.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	diags.Append(r.probeFolders(ctx, plan, &model{})...)
	if diags.HasError() {
		return
	}
	seen := r.observe(plan.naming().Period)
	first, err := r.decideFirst(ctx, plan, nil)
	if err != nil {
		diags.Append(diagnose.Failure(summary, err))
		return
	}
	roll := plan.asPlanned(ctx, first)
	created, refusals := r.tally.Admit(ctx, plan.firstGrowth(roll, seen.Now))
	defer created()
	diags.Append(refusals...)
	if diags.HasError() {
		return
	}
	update.Created = created
	anchors, err := r.checkAdoption(ctx, plan, nameset.Without(roll.Adopt, plan.restoredNames(nil)))
	if err != nil {
		diags.Append(diagnose.Failure(summary, err))
		return
	}
	diags.Append(r.restoreMembers(ctx, plan, nil)...)
	if diags.HasError() {
		return
	}
	roll.Adopt = plan.naming().Members(roll.Adopt, plan.restoredNames(nil))
	if err := r.create(ctx, lock, plan, update, roll, anchors, &seen); err != nil {
		diags.Append(diagnose.Failure(summary, err))
		return
	}

	lock.SetMembers(roll.Members)
	plan.windowModel = newWindow(plan.naming(), roll.Members, seen.Now)
	if plan.ExpiringNext.IsUnknown() {
		plan.ExpiringNext = r.expiringLater(ctx, plan, seen.Observation)
	}
	diags.Append(observationKey.Set(ctx, resp.Private, &seen)...)
	diags.Append(r.Save(ctx, &resp.State, resp.Identity, plan)...)
	r.journalEntry(plan).Finish()
}

// decideFirst returns the members that a new series would have now, once the replaced ones are gone.
func (r *seriesResource) decideFirst(ctx context.Context, plan *model, replaced []string) (series.First, error) {
	schedule := plan.scheduleAfter(nil)
	existing, err := r.existing(ctx, schedule.Naming)
	if err != nil {
		return series.First{}, err
	}
	first, err := series.DecideFirst(schedule, nameset.Without(existing, replaced), r.clock.Now())
	if err != nil {
		return series.First{}, fmt.Errorf("start and ahead span too much: %w", err)
	}
	return first, nil
}

// asPlanned holds the first roll to what the plan showed: the members' names,
// only their number, or nothing.
func (m *model) asPlanned(ctx context.Context, first series.First) series.Roll {
	switch {
	case values.AllKnown(ctx, m.Databases):
		return first.LimitTo(m.members())
	case !m.Databases.IsUnknown():
		return first.LimitTo(first.Wanted)
	default:
		return first.Roll
	}
}

// create carries out the first roll, and records in seen which members it verified.
func (r *seriesResource) create(
	ctx context.Context, lock *lifecycle.Lock,
	plan *model, update members.Update, roll series.Roll, anchors []string, seen *observation,
) error {
	if err := r.settlePartitioned(ctx, plan, roll.Adopt); err != nil {
		return err
	}

	update.Layout = plan.layout() // only now is it settled
	made, err := update.Start(ctx, r.journalEntry(plan), roll.Members, roll.Adopt)
	if err != nil {
		return err
	}
	seen.Verified, err = syncMembers(ctx, update, roster{
		all:     roll.Members,
		made:    made,
		adopted: roll.Adopt,
		spared:  plan.spared(roll.Members, seen.Now),
	})
	if err != nil {
		return err
	}

	err = parallel.Each(ctx, roll.Adopt, func(name string) error {
		return lock.Claim(ctx, name)
	})
	if err != nil {
		return err
	}
	newest := roll.Members[len(roll.Members)-1]
	return members.DeleteProgressNotes(ctx, r.client, append(anchors, newest))
}

// settlePartitioned lets an omitted partitioned follow the newest adopted member,
// and fails if the content does not suit the result.
func (r *seriesResource) settlePartitioned(ctx context.Context, plan *model, adopted []string) error {
	if plan.Partitioned.IsUnknown() && len(adopted) > 0 {
		partitioned, err := r.client.IsPartitioned(ctx, adopted[len(adopted)-1])
		if err != nil {
			return err
		}
		plan.Partitioned = types.BoolValue(partitioned)
	}
	plan.Partitioned = values.OrElse(plan.Partitioned, types.BoolValue(false))

	if faults := plan.checkPartitioning(ctx); faults.HasError() {
		return errors.New(faults[0].Detail())
	}
	return nil
}

// checkAdoption refuses databases that hold someone else's data.
// It returns those that have the mark of an unfinished create.
func (r *seriesResource) checkAdoption(ctx context.Context, plan *model, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	unfinished, err := members.FindUnfinished(ctx, r.client, r.journalEntry(plan), names)
	if err != nil {
		return nil, err
	}
	if plan.AdoptExisting.ValueBool() {
		return unfinished.Anchors, nil
	}

	counts, err := copies.CountAll(ctx, r.client, nameset.Without(names, unfinished.Members))
	if err != nil {
		return nil, err
	}
	if len(counts) > 0 {
		situation := "the server has " + diagnose.DocumentCounts(counts) +
			". A series takes over documents only with adopt_existing = true or by import"
		return nil, r.AlreadyExists(situation,
			plan.Prefix.ValueString(), plan.Period.ValueString(), plan.NameFormat.ValueString())
	}
	return unfinished.Anchors, nil
}

func (r *seriesResource) journalEntry(plan *model) ownership.Entry {
	return r.journal.Entry(r.client.URL(), "series", plan.naming().String())
}
