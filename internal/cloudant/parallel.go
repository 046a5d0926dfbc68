package cloudant

import (
	"context"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// maxFailures is where Map stops starting work: by then the server is down.
const maxFailures = 2 * Parallelism

// Map does a job for each item, Parallelism at a time, and returns the results
// in order. One item's failure does not hold up the others.
func Map[T, R any](ctx context.Context, items []T, job func(T) (R, error)) ([]R, error) {
	results := make([]R, len(items))
	var failures atomic.Int64
	var group errgroup.Group
	group.SetLimit(Parallelism)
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
