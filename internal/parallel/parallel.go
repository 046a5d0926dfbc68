// Package parallel does one job for many items, side by side.
package parallel

import (
	"context"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Limit is how many jobs, and so how many requests, one operation keeps in flight.
const Limit = 16

// maxFailures is where Map stops starting work: by then the server is down.
const maxFailures = 2 * Limit

// Map does a job for each item, Limit at a time, and returns the results
// in order. One item's failure does not hold up the others.
func Map[T, R any](ctx context.Context, items []T, job func(T) (R, error)) ([]R, error) {
	results := make([]R, len(items))
	var failures atomic.Int64
	var group errgroup.Group
	group.SetLimit(Limit)
	for i, item := range items {
		if failures.Load() >= maxFailures {
			break
		}
		group.Go(func() (err error) {
			err = ctx.Err()
			if err == nil {
				results[i], err = job(item)
			}
			if err != nil {
				failures.Add(1)
			}
			return err
		})
	}
	err := group.Wait()
	if others := failures.Load() - 1; others > 0 {
		err = fmt.Errorf("%w\n\nAt least %d more failed too", err, others)
	}
	return results, err
}

// Each is Map for a job with no result.
func Each[T any](ctx context.Context, items []T, job func(T) error) error {
	_, err := Map(ctx, items, func(item T) (struct{}, error) {
		return struct{}{}, job(item)
	})
	return err
}
