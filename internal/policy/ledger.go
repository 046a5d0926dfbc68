package policy

import (
	"fmt"
	"sync"
)

// share is what one resource adds to the account. Neither figure is negative, since
// another resource's deletion makes room only once it is applied.
type share struct {
	now      int64
	forecast int64
}

// Ledger counts a plan's databases across resources. A plan fails if any of its
// verdicts does, and that does not depend on the order of the entries: totals
// only grow, and the last entry that matters sees all the others.
type Ledger struct {
	mu sync.Mutex

	limit     int64
	serverCap int64
	existing  map[string]bool
	// planned and deleted hold this run's own work, which a later listing must not add to existing.
	planned   map[string]bool
	deleted   map[string]bool
	newcomers newcomers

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

// NewLedger returns a ledger that knows nothing of the account yet.
func NewLedger(limit int64) *Ledger {
	return &Ledger{
		limit:     limit,
		existing:  map[string]bool{},
		planned:   map[string]bool{},
		deleted:   map[string]bool{},
		newcomers: newNewcomers(),
		shares:    map[string]share{},
	}
}

// Count takes in the account's databases, and may be called again with a later listing. A serverCap of 0 means none.
func (l *Ledger) Count(existing []string, serverCap int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.serverCap = serverCap
	for _, name := range existing {
		if !IsSystemDatabase(name) && !l.planned[name] && !l.deleted[name] && !l.existing[name] {
			l.existing[name] = true
			l.newcomers.addExisting(name)
		}
	}
}

// Room returns how many more databases the account may have, beyond those recorded.
func (l *Ledger) Room() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lowestLimit() - int64(len(l.existing)) - l.added.now
}

// Deleted notes a deletion that has been applied. It makes room, and lets the
// second half of a replacement through in an account that is over the limit.
func (l *Ledger) Deleted(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.existing, name)
	l.deleted[name] = true
}

// ForgetGrowthToCome leaves only what the entries so far add at once.
func (l *Ledger) ForgetGrowthToCome() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for key, counted := range l.shares {
		l.shares[key] = share{now: counted.now, forecast: counted.now}
	}
	l.added.forecast = l.added.now
	l.raised = min(l.raised, l.added.now)
	l.growing = nil
}

// RecordDesign counts a design, and applies per_user_database to the databases that share it.
func (l *Ledger) RecordDesign(design Design) *Violation {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.newcomers.addDesign(design)
}

// Record counts an entry and judges the plan so far.
func (l *Ledger) Record(entry LedgerEntry) Verdict {
	l.mu.Lock()
	defer l.mu.Unlock()

	var verdict Verdict
	growth := int64(entry.Unnamed)
	for _, name := range entry.Creates {
		// To refuse the second half of a replacement would leave no database at all.
		if l.deleted[name] {
			delete(l.deleted, name)
			l.existing[name] = true
		}
		if l.existing[name] || IsSystemDatabase(name) {
			continue
		}
		growth++
		l.planned[name] = true
		if v := l.newcomers.addNew(name, entry.WaivesFamily); verdict.Family == nil {
			verdict.Family = v
		}
	}
	for _, name := range entry.Deletes {
		if l.existing[name] {
			growth--
		}
	}

	part := share{now: max(0, growth), forecast: max(0, growth)}
	if entry.Outlook != nil {
		part.forecast = max(0, growth+entry.Outlook.toCome())
	}
	if part != (share{}) {
		l.count(entry, part)
		l.judge(entry, part, &verdict)
	}
	return verdict
}

// count adds an entry's share to the totals. A resource that is planned again counts once.
func (l *Ledger) count(entry LedgerEntry, part share) {
	counted := l.shares[entry.Key]
	more := share{
		now:      max(0, part.now-counted.now),
		forecast: max(0, part.forecast-counted.forecast),
	}
	if entry.Key != "" {
		l.shares[entry.Key] = share{now: counted.now + more.now, forecast: counted.forecast + more.forecast}
	}
	l.added.now += more.now
	l.added.forecast += more.forecast
	if entry.Outlook != nil && entry.Outlook.toCome() > 0 && more.forecast > 0 && counted.forecast <= counted.now {
		l.growing = append(l.growing, *entry.Outlook)
	}

	if entry.IsRoll {
		l.rollGrows = l.rollGrows || part.now > 0 && !entry.WaivesLimit
		return
	}
	l.raised += more.forecast
	l.limitApplies = l.limitApplies || part.forecast > 0 && !entry.WaivesLimit
}

// judge applies database_limit to the account as the plan would leave it.
func (l *Ledger) judge(entry LedgerEntry, part share, verdict *Verdict) {
	existing := int64(len(l.existing))
	freed := int64(len(l.deleted))
	if l.added.now > freed {
		verdict.Before = existing
		verdict.After = existing + l.added.forecast
		if total := existing + l.added.now; part.now > 0 && l.serverCap > 0 && total > l.serverCap {
			verdict.OverCap = violation(DatabaseLimit, "", total, "%s", l.describe(l.serverCap))
			return
		}
	}

	switch {
	case existing+l.added.forecast <= l.lowestLimit():
	case l.limitApplies && l.raised > freed:
		verdict.OverLimit = l.overLimit()
		if entry.IsRoll {
			verdict.OverLimit.Message += " This series' own settings are not the cause: other resources of the plan add to it."
		} else if entry.WaivesLimit {
			verdict.OverLimit.Message += " This resource has a waiver, but others that add databases have none."
		}
	case l.rollGrows:
		verdict.RollsOverLimit = l.overLimit()
	}
}

// lowestLimit is what the forecast must keep to. A series that grows into the server's cap stops rolling.
func (l *Ledger) lowestLimit() int64 {
	if l.serverCap > 0 {
		return min(l.limit, l.serverCap)
	}
	return l.limit
}

func (l *Ledger) overLimit() *Violation {
	limit := l.lowestLimit()
	f := forecast{total: int64(len(l.existing)) + l.added.forecast, growing: l.growing}
	message := l.describe(limit)
	if len(f.growing) > 0 {
		message += " " + f.explain(limit)
	}
	return violation(DatabaseLimit, "", f.total, "%s", message)
}

// describe sets the account, as it is just after the plan, beside a limit.
func (l *Ledger) describe(limit int64) string {
	called := "the limit"
	if limit == l.serverCap {
		called = "the server's own cap"
	}
	existing := int64(len(l.existing))
	return fmt.Sprintf("The account has %d databases and this plan adds at least %d, which makes %d; %s is %d.",
		existing, l.added.now, existing+l.added.now, called, limit)
}
