package cloudant

import (
	"context"
	"sync/atomic"
)

// lazy is a value that is loaded on first use. A failure to load it is not kept.
type lazy[T any] struct {
	loading mutex
	value   atomic.Pointer[T]
}

// get returns the value. One caller at a time loads it, while the others wait.
func (l *lazy[T]) get(ctx context.Context, load func() (T, error)) (T, error) {
	if value := l.value.Load(); value != nil {
		return *value, nil
	}

	var zero T
	if err := l.loading.lock(ctx); err != nil {
		return zero, err
	}
	defer l.loading.unlock()

	// Another caller may have loaded it during the wait.
	if value := l.value.Load(); value != nil {
		return *value, nil
	}
	value, err := load()
	if err != nil {
		return zero, err
	}
	l.value.Store(&value)
	return value, nil
}
