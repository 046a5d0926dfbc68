package migration

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// history is a revision's line of ancestors, itself first.
type history struct {
	Start int      `json:"start"`
	IDs   []string `json:"ids"`
}

// leaf is the tip of one branch of a document.
type leaf struct {
	ID      string `json:"_id"`
	Rev     string `json:"_rev"`
	Deleted bool   `json:"_deleted"`
	// History is empty for a first revision that came with the feed.
	History history `json:"_revisions"`

	// body is all of it, as the server sent it.
	body []byte
}

func parseRev(rev string) (number int, hash string) {
	digits, hash, _ := strings.Cut(rev, "-")
	number, _ = strconv.Atoi(digits) // the server makes sure of it
	return number, hash
}

func (l leaf) descendsFrom(rev string) bool {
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

// under returns the body with another id, and every other byte as it was.
func (l leaf) under(id string) ([]byte, error) {
	if id == l.ID {
		return l.body, nil
	}
	return jsonvalue.ReplaceString(l.body, "_id", id)
}

// asMapSeesIt returns the body without its history and its attachments' data.
func (l leaf) asMapSeesIt() ([]byte, error) {
	if l.History.IDs == nil {
		return l.body, nil
	}
	var body jsonvalue.Value
	if err := json.Unmarshal(l.body, &body); err != nil {
		return nil, err
	}
	stubs := body.Get("_attachments").MapMembers(func(_ string, attachment jsonvalue.Value) jsonvalue.Value {
		return attachment.Without("data").With("stub", jsonvalue.NewBool(true))
	})
	body = body.Without("_revisions").With("_attachments", stubs.OrAbsent())
	return []byte(body.String()), nil
}

// document is a source's document with all its leaves.
type document struct {
	from   address
	leaves []leaf
	// place is nil for a document that is left behind, or that is deleted and so has no fields to go by.
	place *address
}

// documentsOf groups the leaves that a read by id returned.
func documentsOf(source databaseKey, bodies []json.RawMessage) ([]document, error) {
	var documents []document
	position := map[string]int{}
	for _, body := range bodies {
		found := leaf{body: body}
		if err := jsonvalue.DecodeBulk(body, &found); err != nil {
			return nil, err
		}
		if found.ID == "" || found.Rev == "" {
			return nil, errors.New("the server sent a document without an id or a revision")
		}
		if _, seen := position[found.ID]; !seen {
			position[found.ID] = len(documents)
			documents = append(documents, document{from: address{Database: source, ID: found.ID}})
		}
		owner := &documents[position[found.ID]]
		owner.leaves = append(owner.leaves, found)
	}
	return documents, nil
}

// wholeDocument returns the document of a feed's row, if the row has all of it.
func wholeDocument(source databaseKey, row cloudant.FeedRow) (document, bool) {
	if !isFirstRevision(row) || bytes.Contains(row.Doc, []byte(`"_attachments"`)) {
		return document{}, false
	}
	rev := row.Leaves[0].Rev
	if !bytes.Contains(row.Doc, []byte(`"_rev":"`+rev+`"`)) {
		return document{}, false
	}
	only := leaf{
		ID:      row.ID,
		Rev:     rev,
		Deleted: row.Deleted,
		body:    row.Doc,
	}
	return document{from: address{Database: source, ID: row.ID}, leaves: []leaf{only}}, true
}

func isFirstRevision(row cloudant.FeedRow) bool {
	return len(row.Leaves) == 1 && strings.HasPrefix(row.Leaves[0].Rev, "1-")
}

func (d document) winner() leaf { return slices.MaxFunc(d.leaves, compareLeaves) }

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
	return slices.ContainsFunc(d.leaves, func(tip leaf) bool { return tip.descendsFrom(rev) })
}

func (d document) hasLeaf(rev string) bool { return slices.Contains(d.revs(), rev) }

func (d document) bytes() int {
	total := 0
	for _, tip := range d.leaves {
		total += len(tip.body)
	}
	return total
}

// entry returns the ledger's line for the document in its place.
func (d document) entry() entry {
	return entry{
		From:    d.from,
		Leaves:  newRevisionSet(d.revs()),
		Deleted: d.isDeleted(),
		Bytes:   d.bytes(),
		Place:   d.place,
	}
}

// tombstoneOver returns a revision that deletes another. It is the same each time, so it may be sent twice.
func tombstoneOver(id, rev string) leaf {
	number, parent := parseRev(rev)
	hash := fmt.Sprintf("%.16x", sha256.Sum256([]byte("moved "+rev)))
	tombstone := leaf{
		ID:      id,
		Rev:     fmt.Sprintf("%d-%s", number+1, hash),
		Deleted: true,
		History: history{Start: number + 1, IDs: []string{hash, parent}},
	}
	tombstone.body = []byte(jsonvalue.From(tombstone).String())
	return tombstone
}

// isBuriedBy reports whether a revision is the tombstone over one of the document's own.
func (d document) isBuriedBy(rev string) bool {
	number, _ := parseRev(rev)
	return slices.ContainsFunc(d.leaves, func(tip leaf) bool {
		back := tip.History.Start - (number - 1)
		if back < 0 || back >= len(tip.History.IDs) {
			return false
		}
		return tombstoneOver("", fmt.Sprintf("%d-%s", number-1, tip.History.IDs[back])).Rev == rev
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
