package members

import (
	"context"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/rollout"
)

// syncer brings one member to its content.
type syncer struct {
	client   *cloudant.Client
	database string
	// former is the content of the last apply; what it has and desired lacks is removed.
	desired, former Content
	staged          bool
}

func (s syncer) syncSecurity(ctx context.Context, isNew bool) error {
	desired := s.desired.Security
	if desired == nil && s.former.Security != nil && !isNew {
		desired = new(cloudant.PrivateSecurity())
	}
	if desired == nil {
		return nil
	}
	if !isNew {
		if stored, err := s.client.Security(ctx, s.database); err != nil || stored.Equal(*desired) {
			return err
		}
	}
	return s.client.PutSecurity(ctx, s.database, *desired)
}

func (s syncer) syncDocuments(ctx context.Context, documents map[string]cloudant.Document, isNew bool) error {
	if documents[designdoc.FenceName].Exists() {
		if err := archive.LiftFence(ctx, s.client, s.database); err != nil {
			return err
		}
	}
	if err := s.removeFormer(ctx, documents); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(s.desired.DesignDocuments)) {
		change := rollout.Change{Database: s.database, Name: name, Desired: s.desired.DesignDocuments[name], Staged: s.staged}
		_, err := change.From(ctx, s.client, rollout.StoredIn(documents, name), s.staged && !isNew)
		if cloudant.IsConflict(err) {
			_, err = change.Apply(ctx, s.client)
		}
		if err != nil {
			return err
		}
	}
	partitioned, err := s.client.IsPartitioned(ctx, s.database)
	if err != nil {
		return err
	}
	for name, desired := range s.desired.Indexes {
		address := rollout.Index{Database: s.database, DesignDocument: name, Name: name}
		if index, exists := address.In(documents[name]); !exists || !index.Equivalent(desired, partitioned) {
			if err := address.Put(ctx, s.client, documents[name], desired); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s syncer) removeFormer(ctx context.Context, documents map[string]cloudant.Document) error {
	for name := range s.former.DesignDocuments {
		if _, kept := s.desired.DesignDocuments[name]; !kept && documents[name].Exists() {
			if err := rollout.Remove(ctx, s.client, s.database, name); err != nil {
				return err
			}
			delete(documents, name)
		}
	}
	for name := range s.former.Indexes {
		address := rollout.Index{Database: s.database, DesignDocument: name, Name: name}
		index, exists := address.In(documents[name])
		if _, kept := s.desired.Indexes[name]; !kept && exists {
			if err := address.Remove(ctx, s.client, index.Type); err != nil {
				return err
			}
			delete(documents, name)
		}
	}
	for _, name := range s.desired.spared {
		if staged := rollout.StoredIn(documents, name).Staged; staged.Exists() {
			if err := s.client.DeleteDocument(ctx, s.database, staged.ID()); err != nil {
				return err
			}
		}
	}
	return nil
}
