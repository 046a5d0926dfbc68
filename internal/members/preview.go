package members

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/rollout"
)

// Preview returns, for each member in which Sync would build an index, how many documents that takes.
// It fails if a member cannot take the content.
func (u Update) Preview(ctx context.Context, names []string) (map[string]int64, error) {
	counts, err := parallel.Map(ctx, names, func(name string) (int64, error) {
		count, err := u.previewMember(ctx, name)
		return count, cloudant.IgnoreNotFound(err)
	})
	rebuilt := map[string]int64{}
	for i, count := range counts {
		if count > 0 {
			rebuilt[names[i]] = count
		}
	}
	return rebuilt, err
}

// Try runs the maps that differ from the former ones on samples of two of the members,
// which are given oldest first. The two ends of a series differ the most in what they hold.
func (u Update) Try(ctx context.Context, holdingData []string) []rollout.Finding {
	if len(holdingData) == 0 {
		return nil
	}
	var changes []rollout.Change
	for _, name := range slices.Sorted(maps.Keys(u.Content.DesignDocuments)) {
		changes = append(changes, rollout.Change{
			Name: name,
			Live: u.Former.DesignDocuments[name],
			Next: u.Content.DesignDocuments[name],
		})
	}

	var findings []rollout.Finding
	for _, member := range slices.Compact([]string{holdingData[len(holdingData)-1], holdingData[0]}) {
		for _, finding := range rollout.TryChanges(ctx, u.Client, member, changes) {
			isSameView := func(other rollout.Finding) bool {
				return other.DesignDocument == finding.DesignDocument && other.View == finding.View
			}
			if !slices.ContainsFunc(findings, isSameView) {
				findings = append(findings, finding)
			}
		}
	}
	return findings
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
	for name := range u.Content.DesignDocuments {
		preview, err := u.deployment(database, name).PreviewAmong(ctx, u.Client, documents)
		if err != nil {
			return 0, err
		}
		if len(preview.Problems) > 0 {
			return 0, fmt.Errorf("%s%s in %q: %s", designdoc.Prefix, name, database, preview.Problems[0].Message)
		}
		rebuilds = rebuilds || len(preview.Rebuilt) > 0
	}
	for name, desired := range u.Content.Indexes {
		index, exists := indexNamed(database, name).In(documents[name])
		rebuilds = rebuilds || !exists || !index.Equivalent(desired, info.Props.Partitioned)
	}
	if !rebuilds {
		return 0, nil
	}
	return info.Documents - int64(len(documents)), nil
}
