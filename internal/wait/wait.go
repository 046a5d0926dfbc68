// Package wait sleeps and polls, and stops doing so when a context ends.
package wait

import (
	"context"
	"time"
)

// Sleep waits, unless the context ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Until calls isDone until it reports true or fails, and pauses between the calls, which count from 1.
// It returns the error of isDone, or that of a context which ends in a pause.
func Until(ctx context.Context, pause Pause, isDone func(try int) (bool, error)) error {
	for try := 1; ; try++ {
		if done, err := isDone(try); done || err != nil {
			return err
		}
		if err := Sleep(ctx, pause(try)); err != nil {
			return err
		}
	}
}

// Pause says how long to sleep after a try.
type Pause func(try int) time.Duration

// Every pauses equally long after each try.
func Every(d time.Duration) Pause {
	return func(int) time.Duration { return d }
}

// Growing makes each pause a step longer than the last, up to the longest.
func Growing(first, step, longest time.Duration) Pause {
	return func(try int) time.Duration { return min(first+time.Duration(try-1)*step, longest) }
}

// Doubling makes each pause twice as long as the last, up to the longest.
func Doubling(first, longest time.Duration) Pause {
	return func(try int) time.Duration {
		if first > longest>>(try-1) { // shifting first could overflow
			return longest
		}
		return first << (try - 1)
	}
}
