package policy

// TallyEntry is what one resource does to the account's set of databases.
type TallyEntry struct {
	// Key is the same each time that one resource is planned. It is empty if the names are unknown.
	Key     string
	Creates []string
	Deletes []string
	// Unnamed counts creations whose names are not known yet.
	Unnamed int
	// Outlook is set for a series.
	Outlook *Outlook
	// IsRoll is set for a series that goes no further than its applied settings would take it.
	IsRoll       bool
	WaivesLimit  bool
	WaivesFamily bool
}

// IsIdle reports whether an entry can be recorded before the tally knows the account.
func (e TallyEntry) IsIdle() bool {
	if e.Outlook == nil {
		return len(e.Creates)+e.Unnamed == 0
	}
	return e.IsRoll && len(e.Creates)+len(e.Deletes) == 0
}

// Verdict is what the account-wide rules say once an entry is counted.
type Verdict struct {
	Family *Violation
	// OverLimit is set if the plan raises the forecast, and leaves it over the limit.
	OverLimit *Violation
	// OverCap is set if the server's own cap is passed, which no waiver helps.
	OverCap *Violation
	// RollsOverLimit is set in place of OverLimit if only rolls take the account there.
	RollsOverLimit *Violation
	// Before and After are the account's number of databases now, and its forecast so far in the plan.
	// Both are 0 unless the plan makes the account grow.
	Before, After int64
}
