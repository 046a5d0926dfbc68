package migration

import (
	"context"
	"fmt"
	"slices"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/fence"
)

// liftTimeout allows for a few hundred sources at the pace of Cloudant's smallest plan.
const liftTimeout = 10 * time.Minute

// prepareFences notes the fences in the ledger, and writes them so that they refuse nothing yet.
func (r *run) prepareFences(ctx context.Context) (map[*source]*fence.Fence, error) {
	if err := r.ledger.setFences(ctx, fences{Sources: r.Sources}); err != nil {
		return nil, err
	}
	prepared := map[*source]*fence.Fence{}
	for _, s := range r.sources {
		prepared[s] = r.fence().In(r.Client, s.info, s.set.Ranges)
	}
	return prepared, r.eachSource(ctx, func(s *source) error { return prepared[s].Prepare(ctx) })
}

// liftFences lifts those that the ledger knows of.
func (r *run) liftFences(ctx context.Context) error {
	if len(r.ledger.fences.Sources) == 0 {
		return nil
	}
	if err := r.Lift(ctx, r.ledger.fences.Sources); err != nil {
		return err
	}
	return r.ledger.setFences(ctx, fences{})
}

// liftAfterFailure lifts the fences even after the context has ended.
// It leaves the ledger alone, whose next page may be half made.
func (r *run) liftAfterFailure(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), liftTimeout)
	defer cancel()
	return r.Lift(ctx, r.ledger.fences.Sources)
}

// Lift lets databases take writes again.
func (m Migration) Lift(ctx context.Context, sources []string) error {
	kind := m.fence()
	return cloudant.Each(ctx, sources, func(name string) error {
		if err := kind.Lift(ctx, m.Client, name); err != nil {
			return fmt.Errorf("%q may still refuse writes, until the next apply or until you delete its %s: %w",
				name, kind.ID, err)
		}
		return nil
	})
}

// isCutOver reports whether an earlier cutover finished, and was not undone by a destroy.
func (r *run) isCutOver(ctx context.Context) (bool, error) {
	if !r.ledger.fences.AreFinal {
		return false, nil
	}
	open, err := r.unfenced(ctx, r.ledger.fences.Sources)
	return len(open) == 0, err
}

// unfenced returns those of the sources that take writes.
func (m Migration) unfenced(ctx context.Context, sources []string) ([]string, error) {
	kind := m.fence()
	open, err := cloudant.Map(ctx, sources, func(name string) (string, error) {
		stored, err := m.Client.FindDocument(ctx, name, kind.ID)
		if err != nil {
			return "", err
		}
		isUp, err := kind.IsUp(ctx, m.Client, name, stored)
		if isUp {
			return "", err
		}
		return name, err
	})
	return slices.DeleteFunc(open, func(name string) bool { return name == "" }), err
}
