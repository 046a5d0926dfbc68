package migration

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/fence"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/transfer"
)

// leaf is the tip of one branch of a document.
type leaf = transfer.Revision

func parseRev(rev string) (number int, hash string) {
	digits, hash, _ := strings.Cut(rev, "-")
	number, _ = strconv.Atoi(digits) // the server makes sure of it
	return number, hash
}

func descendsFrom(l leaf, rev string) bool {
	number, hash := parseRev(rev)
	back := l.History.Start - number
	return l.Rev == rev || 0 <= back && back < len(l.History.IDs) && l.History.IDs[back] == hash
}

// compareLeaves orders leaves as the server does, the winner last.
func compareLeaves(a, b leaf) int {
	if a.Deleted != b.Deleted {
		if a.Deleted {
			return -1
		}
		return 1
	}
	aNumber, aHash := parseRev(a.Rev)
	bNumber, bHash := parseRev(b.Rev)
	return cmp.Or(cmp.Compare(aNumber, bNumber), cmp.Compare(aHash, bHash))
}

// asMapSeesIt returns a leaf's body without its history, and with stubs for its attachments.
func asMapSeesIt(l leaf) (body []byte, err error) {
	if l.Body, _, err = jsonvalue.CutMember(l.Body, "_revisions"); err != nil {
		return nil, err
	}
	return l.Bytes(func(file transfer.Attachment) transfer.AttachmentFields {
		stub := transfer.ForServer(file)
		stub.Length = new(file.Size())
		stub.Stub = true
		return stub
	})
}

// document is a source's document with all its leaves.
type document struct {
	from   address
	leaves []leaf
	// place is where its leaves go. It is nil for a document that is rewritten,
	// that is left behind, or that is deleted and so has no fields to go by.
	place *address

	// The rest is for one that is rewritten. files has the hashes of the attachments in the store that its outputs name.
	outputs            []output
	files              []string
	hadConflicts       bool
	droppedAttachments int
}

// places returns where the document, or what it became, is to be.
func (d document) places() []address {
	if d.place != nil {
		return []address{*d.place}
	}
	places := make([]address, len(d.outputs))
	for i, made := range d.outputs {
		places[i] = made.at
	}
	return places
}

// isData reports whether a document is one to move. The targets declare their own design documents.
func isData(id string) bool {
	return !strings.HasPrefix(id, designdoc.Prefix) && !fence.IsOwn(id)
}

func (d document) winner() leaf { return slices.MaxFunc(d.leaves, compareLeaves) }

// liveLeaves returns those that are not deleted, the winner first.
func (d document) liveLeaves() []leaf {
	live := slices.DeleteFunc(slices.Clone(d.leaves), func(tip leaf) bool { return tip.Deleted })
	slices.SortFunc(live, func(a, b leaf) int { return compareLeaves(b, a) })
	return live
}

func (d document) isDeleted() bool { return d.winner().Deleted }

func (d document) revs() []string {
	revs := make([]string, len(d.leaves))
	for i, tip := range d.leaves {
		revs[i] = tip.Rev
	}
	return revs
}

// has reports whether a revision is one of the leaves, or an ancestor of one.
func (d document) has(rev string) bool {
	return slices.ContainsFunc(d.leaves, func(tip leaf) bool { return descendsFrom(tip, rev) })
}

func (d document) hasLeaf(rev string) bool { return slices.Contains(d.revs(), rev) }

func (d document) bytes() int {
	total := 0
	for _, tip := range d.leaves {
		total += tip.Size()
	}
	for _, made := range d.outputs {
		total += made.bytes()
	}
	return total
}

// entry returns the ledger's line for the document in its places. Its outputs must have their revisions.
func (d document) entry() entry {
	line := entry{
		From:               d.from,
		Leaves:             newRevisionSet(d.revs()),
		Deleted:            d.isDeleted(),
		Bytes:              d.bytes(),
		Place:              d.place,
		Files:              d.files,
		HadConflicts:       d.hadConflicts,
		DroppedAttachments: d.droppedAttachments,
	}
	for _, made := range d.outputs {
		line.Outputs = append(line.Outputs, outputEntry{At: made.at, Rev: made.rev, Bytes: made.bytes()})
	}
	return line
}

// isBuriedBy reports whether a revision is the tombstone over one of the document's own.
func (d document) isBuriedBy(rev string) bool {
	number, hash := parseRev(rev)
	return slices.ContainsFunc(d.leaves, func(tip leaf) bool {
		back := tip.History.Start - (number - 1)
		if back < 0 || back >= len(tip.History.IDs) {
			return false
		}
		return tombstoneHash(fmt.Sprintf("%d-%s", number-1, tip.History.IDs[back])) == hash
	})
}

// predates reports whether the document, as it was read, lacks a revision that it is known to have had.
// One that is older than all of its history has only been forgotten.
func (d document) predates(rev string) bool {
	number, _ := parseRev(rev)
	mayBeForgotten := slices.ContainsFunc(d.leaves, func(tip leaf) bool {
		return number <= tip.History.Start-len(tip.History.IDs)
	})
	return !d.has(rev) && !mayBeForgotten
}
