package cloudant

import (
	"context"
	"sync"
)

// mutex is one whose wait ends with a context. Whatever is locked across a request
// or a sleep is one of these; a sync.Mutex guards only memory. The zero value is unlocked.
type mutex struct {
	setUp sync.Once
	taken chan struct{}
}

// lock waits for the mutex. Unless it fails, the caller must unlock it.
func (m *mutex) lock(ctx context.Context) error {
	m.setUp.Do(func() { m.taken = make(chan struct{}, 1) })
	select {
	case m.taken <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (m *mutex) unlock() { <-m.taken }
