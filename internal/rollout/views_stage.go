package rollout

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
)

const liveIsUnchanged = "The live design document is unchanged."

// BadViewError says that new views were built and found wanting. No repeat of the same change will pass.
type BadViewError struct {
	// Fault is what is wrong, and Fix what to do about it.
	Fault string
	Fix   string
}

func (e *BadViewError) Error() string {
	return fmt.Sprintf("%s.\n\n%s %s", e.Fault, liveIsUnchanged, e.Fix)
}

// IsBadView reports whether a rollout failed with a BadViewError.
func IsBadView(err error) bool {
	_, ok := errors.AsType[*BadViewError](err)
	return ok
}

// Prove builds and judges the changed views, as From would, and leaves them staged for From to switch to.
func (d Deployment) Prove(ctx context.Context, client *cloudant.Client, stored Stored) error {
	if err := d.prove(ctx, client, stored); !IsOverlap(err) {
		return err
	}
	return retryOverlaps(ctx, func() error {
		stored, err := Find(ctx, client, d.Database, d.Name)
		if err != nil {
			return err
		}
		return d.prove(ctx, client, stored)
	})
}

func (d Deployment) prove(ctx context.Context, client *cloudant.Client, stored Stored) error {
	if !d.Checks.Cover(stored.Document(), d.Desired) {
		return nil
	}
	stored, err := stored.Explained(ctx, client, d.Database, d.Desired)
	if err != nil {
		return err
	}
	live := stored.Document()
	partitioned, err := client.IsPartitioned(ctx, d.Database)
	if err != nil {
		return err
	}
	next, err := d.withLikelyAdditions(ctx, client, live, d.Desired.Over(live, partitioned))
	if err != nil {
		return err
	}
	_, err = d.stage(ctx, client, stored, next.Staged())
	return err
}

// Discard deletes the staged copy, if there is one.
func (d Deployment) Discard(ctx context.Context, client *cloudant.Client) error {
	stored, err := Find(ctx, client, d.Database, d.Name)
	if err != nil || !stored.Staged.Exists() {
		return cloudant.IgnoreNotFound(err)
	}
	return client.DeleteDocument(ctx, d.Database, stored.Staged.ID())
}

// stage builds indexes aside, and returns the staged copy once they answer and have passed the checks.
// In a database without data it writes nothing, and returns none.
// After a BadViewError, the copy is gone.
func (d Deployment) stage(
	ctx context.Context, client *cloudant.Client, stored Stored, indexes designdoc.Document,
) (designdoc.Document, error) {
	hasData, err := d.holdsData(ctx, client, stored.Document())
	if err != nil || !hasData {
		return designdoc.Document{}, err
	}

	now, err := d.design().stage(ctx, client, stored.Staged, build{
		content: indexes,
		check:   func() error { return d.compare(ctx, client, stored.Document(), indexes) },
		explain: func(err error, took time.Duration) error { return d.explain(ctx, err, indexes, took) },
	})
	found := designdoc.New(now.Value)
	switch {
	case err == nil:
		return found, nil
	case errors.Is(err, errDisturbed) && now.Exists() && !jsonvalue.Equal(found.Beside(indexes).Body, indexes.Body):
		err = fmt.Errorf("this run did not switch %s: %w", designdoc.Describe(d.Database, d.Name), errOtherRollout)
	case IsBadView(err):
		err = errors.Join(err, d.Discard(ctx, client))
	}
	return designdoc.Document{}, err
}

// holdsData reports whether a database has documents to index. Where indexes are
// live, it asks every copy of a cluster, since the one that answers first may lag behind them all.
func (d Deployment) holdsData(ctx context.Context, client *cloudant.Client, live designdoc.Document) (bool, error) {
	documents, err := client.CountData(ctx, d.Database)
	if err != nil || documents > 0 || live.IndexCount() == 0 {
		return documents > 0, err
	}
	info, err := client.KnownDatabase(ctx, d.Database)
	if err != nil || !info.IsClustered() {
		return false, err
	}
	count, err := copies.CountData(ctx, client, info)
	return count.Documents > 0 || err != nil, nil // in doubt, staging does no harm
}

// explain says why staged indexes did not go live, and what will help.
func (d Deployment) explain(ctx context.Context, err error, indexes designdoc.Document, took time.Duration) error {
	subject := "the new indexes of " + designdoc.Describe(d.Database, d.Name)
	switch {
	case IsBadView(err):
		return err
	case errors.Is(err, cloudant.ErrStatsOfNonNumbers):
		return &BadViewError{
			Fault: fmt.Sprintf("%s cannot be built: _stats takes only numbers, and the map of view %s emits something else",
				subject, strings.Join(viewsReducedBy(indexes, "_stats"), " or ")),
			Fix: `Emit a value only if typeof value === "number", or use _count.`,
		}
	case cloudant.IsReduceFailure(err):
		return &BadViewError{
			Fault: fmt.Sprintf("%s cannot be built: %s", subject, err),
			Fix:   "Correct the reduce.",
		}
	case ctx.Err() != nil:
		return fmt.Errorf("%s were not ready after %s: %w\n\n%s The server goes on building, "+
			"and the next apply resumes this build; raise timeouts to wait longer",
			subject, took.Round(time.Second), err, liveIsUnchanged)
	default:
		return fmt.Errorf("%s did not answer. %s If the fault passes, the next apply resumes this build.\n\n%w",
			subject, liveIsUnchanged, err)
	}
}

// viewsReducedBy returns the quoted names of the views that have a built-in reducer.
func viewsReducedBy(document designdoc.Document, reducer string) []string {
	var names []string
	for _, view := range document.Views() {
		if strings.TrimSpace(view.Value.Get("reduce").Text) == reducer {
			names = append(names, fmt.Sprintf("%q", view.Key))
		}
	}
	return names
}
