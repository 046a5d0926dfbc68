package series

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/private"
	"terraform-provider-cloudant/internal/provider/restoring"
	"terraform-provider-cloudant/internal/provider/values"
)

// refillKey tells the Delete of a replacement which archives the new series will be restored from, by member.
// Only the plan of a new series sets it, and a create does not keep it.
const refillKey private.Key[map[string]string] = "refill"

func restorePath(member string) path.Path { return path.Root("restore_from").AtMapKey(member) }

// restores returns the entries of restore_from that are not applied yet. The state may be nil.
func (m *model) restores(state *model) map[string]string {
	entries := values.StringsByKey(m.RestoreFrom)
	if state != nil {
		applied := values.StringsByKey(state.RestoreFrom)
		maps.DeleteFunc(entries, func(member, url string) bool { return applied[member] == url })
	}
	return entries
}

func (m *model) restoredNames(state *model) []string {
	return slices.Sorted(maps.Keys(m.restores(state)))
}

// restoreStep is what an entry of restore_from asks for, given what the server has.
type restoreStep int

const (
	// fill creates the member, or finishes an earlier try.
	fill restoreStep = iota + 1
	// takeOver makes a database that was restored from that archive the series' own.
	takeOver
	// leaveAlone is for a member that exists, and is not empty.
	leaveAlone
)

// decideRestore fails for a database that is in the way.
func decideRestore(ctx context.Context, client *cloudant.Client, member, url string, members []string) (restoreStep, error) {
	info, err := client.Database(ctx, member)
	if err != nil {
		return fill, cloudant.IgnoreNotFound(err)
	}
	origin, err := archive.OriginOf(ctx, client, member)
	switch {
	case err != nil:
		return 0, err
	case origin.IsOf(url) && origin.IsFinished:
		return takeOver, nil
	case origin.IsOf(url):
		return fill, nil
	case origin != nil && !origin.IsFinished:
		return 0, fmt.Errorf("%q is half restored from another archive. Delete it to start afresh, "+
			"or finish with that one: %s", member, origin.URL)
	}

	// An apply may have been killed just after it created the database.
	count, err := copies.CountData(ctx, client, info)
	switch {
	case err != nil:
		return 0, err
	case count.Documents+info.Documents+info.DeletedDocuments == 0:
		return fill, nil
	case slices.Contains(members, member):
		return leaveAlone, nil
	case origin != nil:
		return 0, fmt.Errorf("%q exists, and was restored from another archive. "+
			"To make it a member as it is, give that one: %s", member, origin.URL)
	default:
		return 0, fmt.Errorf("%q exists and is not empty, and a restore never writes into other data. Take it out of "+
			"restore_from, restore the archive under another name with a cloudant_database, and replicate that into it", member)
	}
}

// planRestores refuses what an apply could not restore. members are those of the state, and replaced those that go first.
func (r *seriesResource) planRestores(ctx context.Context, entries map[string]string, members, replaced []string) diag.Diagnostics {
	found, _ := parallel.Map(ctx, slices.Sorted(maps.Keys(entries)), func(member string) (diag.Diagnostic, error) {
		url := entries[member]
		step := fill
		var err error
		if r.client != nil && !slices.Contains(replaced, member) {
			step, err = decideRestore(ctx, r.client, member, url, members)
		}
		if err == nil && step == fill {
			err = r.storage.CheckKey(ctx, url)
		}
		if step == leaveAlone {
			return diag.NewAttributeWarningDiagnostic(restorePath(member), "Nothing will be restored into a member that exists: "+member,
				"To look at that archive, restore it under another name with a cloudant_database."), nil
		}
		return diagnose.Invalid(restorePath(member), err), nil
	})

	var diags diag.Diagnostics
	diags.Append(found...)
	return diags
}

// restoreJob is one entry of restore_from, checked and ready.
type restoreJob struct {
	member string
	url    string
	step   restoreStep
	backup archive.Source
	layout cloudant.Layout
}

// restoreMembers reads every archive through before it creates anything. The state may be nil.
func (r *seriesResource) restoreMembers(ctx context.Context, plan, state *model) diag.Diagnostics {
	var members []string
	if state != nil {
		members = state.members()
	}
	entries := plan.restores(state)
	var diags diag.Diagnostics
	var jobs []restoreJob
	for _, member := range slices.Sorted(maps.Keys(entries)) {
		job, err := r.prepareRestore(ctx, plan, member, entries[member], members)
		diags.Append(diagnose.Invalid(restorePath(member), err))
		jobs = append(jobs, job)
	}
	if diags.HasError() {
		return diags
	}

	// The newest come first, since the application is waiting for those.
	slices.Reverse(jobs)
	found, err := parallel.Map(ctx, jobs, func(job restoreJob) (diags diag.Diagnostics, _ error) {
		err := r.restoreMember(ctx, job, &diags)
		diags.Append(diagnose.Failure(fmt.Sprintf("Cannot restore the member %q", job.member), err))
		return diags, nil
	})
	diags = slices.Concat(found...)
	diags.Append(diagnose.Failure("Cannot restore the series "+plan.Prefix.String(), err))
	return diags
}

func (r *seriesResource) prepareRestore(ctx context.Context, plan *model, member, url string, members []string) (restoreJob, error) {
	step, err := decideRestore(ctx, r.client, member, url, members)
	job := restoreJob{
		member: member,
		url:    url,
		step:   step,
		layout: plan.layout(),
	}
	if err != nil || step != fill {
		return job, err
	}
	if job.backup, err = r.storage.OpenBackup(ctx, url); err != nil {
		return job, err
	}
	// The series' own layout is that of its new members, and may have changed since.
	if manifest := job.backup.Manifest; manifest != nil {
		job.layout = cloudant.Layout{Partitioned: manifest.Database.Partitioned}
	}
	return job, job.backup.CheckPartitioning(job.layout.Partitioned)
}

func (r *seriesResource) restoreMember(ctx context.Context, job restoreJob, diags *diag.Diagnostics) error {
	switch job.step {
	case takeOver:
		return archive.HandToSeries(ctx, r.client, job.member)
	case leaveAlone:
		return nil
	case fill:
	}

	info, err := r.client.Database(ctx, job.member)
	switch {
	case err == nil: // the application may have created it while the archives were being read
		_, err = decideRestore(ctx, r.client, job.member, job.url, nil)
	case cloudant.IsNotFound(err):
		err = job.backup.Create(job.layout, func(layout cloudant.Layout) error {
			return r.client.CreateDatabase(ctx, job.member, layout)
		})
		if err == nil {
			info, err = r.client.Database(ctx, job.member)
		}
	}
	if err != nil {
		return err
	}
	if info.Props.Partitioned != job.layout.Partitioned {
		return fmt.Errorf("the server has it with partitioned = %t, and the archive needs the opposite; "+
			"delete it if it is still empty, and apply again", info.Props.Partitioned)
	}
	diags.Append(restoring.ShardsWarning(job.backup, info))
	_, err = restoring.Fill(ctx, r.client, job.member, job.backup, archive.BySeries, diags)
	return err
}

// refuseUnknownRefill refuses a replacement whose archives cannot be checked before the old series goes, or returns nil.
func refuseUnknownRefill(ctx context.Context, plan *model, replaced []string) diag.Diagnostic {
	if len(replaced) == 0 || values.AllKnown(ctx, plan.RestoreFrom) {
		return nil
	}
	return diagnose.Invalid(path.Root("restore_from"), errors.New(
		"it is not known at plan, so its archives cannot be checked before the members are deleted; "+
			"first apply what it depends on, and then replace the series"))
}

// checkRefill refuses to delete a series for archives that its replacement could not restore.
func (r *seriesResource) checkRefill(ctx context.Context, entries map[string]string) diag.Diagnostics {
	var diags diag.Diagnostics
	for _, member := range slices.Sorted(maps.Keys(entries)) {
		if _, err := r.storage.OpenBackup(ctx, entries[member]); err != nil {
			diags.Append(diagnose.Invalid(restorePath(member),
				fmt.Errorf("the series was not deleted, since its replacement could not be restored: %w", err)))
		}
	}
	return diags
}
