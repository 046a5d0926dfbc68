package testenv

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"time"
)

const (
	fillBatch     = 2000
	partitionSize = 1000
	wordsInNote   = 45
	vocabulary    = 5000
)

// order is a document of about 500 bytes, whose text compresses about as well as real data.
type order struct {
	ID    string `json:"_id"`
	Rev   string `json:"_rev,omitempty"`
	Type  string `json:"type"`
	Total int    `json:"total"`
	Note  string `json:"note"`
}

func newOrder(number int, random *rand.Rand) order {
	var note strings.Builder
	for range wordsInNote {
		fmt.Fprintf(&note, "word%04d ", random.IntN(vocabulary))
	}
	return order{
		ID:    fmt.Sprintf("c%03d:%08d", number/partitionSize, number),
		Type:  "order",
		Total: random.IntN(1000),
		Note:  note.String(),
	}
}

// Fill adds orders to a database. The same count gives the same documents.
func (c *CouchDB) Fill(ctx context.Context, database string, count int) error {
	return c.fill(ctx, database, count, 1)
}

// FillUpdated is Fill for orders that were each saved twice, so that a feed does not show their history.
func (c *CouchDB) FillUpdated(ctx context.Context, database string, count int) error {
	return c.fill(ctx, database, count, 2)
}

func (c *CouchDB) fill(ctx context.Context, database string, count, saves int) error {
	random := rand.New(rand.NewPCG(1, uint64(count)))
	for first := 0; first < count; first += fillBatch {
		var orders []order
		for number := first; number < min(first+fillBatch, count); number++ {
			orders = append(orders, newOrder(number, random))
		}
		for range saves {
			if err := c.save(ctx, database, orders); err != nil {
				return err
			}
		}
	}
	return nil
}

// FillCustomers adds customers, each with its orders in an array.
func (c *CouchDB) FillCustomers(ctx context.Context, database string, count, ordersEach int) error {
	random := rand.New(rand.NewPCG(2, uint64(count)))
	for first := 0; first < count; first += fillBatch {
		var customers []Object
		for number := first; number < min(first+fillBatch, count); number++ {
			orders := make([]Object, ordersEach)
			for i := range orders {
				made := newOrder(number, random)
				orders[i] = Object{"order_id": number*ordersEach + i, "total": made.Total, "note": made.Note}
			}
			customers = append(customers, Object{"_id": fmt.Sprintf("c%08d", number), "name": "A customer", "orders": orders})
		}
		body, _ := json.Marshal(Object{"docs": customers}) // it holds only plain values
		if err := c.Do(ctx, "POST /"+database+"/_bulk_docs", body, nil); err != nil {
			return err
		}
	}
	return nil
}

// save stores orders, and gives them their new revisions.
func (c *CouchDB) save(ctx context.Context, database string, orders []order) error {
	body, err := json.Marshal(map[string][]order{"docs": orders})
	if err != nil {
		return err
	}
	var saved []struct{ Rev string }
	err = c.Do(ctx, "POST /"+database+"/_bulk_docs", body, &saved)
	for i, reply := range saved {
		orders[i].Rev = reply.Rev
	}
	return err
}

// Wipe deletes every database, user and replication.
func (c *CouchDB) Wipe(ctx context.Context) error {
	paths, err := c.contents(ctx)
	for _, path := range paths {
		err = errors.Join(err, c.Do(ctx, "DELETE "+path, nil, nil))
	}
	// A database's files are named for the second of its creation, and a late indexer can bring
	// a deleted one back. A new database of the same name and second would then "exist" already.
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	return err
}

// contents returns the path that deletes each replication, user and database.
func (c *CouchDB) contents(ctx context.Context) ([]string, error) {
	var names []string
	if err := c.Do(ctx, "GET /_all_dbs", nil, &names); err != nil {
		return nil, err
	}
	var paths []string
	for _, name := range names {
		switch {
		case name == "_users", name == "_replicator":
			documents, err := c.documentPaths(ctx, name)
			if err != nil {
				return nil, err
			}
			paths = append(paths, documents...)
		case !isSystemDatabase(name):
			paths = append(paths, "/"+url.QueryEscape(name))
		}
	}
	return paths, nil
}

// documentPaths returns the path that deletes each document, other than design documents.
func (c *CouchDB) documentPaths(ctx context.Context, database string) ([]string, error) {
	var page struct {
		Rows []struct {
			ID    string
			Value struct{ Rev string }
		}
	}
	if err := c.Do(ctx, "GET /"+database+"/_all_docs", nil, &page); err != nil {
		return nil, err
	}
	var paths []string
	for _, row := range page.Rows {
		if !strings.HasPrefix(row.ID, "_design/") {
			paths = append(paths, "/"+database+"/"+url.QueryEscape(row.ID)+"?rev="+row.Value.Rev)
		}
	}
	return paths, nil
}

func isSystemDatabase(name string) bool {
	return strings.HasPrefix(name, "_")
}

// Customers is a _bulk_docs with IBM's example of a bad model. Ann has 150 orders in an array,
// Bob has an attachment, and Cy placed two orders at once, which are in conflict.
var Customers = fmt.Sprintf(`{"new_edits":false,"docs":[
  {"_id":"ann","_rev":"1-a","name":"Ann","orders":[%s]},
  {"_id":"bob","_rev":"1-a","name":"Bob","orders":[%s],"_attachments":{"contract.txt":{"content_type":"text/plain","data":"U2lnbmVk"}}},
  {"_id":"cy","_rev":"1-a","name":"Cy","orders":[%s]},
  {"_id":"cy","_rev":"1-b","name":"Cy","orders":[%s]}]}`,
	embeddedOrders(1, 150), embeddedOrders(151, 151), embeddedOrders(152, 152), embeddedOrders(153, 153))

func embeddedOrders(first, last int) string {
	var orders []string
	for number := first; number <= last; number++ {
		orders = append(orders, fmt.Sprintf(`{"order_id":%d,"total":%d}`, number, 10+number%50))
	}
	return strings.Join(orders, ",")
}
