package members

import (
	"context"
	"fmt"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/series"
)

// Expired is a member that has left its series.
type Expired struct {
	Name string
	// How is what was done, which for a restored database is always a release.
	How series.Expiry
}

// Expire takes members out of a series, and returns those that have left, also on failure.
// archiver is needed only for series.Archive.
func Expire(ctx context.Context, client *cloudant.Client, names []string, how series.Expiry, archiver archive.Archiver) ([]Expired, error) {
	results, err := cloudant.Map(ctx, names, func(name string) (Expired, error) {
		done, err := expire(ctx, client, name, how, archiver)
		if err != nil {
			return Expired{}, fmt.Errorf("%q is still a member, and the next apply tries again: %w", name, err)
		}
		return Expired{name, done}, nil
	})
	var left []Expired
	for _, result := range results {
		if result.Name != "" {
			left = append(left, result)
		}
	}
	return left, err
}

func expire(ctx context.Context, client *cloudant.Client, name string, how series.Expiry, archiver archive.Archiver) (series.Expiry, error) {
	info, err := client.Database(ctx, name)
	if err != nil {
		return series.Release, cloudant.IgnoreNotFound(err)
	}
	restored, err := archive.IsRestored(ctx, client, name)
	switch {
	case err != nil:
		return "", err
	case restored, how == series.Release:
		return series.Release, archive.LiftFence(ctx, client, name)
	case how == series.Delete:
		return how, client.DeleteDatabase(ctx, info)
	default:
		_, err := archiver.Expire(ctx, name)
		return how, err
	}
}
