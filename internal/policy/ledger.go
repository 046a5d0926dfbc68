package policy

import (
	"fmt"
	"sync"
)

// Change is what one resource does to the account's set of databases.
type Change struct {
	// Key is the same each time that one resource is planned. It is empty if the names are unknown.
	Key              string
	Creates, Deletes []string
	// Unnamed counts creations whose names are not known yet.
	Unnamed                   int
	WaivesLimit, WaivesFamily bool
}

// Verdict is what the account-wide rules say once a change is counted.
type Verdict struct {
	Violations []Violation
	// OverCap is set if the server's own cap is passed, which no waiver helps.
	OverCap *Violation
}

// Ledger counts a plan's databases across resources. A plan fails if any of its
// verdicts does, and that does not depend on the order of the changes: totals
// only grow, and the last change that matters sees all the others.
type Ledger struct {
	limit, serverCap int64

	mu       sync.Mutex
	existing map[string]bool
	families Families
	// unwaived holds the new names without a waiver, by the patterns of their families.
	unwaived map[string]string
	adds     map[string]int64
	added    int64
	freed    int64
	// limitApplies is set once a resource without a waiver adds a database.
	limitApplies bool
}

// NewLedger starts from the account's databases. A serverCap of 0 means none.
func NewLedger(existing []string, limit, serverCap int64) *Ledger {
	l := &Ledger{limit: limit, serverCap: serverCap, existing: map[string]bool{}, unwaived: map[string]string{}, adds: map[string]int64{}}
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

// Record counts a change and judges the plan so far.
func (l *Ledger) Record(change Change) Verdict {
	l.mu.Lock()
	defer l.mu.Unlock()
	var verdict Verdict
	adds := int64(change.Unnamed)
	for _, name := range change.Creates {
		if l.existing[name] || IsSystemDatabase(name) {
			continue
		}
		adds++
		if v := l.joinFamilies(name, change.WaivesFamily); v != nil && len(verdict.Violations) == 0 {
			verdict.Violations = append(verdict.Violations, *v)
		}
	}
	for _, name := range change.Deletes {
		if l.existing[name] {
			adds--
		}
	}
	if adds <= 0 {
		return verdict
	}
	l.added += max(0, adds-l.adds[change.Key])
	if change.Key != "" {
		l.adds[change.Key] = max(adds, l.adds[change.Key])
	}
	l.limitApplies = l.limitApplies || !change.WaivesLimit
	if l.added <= l.freed {
		return verdict
	}
	if v := l.overLimit(l.serverCap, "the server's own cap"); v != nil && l.serverCap > 0 {
		verdict.OverCap = v
	} else if v := l.overLimit(l.limit, "the limit"); v != nil && l.limitApplies {
		if change.WaivesLimit {
			v.Message += " This resource has a waiver, but others that add databases have none."
		}
		verdict.Violations = append(verdict.Violations, *v)
	}
	return verdict
}

func (l *Ledger) overLimit(limit int64, called string) *Violation {
	v := CheckDatabaseCount(int64(len(l.existing))+l.added, limit)
	if v != nil {
		v.Message = fmt.Sprintf("The account has %d databases and this plan adds at least %d, which makes %d; %s is %d.",
			len(l.existing), l.added, v.Figure, called, limit)
	}
	return v
}

func (l *Ledger) joinFamilies(name string, waived bool) *Violation {
	l.families.Add(name)
	if !waived {
		for _, place := range familyPlaces(name) {
			l.unwaived[place.pattern] = name
		}
	}
	for _, v := range l.families.Check(name) {
		if offender, found := l.unwaived[v.Subject]; found {
			if offender != name {
				v.Message += fmt.Sprintf(" This resource has a waiver, but %q has none.", offender)
			}
			return &v
		}
	}
	return nil
}
