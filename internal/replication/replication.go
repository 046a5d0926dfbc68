// Package replication writes the documents of _replicator, and sees their jobs start and stop.
package replication

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/wait"
)

// catchingUpField marks the one-off pass that goes before a continuous job.
// It lets the apply after a killed one know the document for its own.
const catchingUpField = "terraform_catching_up"

// restartPause lets the replicator drop a closed connection before a failed job starts again.
const restartPause = time.Second

// Replication brings one document of _replicator to the desired content, and sees its job start.
type Replication struct {
	Name    string
	Desired cloudant.Replication
	// UntilCompleted waits for the end of a one-off replication, and fails if the target refused a part of it.
	UntilCompleted bool
	// UntilCaughtUp waits until a continuous replication has copied all that its source now has, and fails likewise.
	UntilCaughtUp bool
	// RetryRefused offers the target again what it has refused, even without a wait for the outcome.
	RetryRefused bool
	// AllowWeakerCheck accepts a job whose target cannot be compared with every copy of its source.
	AllowWeakerCheck bool
}

// Matches reports whether a stored document describes the same job, with the same credentials.
func (r Replication) Matches(stored cloudant.Document) bool {
	return stored.Exists() && jsonvalue.Equal(r.Desired.Over(stored.Value), stored.Value)
}

// Owns reports whether a stored document is the replication, or its unfinished pass to catch up.
func (r Replication) Owns(stored cloudant.Document) bool {
	return r.Matches(stored) || stored.Get(catchingUpField).IsTrue() && r.onePass().Matches(stored)
}

// onePass returns the one-off form of a continuous replication. The two share their checkpoints.
func (r Replication) onePass() Replication {
	r.Desired.Continuous = false
	r.UntilCompleted = true
	return r
}

// Apply edits the stored document, which may be absent, and waits for the job.
// If the new job fails, the old document is put back.
func (r Replication) Apply(ctx context.Context, client *cloudant.Client, stored cloudant.Document) (cloudant.Job, error) {
	w, err := newWriter(ctx, client, r, stored)
	if err != nil {
		return cloudant.Job{}, err
	}
	body := r.Desired.Over(w.old).Without(catchingUpField)

	var job cloudant.Job
	if r.UntilCaughtUp {
		job, err = r.catchUp(ctx, w, body)
	} else {
		job, err = r.run(ctx, w, body)
	}
	if err == nil && r.UntilCompleted && job.Info.DocWriteFailures > 0 {
		err = r.explainWriteFailures(ctx, client, job)
	}
	if w.hasFailed || w.hasWritten && errors.Is(err, ErrJobFailed) {
		err = errors.Join(err, w.finishWith(ctx, w.old))
	}
	return job, err
}

// catchUp runs a continuous replication once to its end, and then starts it for good.
// The scheduler's count of pending changes cannot say as much: it is up to a minute old,
// and never zero for a busy source.
func (r Replication) catchUp(ctx context.Context, w *writer, body jsonvalue.Value) (cloudant.Job, error) {
	w.forget() // a pass that ended earlier says nothing of now
	pass, err := r.onePass().run(ctx, w, body.Without("continuous").With(catchingUpField, jsonvalue.NewBool(true)))
	if err == nil && pass.Info.DocWriteFailures > 0 {
		err = fmt.Errorf("%w. To run the job without them, do not wait for it:\n\n  wait_until_caught_up = false",
			r.explainWriteFailures(ctx, w.client, pass))
	}
	if w.hasFailed || errors.Is(err, ErrJobFailed) {
		return pass, err
	}
	body = cloudant.WithoutOutcome(body).With("target", w.current.Get("target"))
	if err != nil {
		// Only the wait is over. The replication must not end with its pass.
		return pass, errors.Join(err, w.finishWith(ctx, body))
	}

	job, err := r.start(ctx, w, body)
	if job.Info.ChangesPending == nil {
		job.Info.ChangesPending = new(int64)
	}
	return job, err
}

// run sees a job through. If it waits for the end, it also proves that the target has all that the source had.
func (r Replication) run(ctx context.Context, w *writer, body jsonvalue.Value) (cloudant.Job, error) {
	job, err := r.offerAll(ctx, w, body)
	if err != nil || !r.UntilCompleted || job.Info.DocWriteFailures > 0 {
		return job, err
	}
	return r.makeWhole(ctx, w, job)
}

// offerAll waits for a job, and writes its document unless the server has it already.
func (r Replication) offerAll(ctx context.Context, w *writer, body jsonvalue.Value) (job cloudant.Job, err error) {
	if jsonvalue.Equal(body, w.current) {
		job, err = r.wait(ctx, w.client, body)
	} else {
		job, err = r.start(ctx, w, body)
	}
	if err != nil || job.Info.DocWriteFailures == 0 || !r.UntilCompleted && !r.RetryRefused {
		return job, err
	}
	// A checkpoint passes over what was refused, and hands its count on to every later run.
	// Only a pass from the start copies those documents, and tells how many are refused today.
	return r.start(ctx, w, cloudant.FromTheStart(body, time.Now().UTC().Format(time.RFC3339Nano)))
}

// start writes a document and waits for its job. If that fails by chance,
// it writes the document again, since the scheduler would wait long before its own next try.
func (r Replication) start(ctx context.Context, w *writer, body jsonvalue.Value) (job cloudant.Job, err error) {
	body = cloudant.WithoutOutcome(body)
	ended := wait.Until(ctx, wait.Every(restartPause), func(try int) (bool, error) {
		job, err = cloudant.Job{}, nil
		if err := w.write(ctx, body); err != nil {
			return false, err
		}
		job, err = r.wait(ctx, w.client, body)
		return !errors.Is(err, ErrJobFailed) || try >= maxStarts(job), nil
	})
	if ended != nil && err != nil { // in a pause
		return job, errors.Join(err, ended)
	}
	return job, cmp.Or(ended, err)
}

// maxStarts is how often a job is started that has failed in this way.
func maxStarts(failed cloudant.Job) int {
	switch {
	case failed.LostLogin():
		// The replicator repeats every request but its login, and its jobs share their connections.
		// One that is closing fails all the jobs that start at that moment.
		return 3
	case failed.LacksAccess():
		// A new CouchDB makes its cookie secret at the first login.
		// Logins that race for it get cookies that it then refuses.
		return 2
	default:
		return 1
	}
}
