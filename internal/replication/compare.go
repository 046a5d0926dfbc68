package replication

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/wait"
)

// The replicator reads one copy of each shard, and completes without what that copy lacks. So a job that
// has ended is compared with every copy of its source. Reading a missing document by id repairs
// the copy that lagged, and the job's next pass then finds it.

const (
	maxComparisons = 4
	// maxKept bounds the missing ids that are held in memory.
	maxKept = 10_000
	// repairPause lets the server finish the repairs that reads have begun.
	repairPause = time.Second

	idsPerDiff = 500
)

// incompleteError is a job that ended, and whose target is not known to have all that it should.
type incompleteError struct{ error }

func (e incompleteError) Is(target error) bool { return target == ErrJobFailed }

// makeWhole runs a job that has completed again, until its target has every revision of its source.
func (r Replication) makeWhole(ctx context.Context, w *writer, job cloudant.Job) (cloudant.Job, error) {
	c, err := r.newComparison(ctx, w.client)
	if c == nil || err != nil {
		return job, r.unproved(err)
	}

	ended := wait.Until(ctx, wait.Every(repairPause), func(try int) (bool, error) {
		if try > 1 {
			job, err = r.start(ctx, w, w.current)
			if err != nil || job.Info.DocWriteFailures > 0 {
				return true, err
			}
		}
		missing, cause := c.findMissing(ctx)
		err = r.unproved(cause)
		if len(missing) > 0 && try == maxComparisons {
			err = incompleteError{fmt.Errorf("the job completed, and the target still lacks revisions that a copy "+
				"of the source has, as of document %q. The replicator reads a copy that lags. "+
				"What was copied stays; apply again once the source's cluster has caught up", missing[0])}
		}
		return len(missing) == 0, err
	})
	if ended != nil && err == nil { // in a pause
		return job, incompleteError{ended}
	}
	return job, err
}

// unproved returns the error of a comparison that could not be made, unless that is allowed.
func (r Replication) unproved(cause error) error {
	if cause == nil || r.AllowWeakerCheck {
		return nil
	}
	reason := cause.Error()
	if failure, isRequest := errors.AsType[*cloudant.Error](cause); isRequest {
		reason = failure.Summary() // its curl command would have the provider's own credentials
	}
	return incompleteError{&copies.WeakerCheckError{Doubt: "the job completed, but it may have read a copy that lags, " +
		"and its target could not be compared with its source from here (" + reason + ")"}}
}

// comparison holds a job's target against the copies of its source.
type comparison struct {
	job        cloudant.Replication
	source     *cloudant.Client
	sourceInfo cloudant.Database
	target     *cloudant.Client
	feeds      []copies.Feed
	// ends holds where each feed ended in the last comparison.
	ends []string
}

// newComparison returns nil for a source that has one copy.
func (r Replication) newComparison(ctx context.Context, client *cloudant.Client) (*comparison, error) {
	source, info, err := reachOrOwn(ctx, client, r.Desired.Source)
	if err != nil || !info.IsClustered() {
		return nil, err
	}
	target, _, err := reachOrOwn(ctx, client, r.Desired.Target)
	if err != nil {
		return nil, err
	}

	set, err := copies.Find(ctx, source, info)
	if err != nil {
		return nil, err
	}
	if _, err := set.Majority(); err != nil {
		return nil, err
	}
	if set.Weak != "" && !r.AllowWeakerCheck {
		return nil, errors.New(set.Weak)
	}

	c := &comparison{
		job:        r.Desired,
		source:     source,
		sourceInfo: info,
		target:     target,
		feeds:      set.Feeds,
	}
	if r.Desired.SinceSeq != nil {
		c.feeds = []copies.Feed{copies.AnyCopy(source, info.Name)}
		return c, c.level(ctx, set.Feeds)
	}
	return c, nil
}

// reachOrOwn is reach, but asks the provider's account for an endpoint that can only mean that.
func reachOrOwn(
	ctx context.Context, client *cloudant.Client, end cloudant.Endpoint,
) (*cloudant.Client, cloudant.Database, error) {
	there, info, err := reach(ctx, client, end)
	if err == nil || end.DatabaseAt(client.URL()) == "" && !end.IsOnLoopback() {
		return there, info, err
	}
	info, err = client.Database(ctx, end.Database())
	return client, info, err
}

// findMissing returns some of the documents that the target lacks. It passes
// over those that were written after the last comparison, so a busy source can be done with.
func (c *comparison) findMissing(ctx context.Context) ([]string, error) {
	var all, ends []string
	for i, feed := range c.feeds {
		missing, isCut, end, err := c.compare(ctx, feed)
		if err != nil {
			return nil, err
		}
		if c.ends != nil && len(missing) > 0 && !isCut {
			_, err = feed.ReadOn(ctx, c.ends[i], func(rows []cloudant.FeedRow) error {
				missing = nameset.Without(missing, slices.Collect(maps.Keys(revsByID(rows))))
				return nil
			})
		}
		if err != nil {
			return nil, err
		}
		all = append(all, missing...)
		ends = append(ends, end)
	}
	c.ends = ends
	return all, nil
}

// compare reads one feed, and repairs what the target lacks of it. isCut says that there are more than it returns.
func (c *comparison) compare(ctx context.Context, feed copies.Feed) (missing []string, isCut bool, end string, err error) {
	since := *cmp.Or(c.job.SinceSeq, new(feed.Start()))
	end, err = feed.Of(c.job).ReadOn(ctx, since, func(rows []cloudant.FeedRow) error {
		for part := range slices.Chunk(rows, idsPerDiff) {
			revs := revsByID(part)
			lacking, err := c.target.Lacking(ctx, c.job.Target.Database(), revs)
			if err != nil {
				return err
			}
			if isCut = len(missing) >= maxKept; !isCut {
				missing = append(missing, lacking...)
			}
			if err := c.repair(ctx, lacking, revs); err != nil {
				return err
			}
		}
		return nil
	})
	return missing, isCut, end, err
}

func (c *comparison) repair(ctx context.Context, ids []string, revs map[string][]string) error {
	return parallel.Each(ctx, ids, func(id string) error { return c.source.Repair(ctx, c.sourceInfo, id, revs[id]) })
}

func revsByID(rows []cloudant.FeedRow) map[string][]string {
	revs := map[string][]string{}
	for _, row := range rows {
		revs[row.ID] = append(revs[row.ID], row.Revs()...)
	}
	return revs
}
