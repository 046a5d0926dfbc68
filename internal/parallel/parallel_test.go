package parallel

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-cloudant/internal/testenv/expect"
	"terraform-provider-cloudant/internal/wait"
)

var errJob = errors.New("the job failed")

func TestMapKeepsTheOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		results, err := Map(t.Context(), []int{3, 1, 2}, func(n int) (int, error) {
			time.Sleep(time.Duration(n) * time.Second)
			return 10 * n, nil
		})
		expect.NoError(t, err)
		expect.Equal(t, results, []int{30, 10, 20})
	})
}

func TestMapRunsLimitJobsAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for count, rounds := range map[int]float64{0: 0, Limit: 1, Limit + 1: 2} {
			start := time.Now()
			expect.NoError(t, Each(t.Context(), make([]int, count), func(int) error {
				return wait.Sleep(t.Context(), time.Second)
			}))
			expect.Equal(t, time.Since(start).Seconds(), rounds)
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
	expect.Equal(t, results, []int{0, 2})
	expect.Equal(t, err, errJob)

	_, err = Map(t.Context(), []int{-1, -2, -3, 4}, positive)
	expect.Equal(t, errors.Is(err, errJob), true)
	expect.Failure(t, err).Has("At least 2 more failed too")
}

func TestMapStopsAfterManyFailures(t *testing.T) {
	var started atomic.Int64
	err := Each(t.Context(), make([]int, 1000), func(int) error {
		started.Add(1)
		return errJob
	})
	expect.Equal(t, errors.Is(err, errJob), true)
	expect.Between(t, int(started.Load()), maxFailures, maxFailures+Limit)
}

func TestMapStartsNothingOnceTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := Each(ctx, make([]int, 100), func(int) error {
		t.Error("a job started")
		return nil
	})
	expect.Equal(t, errors.Is(err, context.Canceled), true)
}
