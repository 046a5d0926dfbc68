package members

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/mango"
	"terraform-provider-cloudant/internal/rollout"
)

// removeFormerIndexes removes those that are no longer wanted, from the server and from documents.
func (s syncer) removeFormerIndexes(ctx context.Context, documents map[string]cloudant.Document) error {
	for name := range s.former.Indexes {
		_, kept := s.desired.Indexes[name]
		address := indexNamed(s.database, name)
		stored := rollout.StoredIn(documents, name)
		index, exists := address.In(stored.Live)
		if kept || !exists && !address.HasStagedCopy(stored) {
			continue
		}
		if err := address.Remove(ctx, s.client, cmp.Or(index.Type, mango.JSONIndex)); err != nil {
			return err
		}
		delete(documents, name)
		delete(documents, designdoc.StagedName(name))
	}
	return nil
}

func (s syncer) changeIndexes(ctx context.Context, documents map[string]cloudant.Document) error {
	partitioned, err := s.client.IsPartitioned(ctx, s.database)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(s.desired.Indexes)) {
		change := rollout.IndexChange{
			Index:   indexNamed(s.database, name),
			Desired: s.desired.Indexes[name],
			Staged:  s.staged && !s.isNew,
		}
		stored := rollout.StoredIn(documents, name)
		live, exists := change.In(stored.Live)
		if exists && live.Equivalent(change.Desired, partitioned) && s.wasApplied(name, partitioned) {
			change.Desired.Serves = nil // the last apply has confirmed them
		}
		err := change.From(ctx, s.client, stored)
		if rollout.IsOverlap(err) {
			err = change.Apply(ctx, s.client)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// wasApplied reports whether the last apply had an index with the same definition and the same queries.
func (s syncer) wasApplied(name string, partitioned bool) bool {
	former := s.former.Indexes[name]
	desired := s.desired.Indexes[name]
	return former.Equivalent(desired, partitioned) &&
		jsonvalue.Equal(jsonvalue.From(former.Serves), jsonvalue.From(desired.Serves))
}

// StagesIndexesAfter reports whether a staged rollout builds aside every index that differs
// from the former content's. It does not do so for a new index, or for a text index.
func (c Content) StagesIndexesAfter(former Content, partitioned bool) bool {
	for name, index := range c.Indexes {
		old, existed := former.Indexes[name]
		if !existed || index.IsSearch() && !old.Equivalent(index, partitioned) {
			return false
		}
	}
	return true
}
