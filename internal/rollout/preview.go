package rollout

import (
	"context"
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
)

// Preview is what a Change would do, worked out with no write.
type Preview struct {
	// Overwrites is set if a different document is live.
	Overwrites bool
	// Rebuilt names the indexes to build. It is empty for a database without documents.
	Rebuilt   []string
	Documents int64
	Problems  []designdoc.Problem
}

// Preview reads the database's design documents, and works the change out.
func (c Change) Preview(ctx context.Context, client *cloudant.Client) (Preview, error) {
	documents, err := client.DesignDocuments(ctx, c.Database)
	if err != nil {
		return Preview{}, err
	}
	return c.PreviewAmong(ctx, client, documents)
}

// PreviewAmong is Preview, given all of the database's design documents.
func (c Change) PreviewAmong(ctx context.Context, client *cloudant.Client, documents map[string]cloudant.Document) (Preview, error) {
	info, err := client.KnownDatabase(ctx, c.Database)
	if err != nil {
		return Preview{}, err
	}
	partitioned := info.Props.Partitioned
	live := StoredIn(documents, c.Name).Document()
	if live.Exists() && designdoc.Equivalent(live, c.Desired, partitioned) {
		return Preview{}, nil
	}
	p := Preview{Overwrites: live.Exists(), Documents: info.Documents - int64(len(documents)), Problems: c.Desired.CheckPartitioning(partitioned)}
	if p.Documents > 0 {
		p.Rebuilt = designdoc.Rebuilt(live, c.Desired, partitioned)
	}
	if partitioned && len(p.Problems) == 0 {
		p.Problems = c.checkIndexLimit(info, documents, c.Staged && len(p.Rebuilt) > 0)
	}
	return p, nil
}

func (c Change) checkIndexLimit(info cloudant.Database, documents map[string]cloudant.Document, staging bool) []designdoc.Problem {
	count := func(document designdoc.Document) int {
		if !document.Partitioned(true) {
			return 0
		}
		return document.IndexCount()
	}
	total, limit := 0, designdoc.MaxPartitionedIndexes
	for _, document := range documents {
		total += count(designdoc.New(document.Value))
	}
	if reported := info.PartitionedIndexes; reported != nil && reported.Limit > 0 {
		total, limit = reported.Count, reported.Limit
	}
	stored := StoredIn(documents, c.Name)
	before, after := count(stored.Document()), count(c.Desired)
	others := total - before - count(designdoc.New(stored.Staged.Value))
	// At the switch, the staged copy stands beside the new live document.
	switch peak := others + max(before, after) + after; {
	case after > before && others+after > limit:
		return []designdoc.Problem{{Message: fmt.Sprintf(
			"This would give %q %d partitioned indexes, and Cloudant allows %d. Remove some, or move them to a design document with partitioned = false.",
			c.Database, others+after, limit)}}
	case staging && after > 0 && peak > limit:
		return []designdoc.Problem{{Message: fmt.Sprintf(
			"With its staged copy, %q would have %d partitioned indexes, and Cloudant allows %d. Split the design document, or set rollout = \"immediate\".",
			c.Database, peak, limit)}}
	default:
		return nil
	}
}
