package migration

import (
	"cmp"

	"terraform-provider-cloudant/internal/transfer"
)

// table is one kind of record in the index, by address.
type table[T any] struct{ records transfer.Table[T] }

func tableIn[T any](store *transfer.Index, name string) table[T] {
	return table[T]{records: transfer.Table[T]{Index: store, Name: name}}
}

func (a address) key() string { return string(a.Database) + "\x00" + a.ID }

// get returns a record, or nil.
func (t table[T]) get(at address) (*T, error) { return t.records.Get(at.key()) }

func (t table[T]) put(at address, record T) error { return t.records.Put(at.key(), record) }

func (t table[T]) delete(at address) error { return t.records.Delete(at.key()) }

// each shows visit one database's records, in the order of their ids, as they were when it began.
func (t table[T]) each(database databaseKey, visit func(address, T) error) error {
	return t.records.Each(address{Database: database}.key(), func(id string, record T) error {
		return visit(address{Database: database, ID: id}, record)
	})
}

// reservation says which document an id in a target is kept for.
type reservation struct {
	From address `json:"f"`
	// Leaves is what the target should have there. It is empty at a former place.
	Leaves revisionSet `json:"l,omitempty"`
	// Bytes is zero unless a live document belongs there.
	Bytes int `json:"b,omitempty"`
	// IsProved is set once a cutover has seen those leaves in the target.
	IsProved bool `json:"p,omitempty"`
}

// index is the ledger's present entries. Many may read those while one writes.
type index struct {
	*transfer.Index
	// entries are by their source's address.
	entries table[entry]
	// reservations are by their target's address.
	reservations table[reservation]
	// unsettled has the source's address of each entry that is not settled.
	unsettled table[bool]
	counts    map[databaseKey]Counts
}

func newIndex() (*index, error) {
	store, err := transfer.NewIndex()
	if err != nil {
		return nil, err
	}
	return &index{
		Index:        store,
		entries:      tableIn[entry](store, "e"),
		reservations: tableIn[reservation](store, "r"),
		unsettled:    tableIn[bool](store, "u"),
		counts:       map[databaseKey]Counts{},
	}, nil
}

// put replaces a document's entry, and its reservations.
func (x *index) put(next entry) error {
	old, err := x.entries.get(next.From)
	if err != nil {
		return err
	}
	var failures []error
	for _, at := range old.places() {
		failures = append(failures, x.reservations.delete(at))
	}
	for _, former := range next.Former {
		failures = append(failures, x.reservations.put(former.At, reservation{From: next.From}))
	}
	if next.Place != nil {
		reserved := reservation{From: next.From, Leaves: next.Leaves}
		if !next.Deleted {
			reserved.Bytes = next.Bytes
		}
		failures = append(failures, x.reservations.put(*next.Place, reserved))
	}
	for _, made := range next.Outputs {
		reserved := reservation{From: next.From, Leaves: newRevisionSet([]string{made.Rev}), Bytes: made.Bytes}
		failures = append(failures, x.reservations.put(made.At, reserved))
	}
	failures = append(failures, x.entries.put(next.From, next))
	if !next.isSettled() {
		failures = append(failures, x.unsettled.put(next.From, true))
	} else if old != nil {
		failures = append(failures, x.unsettled.delete(next.From))
	}

	x.count(old, -1)
	x.count(&next, 1)
	return cmp.Or(failures...)
}

func (x *index) count(counted *entry, times int64) {
	if more := counted.counts(); more != (Counts{}) {
		total := x.counts[counted.From.Database]
		total.add(more, times)
		x.counts[counted.From.Database] = total
	}
}
