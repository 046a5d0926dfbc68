package migration

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
)

// ErrNoLedger says that the sources could not be compared with what was copied.
var ErrNoLedger = errors.New("the migration's ledger is gone")

// CheckRetirable fences sources again, and fails unless they hold just what they did at the cutover.
// Only once the fences stand may it fail with ErrNoLedger.
func (m Migration) CheckRetirable(ctx context.Context, cutover Record, sources map[string]cloudant.Database) error {
	for name, info := range sources {
		if info.CreationID != cutover.Sources[name].CreationID {
			return fmt.Errorf("%q was deleted and made again after the cutover, so its documents were never copied; "+
				"take it out of sources", name)
		}
	}
	r := &run{Migration: m}
	if err := r.findCopies(ctx, sources); err != nil {
		return err
	}
	err := r.eachSource(ctx, func(s *source) error {
		if err := s.set.RequireAll(true); err != nil {
			return err
		}
		raised := m.fence().In(m.Client, s.info, s.set.Ranges)
		if err := raised.Raise(ctx); err != nil {
			return err
		}
		return raised.Confirm(ctx)
	})
	if err != nil {
		return err
	}

	home, err := m.findShelf(ctx, &cutover)
	if err != nil {
		return err
	}
	if r.ledger, err = openLedger(ctx, home); err != nil {
		return err
	}
	defer r.close()
	// That is said on the last page, and a ledger is read only as far as it has no gap.
	if !r.ledger.fences.AreFinal {
		return ErrNoLedger
	}
	return cloudant.Each(ctx, r.sourcesInOrder(), func(s *source) error { return r.checkUnchanged(ctx, s) })
}

// checkUnchanged compares every copy of a source with the ledger. A row that differs may be only a lagging copy's.
func (r *run) checkUnchanged(ctx context.Context, s *source) error {
	for _, c := range newCursors(s.info, s.set.Feeds) {
		err := c.walk(ctx, func(rows []cloudant.FeedRow) error {
			var doubts []sighting
			for _, row := range rows {
				sighted := sighting{from: address{Database: c.database, ID: row.ID}, revs: revsOf(row)}
				isSame, err := r.isAsRecorded(sighted, row.Deleted)
				if err != nil {
					return err
				}
				if !isSame {
					doubts = append(doubts, sighted)
				}
			}
			return r.fetch(ctx, doubts, r.refuseChanged)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) isAsRecorded(sighted sighting, isDeleted bool) (bool, error) {
	recorded, err := r.ledger.index.entry(sighted.from)
	if err != nil || recorded == nil {
		return isDeleted, err
	}
	return recorded.Leaves.is(sighted.revs), nil
}

func (r *run) refuseChanged(documents []document) error {
	for _, fetched := range documents {
		isSame, err := r.isAsRecorded(fetched.sighting(), fetched.isDeleted())
		if err != nil {
			return err
		}
		if !isSame {
			return fmt.Errorf("document %q of %q was written after the cutover, while the fence was down, "+
				"so no target has that write. Take the database out of sources, and it stays on the server",
				fetched.from.ID, fetched.from.Database.name())
		}
	}
	return nil
}

// RemoveLedger deletes the ledger, which nothing needs once the sources are retired.
func (m Migration) RemoveLedger(ctx context.Context, cutover Record) error {
	home, err := m.findShelf(ctx, &cutover)
	if err != nil {
		return err
	}
	return home.clear(ctx)
}
