package archive_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// branch is a leaf of a document, as it is sent with new_edits: false and as the server returns it.
type branch struct {
	ID      string `json:"_id"`
	Deleted bool   `json:"_deleted,omitempty"`
	History struct {
		Start int      `json:"start"`
		IDs   []string `json:"ids"`
	} `json:"_revisions"`
	Total       int                       `json:"total"`
	Views       object                    `json:"views,omitempty"`
	Attachments map[string]branchAttached `json:"_attachments,omitempty"`
}

type branchAttached struct {
	Type string `json:"content_type"`
	Data []byte `json:"data"`
}

// history writes at random, and knows the leaves without reading them, which would repair a lagging copy.
type history struct {
	vault
	random *rand.Rand
	leaves map[string][]branch

	// urls are the backups so far, and held is what the database had at each.
	urls []string
	held [][]string
}

func newHistory(v vault, seed uint64) *history {
	return &history{
		vault:  v,
		random: rand.New(rand.NewPCG(seed, 0)),
		leaves: map[string][]branch{},
	}
}

// change makes some edits, deletions, conflicts and revivals, of documents and of design documents.
func (h *history) change() {
	h.T.Helper()
	// No later change leads a backup to this document, so one that misses this change lacks it.
	written := []branch{h.grow(fmt.Sprint("once", len(h.leaves)))}
	for range 5 + h.random.IntN(25) {
		id := fmt.Sprintf("é/%d", h.random.IntN(40))
		if h.random.IntN(6) == 0 {
			id = fmt.Sprintf("_design/d%d", h.random.IntN(3))
		}
		written = append(written, h.grow(id))
	}
	body, err := json.Marshal(object{"new_edits": false, "docs": written})
	check(h.T, err)
	var refusals []object
	check(h.T, h.Server.Do(h.T.Context(), "POST /orders/_bulk_docs", body, &refusals))
	equal(h.T, refusals, []object{})
}

// grow gives one of a document's leaves a child, or a sibling.
func (h *history) grow(id string) branch {
	var ancestors []string
	if leaves := h.leaves[id]; len(leaves) > 0 {
		chosen := h.random.IntN(len(leaves))
		ancestors = leaves[chosen].History.IDs
		if h.random.IntN(4) == 0 {
			ancestors = ancestors[1:]
		} else {
			h.leaves[id] = slices.Delete(leaves, chosen, chosen+1)
		}
	}

	grown := branch{ID: id, Total: h.random.IntN(1000)}
	grown.History.IDs = append([]string{fmt.Sprintf("%032x", h.random.Uint64())}, ancestors...)
	grown.History.Start = len(grown.History.IDs)
	switch roll := h.random.IntN(8); {
	case roll < 2:
		grown.Deleted = true
	case strings.HasPrefix(id, "_design/"):
		grown.Views = object{"v": object{"map": fmt.Sprintf("function (doc) { emit(%d); }", grown.Total)}}
	case roll == 2:
		grown.Attachments = map[string]branchAttached{"a b": {Type: "image/png", Data: []byte{0, byte(grown.Total)}}}
	}
	h.leaves[id] = append(h.leaves[id], grown)
	return grown
}

// record takes a backup, which must be an incremental unless it is the first.
func (h *history) record() {
	h.T.Helper()
	made := h.Next()
	equal(h.T, made.IsIncremental(), len(h.urls) > 0)
	h.urls = append(h.urls, made.At.String())
	h.held = append(h.held, h.spell(slices.Concat(slices.Collect(maps.Values(h.leaves))...)))
}

func (h *history) spell(leaves []branch) (lines []string) {
	h.T.Helper()
	for _, leaf := range leaves {
		line, err := json.Marshal(leaf)
		check(h.T, err)
		lines = append(lines, string(line))
	}
	return slices.Sorted(slices.Values(lines))
}

func (h *history) leavesOf(database string) (leaves []branch) {
	h.T.Helper()
	var wanted []object
	for _, row := range h.Do("GET /" + database + "/_changes")["results"].([]any) {
		wanted = append(wanted, object{"id": row.(object)["id"]})
	}
	if len(wanted) == 0 {
		return nil
	}
	body, err := json.Marshal(object{"docs": wanted})
	check(h.T, err)
	var answer struct {
		Results []struct{ Docs []struct{ OK branch } }
	}
	check(h.T, h.Server.Do(h.T.Context(), "POST /"+database+"/_bulk_get?revs=true&attachments=true", body, &answer))
	for _, result := range answer.Results {
		for _, found := range result.Docs {
			leaves = append(leaves, found.OK)
		}
	}
	return leaves
}

func (h *history) restoreAll() {
	h.T.Helper()
	for number, url := range h.urls {
		name := fmt.Sprint("restored", number)
		h.Do("PUT /" + name + "?q=1")
		h.mustRestore(url, name)
	}
}

// expectExactRestores holds each restored database against what its backup should have.
func (h *history) expectExactRestores() {
	h.T.Helper()
	for number, want := range h.held {
		h.T.Logf("backup %d has %d leaves", number, len(want))
		equal(h.T, h.spell(h.leavesOf(fmt.Sprintf("restored%d", number))), want)
	}
}

func TestEachBackupRestoresExactlyItsLeaves(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := onOneNode(t)
			s.Do(fmt.Sprintf("PUT /orders?q=%d", 1+3*seed))
			h := newHistory(vaultOf(s, s.URL()), seed)
			for round := range 7 {
				// One seed starts on an empty database, and each has a round in which nothing changes.
				if round != int(seed)*2 {
					h.change()
				}
				h.record()
			}
			h.restoreAll()
			h.expectExactRestores()
		})
	}
}

func TestAHistoryThatWasCutLeavesNoConflict(t *testing.T) {
	v := newVault(t)
	v.Do("PUT /orders/_revs_limit", "3")
	v.Full()
	for total := range 8 {
		v.Edit("/orders/p:kept", object{"total": total})
	}
	v.mustRestore(v.Incremental().At.String(), "restored")
	equal(t, v.everything("restored"), v.everything("orders"))
}
