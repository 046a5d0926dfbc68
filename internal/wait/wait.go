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
