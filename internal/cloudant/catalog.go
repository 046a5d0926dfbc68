package cloudant

import (
	"cmp"
	"context"
	"maps"
	"net/http"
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

	mu sync.Mutex
	// first is the database that was asked for first.
	first string
	// pages lets one caller fetch a page while others wait for it. The key is the page's first name.
	pages map[string]*lazy[bool]
	infos map[string]Database
	// partitioned outlives infos, since no write changes it.
	partitioned map[string]bool
	// changed holds the databases that this client created (true) or deleted (false).
	changed map[string]bool
}

func (k *catalog) remember(infos ...Database) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.infos == nil {
		k.infos, k.partitioned = map[string]Database{}, map[string]bool{}
	}
	for _, info := range infos {
		k.infos[info.Name], k.partitioned[info.Name] = info, info.Props.Partitioned
	}
}

func (k *catalog) recall(name string) (Database, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	info, ok := k.infos[name]
	return info, ok
}

func (k *catalog) written(name string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.infos, name)
}

func (k *catalog) setExists(name string, exists bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.changed == nil {
		k.changed = map[string]bool{}
	}
	k.changed[name] = exists
	delete(k.partitioned, name)
}

func (k *catalog) isNew(name string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.changed[name]
}

func (k *catalog) hasSeenDatabases() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.partitioned) > 0
}

// ListDatabases asks the server for every database's name, system databases included.
func (c *Client) ListDatabases(ctx context.Context) ([]string, error) {
	names, err := call[[]string](ctx, c, request{method: http.MethodGet, path: "/_all_dbs", kind: "_all_dbs"})
	slices.Sort(names)
	return names, err
}

func (c *Client) firstListing(ctx context.Context) ([]string, error) {
	return c.catalog.listing.get(func() ([]string, error) { return c.ListDatabases(ctx) })
}

// KnownDatabases is ListDatabases as of its first call, with this client's changes since.
func (c *Client) KnownDatabases(ctx context.Context) ([]string, error) {
	listed, err := c.firstListing(ctx)
	c.catalog.mu.Lock()
	defer c.catalog.mu.Unlock()
	if len(c.catalog.changed) == 0 {
		return listed, err
	}
	exists := map[string]bool{}
	for _, name := range listed {
		exists[name] = true
	}
	maps.Copy(exists, c.catalog.changed)
	maps.DeleteFunc(exists, func(_ string, there bool) bool { return !there })
	return slices.Sorted(maps.Keys(exists)), err
}

// IsKnownDatabase reports whether KnownDatabases has a name.
func (c *Client) IsKnownDatabase(ctx context.Context, name string) (bool, error) {
	listed, err := c.firstListing(ctx)
	c.catalog.mu.Lock()
	defer c.catalog.mu.Unlock()
	if exists, changed := c.catalog.changed[name]; changed {
		return exists, nil
	}
	_, found := slices.BinarySearch(listed, name)
	return found, err
}

// IsNewDatabase reports whether this client created a database.
func (c *Client) IsNewDatabase(name string) bool { return c.catalog.isNew(name) }

// KnownDatabase is Database, but may answer from a batch read earlier in this run.
// Its "not found" is always the server's fresh answer.
func (c *Client) KnownDatabase(ctx context.Context, name string) (Database, error) {
	if info, ok := c.catalog.recall(name); ok {
		return info, nil
	}
	if err := c.loadPage(ctx, name); err != nil {
		return Database{}, err
	}
	if info, ok := c.catalog.recall(name); ok {
		return info, nil
	}
	return c.Database(ctx, name)
}

// IsPartitioned reports whether a database is partitioned.
func (c *Client) IsPartitioned(ctx context.Context, name string) (bool, error) {
	c.catalog.mu.Lock()
	partitioned, ok := c.catalog.partitioned[name]
	c.catalog.mu.Unlock()
	if ok {
		return partitioned, nil
	}
	info, err := c.KnownDatabase(ctx, name)
	return info.Props.Partitioned, err
}

// loadPage reads a database with its neighbours in the listing. The first
// database is read alone, as it may be the only one.
func (c *Client) loadPage(ctx context.Context, name string) error {
	k := &c.catalog
	k.mu.Lock()
	_, seen := k.partitioned[name]
	k.first = cmp.Or(k.first, name)
	isFirst := k.first == name
	k.mu.Unlock()
	switch {
	case seen, k.unlisted.Load():
		return nil
	case isFirst:
		return k.once("", func() error {
			_, err := c.Database(ctx, name)
			return err
		})
	}
	listed, err := c.firstListing(ctx)
	if at, found := slices.BinarySearch(listed, name); found {
		start := at - at%maxInfoKeys
		err = k.once(listed[start], func() error {
			_, err := c.Databases(ctx, listed[start:min(start+maxInfoKeys, len(listed))])
			return err
		})
	}
	if IsForbidden(err) {
		k.unlisted.Store(true)
		return nil
	}
	return err
}

func (k *catalog) once(page string, load func() error) error {
	k.mu.Lock()
	if k.pages == nil {
		k.pages = map[string]*lazy[bool]{}
	}
	if k.pages[page] == nil {
		k.pages[page] = &lazy[bool]{}
	}
	loaded := k.pages[page]
	k.mu.Unlock()
	_, err := loaded.get(func() (bool, error) { return true, load() })
	return err
}
