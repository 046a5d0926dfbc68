package migration

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
)

// databaseKey is a database's name and creation id, since one that was made again is another.
type databaseKey string

func keyOf(database cloudant.Database) databaseKey {
	return databaseKey(database.Name + "@" + database.CreationID)
}

func (k databaseKey) name() string {
	name, _, _ := strings.Cut(string(k), "@")
	return name
}

// address is one id in one database.
type address struct {
	Database databaseKey `json:"db"`
	ID       string      `json:"id"`
}

// label is the address as a user writes it. No database's name has a colon.
func (a address) label() string { return a.Database.name() + ":" + a.ID }

// fault returns the error of the source's document at this address.
func (a address) fault(err error) *DocumentError {
	return &DocumentError{Source: a.Database.name(), ID: a.ID, Err: err}
}

func (a address) faultOf(argument string, err error) *DocumentError {
	fault := a.fault(err)
	fault.Argument = argument
	return fault
}

// revisionSet stands for some revisions, by short hashes in order.
type revisionSet []string

func newRevisionSet(revs []string) revisionSet {
	set := make(revisionSet, len(revs))
	for i, rev := range revs {
		set[i] = shortHash(rev)
	}
	slices.Sort(set)
	return set
}

func (s revisionSet) has(rev string) bool { return slices.Contains(s, shortHash(rev)) }

// is reports whether the set stands for exactly these revisions.
func (s revisionSet) is(revs []string) bool { return slices.Equal(s, newRevisionSet(revs)) }

func shortHash(text string) string {
	hash := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(hash[:9])
}

// entry is the ledger's line for one document of a source. A later line replaces an earlier one.
type entry struct {
	From address `json:"from"`
	// Leaves is what the document had. It is empty if the document must be read again.
	Leaves  revisionSet `json:"leaves,omitempty"`
	Deleted bool        `json:"deleted,omitempty"`
	Bytes   int         `json:"bytes,omitempty"`
	// Place is nil for a document that has no copy, or was rewritten.
	Place *address `json:"place,omitempty"`
	// Outputs lists what a rewritten document became, and Files the attachments in the store that those name.
	Outputs            []outputEntry `json:"outputs,omitempty"`
	Files              []string      `json:"files,omitempty"`
	HadConflicts       bool          `json:"had_conflicts,omitempty"`
	DroppedAttachments int           `json:"dropped_attachments,omitempty"`
	// Former lists its earlier places that may still hold a copy.
	Former []formerPlace `json:"former,omitempty"`

	// Step is the step of the ledger that recorded the entry. A page holds it once for all of its own.
	Step int `json:"step,omitempty"`
	// IsPart marks some places of an entry that is too long for one page. The rest of it comes next.
	IsPart bool `json:"part,omitempty"`
}

type outputEntry struct {
	At    address `json:"at"`
	Rev   string  `json:"rev"`
	Bytes int     `json:"bytes"`
}

type formerPlace struct {
	At     address     `json:"at"`
	Leaves revisionSet `json:"leaves"`
}

// places returns every address that the entry holds. No two entries hold the same one.
func (e *entry) places() []address {
	if e == nil {
		return nil
	}
	places := e.presentPlaces()
	for _, former := range e.Former {
		places = append(places, former.At)
	}
	return places
}

func (e *entry) presentPlaces() []address {
	var places []address
	if e.Place != nil {
		places = append(places, *e.Place)
	}
	for _, made := range e.Outputs {
		places = append(places, made.At)
	}
	return places
}

// counts returns what the entry adds to a result.
func (e *entry) counts() Counts {
	if e == nil || e.Deleted || len(e.Leaves) == 0 {
		return Counts{}
	}
	written := len(e.presentPlaces())
	if written == 0 {
		return Counts{Skipped: 1}
	}
	counted := Counts{Copied: 1, Written: int64(written), DroppedAttachments: int64(e.DroppedAttachments)}
	if e.HadConflicts {
		counted.ResolvedConflicts = 1
	}
	return counted
}

// wrote reports whether the migration put a revision into a place. A document's
// own history shows that too, but keeps only the last thousand.
func (e *entry) wrote(at address, rev string) bool {
	if e == nil {
		return false
	}
	if e.isAt(at) && e.Leaves.has(rev) {
		return true
	}
	return slices.ContainsFunc(e.Former, func(former formerPlace) bool {
		return former.At == at && former.Leaves.has(rev)
	})
}

func (e *entry) isAt(at address) bool { return e.Place != nil && *e.Place == at }

// isSettled reports whether a cutover has nothing left to clear up.
func (e *entry) isSettled() bool { return len(e.Leaves) > 0 && len(e.Former) == 0 }

// without returns the entry once it has given up a place.
func (e *entry) without(at address) entry {
	next := *e
	next.Former = slices.DeleteFunc(slices.Clone(e.Former), func(former formerPlace) bool { return former.At == at })
	next.Outputs = slices.DeleteFunc(slices.Clone(e.Outputs), func(made outputEntry) bool { return made.At == at })
	if e.isAt(at) {
		next.Place = nil
	}
	if e.isAt(at) || len(next.Outputs) < len(e.Outputs) {
		next.Leaves = nil
	}
	return next
}

// halves returns two entries that say the same as one.
func (e entry) halves() []entry {
	part := entry{
		From:    e.From,
		IsPart:  true,
		Outputs: e.Outputs[:len(e.Outputs)/2],
		Former:  e.Former[:len(e.Former)/2],
	}
	e.Outputs = e.Outputs[len(part.Outputs):]
	e.Former = e.Former[len(part.Former):]
	return []entry{part, e}
}

// after returns the entry with the places of the part before it. A part of another step is what a killed run left.
func (e entry) after(part entry) entry {
	if part.IsPart && part.Step == e.Step {
		e.Outputs = slices.Concat(part.Outputs, e.Outputs)
		e.Former = slices.Concat(part.Former, e.Former)
	}
	return e
}
