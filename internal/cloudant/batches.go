package cloudant

import (
	"context"
	"errors"
	"math"

	"golang.org/x/time/rate"
)

// userBatches cuts a second of the user's limit on documents into requests.
const userBatches = 10

// errBatchTooLarge has inBatches cut a batch anew. It may never fit a second's allowance.
var errBatchTooLarge = errors.New("the batch is too large for the present pace")

// documentLimits are the user's own limits on the documents in bulk requests.
type documentLimits struct {
	reads  *rate.Limiter
	writes *rate.Limiter
}

// newDocumentLimits takes the limit for each direction, or 0 for none.
func newDocumentLimits(perSecond float64) documentLimits {
	return documentLimits{
		reads:  newDocumentLimit(perSecond),
		writes: newDocumentLimit(perSecond),
	}
}

func newDocumentLimit(perSecond float64) *rate.Limiter {
	if perSecond == 0 {
		return rate.NewLimiter(rate.Inf, math.MaxInt)
	}
	return rate.NewLimiter(rate.Limit(perSecond), wholeDocuments(perSecond/userBatches))
}

func (d documentLimits) areSet() bool { return d.reads.Limit() != rate.Inf }

// wholeDocuments rounds the size of a batch down, but not to nothing.
func wholeDocuments(size float64) int {
	return int(max(1, min(size, math.MaxInt32)))
}

// documentLimitOf returns the user's limit for a bulk request.
func (c *Client) documentLimitOf(r request) *rate.Limiter {
	if r.writes() {
		return c.documentLimits.writes
	}
	return c.documentLimits.reads
}

// batchFor returns how many documents a bulk request may carry now.
func (c *Client) batchFor(r request) int {
	return min(c.documentLimitOf(r).Burst(), c.throttle.batchOf(r))
}

// ReadBatch returns how many documents a read by id may carry now.
func (c *Client) ReadBatch() int { return c.batchFor(bulkGet(Database{}, 0)) }

// WriteBatch is ReadBatch for PutRevisions.
func (c *Client) WriteBatch() int { return c.batchFor(bulkDocs("")) }

// inBatches sends the documents of a bulk request in as many parts as the limits ask for.
// send gets the request with its cost filled in, and adds the body.
func inBatches[T any](
	ctx context.Context, c *Client, r request, documents []T, send func(request, []T) error,
) error {
	for len(documents) > 0 {
		r.documents = min(len(documents), c.documentLimitOf(r).Burst(), c.throttle.cutFor(r))
		if err := c.documentLimitOf(r).WaitN(ctx, r.documents); err != nil {
			return err
		}
		err := send(r, documents[:r.documents])
		if errors.Is(err, errBatchTooLarge) {
			continue
		}
		if err != nil {
			return err
		}
		documents = documents[r.documents:]
	}
	return nil
}
