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

// Retention is how long the taker of a backup asked to keep it.
type Retention struct {
	// Taker tells one resource's backups from another's in the same folder. An action has none.
	Taker string `json:"taker,omitempty"`
	// KeepDays is 0 if a resource keeps its backups for good.
	KeepDays int64 `json:"keep_days,omitempty"`
	// UntilNext is set if the backup stands for every night until the next one, so that its days count from then.
	UntilNext bool `json:"until_next,omitempty"`
	// KeepDepartedDays is how long the backup outlasts its database. It is 0 for good.
	KeepDepartedDays int64 `json:"keep_departed_days,omitempty"`
}

func (r Retention) days() int64 { return cmp.Or(r.KeepDays, forGood) }

func (r Retention) departedDays() int64 { return cmp.Or(r.KeepDepartedDays, forGood) }

// covers reports whether a backup with this retention lasts as long as one with another would.
// Another taker's never does, since that one may shorten it.
func (r Retention) covers(other Retention) bool {
	return r.UntilNext && r.Taker == other.Taker && r.days() >= other.days() && r.departedDays() >= other.departedDays()
}

// retentionRule says how long each backup in a folder stays. Several configurations may share
// the folder, so a backup stays for as long as its own taker asked, and as the one that prunes does.
type retentionRule struct {
	pruner
	folder *folder
	now    time.Time
	// latest holds the days that each other taker asked for last.
	latest map[string]int64
}

func newRetentionRule(found *folder, by pruner, now time.Time) retentionRule {
	rule := retentionRule{
		pruner: by,
		folder: found,
		now:    now,
		latest: map[string]int64{},
	}
	for _, file := range found.files {
		if asked := file.Retention; asked != nil && asked.Taker != "" && !rule.isOwn(file) {
			rule.latest[asked.Taker] = asked.days()
		}
	}
	return rule
}

func (r retentionRule) isOwn(file *stored) bool {
	return file.Retention != nil && file.Retention.Taker == r.asks.Taker
}

// keeps reports whether a file has days left.
func (r retentionRule) keeps(file *stored) bool {
	if r.current != nil && file.At == r.current.At {
		return true
	}
	since := file.madeAt()
	if r.asks.UntilNext || file.standsUntilNext() {
		since = r.folder.replacedAt(file, r.now)
	}
	return r.isWithin(r.daysOf(file), since)
}

func (r retentionRule) isWithin(days int64, since time.Time) bool {
	return days == forGood || !since.Before(r.now.AddDate(0, 0, -int(days)))
}

func (r retentionRule) daysOf(file *stored) int64 {
	own := r.asks.days()
	switch {
	case file.fault != nil:
		return own // its chain's manifests decide
	case file.Retention == nil && !r.inherits:
		return forGood
	case file.Retention == nil || file.Retention.Taker == "":
		// Any of the takers may have made it, or an action, which leaves the choice to them.
		return slices.Max(slices.AppendSeq([]int64{own}, maps.Values(r.latest)))
	case r.isOwn(file):
		return own
	default:
		return max(own, file.Retention.days(), r.latest[file.Retention.Taker])
	}
}

// departureOf returns when a chain's database was found gone, or created again. It is zero if that still exists.
func (r retentionRule) departureOf(links []*stored) time.Time {
	first := links[0]
	if first.fault != nil || r.current != nil && first.isOfCreation(r.current.Manifest) {
		return time.Time{}
	}
	last := lastBackup(r.folder.files, func(file *stored) bool { return file.isOfCreation(first.Manifest) })
	return r.folder.replacedAt(cmp.Or(last, first), r.now)
}

// keepsDeparted reports whether a file has days left, whose database departed at a time.
func (r retentionRule) keepsDeparted(file *stored, departedAt time.Time) bool {
	days := r.asks.departedDays()
	switch {
	case file.fault != nil || r.isOwn(file):
	case file.standsUntilNext():
		days = max(days, file.Retention.departedDays())
	default:
		days = max(days, r.daysOf(file))
	}
	return r.isWithin(days, departedAt)
}
