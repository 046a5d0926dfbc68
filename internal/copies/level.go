package copies

import (
	"context"
	"fmt"
	"math"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
)

// AwaitLevel returns once no copy lacks documents that another has. It waits only while the gap is closing.
//
// It compares counts, so it costs the same for any database and passes one that is being written to.
// It does not see a copy that has missed only edits, and says nothing where copies cannot be told apart.
func AwaitLevel(ctx context.Context, client *cloudant.Client, database cloudant.Database) error {
	set, err := Find(ctx, client, database)
	if err != nil || set.Weak != "" || len(set.Feeds) < 2 {
		return err
	}
	// The feeds' own counts will not do: Find has none while a node is down.
	counts, err := countEach(ctx, set.Feeds)
	if err != nil {
		return err
	}

	gap := slices.Max(counts) - slices.Min(counts)
	narrowest := int64(math.MaxInt64)
	for stalls := 0; gap > 0; stalls++ {
		if gap < narrowest {
			narrowest = gap
			stalls = 0
		}
		if stalls == int(patience/pollInterval) {
			return fmt.Errorf("%w. It has %d of %d documents. Apply again once it has caught up",
				errLags, slices.Min(counts), slices.Max(counts))
		}
		if err := cloudant.Sleep(ctx, pollInterval); err != nil {
			return err
		}
		// Each count is held against the earlier ones, so that a write under way makes no gap.
		earlier := slices.Max(counts)
		if counts, err = countEach(ctx, set.Feeds); err != nil {
			return err
		}
		gap = earlier - slices.Min(counts)
	}
	return nil
}

// countEach returns how many documents each feed lists, deleted ones included.
func countEach(ctx context.Context, feeds []Feed) ([]int64, error) {
	return cloudant.Map(ctx, feeds, func(feed Feed) (int64, error) {
		page, err := feed.Page(ctx, cloudant.ChangesQuery{Since: feed.Start(), Limit: 1})
		return rowsFrom(page), err
	})
}
