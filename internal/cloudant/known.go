package cloudant

import (
	"context"
	"maps"
	"net/http"
	"slices"
)

// ListDatabases asks the server for every database's name, system databases included.
func (c *Client) ListDatabases(ctx context.Context) ([]string, error) {
	names, err := call[[]string](ctx, c, onServer(http.MethodGet, "_all_dbs", "_all_dbs"))
	slices.Sort(names)
	return names, err
}

// firstListing is ListDatabases, asked only once.
func (c *Client) firstListing(ctx context.Context) ([]string, error) {
	return c.catalog.listing.get(ctx, func() ([]string, error) { return c.ListDatabases(ctx) })
}

// KnownDatabases is ListDatabases as of its first call, with this client's changes since.
func (c *Client) KnownDatabases(ctx context.Context) ([]string, error) {
	listed, err := c.firstListing(ctx)
	return c.catalog.withChanges(listed), err
}

// IsKnownDatabase reports whether KnownDatabases has a name.
func (c *Client) IsKnownDatabase(ctx context.Context, name string) (bool, error) {
	listed, err := c.firstListing(ctx)
	if exists, changed := c.catalog.recallChange(name); changed {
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

// KnownInfos is Databases, but answers from what this run has read since it last wrote to each.
func (c *Client) KnownInfos(ctx context.Context, names []string) (map[string]Database, error) {
	known := map[string]Database{}
	var unknown []string
	for _, name := range names {
		if info, ok := c.catalog.recall(name); ok {
			known[name] = info
		} else {
			unknown = append(unknown, name)
		}
	}
	read, err := c.Databases(ctx, unknown)
	maps.Copy(known, read)
	return known, err
}

// SeenDatabases returns what this run has read of databases since it last wrote to each, in order of name.
func (c *Client) SeenDatabases() []Database { return c.catalog.recallAll() }

// MaxRecounts is how many names Recount takes.
const MaxRecounts = maxInfoKeys

// Recount describes databases afresh in one request, and leaves out any that it cannot.
// A name may repeat: on a cluster, other copies may answer each time.
func (c *Client) Recount(ctx context.Context, names []string) ([]Database, error) {
	return c.readDatabases(ctx, names)
}

// KnownCreations returns the creation of each database that exists, as this run first saw it or later.
func (c *Client) KnownCreations(
	ctx context.Context, names []string,
) (map[string]Creation, error) {
	creations, unknown := c.catalog.recallCreations(names)
	if len(names) == 1 && len(unknown) == 1 {
		// A single database shares a batch with those of other resources.
		info, err := c.KnownDatabase(ctx, unknown[0])
		if err != nil {
			return creations, IgnoreNotFound(err)
		}
		creations[info.Name] = info.Creation()
		return creations, nil
	}
	infos, err := c.Databases(ctx, unknown)
	for name, info := range infos {
		creations[name] = info.Creation()
	}
	return creations, err
}

// IsPartitioned reports whether a database is partitioned.
func (c *Client) IsPartitioned(ctx context.Context, name string) (bool, error) {
	if partitioned, seen := c.catalog.recallPartitioned(name); seen {
		return partitioned, nil
	}
	info, err := c.KnownDatabase(ctx, name)
	return info.Props.Partitioned, err
}

// loadPage reads a database into the catalog, with its neighbours in the listing.
// The first database is read alone, as it may be the only one.
func (c *Client) loadPage(ctx context.Context, name string) error {
	isFirst := c.catalog.claimFirst(name)
	_, seen := c.catalog.recallPartitioned(name)
	if seen || c.catalog.unlisted.Load() {
		return nil
	}
	if isFirst {
		return c.catalog.loadOnce(ctx, "", func() error {
			_, err := c.Database(ctx, name)
			return err
		})
	}

	err := c.loadNeighbours(ctx, name)
	if IsForbidden(err) {
		c.catalog.unlisted.Store(true)
		return nil
	}
	return err
}

// loadNeighbours reads the page of the listing that holds a name, if one does.
func (c *Client) loadNeighbours(ctx context.Context, name string) error {
	listed, err := c.firstListing(ctx)
	if err != nil {
		return err
	}
	at, found := slices.BinarySearch(listed, name)
	if !found {
		return nil
	}
	start := at - at%maxInfoKeys
	page := listed[start:min(start+maxInfoKeys, len(listed))]
	return c.catalog.loadOnce(ctx, page[0], func() error {
		_, err := c.Databases(ctx, page)
		return err
	})
}
