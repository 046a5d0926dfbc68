package transfer

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/scratch"
)

// Index keeps sorted tables on temporary disk, so that memory does not grow with the documents. Many may read it while one writes.
type Index struct {
	folder string
	store  *pebble.DB
	// diskFault is a failure to write in the background. The store would try again for ever, and hold up all writes.
	diskFault atomic.Pointer[error]
}

// NewIndex returns an empty index. The caller must close it.
func NewIndex() (*Index, error) {
	folder, err := os.MkdirTemp("", "terraform-provider-cloudant-index-")
	if err != nil {
		return nil, scratch.Explain(err)
	}
	x := &Index{folder: folder}
	options := &pebble.Options{
		FS:           &encryptedDisk{FS: vfs.Default},
		DisableWAL:   true,
		MemTableSize: 4 << 20,
		// The tables in memory take their room from this.
		CacheSize:     16 << 20,
		Logger:        quietLogger{pebble.DefaultLogger},
		EventListener: &pebble.EventListener{BackgroundError: func(err error) { x.diskFault.Store(&err) }},
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	if x.store, err = pebble.Open(folder, options); err != nil {
		return nil, errors.Join(scratch.Explain(err), os.RemoveAll(folder))
	}
	return x, nil
}

type quietLogger struct{ pebble.Logger }

func (quietLogger) Infof(string, ...any) {}

// write makes a change, unless the disk has failed.
func (x *Index) write(change func() error) error {
	if fault := x.diskFault.Load(); fault != nil {
		return scratch.Explain(*fault)
	}
	return change()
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
	text, lent, err := t.store.Get([]byte(t.Name + key))
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer lent.Close()
	var record T
	return &record, jsonvalue.DecodeBulk(text, &record)
}

// Put adds or replaces a record.
func (t Table[T]) Put(key string, record T) error {
	text, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return t.write(func() error { return t.store.Set([]byte(t.Name+key), text, pebble.NoSync) })
}

// Delete removes a record, if there is one.
func (t Table[T]) Delete(key string) error {
	return t.write(func() error { return t.store.Delete([]byte(t.Name+key), pebble.NoSync) })
}

// Each shows visit the records whose keys have a prefix, in order, as they were when it began. It gives the rest of each key.
func (t Table[T]) Each(prefix string, visit func(rest string, record T) error) error {
	start := []byte(t.Name + prefix)
	records, err := t.store.NewIter(&pebble.IterOptions{LowerBound: start})
	if err != nil {
		return err
	}
	defer records.Close()
	for records.First(); records.Valid() && bytes.HasPrefix(records.Key(), start); records.Next() {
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
