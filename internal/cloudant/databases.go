package cloudant

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const maxInfoKeys = 100

// Database is what the server reports of a database.
type Database struct {
	Name             string `json:"db_name"`
	Documents        int64  `json:"doc_count"`
	DeletedDocuments int64  `json:"doc_del_count"`
	UpdateSeq        string `json:"update_seq"`
	// CreationID changes when a database is deleted and made again.
	CreationID string `json:"instance_start_time"`
	Sizes      Sizes  `json:"sizes"`
	Props      struct {
		Partitioned bool `json:"partitioned"`
	} `json:"props"`
	Cluster struct {
		Shards int64 `json:"q"`
	} `json:"cluster"`
	// PartitionedIndexes is reported by Cloudant only.
	PartitionedIndexes *struct {
		Count int `json:"count"`
		Limit int `json:"limit"`
	} `json:"partitioned_indexes"`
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
	if info.Props.Partitioned == l.Partitioned && (l.Shards == 0 || l.Shards == info.Cluster.Shards) {
		return nil
	}
	asked := fmt.Sprintf("partitioned = %t", l.Partitioned)
	if l.Shards > 0 {
		asked += fmt.Sprintf(" and shards = %d", l.Shards)
	}
	return fmt.Errorf("the server ignored the request for %s: %q has partitioned = %t and shards = %d; leave out what this server does not support",
		asked, info.Name, info.Props.Partitioned, info.Cluster.Shards)
}

// Database reads a database afresh.
func (c *Client) Database(ctx context.Context, name string) (Database, error) {
	var info Database
	err := c.do(ctx, onDatabase(http.MethodGet, name, "database"), func(body []byte) error {
		if err := json.Unmarshal(body, &info); err != nil || info.Name == name {
			return err
		}
		return errors.New("it does not describe the database")
	})
	if err == nil {
		c.catalog.remember(info)
	}
	return info, err
}

// Databases reads databases afresh, in batches. One that does not exist is left out.
func (c *Client) Databases(ctx context.Context, names []string) (map[string]Database, error) {
	infos := map[string]Database{}
	for batch := range slices.Chunk(names, maxInfoKeys) {
		rows, err := call[[]struct {
			Info *Database `json:"info"`
		}](ctx, c, request{method: http.MethodPost, path: "/_dbs_info", kind: "_dbs_info", readOnly: true, body: encode(struct {
			Keys []string `json:"keys"`
		}{batch})})
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if row.Info != nil {
				infos[row.Info.Name] = *row.Info
				c.catalog.remember(*row.Info)
			}
		}
	}
	// A row can also be missing because of an error, so each is asked for by name.
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return infos[name].Name != "" })
	found, err := Map(ctx, missing, func(name string) (Database, error) {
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

// CreateDatabase creates a database that the caller has seen not to exist.
// If the reply is lost, finding the database there counts as success.
func (c *Client) CreateDatabase(ctx context.Context, name string, layout Layout) error {
	r := onDatabase(http.MethodPut, name, "database")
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

// DeleteDatabase deletes the database that was described. After a lost reply,
// it spares a database that someone has since made under the same name.
func (c *Client) DeleteDatabase(ctx context.Context, doomed Database) error {
	r := onDatabase(http.MethodDelete, doomed.Name, "database")
	r.landed = func(ctx context.Context) (bool, error) {
		info, err := c.Database(ctx, doomed.Name)
		return IsNotFound(err) || err == nil && info.CreationID != doomed.CreationID, IgnoreNotFound(err)
	}
	_, err := c.write(ctx, r)
	if err = IgnoreNotFound(err); err == nil {
		c.catalog.setExists(doomed.Name, false)
	}
	return err
}

// CountData returns how many documents, other than design documents, a database holds.
// The count is exact at zero, which is what a guard needs.
func (c *Client) CountData(ctx context.Context, name string) (int64, error) {
	const pageSize = 200
	page, err := c.allDocs(ctx, name, "_all_docs", url.Values{"limit": {strconv.Itoa(pageSize)}})
	if err != nil {
		return 0, err
	}
	var data int64
	for _, row := range page.Rows {
		if !strings.HasPrefix(row.ID, designPrefix) {
			data++
		}
	}
	if len(page.Rows) < pageSize {
		return data, nil
	}
	design, err := c.allDocs(ctx, name, "_design_docs", nil)
	return max(data, page.TotalRows-int64(len(design.Rows))), err
}

// Partition is what the server reports of one partition.
type Partition struct {
	Documents        int64 `json:"doc_count"`
	DeletedDocuments int64 `json:"doc_del_count"`
	Sizes            Sizes `json:"sizes"`
}

// Partition reads one partition's figures.
func (c *Client) Partition(ctx context.Context, database, key string) (Partition, error) {
	return call[Partition](ctx, c, onDatabase(http.MethodGet, database, "_partition", "_partition", key))
}
