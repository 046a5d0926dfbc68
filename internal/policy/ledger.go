package policy

import (
	"fmt"
	"sync"
)

// LedgerEntry is what one resource does to the account's set of databases.
type LedgerEntry struct {
	// Key is the same each time that one resource is planned. It is empty if the names are unknown.
	Key     string
	Creates []string
	Deletes []string
	// Unnamed counts creations whose names are not known yet.
	Unnamed      int
	WaivesLimit  bool
	WaivesFamily bool
}

// Verdict is what the account-wide rules say once an entry is counted.
type Verdict struct {
	Violations []Violation
	// OverCap is set if the server's own cap is passed, which no waiver helps.
	OverCap *Violation
	// Before and After are the account's number of databases now and so far in the plan.
	// Both are 0 unless the entry makes the account grow.
	Before, After int64
}

// Ledger counts a plan's databases across resources. A plan fails if any of its
// verdicts does, and that does not depend on the order of the entries: totals
// only grow, and the last entry that matters sees all the others.
type Ledger struct {
	limit     int64
	serverCap int64

	mu       sync.Mutex
	existing map[string]bool
	families Families
	// unwaived holds the new names without a waiver, by the patterns of their families.
	unwaived map[string]string
	// addedBy holds the share of added that each entry's key has.
	addedBy map[string]int64
	added   int64
	// freed counts the deletions that have been applied.
	freed int64
	// limitApplies is set once a resource without a waiver adds a database.
	limitApplies bool
}

// NewLedger starts from the account's databases. A serverCap of 0 means none.
func NewLedger(existing []string, limit, serverCap int64) *Ledger {
	l := &Ledger{
		limit:     limit,
		serverCap: serverCap,
		existing:  map[string]bool{},
		unwaived:  map[string]string{},
		addedBy:   map[string]int64{},
	}
	for _, name := range existing {
		if !IsSystemDatabase(name) {
			l.existing[name] = true
			l.families.Add(name)
		}
	}
	return l
}

// Deleted notes a deletion that has been applied. It makes room, and lets the
// second half of a replacement through in an account that is over the limit.
func (l *Ledger) Deleted(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.existing, name)
	l.freed++
}

// Record counts an entry and judges the plan so far.
func (l *Ledger) Record(entry LedgerEntry) Verdict {
	l.mu.Lock()
	defer l.mu.Unlock()

	var verdict Verdict
	growth := int64(entry.Unnamed)
	for _, name := range entry.Creates {
		if l.existing[name] || IsSystemDatabase(name) {
			continue
		}
		growth++
		v := l.joinFamilies(name, entry.WaivesFamily)
		if v != nil && len(verdict.Violations) == 0 {
			verdict.Violations = append(verdict.Violations, *v)
		}
	}
	for _, name := range entry.Deletes {
		if l.existing[name] {
			growth--
		}
	}
	if growth <= 0 {
		return verdict
	}

	l.count(entry, growth)
	if l.added <= l.freed {
		return verdict
	}
	verdict.Before = int64(len(l.existing))
	verdict.After = verdict.Before + l.added
	if l.serverCap > 0 {
		verdict.OverCap = l.overLimit(l.serverCap, "the server's own cap")
	}
	if verdict.OverCap != nil || !l.limitApplies {
		return verdict
	}
	if v := l.overLimit(l.limit, "the limit"); v != nil {
		if entry.WaivesLimit {
			v.Message += " This resource has a waiver, but others that add databases have none."
		}
		verdict.Violations = append(verdict.Violations, *v)
	}
	return verdict
}

// count adds an entry's growth to the total. A resource that is planned again counts once.
func (l *Ledger) count(entry LedgerEntry, growth int64) {
	counted := l.addedBy[entry.Key]
	l.added += max(0, growth-counted)
	if entry.Key != "" {
		l.addedBy[entry.Key] = max(growth, counted)
	}
	if !entry.WaivesLimit {
		l.limitApplies = true
	}
}

// overLimit applies database_limit to the account as the plan would leave it.
func (l *Ledger) overLimit(limit int64, called string) *Violation {
	total := int64(len(l.existing)) + l.added
	if total <= limit {
		return nil
	}
	return violation(DatabaseLimit, "", total,
		"The account has %d databases and this plan adds at least %d, which makes %d; %s is %d.",
		len(l.existing), l.added, total, called, limit)
}

// joinFamilies counts a new name, and applies per_user_database to its families.
// A family passes while all of its new members have a waiver.
func (l *Ledger) joinFamilies(name string, waived bool) *Violation {
	l.families.Add(name)
	if !waived {
		for _, place := range familyPlaces(name) {
			l.unwaived[place.pattern] = name
		}
	}
	for _, v := range l.families.Check(name) {
		offender, found := l.unwaived[v.Subject]
		if !found {
			continue
		}
		if offender != name {
			v.Message += fmt.Sprintf(" This resource has a waiver, but %q has none.", offender)
		}
		return &v
	}
	return nil
}
