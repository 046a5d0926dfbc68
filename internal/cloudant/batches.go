package cloudant

import (
	"context"
	"errors"
	"math"
	"net/http"

	"golang.org/x/time/rate"
)

// batchesPerSecond cuts a second's allowance of documents into requests. Cloudant
// counts over a sliding second, so larger batches would overshoot the lane's margin.
const batchesPerSecond = 10

// errBatchTooLarge has inBatches cut a refused batch anew. It may never fit a second's allowance.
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
	return rate.NewLimiter(rate.Limit(perSecond), batchAt(perSecond))
}

func (d documentLimits) areSet() bool { return d.reads.Limit() != rate.Inf }

// batchAt returns how many documents one request may carry at a pace.
func batchAt(perSecond float64) int {
	return int(max(1, min(perSecond/batchesPerSecond, math.MaxInt32)))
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

// WritesPerSecond returns about how many documents PutRevisions can store in a second, or more if nothing paces it.
func (c *Client) WritesPerSecond() int {
	batch := c.batchFor(onDatabase(http.MethodPost, "", "_bulk_docs"))
	// Whole batches keep the pace even.
	return int(min(float64(batch)*batchesPerSecond, float64(c.documentLimits.writes.Limit()), math.MaxInt32))
}

// inBatches sends the documents of a bulk request in as many parts as the limits ask for.
// send gets the request with its cost filled in, and adds the body.
func inBatches[T any](
	ctx context.Context, c *Client, r request, documents []T, send func(request, []T) error,
) error {
	for len(documents) > 0 {
		r.documents = min(len(documents), c.batchFor(r))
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
