package series

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/restoring"
)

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
