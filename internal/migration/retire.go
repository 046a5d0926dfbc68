package migration

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-cloudant/internal/copies"
)

// CheckRetirable proves that the targets have all that the sources hold, once it has copied any late writes.
// It returns where each source's copies ended, for the deletion to see that they have not changed since.
func (m Migration) CheckRetirable(ctx context.Context, cutover Record) (Result, map[string]copies.Readings, error) {
	if err := m.CheckTargets(ctx, cutover); err != nil {
		return Result{}, nil, err
	}
	r, err := m.openAfterCutover(ctx, cutover)
	if err != nil {
		return Result{}, nil, err
	}
	defer r.close(ctx)

	// The ledger knows the targets even if the record is lost.
	for used := range r.ledger.targets {
		if _, isTarget := r.targets[used]; !isTarget && slices.Contains(m.Targets, used.name()) {
			return Result{}, nil, LostTargetError(used.name())
		}
	}
	if err := r.CheckReplications(ctx, true); err != nil {
		return Result{}, nil, err
	}
	result, err := r.copyLateWrites(ctx, cutover, r.startFromScratch)
	if err != nil {
		return Result{}, nil, err
	}

	ends := map[string]copies.Readings{}
	for _, s := range r.sources {
		for _, c := range s.cursors {
			ends[s.info.Name] = append(ends[s.info.Name], copies.Reading{Feed: c.Feed, LastSeq: c.Since})
		}
	}
	return result, ends, nil
}

// CheckTargets fails if a target is no longer the database that the cutover filled.
func (m Migration) CheckTargets(ctx context.Context, cutover Record) error {
	infos, err := m.Client.KnownInfos(ctx, m.Targets)
	if err != nil {
		return err
	}
	for _, name := range m.Targets {
		if creationID, wasFilled := cutover.Targets[name]; wasFilled && infos[name].CreationID != creationID {
			return LostTargetError(name)
		}
	}
	return nil
}

// LostTargetError refuses to retire sources whose copies went with a target.
func LostTargetError(target string) error {
	return fmt.Errorf("the target %q is not the database that the cutover filled: that one was deleted, or will be. "+
		"The sources may be the only place that has its documents, so they stay. To migrate afresh, "+
		"destroy the migration, which lets the sources take writes, and apply it again. "+
		"If those documents are meant to be gone, take it out of targets", target)
}

// RemoveLedger deletes the ledger, which nothing needs once the sources are retired.
func (m Migration) RemoveLedger(ctx context.Context, cutover Record) error {
	home, err := m.findShelf(ctx, &cutover)
	if err != nil {
		return err
	}
	if err := m.Client.DeleteNote(ctx, home.database, home.turnName()); err != nil {
		return err
	}
	return home.clear(ctx)
}
