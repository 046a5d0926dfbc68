package replication

import (
	"context"
	"errors"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/wait"
)

// A job with since_seq reads the copies that its sequence names, and no other copy can say what it should have
// copied. So those are brought level with the others first.

// level returns once every copy has each revision that any had when it began.
func (c *comparison) level(ctx context.Context, feeds []copies.Feed) error {
	var open map[string][]string
	return wait.Until(ctx, wait.Every(repairPause), func(try int) (bool, error) {
		if try > maxComparisons {
			return false, errors.New("its copies go on differing, and since_seq holds for only one of them")
		}
		differing, err := differencesAmong(ctx, feeds)
		if err != nil {
			return false, err
		}
		if open != nil { // what has come to differ since is a new write
			for id, revs := range differing {
				differing[id] = nameset.Among(revs, open[id])
			}
			maps.DeleteFunc(differing, func(_ string, revs []string) bool { return len(revs) == 0 })
		}
		if open = differing; len(open) == 0 {
			return true, nil
		}
		return false, c.repair(ctx, slices.Collect(maps.Keys(open)), open)
	})
}

// differencesAmong returns the revisions that one feed has and another lacks, among a few others.
func differencesAmong(ctx context.Context, feeds []copies.Feed) (map[string][]string, error) {
	differing := map[string][]string{}
	readings, err := copies.Read(ctx, feeds)
	if err != nil || readings.AllHold(readings[0].Digest) {
		return differing, err
	}
	for i, feed := range feeds {
		next := readings[(i+1)%len(readings)]
		_, err := feed.ReadBeyond(ctx, next.Digest, func(rows []cloudant.FeedRow) error {
			for _, row := range rows {
				differing[row.ID] = append(differing[row.ID], nameset.Without(row.Revs(), differing[row.ID])...)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return differing, nil
}
