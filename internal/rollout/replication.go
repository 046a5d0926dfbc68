package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
)

const (
	jobPoll = 250 * time.Millisecond
	// queuePatience is how long a job may wait for a free slot before it counts as started.
	queuePatience  = 30 * time.Second
	restoreTimeout = time.Minute
)

// ErrJobFailed marks a replication that cannot run as it is written.
var ErrJobFailed = errors.New("the replication does not run")

// Replication brings one document of _replicator to the desired content, and sees its job start.
type Replication struct {
	Name    string
	Desired cloudant.Replication
	// UntilCompleted waits for the end of a one-off replication.
	UntilCompleted bool
}

// Matches reports whether a stored document describes the same job, with the same credentials.
func (r Replication) Matches(stored cloudant.Document) bool {
	replication, err := jsonvalue.Decode[cloudant.Replication](stored.Value)
	slices.Sort(replication.DocIDs)
	return err == nil && stored.Exists() && jsonvalue.Equal(jsonvalue.From(replication), jsonvalue.From(r.Desired))
}

// Apply replaces the stored document, which may be absent. If the new job fails, the old document is put back.
func (r Replication) Apply(ctx context.Context, client *cloudant.Client, stored cloudant.Document) (cloudant.Job, error) {
	if r.Matches(stored) {
		return r.wait(ctx, client)
	}
	job, err := r.start(ctx, client, stored.Exists(), stored)
	if errors.Is(err, ErrJobFailed) && job.LacksAccess() {
		// A new CouchDB makes its cookie secret at the first login. Logins that race for it get
		// cookies that it then refuses, and the scheduler would wait long before it tried again.
		job, err = r.start(ctx, client, true, stored)
	}
	if errors.Is(err, ErrJobFailed) {
		err = errors.Join(err, r.putBack(ctx, client, stored))
	}
	return job, err
}

// start writes the desired document and waits for its job. If the write fails, old is put back.
func (r Replication) start(ctx context.Context, client *cloudant.Client, exists bool, old cloudant.Document) (cloudant.Job, error) {
	if err := r.replace(ctx, client, exists, jsonvalue.From(r.Desired)); err != nil {
		return cloudant.Job{}, errors.Join(err, r.putBack(ctx, client, old))
	}
	return r.wait(ctx, client)
}

// replace stops the old job first, or its state would pass for the new one's. Checkpoints outlive the document.
func (r Replication) replace(ctx context.Context, client *cloudant.Client, exists bool, body jsonvalue.Value) error {
	if exists {
		if err := StopReplication(ctx, client, r.Name); err != nil {
			return err
		}
	}
	if !body.Exists() {
		return nil
	}
	// Only secrets that are known can be kept out of a curl command.
	_, err := client.PutDocument(ctx, cloudant.Write{Database: cloudant.ReplicatorDatabase, ID: r.Name, Body: body,
		Secrets: r.Desired.Secrets(), Private: !r.Matches(cloudant.Document{Value: body})})
	if cloudant.IsConflict(err) { // the server adds fields, so a write whose reply was lost is not recognised
		if stored, readErr := client.FindDocument(ctx, cloudant.ReplicatorDatabase, r.Name); readErr == nil && r.Matches(stored) {
			return nil
		}
	}
	return err
}

func (r Replication) putBack(ctx context.Context, client *cloudant.Client, old cloudant.Document) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
	defer cancel()
	now, err := client.FindDocument(ctx, cloudant.ReplicatorDatabase, r.Name)
	if err != nil || now.Exists() && !r.Matches(now) { // the old one, or someone else's
		return err
	}
	return r.replace(ctx, client, now.Exists(), old.Content())
}

// wait does not trust "running", which a job is also while it tries in vain to open its databases.
func (r Replication) wait(ctx context.Context, client *cloudant.Client) (cloudant.Job, error) {
	for started, pause := time.Now(), jobPoll; ; pause = min(pause+jobPoll/2, lastPoll) {
		job, err := client.Job(ctx, r.Name, r.Desired.Secrets())
		switch {
		case err != nil, job.State == "completed":
			return job, err
		case job.State == "crashing", job.State == "error", job.State == "failed":
			return job, fmt.Errorf("%w: its state is %q, because of %s; check the URLs and the credentials of source and target", ErrJobFailed, job.State, job.Info.Error)
		case r.UntilCompleted:
		case job.State == "running" && (job.Info.DocsWritten != nil || client.IsReplicating(ctx, job)), job.State == "pending" && time.Since(started) > queuePatience:
			return job, nil
		}
		tflog.Info(ctx, fmt.Sprintf("Waiting for replication %s, whose state is %q", r.Name, job.State))
		if err := cloudant.Sleep(ctx, pause); err != nil {
			return job, fmt.Errorf("its state is still %q, and the server goes on with it; raise timeouts to wait longer: %w", job.State, err)
		}
	}
}

// StopReplication deletes a replication, and returns once the scheduler has dropped its job.
func StopReplication(ctx context.Context, client *cloudant.Client, name string) error {
	if err := client.DeleteDocument(ctx, cloudant.ReplicatorDatabase, name); err != nil {
		return err
	}
	for {
		job, err := client.Job(ctx, name, nil)
		if err != nil || job.State == "" {
			return err
		}
		if err := cloudant.Sleep(ctx, jobPoll); err != nil {
			return err
		}
	}
}
