package removal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/fence"
)

// emptyFenceLife is how long the fence of a killed run keeps an empty database from taking writes.
const emptyFenceLife = 5 * time.Minute

// HoldsDataError refuses a database that is not empty.
type HoldsDataError struct {
	Database  string
	Documents int64
}

func (e *HoldsDataError) Error() string {
	return fmt.Sprintf("%q holds documents", e.Database)
}

// DeleteIfEmpty deletes a database that holds nothing but design documents.
// After a failure, the database is whole and writable.
func (r Remover) DeleteIfEmpty(ctx context.Context, target Target) (Outcome, error) {
	info, err := r.identify(ctx, target)
	if err != nil {
		return Outcome{}, cloudant.IgnoreNotFound(err)
	}

	// A database that is plainly in use is spared the fence.
	documents, err := r.Client.CountData(ctx, target.Name)
	if err != nil {
		return Outcome{}, cloudant.IgnoreNotFound(err)
	}
	if documents > 0 {
		refusal := &HoldsDataError{Database: target.Name, Documents: documents}
		return Outcome{}, errors.Join(refusal, r.Unfence(ctx, target.Name))
	}

	deletion := fencedRun{
		Remover:   r,
		target:    target,
		database:  info,
		kind:      fence.Destroy(r.Client.ServerTime().Add(emptyFenceLife)),
		safeguard: emptiness{database: target.Name},
	}
	return deletion.run(ctx)
}

// emptiness is the safeguard of a database that has nothing to lose.
type emptiness struct{ database string }

func (e emptiness) secure(ctx context.Context, set copies.Set, _ func(copies.Readings) error) (copies.Readings, error) {
	documents, readings, err := copies.ReadCount(ctx, set.Feeds)
	if documents > 0 {
		return nil, &HoldsDataError{Database: e.database, Documents: documents}
	}
	return readings, err
}

func (emptiness) withdraw(context.Context) {}
