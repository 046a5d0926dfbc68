package cloudant

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var errJob = errors.New("the job failed")

func TestMapKeepsTheOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		results, err := Map(t.Context(), []int{3, 1, 2}, func(n int) (int, error) {
			time.Sleep(time.Duration(n) * time.Second)
			return 10 * n, nil
		})
		check(t, err)
		equal(t, results, []int{30, 10, 20})
	})
}

func TestMapRunsParallelismJobsAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for count, rounds := range map[int]float64{0: 0, Parallelism: 1, Parallelism + 1: 2} {
			start := time.Now()
			check(t, Each(t.Context(), make([]int, count), func(int) error {
				return Sleep(t.Context(), time.Second)
			}))
			equal(t, time.Since(start).Seconds(), rounds)
		}
	})
}

func TestMapGoesOnAfterAFailure(t *testing.T) {
	positive := func(n int) (int, error) {
		if n < 0 {
			return 0, errJob
		}
		return n, nil
	}
	results, err := Map(t.Context(), []int{-1, 2}, positive)
	equal(t, results, []int{0, 2})
	equal(t, err, errJob)

	_, err = Map(t.Context(), []int{-1, -2, -3, 4}, positive)
	equal(t, errors.Is(err, errJob), true)
	errorHas(t, err, "At least 2 more failed too")
}

func TestMapStopsAfterManyFailures(t *testing.T) {
	var started atomic.Int64
	err := Each(t.Context(), make([]int, 1000), func(int) error {
		started.Add(1)
		return errJob
	})
	equal(t, errors.Is(err, errJob), true)
	between(t, int(started.Load()), maxFailures, maxFailures+Parallelism)
}

func TestMapStartsNothingOnceTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := Each(ctx, make([]int, 100), func(int) error {
		t.Error("a job started")
		return nil
	})
	equal(t, errors.Is(err, context.Canceled), true)
}
