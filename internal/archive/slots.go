package archive

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// slots bounds the archives and restores that run at once across resources, and so the memory that they take.
var slots = semaphore.NewWeighted(2)

func takeSlot(ctx context.Context) (release func(), err error) {
	if err := slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	return func() { slots.Release(1) }, nil
}
