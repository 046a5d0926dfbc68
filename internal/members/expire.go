package members

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/series"
)

// Expired is a member that has left its series.
type Expired struct {
	Name string
	// Restored is set for a database that came from a backup, which is always released.
	Restored bool
}

// Expire takes members out of a series, and returns those that have left, also on failure.
// openArchiver is called only for series.Archive.
func Expire(ctx context.Context, client *cloudant.Client, names []string, how series.Expiry, openArchiver func() (archive.Archiver, error)) ([]Expired, error) {
	results, err := cloudant.Map(ctx, names, func(name string) (Expired, error) {
		restored, err := expire(ctx, client, name, how, openArchiver)
		if err != nil {
			return Expired{}, fmt.Errorf("%q is still a member, and the next apply tries again: %w", name, err)
		}
		return Expired{name, restored}, nil
	})
	return slices.DeleteFunc(results, func(result Expired) bool { return result.Name == "" }), err
}

func expire(ctx context.Context, client *cloudant.Client, name string, how series.Expiry, openArchiver func() (archive.Archiver, error)) (restored bool, err error) {
	info, err := client.Database(ctx, name)
	if err != nil {
		return false, cloudant.IgnoreNotFound(err)
	}
	restored, err = archive.IsRestored(ctx, client, name)
	switch {
	case err != nil:
		return false, err
	case restored, how == series.Release:
		return restored, archive.LiftFence(ctx, client, name)
	case how == series.Delete:
		return false, client.DeleteDatabase(ctx, info)
	}
	archiver, err := openArchiver()
	if err != nil { // a killed run may have left its fence
		return false, errors.Join(err, archive.LiftFence(ctx, client, name))
	}
	_, err = archiver.Expire(ctx, name)
	return false, err
}
