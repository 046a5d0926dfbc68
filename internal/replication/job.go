package replication

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/wait"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 2 * time.Second
	// queuePatience is how long a job may wait for a free slot before it counts as started.
	queuePatience = 30 * time.Second
)

// ErrJobFailed marks a replication that cannot run as it is written.
var ErrJobFailed = errors.New("the replication does not run")

// wait polls the scheduler until the job has failed, or has got as far as it was asked to.
func (r Replication) wait(ctx context.Context, client *cloudant.Client, body jsonvalue.Value) (job cloudant.Job, err error) {
	secrets := cloudant.ReadReplication(body).Secrets()
	started := time.Now()
	isActive := func() (found bool) {
		job.Info.Progress, found = client.ActiveProgress(ctx, job)
		return found
	}
	ended := wait.Until(ctx, wait.Growing(firstPause, firstPause/2, longestPause), func(int) (bool, error) {
		job, err = poll(ctx, client, r.Name, secrets)
		if err != nil || failureOf(job) != nil || r.isReady(job, time.Since(started), isActive) {
			return true, err
		}
		tflog.Info(ctx, fmt.Sprintf("Waiting for replication %s, whose state is %q", r.Name, job.State))
		return false, nil
	})
	switch {
	case ended == nil:
		return job, failureOf(job)
	case err == nil: // in a pause
		return job, fmt.Errorf("its state is still %q, and %w", job.State, stillRunning(ended))
	case ctx.Err() != nil:
		return job, stillRunning(ctx.Err())
	default:
		return job, err
	}
}

// stillRunning explains a wait that was cut short, whether in a pause or in a request.
func stillRunning(cause error) error {
	return fmt.Errorf("the server goes on with it; raise timeouts to wait longer: %w", cause)
}

// poll reads a job whose document may have just changed.
func poll(ctx context.Context, client *cloudant.Client, name string, secrets map[string]string) (cloudant.Job, error) {
	newest, err := client.NewestReplication(ctx, name)
	if job, isCompleted := cloudant.CompletedJob(newest); isCompleted || err != nil {
		return job, err
	}
	return client.Job(ctx, name, secrets)
}

// failureOf returns why a job does not run, or nil if it may.
func failureOf(job cloudant.Job) error {
	switch job.State {
	case "crashing", "error", "failed":
		return fmt.Errorf("%w: its state is %q, because of %s; %s",
			ErrJobFailed, job.State, job.Info.Error, Fix(job))
	default:
		return nil
	}
}

// isReady reports whether the wait for a job is over. isActive costs a request,
// so it is called only if the job itself does not tell.
func (r Replication) isReady(job cloudant.Job, waited time.Duration, isActive func() bool) bool {
	if job.State == "completed" {
		return true
	}
	if r.UntilCompleted {
		return false
	}
	switch job.State {
	case "running":
		// A job is "running" also while it tries in vain to open its databases.
		return job.Info.DocsWritten != nil || isActive()
	case "pending":
		return waited > queuePatience
	default:
		return false
	}
}

// Inspect reads a replication's job, with its statistics even before its first checkpoint.
func Inspect(ctx context.Context, client *cloudant.Client, name string, stored cloudant.Document) (cloudant.Job, error) {
	if job, found := cloudant.CompletedJob(stored); found {
		return job, nil
	}
	secrets := cloudant.ReadReplication(stored.Value).Secrets()
	job, err := client.Job(ctx, name, secrets)
	if err == nil && job.State == "" { // a copy that lags may have answered
		job, err = poll(ctx, client, name, secrets)
	}
	if job.State == "running" && job.Info.DocsWritten == nil {
		job.Info.Progress, _ = client.ActiveProgress(ctx, job)
	}
	return job, err
}

// Stop deletes a replication, and returns once the scheduler has dropped its job.
func Stop(ctx context.Context, client *cloudant.Client, name string) error {
	if _, err := client.LevelReplication(ctx, name); err != nil {
		return err
	}
	return wait.Until(ctx, wait.Every(firstPause), func(int) (bool, error) {
		if err := client.DeleteDocument(ctx, cloudant.ReplicatorDatabase, name); err != nil {
			return false, err
		}
		// A job that ends meanwhile writes a revision beside the deletion, which brings the document back.
		if isBack, err := client.LevelReplication(ctx, name); isBack || err != nil {
			return false, err
		}
		if hasJob, err := client.HasJob(ctx, name); hasJob || err != nil {
			return false, err
		}
		isBack, err := client.LevelReplication(ctx, name)
		return !isBack, err
	})
}
