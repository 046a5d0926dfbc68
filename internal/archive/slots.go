package archive

import (
	"context"

	"golang.org/x/sync/semaphore"

	"terraform-provider-cloudant/internal/cloudant"
)

// Two jobs run at once, or more of small databases, whose time goes to round trips.
const (
	allSlots   = 12
	largeSlots = allSlots / 2

	smallBytes     = 1 << 20
	smallDocuments = 2000
)

// slots bounds the archives and restores that run at once across resources, and so the memory that they take.
var slots = semaphore.NewWeighted(allSlots)

// slotsFor returns how many slots the archiving of a database takes.
func slotsFor(info cloudant.Database) int64 {
	if info.Sizes.External <= smallBytes && info.Documents+info.DeletedDocuments <= smallDocuments {
		return 1
	}
	return largeSlots
}

func takeSlots(ctx context.Context, count int64) (release func(), err error) {
	if err := slots.Acquire(ctx, count); err != nil {
		return nil, err
	}
	return func() { slots.Release(count) }, nil
}
