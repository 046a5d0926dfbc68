package archive

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/syndtr/goleveldb/leveldb"
	"github.com/syndtr/goleveldb/leveldb/filter"
	"github.com/syndtr/goleveldb/leveldb/opt"
)

// scratch is a map from documents' ids, on temporary disk, so that memory does not grow with them.
type scratch[T any] struct {
	folder string
	store  *leveldb.DB
}

func newScratch[T any]() (*scratch[T], error) {
	folder, err := os.MkdirTemp("", "terraform-provider-cloudant-ids-")
	if err != nil {
		return nil, fmt.Errorf("incremental backups and other tools' files need temporary disk; set TMPDIR to a folder that has some: %w", err)
	}
	store, err := leveldb.OpenFile(folder, &opt.Options{
		NoSync:             true,
		Filter:             filter.NewBloomFilter(10),
		WriteBuffer:        1 << 20,
		BlockCacheCapacity: 4 << 20,
	})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	return &scratch[T]{folder: folder, store: store}, nil
}

func (s *scratch[T]) close() {
	_ = s.store.Close()        // nothing in it is needed any more
	_ = os.RemoveAll(s.folder) // what stays is the system's to clear
}

func (s *scratch[T]) put(id string, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.store.Put([]byte(id), text, nil)
}

// get returns the zero value for an id that is not there.
func (s *scratch[T]) get(id string) (value T, found bool, err error) {
	text, err := s.store.Get([]byte(id), nil)
	if errors.Is(err, leveldb.ErrNotFound) {
		return value, false, nil
	}
	if err != nil {
		return value, false, err
	}
	err = json.Unmarshal(text, &value)
	return value, true, err
}

// each shows visit the entries in the order of their ids, until it returns false.
func (s *scratch[T]) each(visit func(id string, value T) bool) error {
	entries := s.store.NewIterator(nil, &opt.ReadOptions{DontFillCache: true})
	defer entries.Release()
	for entries.Next() {
		var value T
		if err := json.Unmarshal(entries.Value(), &value); err != nil {
			return err
		}
		if !visit(string(entries.Key()), value) {
			break
		}
	}
	return entries.Error()
}
