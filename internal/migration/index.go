package migration

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/syndtr/goleveldb/leveldb"
	"github.com/syndtr/goleveldb/leveldb/filter"
	"github.com/syndtr/goleveldb/leveldb/opt"
	"github.com/syndtr/goleveldb/leveldb/util"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// table is one kind of record in the index. Each is keyed by an address.
type table string

const (
	// entries are by their source's address.
	entries table = "e"
	// holds are by their target's address.
	holds table = "h"
	// unsettled marks, by their source's address, the entries that are not settled.
	unsettled table = "u"
)

func (t table) key(at address) []byte {
	return []byte(string(t) + string(at.Database) + "\x00" + at.ID)
}

// hold says which document an id in a target is kept for.
type hold struct {
	From address `json:"f"`
	// Leaves is what the target should have there. It is empty at a former place.
	Leaves revisionSet `json:"l,omitempty"`
	// Bytes is zero unless a live document belongs there.
	Bytes int `json:"b,omitempty"`
	// IsProved is set once a cutover has seen those leaves in the target.
	IsProved bool `json:"p,omitempty"`
}

// counts are of one source's live documents.
type counts struct {
	copied  int64
	skipped int64
}

// index is the ledger's present entries, on temporary disk, so that memory
// does not grow with the documents. Many may read it while one writes.
type index struct {
	folder string
	store  *leveldb.DB
	counts map[databaseKey]counts
}

func newIndex() (*index, error) {
	folder, err := os.MkdirTemp("", "terraform-provider-cloudant-migration-")
	if err != nil {
		return nil, fmt.Errorf("a migration needs temporary disk; set TMPDIR to a folder that has some: %w", err)
	}
	store, err := leveldb.OpenFile(folder, &opt.Options{
		NoSync:             true,
		Filter:             filter.NewBloomFilter(10),
		BlockCacheCapacity: 12 << 20,
	})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	return &index{folder: folder, store: store, counts: map[databaseKey]counts{}}, nil
}

func (x *index) close() {
	_ = x.store.Close()        // nothing in it is needed any more
	_ = os.RemoveAll(x.folder) // what stays is the system's to clear
}

// entry returns a document's entry, or nil.
func (x *index) entry(from address) (*entry, error) { return find[entry](x, entries, from) }

// hold returns the hold on an id in a target, or nil.
func (x *index) hold(at address) (*hold, error) { return find[hold](x, holds, at) }

func find[T any](x *index, in table, at address) (*T, error) {
	text, err := x.store.Get(in.key(at), nil)
	if errors.Is(err, leveldb.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var record T
	return &record, jsonvalue.DecodeBulk(text, &record)
}

// put replaces a document's entry, and its holds.
func (x *index) put(next entry) error {
	old, err := x.entry(next.From)
	if err != nil {
		return err
	}
	var changes leveldb.Batch
	for _, at := range old.places() {
		changes.Delete(holds.key(at))
	}
	for _, former := range next.Former {
		changes.Put(holds.key(former.At), encode(hold{From: next.From}))
	}
	if next.Place != nil {
		held := hold{From: next.From, Leaves: next.Leaves}
		if !next.Deleted {
			held.Bytes = next.Bytes
		}
		changes.Put(holds.key(*next.Place), encode(held))
	}
	changes.Put(entries.key(next.From), encode(next))
	if !next.isSettled() {
		changes.Put(unsettled.key(next.From), encode(true))
	} else if old != nil {
		changes.Delete(unsettled.key(next.From))
	}

	x.count(old, -1)
	x.count(&next, 1)
	return x.store.Write(&changes, nil)
}

func (x *index) count(counted *entry, change int64) {
	if counted == nil || counted.Deleted || len(counted.Leaves) == 0 {
		return
	}
	total := x.counts[counted.From.Database]
	if counted.Place != nil {
		total.copied += change
	} else {
		total.skipped += change
	}
	x.counts[counted.From.Database] = total
}

// markProved notes that a target has what the holds say.
func (x *index) markProved(proved map[address]hold) error {
	var changes leveldb.Batch
	for at, held := range proved {
		held.IsProved = true
		changes.Put(holds.key(at), encode(held))
	}
	return x.store.Write(&changes, nil)
}

// each shows visit a table's records for one database, in the order of their ids, as they were when it began.
func each[T any](x *index, in table, database databaseKey, visit func(address, T) error) error {
	prefix := in.key(address{Database: database})
	records := x.store.NewIterator(util.BytesPrefix(prefix), &opt.ReadOptions{DontFillCache: true})
	defer records.Release()
	for records.Next() {
		var record T
		if err := jsonvalue.DecodeBulk(records.Value(), &record); err != nil {
			return err
		}
		id := strings.TrimPrefix(string(records.Key()), string(prefix))
		if err := visit(address{Database: database, ID: id}, record); err != nil {
			return err
		}
	}
	return records.Error()
}

// encode takes only plain data, which cannot fail.
func encode[T any](data T) []byte {
	text, err := json.Marshal(data)
	if err != nil {
		panic(err)
	}
	return text
}
