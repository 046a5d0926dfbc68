package policy

import (
	"fmt"
	"maps"
	"slices"
	"sync"
)

// share is what one resource adds to the account. Neither figure is negative, since
// another resource's deletion makes room only once it is applied.
type share struct {
	now      int64
	forecast int64
}

// Tally counts a plan's databases across resources. A plan fails if any of its
// verdicts does, and that does not depend on the order of the entries: totals
// only grow, and the last entry that matters sees all the others.
type Tally struct {
	mu sync.Mutex

	limit     int64
	serverCap int64
	existing  map[string]bool
	// planned and deleted hold this run's own work, which a later listing must not add to existing.
	planned   map[string]bool
	deleted   map[string]bool
	newcomers newcomers
	// hasUnnamed is set once an entry creates a database whose name is not known.
	hasUnnamed bool

	// shares holds each entry's part of added, by its key.
	shares map[string]share
	added  share
	// growing holds the series that have growth to come.
	growing []Outlook
	// raised is the part of the forecast that is not from rolls.
	raised int64
	// limitApplies is set once a resource without a waiver raises the forecast.
	limitApplies bool
	// rollGrows is set once a roll without a waiver adds more than it deletes.
	rollGrows bool
}

// NewTally returns a tally that knows nothing of the account yet.
func NewTally(limit int64) *Tally {
	return &Tally{
		limit:     limit,
		existing:  map[string]bool{},
		planned:   map[string]bool{},
		deleted:   map[string]bool{},
		newcomers: newNewcomers(),
		shares:    map[string]share{},
	}
}

// Count takes in the account's databases, and may be called again with a later listing. A serverCap of 0 means none.
func (t *Tally) Count(existing []string, serverCap int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.serverCap = serverCap
	for _, name := range existing {
		if !IsSystemDatabase(name) && !t.planned[name] && !t.deleted[name] && !t.existing[name] {
			t.existing[name] = true
			t.newcomers.addExisting(name)
		}
	}
}

// Room returns how many more databases the account may have, beyond those recorded.
func (t *Tally) Room() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.lowestLimit() - int64(len(t.existing)) - t.added.now
}

// Planned returns the databases that the entries so far create, and whether those are all of them.
func (t *Tally) Planned() (names []string, areAllNamed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Keys(t.planned)), !t.hasUnnamed
}

// Deleted notes a deletion that has been applied. It makes room, and lets the
// second half of a replacement through in an account that is over the limit.
func (t *Tally) Deleted(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.existing, name)
	t.deleted[name] = true
}

// ForgetGrowthToCome leaves only what the entries so far add at once.
func (t *Tally) ForgetGrowthToCome() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key, counted := range t.shares {
		t.shares[key] = share{now: counted.now, forecast: counted.now}
	}
	t.added.forecast = t.added.now
	t.raised = min(t.raised, t.added.now)
	t.growing = nil
}

// RecordDesign counts a design, and applies per_user_database to the databases that share it.
func (t *Tally) RecordDesign(design Design) *Violation {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.newcomers.addDesign(design)
}

// Record counts an entry and judges the plan so far.
func (t *Tally) Record(entry TallyEntry) Verdict {
	t.mu.Lock()
	defer t.mu.Unlock()

	var verdict Verdict
	growth := int64(entry.Unnamed)
	t.hasUnnamed = t.hasUnnamed || entry.Unnamed > 0
	for _, name := range entry.Creates {
		// To refuse the second half of a replacement would leave no database at all.
		if t.deleted[name] {
			delete(t.deleted, name)
			t.existing[name] = true
		}
		if t.existing[name] {
			continue
		}
		t.planned[name] = true
		if IsSystemDatabase(name) {
			continue
		}
		growth++
		if v := t.newcomers.addNew(name, entry.WaivesFamily); verdict.Family == nil {
			verdict.Family = v
		}
	}
	for _, name := range entry.Deletes {
		if t.existing[name] {
			growth--
		}
	}

	part := share{now: max(0, growth), forecast: max(0, growth)}
	if entry.Outlook != nil {
		part.forecast = max(0, growth+entry.Outlook.toCome())
	}
	if part != (share{}) {
		t.count(entry, part)
		t.judge(entry, part, &verdict)
	}
	return verdict
}

// count adds an entry's share to the totals. A resource that is planned again counts once.
func (t *Tally) count(entry TallyEntry, part share) {
	counted := t.shares[entry.Key]
	more := share{
		now:      max(0, part.now-counted.now),
		forecast: max(0, part.forecast-counted.forecast),
	}
	if entry.Key != "" {
		t.shares[entry.Key] = share{now: counted.now + more.now, forecast: counted.forecast + more.forecast}
	}
	t.added.now += more.now
	t.added.forecast += more.forecast
	if entry.Outlook != nil && entry.Outlook.toCome() > 0 && more.forecast > 0 && counted.forecast <= counted.now {
		t.growing = append(t.growing, *entry.Outlook)
	}

	if entry.IsRoll {
		t.rollGrows = t.rollGrows || part.now > 0 && !entry.WaivesLimit
		return
	}
	t.raised += more.forecast
	t.limitApplies = t.limitApplies || part.forecast > 0 && !entry.WaivesLimit
}

// judge applies database_limit to the account as the plan would leave it.
func (t *Tally) judge(entry TallyEntry, part share, verdict *Verdict) {
	existing := int64(len(t.existing))
	freed := int64(len(t.deleted))
	if t.added.now > freed {
		verdict.Before = existing
		verdict.After = existing + t.added.forecast
		if total := existing + t.added.now; part.now > 0 && t.serverCap > 0 && total > t.serverCap {
			verdict.OverCap = violation(DatabaseLimit, "", total, "%s", t.describe(t.serverCap))
			return
		}
	}

	switch {
	case existing+t.added.forecast <= t.lowestLimit():
	case t.limitApplies && t.raised > freed:
		verdict.OverLimit = t.overLimit()
		if entry.IsRoll {
			verdict.OverLimit.Message += " This series' own settings are not the cause: other resources of the plan add to it."
		} else if entry.WaivesLimit {
			verdict.OverLimit.Message += " This resource has a waiver, but others that add databases have none."
		}
	case t.rollGrows:
		verdict.RollsOverLimit = t.overLimit()
	}
}

// lowestLimit is what the forecast must keep to. A series that grows into the server's cap stops rolling.
func (t *Tally) lowestLimit() int64 {
	if t.serverCap > 0 {
		return min(t.limit, t.serverCap)
	}
	return t.limit
}

func (t *Tally) overLimit() *Violation {
	limit := t.lowestLimit()
	f := forecast{total: int64(len(t.existing)) + t.added.forecast, growing: t.growing}
	message := t.describe(limit)
	if len(f.growing) > 0 {
		message += " " + f.explain(limit)
	}
	return violation(DatabaseLimit, "", f.total, "%s", message)
}

// describe sets the account, as it is just after the plan, beside a limit.
func (t *Tally) describe(limit int64) string {
	called := "the limit"
	if limit == t.serverCap {
		called = "the server's own cap"
	}
	existing := int64(len(t.existing))
	return fmt.Sprintf("The account has %d databases and this plan adds at least %d, which makes %d; %s is %d.",
		existing, t.added.now, existing+t.added.now, called, limit)
}
