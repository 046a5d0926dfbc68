package members

import (
	"context"
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/rollout"
)

// Preview returns, for each member in which Sync would build an index, how many documents that takes.
// It fails if a member cannot take the content.
func (u Update) Preview(ctx context.Context, names []string) (map[string]int64, error) {
	counts, err := cloudant.Map(ctx, names, func(name string) (int64, error) {
		count, err := u.previewMember(ctx, name)
		return count, cloudant.IgnoreNotFound(err)
	})
	return positive(names, counts), err
}

func (u Update) previewMember(ctx context.Context, database string) (int64, error) {
	documents, err := u.Client.DesignDocuments(ctx, database)
	if err != nil {
		return 0, err
	}
	info, err := u.Client.KnownDatabase(ctx, database)
	if err != nil {
		return 0, err
	}
	rebuilds := false
	for name, desired := range u.Content.DesignDocuments {
		preview, err := rollout.Change{Database: database, Name: name, Desired: desired, Staged: u.Staged}.PreviewAmong(ctx, u.Client, documents)
		if err != nil {
			return 0, err
		}
		if len(preview.Problems) > 0 {
			return 0, fmt.Errorf("%s%s in %q: %s", designdoc.Prefix, name, database, preview.Problems[0].Message)
		}
		rebuilds = rebuilds || len(preview.Rebuilt) > 0
	}
	for name, desired := range u.Content.Indexes {
		index, exists := rollout.Index{Name: name}.In(documents[name])
		rebuilds = rebuilds || !exists || !index.Equivalent(desired, info.Props.Partitioned)
	}
	if !rebuilds {
		return 0, nil
	}
	return info.Documents - int64(len(documents)), nil
}

// positive pairs names with their counts, and leaves out the zeros.
func positive(names []string, counts []int64) map[string]int64 {
	byName := map[string]int64{}
	for i, count := range counts {
		if count > 0 {
			byName[names[i]] = count
		}
	}
	return byName
}
