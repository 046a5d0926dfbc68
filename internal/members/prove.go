package members

import (
	"context"
	"errors"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/rollout"
)

func (u Update) deployment(database, name string) rollout.Deployment {
	return rollout.Deployment{
		Database: database,
		Name:     name,
		Desired:  u.Content.DesignDocuments[name],
		Staged:   u.Staged,
		Checks:   u.Checks[name],
	}
}

// vet does, ahead of any member's switch, all that may refuse the content.
// It returns the design documents whose views it has compared.
func (u Update) vet(ctx context.Context, members []cloudant.Database, isNew map[string]bool) ([]string, error) {
	members = slices.DeleteFunc(slices.Clone(members), func(member cloudant.Database) bool {
		return u.Spared[member.Name]
	})
	if len(members) == 0 {
		return nil, nil
	}
	if err := u.checkFunctions(ctx, members[0].Name); err != nil {
		return nil, err
	}
	return u.prove(ctx, slices.DeleteFunc(members, func(member cloudant.Database) bool { return isNew[member.Name] }))
}

// toProve names the design documents that their checks may refuse.
func (u Update) toProve() []string {
	isFirstContent := len(u.Former.DesignDocuments) == 0 // the members may have had views all the same
	return slices.DeleteFunc(slices.Sorted(maps.Keys(u.Content.DesignDocuments)), func(name string) bool {
		checks := u.Checks[name]
		isCovered := checks.Cover(u.Former.DesignDocuments[name], u.Content.DesignDocuments[name])
		return !u.Staged || checks.IsOff() || !isCovered && !isFirstContent
	})
}

// prove builds and judges the changed views in all the members before any of them switches,
// so that a refusal leaves the whole series as it was. It returns the design documents that passed.
func (u Update) prove(ctx context.Context, members []cloudant.Database) ([]string, error) {
	names := u.toProve()
	if len(names) == 0 {
		return nil, nil
	}
	proving, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	err := parallel.Each(proving, members, func(member cloudant.Database) error {
		err := u.proveMember(proving, member, names)
		if rollout.IsBadView(err) {
			cancel(err) // the other builds may have hours to go
		}
		return err
	})
	cause := context.Cause(proving)
	if !rollout.IsBadView(cause) {
		return names, err
	}

	err = parallel.Each(ctx, members, func(member cloudant.Database) error {
		for _, name := range names {
			if err := u.deployment(member.Name, name).Discard(ctx, u.Client); err != nil {
				return err
			}
		}
		return nil
	})
	return nil, errors.Join(cause, err)
}

func (u Update) proveMember(ctx context.Context, member cloudant.Database, names []string) error {
	documents, err := readDocuments(ctx, u.Client, member.Name, u.Content)
	if err != nil {
		return err
	}
	for _, name := range names {
		deployment := u.deployment(member.Name, name)
		if err := deployment.Prove(ctx, u.Client, rollout.StoredIn(documents, name)); err != nil {
			return err
		}
		if member.Props.Partitioned && !u.hasRoomToStage(names) {
			// The plan has made sure of room for only one copy at a time.
			if err := deployment.Discard(ctx, u.Client); err != nil {
				return err
			}
		}
	}
	return nil
}

// hasRoomToStage reports whether a partitioned member may hold staged copies of some design documents all at once.
func (u Update) hasRoomToStage(names []string) bool {
	count := len(u.Content.Indexes)
	for name, document := range u.Content.DesignDocuments {
		if !document.Partitioned(true) {
			continue
		}
		count += max(document.IndexCount(), u.Former.DesignDocuments[name].IndexCount())
		if slices.Contains(names, name) {
			count += document.IndexCount()
		}
	}
	return len(names) == 1 || count <= designdoc.MaxPartitionedIndexes
}

// checkFunctions asks the server whether it can run those that have changed.
func (u Update) checkFunctions(ctx context.Context, member string) error {
	for _, name := range slices.Sorted(maps.Keys(u.Content.DesignDocuments)) {
		if err := u.deployment(member, name).CheckFunctions(ctx, u.Client, u.Former.DesignDocuments[name]); err != nil {
			return err
		}
	}
	return nil
}
