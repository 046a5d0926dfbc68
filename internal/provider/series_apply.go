package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/members"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/series"
)

// memberSubject is what a series claims in a database that it adopts.
const memberSubject = "series member"

func (r seriesResource) journalEntry(plan *seriesModel) ownership.Entry {
	return r.journal.Entry(r.client.URL(), "series", plan.naming().String())
}

// Create returns no state on failure: Terraform would taint it, and destroy the members on the next apply.
func (r seriesResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	plan := modelOf[seriesModel](ctx, req.Plan)
	ctx, cancel := within(ctx, plan.Timeouts.Create, copyTimeout)
	defer cancel()
	defer r.lock("series", plan.naming().String())()
	summary, seen := "Cannot create the series "+plan.Prefix.String(), r.observe(plan.naming().Period)
	f, err := r.found(ctx, plan, nil)
	if resp.Diagnostics.Append(failed(summary, err)...); err != nil {
		return
	}
	if allKnown(ctx, plan.Databases) {
		f.names = stringsOf(plan.Databases)
	} else if !plan.Databases.IsUnknown() {
		f.names = f.wanted
	}
	f.existing = series.Among(f.existing, f.names)
	if resp.Diagnostics.Append(r.admit(ctx, plan.growth(f.names))...); resp.Diagnostics.HasError() {
		return
	}
	seen.Verified, err = r.create(ctx, plan, f, seen.Now, ownerOf(ctx, resp.Private, memberSubject))
	if resp.Diagnostics.Append(failed(summary, err)...); err != nil {
		return
	}
	plan.seriesWindow = windowOf(ctx, plan.naming(), f.names, seen.Now)
	resp.Diagnostics.Append(observationKey.set(ctx, resp.Private, &seen)...)
	resp.Diagnostics.Append(r.save(ctx, &resp.State, resp.Identity, plan)...)
	r.journalEntry(plan).Finish()
}

func (r seriesResource) create(ctx context.Context, plan *seriesModel, f founding, now time.Time, owner ownership.Owner) (map[string]string, error) {
	anchors, err := r.checkAdoption(ctx, plan, f.existing)
	if err != nil {
		return nil, err
	}
	if plan.Partitioned.IsUnknown() {
		var partitioned bool
		if len(f.existing) > 0 {
			if partitioned, err = r.client.IsPartitioned(ctx, f.existing[len(f.existing)-1]); err != nil {
				return nil, err
			}
		}
		plan.Partitioned = types.BoolValue(partitioned)
	}
	if faults := plan.checkPartitioning(ctx); faults.HasError() {
		return nil, errors.New(faults[0].Detail())
	}
	r.journalEntry(plan).Begin(ctx)
	update, anchor := r.update(ctx, plan), f.names[len(f.names)-1]
	made, err := update.Create(ctx, series.Without([]string{anchor}, f.existing))
	if err == nil {
		err = members.MarkUnfinished(ctx, r.client, anchor, f.names)
	}
	if err != nil {
		return nil, err
	}
	rest, err := update.Create(ctx, series.Without(f.names[:len(f.names)-1], f.existing))
	if err != nil {
		return nil, err
	}
	verified, err := r.sync(ctx, plan, update, roster{names: f.names, adopted: f.existing, made: append(made, rest...)}, now)
	if err == nil {
		err = cloudant.Each(ctx, f.existing, func(name string) error { return owner.Claim(ctx, r.client, name) })
	}
	if err == nil {
		err = members.MarkFinished(ctx, r.client, append(anchors, anchor))
	}
	return verified, err
}

func (r seriesResource) update(ctx context.Context, plan *seriesModel) members.Update {
	return members.Update{Series: members.Series{Client: r.client, Content: plan.content(ctx)}, Layout: plan.layout(), Staged: plan.Rollout.ValueString() == stagedRollout}
}

// roster lists the members to keep, and which of them joined in this apply.
type roster struct{ names, adopted, made []string }

// sync gives the content also to a past member that has just joined, unless that would reindex it.
func (r seriesResource) sync(ctx context.Context, plan *seriesModel, update members.Update, who roster, now time.Time) (map[string]string, error) {
	past := series.Without(plan.spared(who.names, now), who.made)
	holding, err := members.CountData(ctx, r.client, series.Among(past, who.adopted))
	if err != nil {
		return nil, err
	}
	update.Spared = series.SetOf(slices.AppendSeq(series.Without(past, who.adopted), maps.Keys(holding)))
	return update.Sync(ctx, who.names, who.made)
}

func (r seriesResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan, state := modelOf[seriesModel](ctx, req.Plan), modelOf[seriesModel](ctx, req.State)
	ctx, cancel := within(ctx, plan.Timeouts.Update, copyTimeout)
	defer cancel()
	seen := observationKey.get(ctx, req.Private) // the plan has checked that there is one
	planned, have := stringsOf(plan.Databases), stringsOf(state.Databases)
	roll := seriesRoll{seriesResource: r, plan: plan, seen: seen, members: have, added: series.Without(planned, have), expiring: series.Without(have, planned)}
	if resp.Diagnostics.Append(r.admit(ctx, plan.rollGrowth(roll.added, roll.expiring))...); resp.Diagnostics.HasError() {
		return
	}
	// After a failure, the state has the members as they are, and the settings that did take effect.
	result := state
	if roll.apply(ctx, state.content(ctx)) {
		result = plan
	}
	result.seriesWindow = windowOf(ctx, plan.naming(), roll.members, seen.Now)
	seen.Strangers = series.Without(seen.Strangers, roll.members)
	resp.Diagnostics.Append(roll.diags...)
	resp.Diagnostics.Append(observationKey.set(ctx, resp.Private, seen)...)
	resp.Diagnostics.Append(r.save(ctx, &resp.State, resp.Identity, result)...)
}

// seriesRoll is one update of a series.
type seriesRoll struct {
	seriesResource
	plan            *seriesModel
	seen            *observation
	added, expiring []string
	// members follows what the series has, step by step.
	members []string
	diags   diag.Diagnostics
}

// apply reports whether the members that stay have their content.
func (s *seriesRoll) apply(ctx context.Context, former members.Content) bool {
	// The real clock has the last word, also on another machine than the plan's.
	if early := series.Without(s.expiring, s.plan.schedule().Due(s.expiring, time.Now())); len(early) > 0 {
		return s.succeeds("expire", fmt.Errorf("by this machine's clock, %s is not due; nothing was changed", listed(early)))
	}
	if s.isAtCap(ctx) {
		s.expire(ctx)
	}
	update := s.update(ctx, s.plan)
	update.Former, update.Verified = former, s.seen.Verified
	made, err := update.Create(ctx, series.Without(s.added, s.seen.Strangers))
	if err != nil {
		s.members = s.plan.naming().Members(s.members, made)
		return s.succeeds("extend", err)
	}
	s.members, s.seen.Applied = s.plan.naming().Members(s.members, s.added), s.seen.Now
	who := roster{names: stringsOf(s.plan.Databases), adopted: series.Without(s.added, made), made: made}
	if s.seen.Verified, err = s.sync(ctx, s.plan, update, who, s.seen.Now); err != nil {
		return s.succeeds("update", err)
	}
	s.expire(ctx)
	return true
}

func (s *seriesRoll) succeeds(verb string, err error) bool {
	s.diags.Append(failed(fmt.Sprintf("Cannot %s the series %s", verb, s.plan.Prefix), err)...)
	return err == nil
}

// isAtCap reports whether the server would refuse the new members before old ones go.
func (s *seriesRoll) isAtCap(ctx context.Context) bool {
	if len(s.added) == 0 || len(s.expiring) == 0 {
		return false
	}
	serverCap, capErr := s.client.DatabaseCap(ctx)
	all, err := s.client.KnownDatabases(ctx)
	count := len(slices.DeleteFunc(series.Without(all, s.added), policy.IsSystemDatabase)) + len(s.added)
	return errors.Join(capErr, err) == nil && serverCap > 0 && int64(count) > serverCap
}

func (s *seriesRoll) expire(ctx context.Context) {
	how := s.plan.schedule().OnExpiry
	left, err := members.Expire(ctx, s.client, s.expiring, how, func() (archive.Archiver, error) {
		return s.archiver(s.plan.ArchiveURL.ValueString(), func(message string) { tflog.Info(ctx, message) })
	})
	s.expiring = nil
	s.succeeds("expire a member of", err)
	for _, member := range left {
		s.members = series.Without(s.members, []string{member.Name})
		if member.Restored && how != series.Release {
			s.diags.Append(warning("A restored database was not expired", "%q was restored from a backup, so it left the series and stays on the server.", member.Name)...)
		}
	}
}

func (r seriesResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := modelOf[seriesModel](ctx, req.State)
	ctx, cancel := within(ctx, state.Timeouts.Delete, copyTimeout)
	defer cancel()
	defer r.lock("series", state.naming().String())()
	doomed := state.asPredecessor()
	if resp.Diagnostics.Append(r.guard(ctx, *doomed)...); resp.Diagnostics.HasError() {
		return
	}
	infos, err := r.client.Databases(ctx, doomed.Databases)
	if err == nil {
		err = cloudant.Each(ctx, slices.Collect(maps.Values(infos)), func(info cloudant.Database) error {
			return r.unlessSucceeded(ctx, req.Private, info.Name, memberSubject, func() error { return r.deleteDatabase(ctx, info) })
		})
	}
	resp.Diagnostics.Append(failed("Cannot delete the series "+state.Prefix.String(), err)...)
}
