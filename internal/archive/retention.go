package archive

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"
)

// forGood is the days of a backup that is never removed.
const forGood = math.MaxInt64

// retentionRule says how long each backup in a folder stays. Several configurations may share
// the folder, so a backup stays for as long as its own taker asked, and as the one that prunes does.
type retentionRule struct {
	newest  Archive
	keeping Keeping
	now     time.Time
	// latest holds the days that each other taker asked for last.
	latest map[string]int64
}

// newRetentionRule takes the folder's files, oldest first.
func newRetentionRule(files []*stored, newest Archive, keeping Keeping, now time.Time) retentionRule {
	rule := retentionRule{
		newest:  newest,
		keeping: keeping,
		now:     now,
		latest:  map[string]int64{},
	}
	for _, file := range files {
		if asked := file.Retention; asked != nil && asked.Taker != "" && !rule.isOwn(file) {
			rule.latest[asked.Taker] = asked.days()
		}
	}
	return rule
}

func (r Retention) days() int64 { return cmp.Or(r.KeepDays, forGood) }

func (r retentionRule) isOwn(file *stored) bool {
	return file.Retention.Taker == r.newest.Retention.Taker
}

// keeps reports whether a file has days left.
func (r retentionRule) keeps(file *stored) bool {
	days := r.daysOf(file)
	return file.At == r.newest.At || days == forGood || !file.madeAt().Before(r.now.AddDate(0, 0, -int(days)))
}

func (r retentionRule) daysOf(file *stored) int64 {
	switch {
	case file.fault != nil:
		return r.keeping.Days // its chain's manifests decide
	case file.Retention == nil && !r.keeping.Inherits:
		return forGood
	case file.Retention == nil || file.Retention.Taker == "":
		// Any of the takers may have made it, or an action, which leaves the choice to them.
		return slices.Max(slices.AppendSeq([]int64{r.keeping.Days}, maps.Values(r.latest)))
	case r.isOwn(file):
		return r.keeping.Days
	default:
		return max(r.keeping.Days, file.Retention.days(), r.latest[file.Retention.Taker])
	}
}
