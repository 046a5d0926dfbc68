package cloudant

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// MaxViewReplyBytes bounds the answer to a view's query.
const MaxViewReplyBytes = 16 << 20

// These stand for the server's own errors, which quote the values that were reduced.
var (
	ErrStatsOfNonNumbers = errors.New("the reduce _stats was given a value that is not a number; " +
		"emit only numbers, or use _count")
	ErrReduceOverflow = errors.New("a custom reduce gives as much as it is given, which the server refuses; " +
		"leave it out, and query the rows themselves")
)

// IsReduceFailure reports whether a view cannot be built because of what its reduce does.
func IsReduceFailure(err error) bool {
	return errors.Is(err, ErrStatsOfNonNumbers) || errors.Is(err, ErrReduceOverflow)
}

// withoutValues replaces the error of a reduce, and leaves any other.
func withoutValues(err error) error {
	switch {
	case errorIs(err, func(e *Error) bool { return e.Code == "invalid_value" }):
		return ErrStatsOfNonNumbers
	case errorIs(err, func(e *Error) bool { return e.Code == "reduce_overflow_error" }):
		return ErrReduceOverflow
	default:
		return err
	}
}

// View addresses a view, or one partition of it.
type View struct {
	Database       string
	DesignDocument string
	Name           string
	Partition      string
}

func (v View) request(method string) request {
	segments := []string{"_design", v.DesignDocument, "_view", v.Name}
	if v.Partition == "" {
		return onDatabase(method, v.Database, "_view", segments...)
	}
	segments = append([]string{"_partition", v.Partition}, segments...)
	return onDatabase(method, v.Database, "_partition_view", segments...)
}

// ViewQuery selects rows. An absent value or a nil pointer leaves the server's default.
type ViewQuery struct {
	Keys         []jsonvalue.Value `json:"keys,omitzero"`
	StartKey     jsonvalue.Value   `json:"start_key,omitzero"`
	EndKey       jsonvalue.Value   `json:"end_key,omitzero"`
	InclusiveEnd *bool             `json:"inclusive_end,omitempty"`
	Descending   *bool             `json:"descending,omitempty"`
	Reduce       *bool             `json:"reduce,omitempty"`
	Group        *bool             `json:"group,omitempty"`
	GroupLevel   *int64            `json:"group_level,omitempty"`
	IncludeDocs  *bool             `json:"include_docs,omitempty"`
	Limit        int64             `json:"limit"`
	// Stable and UpdateSeq are as in CountRows.
	Stable    bool `json:"stable,omitempty"`
	UpdateSeq bool `json:"update_seq,omitempty"`
}

// ViewPage is the answer to a query.
type ViewPage struct {
	// TotalRows is nil for reduced rows.
	TotalRows *int64            `json:"total_rows"`
	Rows      []jsonvalue.Value `json:"rows"`
	UpdateSeq jsonvalue.Value   `json:"update_seq"`
	// Error is set if the server gave up after it had begun to answer.
	Error json.RawMessage `json:"error"`
}

func (p ViewPage) check() error {
	if p.Rows == nil || p.Error != nil {
		return errors.New("the query did not finish")
	}
	return nil
}

// QueryView reads rows from a view that is up to date.
func (c *Client) QueryView(ctx context.Context, view View, query ViewQuery) (ViewPage, error) {
	return c.queryView(ctx, view.request(http.MethodPost), query)
}

// TryView is QueryView, asked once. While the index is building, it fails with a passing error.
func (c *Client) TryView(ctx context.Context, view View, query ViewQuery) (ViewPage, error) {
	r := view.request(http.MethodPost)
	r.once = true
	return c.queryView(ctx, r, query)
}

func (c *Client) queryView(ctx context.Context, r request, query ViewQuery) (ViewPage, error) {
	r.body = encode(query)
	r.readOnly = true
	r.private = true // keys are made of documents
	r.maxReply = MaxViewReplyBytes
	page, err := callChecked(ctx, c, r, ViewPage.check)
	return page, withoutValues(err)
}

// RowCount is the size of a view, by one copy of each shard.
type RowCount struct {
	Rows int64
	// UpdateSeq names those copies. It is empty if the server does not say.
	UpdateSeq string
}

// CountRows asks once how many rows a view has; with a partition, how many that partition's shard has.
// While the index is building, it fails with a passing error.
// If stable is set, a cluster answers every query of the database from the same copies.
func (c *Client) CountRows(ctx context.Context, view View, stable bool) (RowCount, error) {
	r := view.request(http.MethodGet)
	r.query = url.Values{"limit": {"0"}, "reduce": {"false"}, "update_seq": {"true"}}
	if stable {
		r.query.Set("stable", strconv.FormatBool(stable))
	}
	r.once = true
	r.timeout = globalProbeTimeout
	if view.Partition != "" {
		r.timeout = partitionProbeTimeout
	}
	page, err := callChecked(ctx, c, r, func(page ViewPage) error {
		if page.TotalRows == nil {
			return errors.New("it has no total_rows")
		}
		return page.check()
	})
	if err != nil {
		return RowCount{}, withoutValues(err)
	}
	return RowCount{Rows: *page.TotalRows, UpdateSeq: page.UpdateSeq.Text}, nil
}
