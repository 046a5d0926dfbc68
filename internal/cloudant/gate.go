package cloudant

import (
	"context"
	"sync"
)

// gate is a mutex whose wait ends with a context. Whatever is held across a request
// or a sleep is a gate; a sync.Mutex guards only memory. The zero gate is open.
type gate struct {
	setUp sync.Once
	taken chan struct{}
}

// enter waits until nobody else is inside. Unless it fails, the caller must leave.
func (g *gate) enter(ctx context.Context) error {
	g.setUp.Do(func() { g.taken = make(chan struct{}, 1) })
	select {
	case g.taken <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *gate) leave() { <-g.taken }
