package archivetest

import (
	"fmt"
	"slices"
	"sync"
)

// Revision names one revision of a document.
type Revision struct {
	ID  string `json:"id"`
	Rev string `json:"rev"`
}

// Leaf is a revision with its ancestors.
type Leaf struct {
	ID      string `json:"_id"`
	History struct {
		Start int      `json:"start"`
		IDs   []string `json:"ids"`
	} `json:"_revisions"`
}

// Receipts holds every revision that was answered 201 or 202.
type Receipts struct {
	mu         sync.Mutex
	byDatabase map[string][]Revision
}

// Add records revisions of a database's documents.
func (r *Receipts) Add(database string, stored ...Revision) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.byDatabase[database] = append(r.byDatabase[database], stored...)
}

// Of returns what was recorded for a database.
func (r *Receipts) Of(database string) []Revision {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.byDatabase[database])
}

// LackedBy returns those of the revisions that are none of the leaves, and none of their ancestors.
func LackedBy(leaves []Leaf, revisions []Revision) []Revision {
	held := map[Revision]bool{}
	for _, found := range leaves {
		for i, hash := range found.History.IDs {
			held[Revision{ID: found.ID, Rev: fmt.Sprintf("%d-%s", found.History.Start-i, hash)}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(revisions), func(r Revision) bool { return held[r] })
}
