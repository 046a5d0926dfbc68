package lifecycle

import (
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/semaphore"
)

type lockKind int

const (
	databaseLock lockKind = iota + 1
	seriesLock
	securityLock
	documentLock
	migrationLock
	accountBackupLock
	drillLock
)

// LockKey names what resources take turns at. Keys of different kinds are never
// equal, whatever names they are made from.
type LockKey struct {
	kind lockKind
	name string
	id   string
}

// DatabaseLock is the key for creating or deleting a database.
func DatabaseLock(name string) LockKey {
	return LockKey{kind: databaseLock, name: name}
}

// SeriesLock is the key for the series with a naming.
func SeriesLock(naming string) LockKey {
	return LockKey{kind: seriesLock, name: naming}
}

// SecurityLock is the key for a database's access list.
func SecurityLock(database string) LockKey {
	return LockKey{kind: securityLock, name: database}
}

// DocumentLock is the key for a document of any kind. A design document's id has its prefix.
func DocumentLock(database, id string) LockKey {
	return LockKey{kind: documentLock, name: database, id: id}
}

// MigrationLock is the key for every migration, since one must see what another put into a shared target.
func MigrationLock() LockKey {
	return LockKey{kind: migrationLock}
}

// AccountBackupLock is the key for every backup by patterns.
func AccountBackupLock() LockKey {
	return LockKey{kind: accountBackupLock}
}

// DrillLock is the key for the drills of a database.
func DrillLock(database string) LockKey {
	return LockKey{kind: drillLock, name: database}
}

// Await takes a lock beside the one that a Begin method gave.
func (g *Gate) Await(ctx context.Context, key LockKey) (release func(), err error) {
	return g.locks.acquire(ctx, key)
}

// locks makes resources that address the same object take turns.
type locks struct {
	mu    sync.Mutex
	byKey map[LockKey]*semaphore.Weighted
}

// acquire waits for a lock until the context ends. release may be called more than once.
func (l *locks) acquire(ctx context.Context, key LockKey) (release func(), err error) {
	lock := l.lockFor(key)
	if err := lock.Acquire(ctx, 1); err != nil {
		return nil, fmt.Errorf("stopped waiting for another resource that works on the same object: %w", err)
	}
	return sync.OnceFunc(func() { lock.Release(1) }), nil
}

func (l *locks) lockFor(key LockKey) *semaphore.Weighted {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byKey == nil {
		l.byKey = map[LockKey]*semaphore.Weighted{}
	}
	if l.byKey[key] == nil {
		l.byKey[key] = semaphore.NewWeighted(1)
	}
	return l.byKey[key]
}
