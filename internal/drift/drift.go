// Package drift tells whether databases and their design documents have changed, for a few requests to the whole account.
//
// A database that nobody has written to since a Mark needs no request of its own, since databases
// are described a hundred at a time. Any other is listed once, for all the resources that live in it.
// On a cluster, both answers come from one copy of each shard, so both are held against a majority of the copies.
package drift

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/nameset"
)

// Mark is how a database stood when something in it was known to be as the state has it.
// It is kept in private state.
type Mark struct {
	Creation cloudant.Creation `json:"creation"`
	// Stamp changes with every write to the database. A create has none to give,
	// since the same apply goes on to write the database's other design documents.
	Stamp string `json:"stamp,omitempty"`
}

// Watcher serves one plan. What it has read of a database, it does not read again.
type Watcher struct {
	client *cloudant.Client
	// only, if set, holds the databases that it will be asked about. It spends no request on any other.
	only map[string]bool

	// polling is held while the copies are asked, so that one request serves all who wait.
	polling  sync.Mutex
	censuses map[string]*census

	mu       sync.Mutex
	listings map[string]func() (listing, error)
}

// NewWatcher returns a watcher that has read nothing.
func NewWatcher(client *cloudant.Client) *Watcher {
	return &Watcher{
		client:   client,
		censuses: map[string]*census{},
		listings: map[string]func() (listing, error){},
	}
}

// Check reports whether a database's documents are all as they were at an earlier mark, which may be nil.
// It returns the mark for whatever is read after it, or nil if the server gives no sure one.
func (w *Watcher) Check(ctx context.Context, database string, earlier *Mark) (now *Mark, unchanged bool, err error) {
	counted, err := w.census(ctx, database)
	if err != nil || !counted.isComplete() {
		return nil, false, err
	}
	now = &Mark{Creation: counted.replies[0].Creation(), Stamp: counted.stamp()}
	switch {
	case earlier == nil || counted.isOtherThan(earlier.Creation):
		return now, false, nil
	case earlier.Stamp == "":
		return now, counted.showsOnlyInserts(), nil
	case earlier.Stamp == now.Stamp:
		return earlier, true, nil // which node gave the creation must not change the state
	default:
		return now, false, nil
	}
}

// Marks returns the marks of databases, but for those that give no sure one or do not exist.
func Marks(ctx context.Context, client *cloudant.Client, databases []string) (map[string]Mark, error) {
	w := NewWatcher(client)
	w.only = nameset.Of(databases)
	marks := map[string]Mark{}
	for _, name := range databases {
		mark, _, err := w.Check(ctx, name, nil)
		if cloudant.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if mark != nil {
			marks[name] = *mark
		}
	}
	return marks, nil
}

// Digest is a short form of the mark, for private state that has many. It changes with every write, and with the creation.
func (m Mark) Digest() string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(m.Creation.ID+" "+m.Stamp)))
}

// Equal reports whether two marks are of the same database, with no write between them.
func (m Mark) Equal(other Mark) bool {
	return m.Stamp != "" && m.Stamp == other.Stamp && !m.Creation.Differs(other.Creation)
}
