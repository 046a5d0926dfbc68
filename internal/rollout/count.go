package rollout

import (
	"context"
	"slices"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
)

const (
	// caughtUpShare is how much of a shard's writes a copy must have for its count to stand.
	// It is below 1 because copies need not number their writes alike.
	caughtUpShare = 0.99
	// maxLagWait is how long a count waits for an answer from such copies, before the highest stands.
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

// countCaughtUp asks until the answer is not from a copy that lags. A cluster answers from
// whichever copy is first, and one that has few documents is first for as long as the others index theirs.
func (i index) countCaughtUp(
	ctx context.Context, view cloudant.View, copies progress, isEnough func(rows int64) bool,
) (int64, error) {
	// At first the same copies are asked of both indexes, so that a slight lag is the same in both.
	stable := i.database.IsClustered() && view.Partition == ""
	deadline := time.Now().Add(maxLagWait)
	probe := cloudant.Probe{Database: view.Database, DesignDocument: view.DesignDocument, Index: view.Name}

	var most int64
	for pause := firstPoll; ; pause = min(2*pause, lastPoll) {
		var counted cloudant.RowCount
		err := poll(ctx, i.client, probe, func() (err error) {
			counted, err = i.client.CountRows(ctx, view, stable)
			return err
		})
		most = max(most, counted.Rows)
		if err != nil || isEnough(most) || !copies.lags(counted.UpdateSeq) || time.Now().After(deadline) {
			return most, err
		}
		stable = false
		if err := cloudant.Sleep(ctx, pause); err != nil {
			return 0, err
		}
	}
}

// progress holds how many writes each copy of each shard has had.
type progress map[cloudant.Copy]int64

// progress is empty for a single node, and for a cluster that does not show its copies.
func (i index) progress(ctx context.Context) (progress, error) {
	writes := progress{}
	if !i.database.IsClustered() {
		return writes, nil
	}
	for range progressRequests {
		replies, err := i.client.Recount(ctx, slices.Repeat([]string{i.database.Name}, progressRepeats))
		if err != nil && !cloudant.IsForbidden(err) {
			return nil, err
		}
		for _, reply := range replies {
			positions, _ := cloudant.DecodeSequence(reply.UpdateSeq) // one that does not decode shows nothing
			for _, at := range positions {
				writes[at.Copy] = max(writes[at.Copy], at.Number)
			}
		}
	}
	return writes, nil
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
