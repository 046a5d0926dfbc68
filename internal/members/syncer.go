package members

import (
	"context"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/fence"
	"terraform-provider-cloudant/internal/rollout"
)

// syncer brings one member to its content.
type syncer struct {
	client   *cloudant.Client
	database string
	// isNew is set for a member that was made just now, and so holds nothing.
	isNew   bool
	desired Content
	// former is the content of the last apply. What it has and desired lacks is removed.
	former Content
	staged bool
	// checks is as in Update.
	checks map[string]rollout.Checks
}

func (s syncer) syncSecurity(ctx context.Context) error {
	desired := s.desired.Security
	if desired == nil && s.former.Security != nil && !s.isNew {
		desired = new(cloudant.PrivateSecurity())
	}
	if desired == nil {
		return nil
	}
	if !s.isNew {
		has, err := s.client.HasSecurity(ctx, s.database, *desired)
		if err != nil || has {
			return err
		}
	}
	return fence.PutSecurity(ctx, s.client, s.database, *desired)
}

func (s syncer) syncDocuments(ctx context.Context) error {
	documents := map[string]cloudant.Document{}
	if !s.isNew {
		var err error
		documents, err = readDocuments(ctx, s.client, s.database, s.desired, s.former)
		if err != nil {
			return err
		}
	}
	steps := []func(context.Context, map[string]cloudant.Document) error{
		s.liftFence,
		s.removeFormer,
		s.removeFormerIndexes,
		s.removeSparedCopies,
		s.putDesignDocuments,
		s.changeIndexes,
	}
	for _, step := range steps {
		if err := step(ctx, documents); err != nil {
			return err
		}
	}
	return nil
}

// liftFence lifts the fence of a killed expiry from a member that now stays.
func (s syncer) liftFence(ctx context.Context, documents map[string]cloudant.Document) error {
	if !documents[designdoc.FenceName].Exists() {
		return nil
	}
	return fence.Archive.Lift(ctx, s.client, s.database)
}

// removeFormer removes the design documents that are no longer wanted, from the server and from documents.
func (s syncer) removeFormer(ctx context.Context, documents map[string]cloudant.Document) error {
	for name := range s.former.DesignDocuments {
		_, kept := s.desired.DesignDocuments[name]
		if kept || !documents[name].Exists() {
			continue
		}
		if err := rollout.Remove(ctx, s.client, s.database, name); err != nil {
			return err
		}
		delete(documents, name)
	}
	return nil
}

// removeSparedCopies removes the staged copies of rollouts that will now never finish.
func (s syncer) removeSparedCopies(ctx context.Context, documents map[string]cloudant.Document) error {
	for _, name := range s.desired.spared {
		staged := rollout.StoredIn(documents, name).Staged
		if !staged.Exists() {
			continue
		}
		if err := s.client.DeleteDocument(ctx, s.database, staged.ID()); err != nil {
			return err
		}
	}
	return nil
}

func (s syncer) putDesignDocuments(ctx context.Context, documents map[string]cloudant.Document) error {
	for _, name := range slices.Sorted(maps.Keys(s.desired.DesignDocuments)) {
		deployment := rollout.Deployment{
			Database: s.database,
			Name:     name,
			Desired:  s.desired.DesignDocuments[name],
			Staged:   s.staged,
			Checks:   s.checks[name],
			InUse:    s.former.DesignDocuments[name],
		}
		_, err := deployment.From(ctx, s.client, rollout.StoredIn(documents, name), s.staged && !s.isNew)
		if rollout.IsOverlap(err) {
			_, err = deployment.Apply(ctx, s.client)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
