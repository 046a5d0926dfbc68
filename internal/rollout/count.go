package rollout

import (
	"context"
	"slices"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/wait"
)

const (
	// caughtUpShare is how much of a shard's writes a copy must have for its count to stand.
	// It is below 1 because copies need not number their writes alike.
	caughtUpShare = 0.99
	// maxLagWait is how long a query waits for an answer from such copies.
	maxLagWait = time.Minute
	// The copies are asked how far they are in so many requests, each of which asks so many times.
	progressRequests = 3
	progressRepeats  = 10
)

// index is the views of one stored design document.
type index struct {
	client   *cloudant.Client
	database cloudant.Database
	name     string
	document designdoc.Document
}

func (i index) isPartitioned() bool { return i.document.Partitioned(i.database.Props.Partitioned) }

func (i index) view(name string) cloudant.View {
	return cloudant.View{Database: i.database.Name, DesignDocument: i.name, Name: name}
}

// count returns the rows of a view, or as many of them as are enough.
func (i index) count(ctx context.Context, name string, isEnough func(rows int64) bool) (int64, error) {
	view := i.view(name)
	partitions := []string{""}
	if i.isPartitioned() {
		var err error
		if partitions, err = i.client.PartitionPerShard(ctx, i.database.Name); err != nil {
			return 0, err
		}
	}
	copies, err := i.progress(ctx)
	if err != nil {
		return 0, err
	}

	var total int64
	for _, view.Partition = range partitions {
		rows, err := i.countCaughtUp(ctx, view, copies, func(rows int64) bool { return isEnough(total + rows) })
		total += rows
		if err != nil || isEnough(total) {
			return total, err
		}
	}
	return total, nil
}

// countCaughtUp counts until the answer is enough, or is not from a copy that lags. Failing that, the highest stands.
func (i index) countCaughtUp(
	ctx context.Context, view cloudant.View, copies progress, isEnough func(rows int64) bool,
) (int64, error) {
	var most int64
	_, err := i.askCaughtUp(ctx, view, func(stable bool) (bool, error) {
		counted, err := i.client.CountRows(ctx, view, stable)
		most = max(most, counted.Rows)
		return isEnough(most) || !copies.lags(counted.UpdateSeq), err
	})
	return most, err
}

// askCaughtUp repeats a query until it is done or maxLagWait has passed. A cluster answers from whichever
// copy is first, and one that has few documents is first for as long as the others index theirs.
func (i index) askCaughtUp(
	ctx context.Context, view cloudant.View, ask func(stable bool) (isDone bool, err error),
) (isDone bool, err error) {
	// At first the same copies are asked of both indexes, so that a slight lag is the same in both.
	stable := i.database.IsClustered() && view.Partition == ""
	deadline := time.Now().Add(maxLagWait)
	probe := cloudant.Probe{Database: view.Database, DesignDocument: view.DesignDocument, Index: view.Name}

	err = wait.Until(ctx, wait.Doubling(firstPoll, lastPoll), func(try int) (bool, error) {
		err := poll(ctx, i.client, probe, func() (err error) {
			isDone, err = ask(stable && try == 1)
			return err
		})
		return isDone || time.Now().After(deadline), err
	})
	return isDone, err
}

// progress holds how many writes each copy of each shard has had.
type progress map[cloudant.Copy]int64

// progress is empty for a single node, and for a cluster that does not show its copies.
func (i index) progress(ctx context.Context) (progress, error) {
	replies, err := i.recount(ctx)
	writes := progress{}
	for _, reply := range replies {
		positions, _ := cloudant.DecodeSequence(reply.UpdateSeq) // one that does not decode shows nothing
		for _, at := range positions {
			writes[at.Copy] = max(writes[at.Copy], at.Number)
		}
	}
	return writes, err
}

// hasLevelCopies reports whether no copy lacks documents. One that has caught up, or was
// rebuilt, may have had far fewer writes than the others for good.
func (i index) hasLevelCopies(ctx context.Context) (bool, error) {
	replies, err := i.recount(ctx)
	if err != nil || len(replies) == 0 {
		return false, err
	}
	var counts []int64
	for _, reply := range replies {
		counts = append(counts, reply.Documents+reply.DeletedDocuments)
	}
	return float64(slices.Min(counts)) >= caughtUpShare*float64(slices.Max(counts)), nil
}

// recount describes a cluster's database often enough to hear from every copy.
func (i index) recount(ctx context.Context) ([]cloudant.Database, error) {
	if !i.database.IsClustered() {
		return nil, nil
	}
	var all []cloudant.Database
	for range progressRequests {
		replies, err := i.client.Recount(ctx, slices.Repeat([]string{i.database.Name}, progressRepeats))
		if err != nil && !cloudant.IsForbidden(err) {
			return nil, err
		}
		all = append(all, replies...)
	}
	return all, nil
}

// lags reports whether the copies that a view's sequence names are known to be behind the others.
// The sequence's own positions do not tell: they are where the view's rows last changed.
func (p progress) lags(sequence string) bool {
	ends := map[cloudant.Range]int64{}
	for known, writes := range p {
		ends[known.Range] = max(ends[known.Range], writes)
	}
	answered, _ := cloudant.DecodeSequence(sequence) // one that does not decode shows nothing
	var reached, furthest int64
	for _, at := range answered {
		if writes, isKnown := p[at.Copy]; isKnown {
			reached += writes
			furthest += ends[at.Range]
		}
	}
	return float64(reached) < caughtUpShare*float64(furthest)
}
