package cloudant

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"terraform-provider-cloudant/internal/parallel"
)

// maxInfoKeys is how many databases the server describes in one request.
const maxInfoKeys = 100

// Database is what the server reports of a database.
type Database struct {
	Name             string `json:"db_name"`
	Documents        int64  `json:"doc_count"`
	DeletedDocuments int64  `json:"doc_del_count"`
	UpdateSeq        string `json:"update_seq"`
	// PurgeSeq is a sequence, or on older servers a number.
	PurgeSeq rawText `json:"purge_seq"`
	// CreationID changes when a database is deleted and made again.
	CreationID string `json:"instance_start_time"`
	Sizes      Sizes  `json:"sizes"`
	Props      struct {
		Partitioned bool `json:"partitioned"`
	} `json:"props"`
	Cluster struct {
		Shards int64 `json:"q"`
		// Copies is how many nodes hold each shard.
		Copies int `json:"n"`
	} `json:"cluster"`
	// PartitionedIndexes is reported by Cloudant only.
	PartitionedIndexes *struct {
		Count int `json:"count"`
		Limit int `json:"limit"`
	} `json:"partitioned_indexes"`
}

// rawText is any JSON value as it was sent.
type rawText string

// UnmarshalJSON implements json.Unmarshaler.
func (t *rawText) UnmarshalJSON(text []byte) error {
	*t = rawText(text)
	return nil
}

// Sizes are in bytes.
type Sizes struct {
	File     int64 `json:"file"`
	External int64 `json:"external"`
	Active   int64 `json:"active"`
}

// Layout is what is fixed when a database is created. Shards of 0 leaves it to the server.
type Layout struct {
	Partitioned bool
	Shards      int64
}

// Check fails if the server made something other than what was asked.
func (l Layout) Check(info Database) error {
	shardsMatch := l.Shards == 0 || l.Shards == info.Cluster.Shards
	if shardsMatch && l.Partitioned == info.Props.Partitioned {
		return nil
	}
	asked := fmt.Sprintf("partitioned = %t", l.Partitioned)
	if l.Shards > 0 {
		asked += fmt.Sprintf(" and shards = %d", l.Shards)
	}
	return fmt.Errorf("the server ignored the request for %s: "+
		"%q has partitioned = %t and shards = %d; "+
		"leave out what this server does not support",
		asked, info.Name, info.Props.Partitioned, info.Cluster.Shards)
}

// Database reads a database afresh.
func (c *Client) Database(ctx context.Context, name string) (Database, error) {
	r := onDatabase(http.MethodGet, name, "database")
	info, err := callChecked(ctx, c, r, func(info Database) error {
		if info.Name != name {
			return errors.New("it does not describe the database")
		}
		return nil
	})
	if err != nil {
		return Database{}, err
	}
	c.catalog.remember(info)
	return info, nil
}

// Databases reads databases afresh, in batches. One that does not exist is left out.
func (c *Client) Databases(ctx context.Context, names []string) (map[string]Database, error) {
	infos := map[string]Database{}
	for batch := range slices.Chunk(names, maxInfoKeys) {
		found, err := c.readDatabases(ctx, batch)
		if IsForbidden(err) {
			break // a policy that is scoped to databases allows them only by name
		}
		if err != nil {
			return nil, err
		}
		for _, info := range found {
			infos[info.Name] = info
		}
	}

	// A row can also be missing because of an error, so each is asked for by name.
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := infos[name]
		return found
	})
	found, err := parallel.Map(ctx, missing, func(name string) (Database, error) {
		info, err := c.Database(ctx, name)
		return info, IgnoreNotFound(err)
	})
	for _, info := range found {
		if info.Name != "" {
			infos[info.Name] = info
		}
	}
	return infos, err
}

type keysRequest struct {
	Keys []string `json:"keys"`
}

type infoRow struct {
	Info *Database `json:"info"`
}

// readDatabases reads one batch, and leaves out the rows that describe nothing.
func (c *Client) readDatabases(ctx context.Context, names []string) ([]Database, error) {
	r := onServer(http.MethodPost, "_dbs_info", "_dbs_info")
	r.body = encode(keysRequest{Keys: names})
	r.readOnly = true
	rows, err := call[[]infoRow](ctx, c, r)
	if err != nil {
		return nil, err
	}

	var infos []Database
	for _, row := range rows {
		if row.Info != nil {
			infos = append(infos, *row.Info)
		}
	}
	c.catalog.remember(infos...)
	return infos, nil
}

// CreateDatabase creates a database that the caller has seen not to exist.
// If the reply is lost, finding the database there counts as success.
// If any node has it, no request is sent, and the error is one for IsExists.
func (c *Client) CreateDatabase(ctx context.Context, name string, layout Layout) error {
	return c.CreateDatabaseAfter(ctx, name, layout, nil)
}

// CreateDatabaseAfter is CreateDatabase with a step that runs just ahead of each attempt.
func (c *Client) CreateDatabaseAfter(
	ctx context.Context, name string, layout Layout, before func(context.Context) error,
) error {
	if err := c.refuseRival(ctx, name); err != nil {
		return err
	}

	r := onDatabase(http.MethodPut, name, "database")
	r.before = before
	r.query = url.Values{}
	if layout.Partitioned {
		r.query.Set("partitioned", "true")
	}
	if layout.Shards > 0 {
		r.query.Set("q", strconv.FormatInt(layout.Shards, 10))
	}
	r.landed = func(ctx context.Context) (bool, error) {
		_, err := c.Database(ctx, name)
		return err == nil, IgnoreNotFound(err)
	}
	_, err := c.write(ctx, r)
	if err == nil {
		c.catalog.setExists(name, true)
	}
	return err
}

// EnsureDatabase creates a system database unless it exists.
func (c *Client) EnsureDatabase(ctx context.Context, name string) error {
	_, err := c.KnownDatabase(ctx, name)
	if IsNotFound(err) {
		err = c.CreateDatabase(ctx, name, Layout{})
	}
	if IsExists(err) {
		return nil
	}
	return err
}

// DeleteDatabase deletes a database. The check runs just ahead of each attempt, since anything
// may have happened while the last one waited, and its error stops the deletion.
// Only package removal calls this.
func (c *Client) DeleteDatabase(ctx context.Context, name string, check func(context.Context) error) error {
	r := onDatabase(http.MethodDelete, name, "database")
	r.before = check
	_, err := c.write(ctx, r)
	if err = IgnoreNotFound(err); err == nil {
		c.catalog.setExists(name, false)
	}
	return err
}

// Partition is what the server reports of one partition.
type Partition struct {
	Documents        int64 `json:"doc_count"`
	DeletedDocuments int64 `json:"doc_del_count"`
	Sizes            Sizes `json:"sizes"`
}

// Partition reads one partition's figures.
func (c *Client) Partition(ctx context.Context, database, key string) (Partition, error) {
	r := onDatabase(http.MethodGet, database, "_partition", "_partition", key)
	return call[Partition](ctx, c, r)
}
