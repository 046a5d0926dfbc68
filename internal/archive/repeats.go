package archive

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/transfer"
)

// repeats finds an id that a file has twice, where the server could not tell which entry is the later.
// It would keep the first, so an edit would be lost and a deleted document would come back.
type repeats struct{ byID transfer.Table[firstEntry] }

// firstEntry is what is kept of an id's first entry in a file.
type firstEntry struct {
	HasRev     bool   `json:"r,omitempty"`
	HasHistory bool   `json:"h,omitempty"`
	IsDeleted  bool   `json:"d,omitempty"`
	Hash       uint64 `json:"b,omitempty"`
}

var (
	historyKey = []byte(`"_revisions"`)
	deletedKey = []byte(`"_deleted"`)
)

func entryOf(found transfer.Revision) firstEntry {
	entry := firstEntry{
		HasRev:     found.Rev != "",
		HasHistory: bytes.Contains(found.Body, historyKey),
	}
	if bytes.Contains(found.Body, deletedKey) {
		body, _ := jsonvalue.Parse(string(found.Body)) // one that is too large is left to the server
		entry.IsDeleted = body.Get("_deleted").IsTrue()
	}
	if !entry.HasRev && len(found.Attachments) == 0 {
		sum := sha256.Sum256(found.Body)
		entry.Hash = binary.BigEndian.Uint64(sum[:])
	}
	return entry
}

// canStandBeside reports whether the server makes the right document of both entries, in either order.
func (e firstEntry) canStandBeside(other firstEntry) bool {
	if !e.HasRev || !other.HasRev {
		return e.Hash != 0 && e.Hash == other.Hash
	}
	// Without its history, a deletion is a branch of its own, and the live revision wins.
	isLoneDeletion := func(entry firstEntry) bool { return entry.IsDeleted && !entry.HasHistory }
	return e.IsDeleted == other.IsDeleted || !isLoneDeletion(e) && !isLoneDeletion(other)
}

func (r repeats) add(found transfer.Revision) error {
	entry := entryOf(found)
	first, err := r.byID.Get(found.ID)
	switch {
	case err != nil:
		return err
	case first == nil:
		return r.byID.Put(found.ID, entry)
	case !first.canStandBeside(entry):
		return fmt.Errorf("it has the id %q more than once, with no revision history to tell which entry is the later; "+
			"keep only the entry that should be restored", found.ID)
	default:
		return nil
	}
}
