package cloudant

import (
	"cmp"
	"context"
	"hash/crc32"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A sample is chosen from ids, which are cheap to list. Skipping rows is not: the server reads each one.
const (
	// maxListedIDs are listed for one sample, at once or in windows.
	maxListedIDs = 4000
	windowRows   = maxListedIDs / maxWindows
	// Each window costs a round trip, so a small sample has only those at the ends and in the middle.
	minWindows         = 3
	maxWindows         = 8
	documentsPerWindow = 12
)

func windowsFor(documents int) int {
	return min(max(documents/documentsPerWindow, minWindows), maxWindows)
}

// spreadIDs returns some ids of live data documents, from all over a database, in order.
func (c *Client) spreadIDs(ctx context.Context, database Database, count, windows int) (ids []string, err error) {
	if database.Documents <= maxListedIDs {
		ids, err = c.listFirst(ctx, database)
	} else {
		ids, err = c.listWindows(ctx, database, windows)
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return strings.HasPrefix(id, designPrefix) })
	slices.Sort(ids)
	return spread(slices.Compact(ids), count), err
}

// spread takes one id from each of some equal parts. It goes by a hash, since every so-manyth could miss a pattern.
func spread(ids []string, count int) []string {
	if len(ids) <= count {
		return ids
	}
	byHash := func(a, b string) int {
		return cmp.Compare(crc32.ChecksumIEEE([]byte(a)), crc32.ChecksumIEEE([]byte(b)))
	}
	chosen := make([]string, count)
	for i := range chosen {
		chosen[i] = slices.MinFunc(ids[i*len(ids)/count:(i+1)*len(ids)/count], byHash)
	}
	return chosen
}

func (c *Client) listFirst(ctx context.Context, database Database) ([]string, error) {
	page, err := c.allDocs(ctx, database.Name, "_all_docs", url.Values{"limit": {strconv.Itoa(maxListedIDs)}})
	var ids []string
	for _, row := range page.Rows {
		ids = append(ids, row.ID)
	}
	return ids, err
}

// listWindows reads the end of the changes feed, its start, and windows between them.
func (c *Client) listWindows(ctx context.Context, database Database, windows int) ([]string, error) {
	ids, _, err := c.listWindow(ctx, database, url.Values{"descending": {"true"}})
	since := StartSequence
	for left := windows - 1; left > 0 && err == nil; left-- {
		var more []string
		more, since, err = c.listWindow(ctx, database, url.Values{"since": {shortened(since)}})
		ids = append(ids, more...)
		since = leap(since, database.UpdateSeq, left)
	}
	return ids, err
}

func (c *Client) listWindow(ctx context.Context, database Database, query url.Values) (ids []string, end string, err error) {
	r := onDatabase(http.MethodGet, database.Name, "_changes", "_changes")
	r.query = query
	r.query.Set("limit", strconv.Itoa(windowRows))
	r.query.Set("seq_interval", strconv.Itoa(windowRows))
	page, err := call[ChangesPage](ctx, c, r)
	for _, row := range page.Results {
		if !row.Deleted {
			ids = append(ids, row.ID)
		}
	}
	return ids, page.LastSeq, err
}

// leap returns the sequence that is one of some equal steps from one to another.
// If they cannot be decoded, it returns the first.
func leap(from, to string, steps int) string {
	positions, fromErr := DecodeSequence(from)
	ends, toErr := DecodeSequence(to)
	if fromErr != nil || toErr != nil {
		return from
	}
	for i, at := range positions {
		for _, end := range ends {
			if end.Range == at.Range {
				positions[i].Number += max(end.Number-at.Number, 0) / int64(steps)
			}
		}
	}
	return sequenceAt(positions)
}
