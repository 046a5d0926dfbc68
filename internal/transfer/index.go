package transfer

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/syndtr/goleveldb/leveldb"
	"github.com/syndtr/goleveldb/leveldb/filter"
	"github.com/syndtr/goleveldb/leveldb/opt"
	"github.com/syndtr/goleveldb/leveldb/util"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Index keeps sorted tables on temporary disk, so that memory does not grow with the documents. Many may read it while one writes.
type Index struct {
	folder string
	store  *leveldb.DB
}

// NewIndex returns an empty index. The caller must close it.
func NewIndex() (*Index, error) {
	folder, err := os.MkdirTemp("", "terraform-provider-cloudant-index-")
	if err != nil {
		return nil, fmt.Errorf("an index of the documents needs temporary disk; set TMPDIR to a folder that has some: %w", err)
	}
	store, err := leveldb.OpenFile(folder, &opt.Options{
		NoSync:             true,
		Filter:             filter.NewBloomFilter(10),
		BlockCacheCapacity: 12 << 20,
	})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	return &Index{folder: folder, store: store}, nil
}

// Close frees the disk.
func (x *Index) Close() {
	_ = x.store.Close()        // nothing in it is needed any more
	_ = os.RemoveAll(x.folder) // what stays is the system's to clear
}

// Table is one kind of record in an index.
type Table[T any] struct {
	*Index
	// Name starts the table's keys, so it is short, and starts no other table's name.
	Name string
}

// NewTable returns a table that has an index to itself. The caller must close it.
func NewTable[T any]() (Table[T], error) {
	index, err := NewIndex()
	return Table[T]{Index: index}, err
}

// Get returns a record, or nil.
func (t Table[T]) Get(key string) (*T, error) {
	text, err := t.store.Get([]byte(t.Name+key), nil)
	if errors.Is(err, leveldb.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var record T
	return &record, jsonvalue.DecodeBulk(text, &record)
}

// Put adds or replaces a record.
func (t Table[T]) Put(key string, record T) error {
	text, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return t.store.Put([]byte(t.Name+key), text, nil)
}

// Delete removes a record, if there is one.
func (t Table[T]) Delete(key string) error {
	return t.store.Delete([]byte(t.Name+key), nil)
}

// Each shows visit the records whose keys have a prefix, in order, as they were when it began. It gives the rest of each key.
func (t Table[T]) Each(prefix string, visit func(rest string, record T) error) error {
	start := []byte(t.Name + prefix)
	records := t.store.NewIterator(util.BytesPrefix(start), &opt.ReadOptions{DontFillCache: true})
	defer records.Release()
	for records.Next() {
		var record T
		if err := jsonvalue.DecodeBulk(records.Value(), &record); err != nil {
			return err
		}
		if err := visit(string(records.Key()[len(start):]), record); err != nil {
			return err
		}
	}
	return records.Error()
}
