package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
)

// The staged copy has one name, so others can write it: another run of the same change, a run of another,
// or a replication from a site that rolls the same document out. A run switches only to the revision that it checked.

// maxRollouts is how often a change starts again because its staged copy was disturbed.
const maxRollouts = 5

var (
	errDisturbed = errors.New("its staged copy was deleted or rewritten each time that it was being checked, " +
		"by another run or by a replication; apply again once that has ended")
	errOtherRollout = errors.New("another run is rolling out other content for it, and has replaced the staged copy. " +
		"Plan again once that one has ended")
)

// retryOverlaps repeats a change, from a fresh read, while another write comes between its steps.
func retryOverlaps(ctx context.Context, readAndChange func() error) error {
	for tries := 1; ; tries++ {
		err := cloudant.RetryConflicts(ctx, readAndChange)
		if !errors.Is(err, errDisturbed) || tries == maxRollouts {
			return err
		}
	}
}

// IsOverlap reports whether a change may succeed from a fresh read.
func IsOverlap(err error) bool { return cloudant.IsConflict(err) || errors.Is(err, errDisturbed) }

// checkStaged judges the outcome of building a staged copy. If the copy is no longer the revision
// that was built, the outcome says nothing of that revision, be it a success or a failure.
func checkStaged(
	ctx context.Context, client *cloudant.Client, database, name, rev string, outcome error,
) (now cloudant.Document, err error) {
	if ctx.Err() != nil {
		return cloudant.Document{}, outcome
	}
	stored, err := Find(ctx, client, database, name)
	switch {
	case err != nil:
		return cloudant.Document{}, cmp.Or(outcome, err)
	case stored.Staged.Rev() != rev:
		return stored.Staged, disturbed(database, name)
	default:
		return stored.Staged, outcome
	}
}

func disturbed(database, name string) error {
	return fmt.Errorf("this run did not switch %s: %w", designdoc.Describe(database, name), errDisturbed)
}
