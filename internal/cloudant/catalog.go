package cloudant

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// catalog remembers what this run has learned about databases, so that
// hundreds of resources, which Terraform reads one by one, share a few requests.
type catalog struct {
	listing lazy[[]string]
	// unlisted is set if the credentials may not read the account in batches.
	unlisted atomic.Bool
	// hasSeenCopies is set once a database has had more than one copy.
	hasSeenCopies atomic.Bool

	mu sync.Mutex
	// first is the database that was asked for first.
	first string
	// pages lets one caller fetch a page while others wait for it.
	// The key is the page's first name, or another question that is asked only once.
	pages map[string]*lazy[struct{}]
	infos map[string]Database
	// partitioned outlives infos, since no write changes it.
	partitioned map[string]bool
	// creations outlives infos too.
	creations map[string]Creation
	// changed holds the databases that this client created (true) or deleted (false).
	changed map[string]bool
}

// remember keeps what the server has just said of databases.
func (k *catalog) remember(infos ...Database) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.infos == nil {
		k.infos = map[string]Database{}
		k.partitioned = map[string]bool{}
		k.creations = map[string]Creation{}
	}
	for _, info := range infos {
		if info.IsClustered() {
			k.hasSeenCopies.Store(true)
		}
		k.infos[info.Name] = info
		k.partitioned[info.Name] = info.Props.Partitioned
		k.creations[info.Name] = info.Creation()
	}
}

// recall returns what was remembered of a database since the last write to it.
func (k *catalog) recall(name string) (Database, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	info, ok := k.infos[name]
	return info, ok
}

// recallAll is recall for every database, in order of name.
func (k *catalog) recallAll() []Database {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.SortedFunc(maps.Values(k.infos), func(a, b Database) int { return cmp.Compare(a.Name, b.Name) })
}

// written forgets the figures of a database that may have changed.
func (k *catalog) written(name string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.infos, name)
}

// setExists records that this client created or deleted a database.
func (k *catalog) setExists(name string, exists bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.changed == nil {
		k.changed = map[string]bool{}
	}
	k.changed[name] = exists
	delete(k.partitioned, name)
	delete(k.creations, name)
}

// isNew reports whether this client created a database.
func (k *catalog) isNew(name string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.changed[name]
}

// hasSeenDatabases reports whether the server has described any database.
func (k *catalog) hasSeenDatabases() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.partitioned) > 0
}

// recallCreations returns the creations that are remembered, and the names of the rest.
func (k *catalog) recallCreations(names []string) (known map[string]Creation, unknown []string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	known = map[string]Creation{}
	for _, name := range names {
		if creation, ok := k.creations[name]; ok {
			known[name] = creation
		} else {
			unknown = append(unknown, name)
		}
	}
	return known, unknown
}

// recallPartitioned returns whether a database is partitioned, if it has been seen.
func (k *catalog) recallPartitioned(name string) (partitioned, seen bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	partitioned, seen = k.partitioned[name]
	return partitioned, seen
}

// recallChange returns whether a database exists, if this client created or deleted it.
func (k *catalog) recallChange(name string) (exists, changed bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	exists, changed = k.changed[name]
	return exists, changed
}

// withChanges returns a sorted listing as this client's creations and deletions left it.
func (k *catalog) withChanges(listed []string) []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.changed) == 0 {
		return listed
	}
	exists := map[string]bool{}
	for _, name := range listed {
		exists[name] = true
	}
	maps.Copy(exists, k.changed)
	maps.DeleteFunc(exists, func(_ string, there bool) bool { return !there })
	return slices.Sorted(maps.Keys(exists))
}

// claimFirst makes a database the first one asked for, unless another is, and reports if it is.
func (k *catalog) claimFirst(name string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.first = cmp.Or(k.first, name)
	return k.first == name
}

// errNotPassed keeps loadOnce from remembering a check.
var errNotPassed = errors.New("the check did not pass")

// passOnce runs a check unless it has passed before. One that does not pass is no error.
func (k *catalog) passOnce(ctx context.Context, key string, check func() (passed bool, err error)) error {
	err := k.loadOnce(ctx, key, func() error {
		passed, err := check()
		if err == nil && !passed {
			return errNotPassed
		}
		return err
	})
	if errors.Is(err, errNotPassed) {
		return nil
	}
	return err
}

// loadOnce loads a page unless that has been done. Other callers wait for it.
func (k *catalog) loadOnce(ctx context.Context, key string, load func() error) error {
	k.mu.Lock()
	if k.pages == nil {
		k.pages = map[string]*lazy[struct{}]{}
	}
	if k.pages[key] == nil {
		k.pages[key] = &lazy[struct{}]{}
	}
	page := k.pages[key]
	k.mu.Unlock()

	_, err := page.get(ctx, func() (struct{}, error) { return struct{}{}, load() })
	return err
}
