// Package migration moves live documents from some databases into others, under new ids and in new shapes if need be.
//
// A ledger in one target says where each document was put. It is written ahead of the
// documents, so after any failure it names every copy that may exist. That is how a later
// run resumes, finds the copy of a document that has moved, and tells its own copies from
// the application's documents.
//
// A document that is new to the ledger, and whose place is free, is simply written (copy.go).
// Any other is read afresh at both ends, and reconciled (reconcile.go).
//
// Revisions are copied as they are, unless the recipe rewrites documents (rewrite.go). Each then has
// any number of outputs, whose revisions are new, repeatable and signed (output.go).
//
// A fence stops only writes that have not been validated yet. So after the cutover every plan
// looks at the sources (watch.go), and an apply copies what has reached them since (late.go).
package migration

import (
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/drift"
	"terraform-provider-cloudant/internal/fence"
	"terraform-provider-cloudant/internal/objectstore"
)

// Migration is what a user asks for.
type Migration struct {
	Client  *cloudant.Client
	Name    string
	Sources []string
	Targets []string
	Recipe
	// Storage reaches the recipe's folder for attachments.
	Storage objectstore.Settings
	// SkipLate names late writes that stay behind, as "source:id".
	SkipLate []string
	// AllowChangedAccess lets a cutover go to a target that none of the source's members can use.
	AllowChangedAccess bool
	// AllowWeakerCheck lets a cutover go on where the full check is not possible.
	AllowWeakerCheck bool

	Progress func(message string)
}

func (m Migration) fence() fence.Kind { return fence.Migration(m.Name) }

// Record is what an apply leaves for later runs. It is kept in private state, which Terraform
// drops if the provider is killed. So all but the sources' creation ids only saves work or adds a check.
type Record struct {
	// Ledger is the database that holds the ledger, and Pages how many that had.
	Ledger   string `json:"ledger"`
	LedgerID string `json:"ledger_id"`
	Pages    int    `json:"pages"`
	// Targets holds each target's creation id.
	Targets map[string]string       `json:"targets"`
	Sources map[string]SourceRecord `json:"sources"`
	// Needs is what the application may need of the targets, as of the last copy.
	Needs Needs `json:"needs,omitzero"`
}

// isWhole reports whether a ledger is the recorded one, with all its pages.
func (r Record) isWhole(l *ledger) bool { return l.id == r.LedgerID && l.pages >= r.Pages }

// SourceRecord is how far a source was read.
type SourceRecord struct {
	CreationID string `json:"creation_id"`
	WriteCount string `json:"write_count"`
	// Reached has a sequence for each copy.
	Reached []string `json:"reached"`
	// AnyCopy is set if those are of reads that could not choose their copy.
	AnyCopy bool `json:"any_copy,omitempty"`
	// Purges counts the purges that the targets have followed.
	Purges string `json:"purges,omitempty"`
	// Mark is how the source stood behind its fence, just before its last rows were read.
	Mark drift.Mark `json:"mark,omitzero"`
}

// Counts say what became of some live documents.
type Counts struct {
	// Copied have something in a target, and Skipped were left behind.
	Copied  int64
	Skipped int64
	// Written is how many documents the targets have for them.
	Written int64
	// ResolvedConflicts counts documents whose losing revisions are in no target.
	ResolvedConflicts int64
	// DroppedAttachments counts those that no output keeps or names.
	DroppedAttachments int64
}

// add adds other counts, some number of times.
func (c *Counts) add(more Counts, times int64) {
	c.Copied += more.Copied * times
	c.Skipped += more.Skipped * times
	c.Written += more.Written * times
	c.ResolvedConflicts += more.ResolvedConflicts * times
	c.DroppedAttachments += more.DroppedAttachments * times
}

// Result is how things stand after a copy or a cutover.
type Result struct {
	Record Record
	Counts
	// SkippedBySource leaves out the sources that have none.
	SkippedBySource map[string]int64
	// Orphans counts the copies from databases that are no longer sources, or were made again.
	Orphans    map[string]int64
	Partitions Partitions

	// Late is how many documents were copied after the cutover, in this run.
	Late int64
	// WeakCheck, if set, says why the weaker check stood in.
	WeakCheck string
	// FencedByName is set if the fences also act in replicas of the same names.
	FencedByName bool
}

// DocumentError says which document cannot be moved.
type DocumentError struct {
	Source string
	ID     string
	// Argument names the part of the recipe in which the cure lies, if one does.
	Argument string
	Err      error
}

func (e *DocumentError) Error() string {
	return fmt.Sprintf("document %q of %q cannot be moved: %s", e.ID, e.Source, e.Err)
}

func (e *DocumentError) Unwrap() error { return e.Err }
