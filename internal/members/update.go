package members

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/rollout"
)

// Update brings members into being and into line.
type Update struct {
	Series
	Layout cloudant.Layout
	// Former is the content of the last apply.
	Former Content
	Staged bool
	// Created, if set, is called once all the members exist, before they get their content.
	Created func()
	// Checks holds those of each design document.
	Checks map[string]rollout.Checks
}

// Create makes the databases, and returns those that it made, also on failure. One that
// turns out to exist is no error: the application may make a new period's first.
func (u Update) Create(ctx context.Context, names []string) ([]string, error) {
	made, err := parallel.Map(ctx, names, func(name string) (string, error) {
		err := u.Client.CreateDatabase(ctx, name, u.Layout)
		switch {
		case cloudant.IsExists(err):
			return "", nil
		case err != nil:
			return "", err
		}
		return name, nil
	})
	return nameset.Without(made, []string{""}), err
}

// Sync gives every member its content, and returns new stamps. made lists the members created just now.
func (u Update) Sync(ctx context.Context, names, made []string) (map[string]string, error) {
	if u.Created != nil {
		u.Created()
	}
	infos, err := u.Client.KnownInfos(ctx, names)
	if err != nil {
		return nil, err
	}
	// The newest come first: they are in use, and old ones can take long to reindex.
	var all []cloudant.Database
	for _, name := range slices.Backward(names) {
		info, exists := infos[name]
		if !exists {
			return nil, fmt.Errorf("%q was deleted after the plan was made; plan again", name)
		}
		all = append(all, info)
	}
	isNew := nameset.Of(made)

	// Access comes first, so that no build keeps a revoked key working.
	err = parallel.Each(ctx, all, func(info cloudant.Database) error {
		if isNew[info.Name] {
			if err := u.Layout.Check(info); err != nil {
				return err
			}
		}
		return u.syncer(info.Name, isNew[info.Name]).syncSecurity(ctx)
	})
	if err != nil {
		return nil, err
	}

	stamps, err := u.stamper(ctx, infos)
	if err != nil {
		return nil, err
	}
	unverified := slices.DeleteFunc(all, func(info cloudant.Database) bool {
		return stamps.isCurrent(u.Verified[info.Name], info.Name)
	})
	if err := u.syncDocuments(ctx, unverified, made); err != nil {
		return nil, err
	}

	// Security was just written; the stamps are for the rest.
	u.Content.Security = nil
	report, err := u.Inspect(ctx, names)
	return report.Verified, err
}

// syncDocuments gives members their design documents and indexes, once those have passed in all of them.
func (u Update) syncDocuments(ctx context.Context, members []cloudant.Database, made []string) error {
	isNew := nameset.Of(made)
	proven, err := u.vet(ctx, members, isNew)
	if err != nil && ctx.Err() != nil {
		return err
	}
	if err != nil {
		// The application may write to a new member at once, so it gets what the others still have.
		u.Content = u.Former
		return errors.Join(err, parallel.Each(ctx, made, func(name string) error {
			return u.syncer(name, true).syncDocuments(ctx)
		}))
	}

	checks := map[string]rollout.Checks{}
	maps.Copy(checks, u.Checks)
	for _, name := range proven {
		checks[name] = rollout.NoChecks() // a refusal now would leave some members switched
	}
	u.Checks = checks
	return parallel.Each(ctx, members, func(info cloudant.Database) error {
		return u.syncer(info.Name, isNew[info.Name]).syncDocuments(ctx)
	})
}

func (u Update) syncer(name string, isNew bool) syncer {
	member := syncer{
		client:   u.Client,
		database: name,
		isNew:    isNew,
		desired:  u.contentOf(name),
		former:   u.Former,
		staged:   u.Staged,
		checks:   u.Checks,
	}
	if u.Spared[name] {
		member.former = u.Former.Spared()
	}
	return member
}
