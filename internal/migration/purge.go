package migration

import (
	"context"
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/transfer"
)

// purgedRev stands in the ledger for the leaves of a document that was purged.
const purgedRev = "0-purged"

// purgesOf counts a database's purges, and is empty for none.
func purgesOf(database cloudant.Database) string {
	if count := database.PurgeCount(); count != "0" {
		return count
	}
	return ""
}

// dropPurged deletes the copies of documents that were purged from their source, which no feed shows.
// Cloudant cannot purge, so there it costs nothing.
func (r *run) dropPurged(ctx context.Context) error {
	for _, s := range r.sourcesInOrder() {
		purges := purgesOf(s.info)
		if purges == "" || purges == s.purges {
			continue
		}
		if err := r.dropPurgedOf(ctx, s); err != nil {
			return fmt.Errorf("cannot follow the purges of %q: %w", s.info.Name, err)
		}
		s.purges = purges
	}
	return nil
}

func (r *run) dropPurgedOf(ctx context.Context, s *source) error {
	listed, err := transfer.NewTable[bool]()
	if err != nil {
		return err
	}
	defer listed.Close()

	// The last feed has the fewest documents. If it only lags, the read by id tells.
	c := newCursors(s.info, s.set.Feeds[len(s.set.Feeds)-1:])[0]
	err = c.walk(ctx, func(page copies.Page) error {
		for _, row := range page.Rows {
			if err := listed.Put(row.ID, true); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}

	var unlisted []string
	err = r.ledger.index.entries.each(c.database, func(from address, recorded entry) error {
		found, err := listed.Get(from.ID)
		isDropped := recorded.Leaves.has(purgedRev) && len(recorded.Former) == 0
		if err != nil || found != nil || isDropped {
			return err
		}
		if unlisted = append(unlisted, from.ID); len(unlisted) < batchDocuments {
			return nil
		}
		err = r.dropIfPurged(ctx, s, unlisted)
		unlisted = nil
		return err
	})
	if err != nil {
		return err
	}
	return r.dropIfPurged(ctx, s, unlisted)
}

// dropIfPurged deletes the copies of those documents that no copy of the source has.
func (r *run) dropIfPurged(ctx context.Context, s *source, ids []string) error {
	leaves, err := s.data.Leaves(ctx, ids)
	if err != nil {
		return err
	}

	var moves []*move
	for _, id := range ids {
		if len(leaves[id]) > 0 {
			continue
		}
		from := address{Database: keyOf(s.info), ID: id}
		was, err := r.ledger.index.entries.get(from)
		if err != nil {
			return err
		}
		purged := document{from: from, leaves: []leaf{{ID: id, Rev: purgedRev, Deleted: true}}}
		moves = append(moves, r.moveOf(purged, was))
	}
	return r.makeMoves(ctx, moves)
}
