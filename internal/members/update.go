package members

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/series"
)

// Update brings members into being and into line.
type Update struct {
	Series
	Layout cloudant.Layout
	Former Content
	Staged bool
}

// Create makes the databases, and returns those that it made. One that turns
// out to exist is no error: the application may make a new period's first.
func (u Update) Create(ctx context.Context, names []string) ([]string, error) {
	made, err := cloudant.Map(ctx, names, func(name string) (string, error) {
		switch err := u.Client.CreateDatabase(ctx, name, u.Layout); {
		case cloudant.IsExists(err):
			return "", nil
		case err != nil:
			return "", err
		}
		return name, nil
	})
	return series.Without(made, []string{""}), err
}

// Sync gives every member its content, and returns new stamps. made lists the members created just now.
func (u Update) Sync(ctx context.Context, names, made []string) (map[string]string, error) {
	infos, err := u.Client.Databases(ctx, names)
	if err != nil {
		return nil, err
	}
	stamp, isNew := u.stamper(), series.SetOf(made)
	// The newest come first: they are in use, and old ones can take long to reindex.
	newestFirst := slices.Clone(names)
	slices.Reverse(newestFirst)
	err = cloudant.Each(ctx, newestFirst, func(name string) error {
		info, exists := infos[name]
		if !exists {
			return fmt.Errorf("%q was deleted after the plan was made; plan again", name)
		}
		if isNew[name] {
			if err := u.Layout.Check(info); err != nil {
				return err
			}
		}
		return u.syncMember(ctx, name, isNew[name], strings.HasPrefix(u.Verified[name], stamp(info)))
	})
	if err != nil {
		return nil, err
	}
	// Security was just written; the stamps are for the rest.
	u.Content.Security = nil
	report, err := u.Inspect(ctx, names)
	return report.Verified, err
}

func (u Update) syncMember(ctx context.Context, name string, isNew, verified bool) error {
	s := syncer{client: u.Client, database: name, desired: u.contentOf(name), former: u.Former, staged: u.Staged}
	if u.Spared[name] {
		s.former = u.Former.Spared()
	}
	if err := s.syncSecurity(ctx, isNew); err != nil || verified {
		return err
	}
	documents := map[string]cloudant.Document{}
	if !isNew {
		var err error
		if documents, err = u.Client.DesignDocuments(ctx, name); err != nil {
			return err
		}
	}
	return s.syncDocuments(ctx, documents, isNew)
}

// CountData returns the number of data documents in each of the databases that has any.
func CountData(ctx context.Context, client *cloudant.Client, names []string) (map[string]int64, error) {
	counts, err := cloudant.Map(ctx, names, func(name string) (int64, error) {
		count, err := client.CountData(ctx, name)
		return count, cloudant.IgnoreNotFound(err)
	})
	return positive(names, counts), err
}
