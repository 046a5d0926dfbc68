package cloudant

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// documentPage is a reply of _all_docs or _design_docs.
type documentPage struct {
	TotalRows int64           `json:"total_rows"`
	UpdateSeq jsonvalue.Value `json:"update_seq"`
	Rows      []documentRow   `json:"rows"`
}

type documentRow struct {
	listedRow
	Doc Document `json:"doc"`
}

// listedRow is what every row of a listing has.
type listedRow struct {
	ID    string `json:"id"`
	Error string `json:"error"`
}

// fault is nil for a key that names no document.
func (r listedRow) fault() error {
	if r.Error == "" || r.Error == "not_found" {
		return nil
	}
	return fmt.Errorf("a row failed with %s", r.Error)
}

// checkRows fails unless a page is whole.
func checkRows[Row interface{ fault() error }](rows []Row) error {
	if rows == nil {
		return errors.New("it has no rows")
	}
	for _, row := range rows {
		if err := row.fault(); err != nil {
			return err
		}
	}
	return nil
}

func (p documentPage) check() error { return checkRows(p.Rows) }

// documents returns those of the rows that are not deleted.
func (p documentPage) documents() []Document {
	var documents []Document
	for _, row := range p.Rows {
		if row.Doc.Kind == jsonvalue.Object {
			documents = append(documents, row.Doc)
		}
	}
	return documents
}

// allDocs reads a page of _all_docs or _design_docs.
func (c *Client) allDocs(
	ctx context.Context, database, endpoint string, query url.Values,
) (documentPage, error) {
	r := onDatabase(http.MethodGet, database, endpoint, endpoint)
	r.query = query
	return callChecked(ctx, c, r, documentPage.check)
}

// documents is allDocs for the documents themselves. It leaves out deleted ones.
func (c *Client) documents(
	ctx context.Context, database, endpoint string, query url.Values,
) ([]Document, error) {
	query.Set("include_docs", "true")
	page, err := c.allDocs(ctx, database, endpoint, query)
	return page.documents(), err
}

// AllDocuments reads a whole database, so it suits only small ones such as _replicator.
func (c *Client) AllDocuments(ctx context.Context, database string) ([]Document, error) {
	return c.documents(ctx, database, "_all_docs", url.Values{})
}

// CountData returns how many documents, other than design documents, a database holds.
// On a cluster it counts one copy of each shard, so zero does not show that the database is empty.
func (c *Client) CountData(ctx context.Context, name string) (int64, error) {
	const pageSize = 200
	query := url.Values{"limit": {strconv.Itoa(pageSize)}}
	page, err := c.allDocs(ctx, name, "_all_docs", query)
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
