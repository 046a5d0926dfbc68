package rollout

import (
	"context"
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
)

// Preview is what a Deployment would do, worked out with no write.
type Preview struct {
	// Overwrites is set if a different document is live.
	Overwrites bool
	// Rebuilt names the indexes to build. It is empty for a database without documents.
	Rebuilt   []string
	Documents int64
	Problems  []designdoc.Problem
}

// Preview reads the database's design documents, and works the change out.
func (d Deployment) Preview(ctx context.Context, client *cloudant.Client) (Preview, error) {
	documents, err := client.DesignDocuments(ctx, d.Database)
	if err != nil {
		return Preview{}, err
	}
	return d.PreviewAmong(ctx, client, documents)
}

// PreviewAmong is Preview, given all of the database's design documents.
func (d Deployment) PreviewAmong(
	ctx context.Context, client *cloudant.Client, documents map[string]cloudant.Document,
) (Preview, error) {
	info, err := client.KnownDatabase(ctx, d.Database)
	if err != nil {
		return Preview{}, err
	}
	stored, err := StoredIn(documents, d.Name).Explained(ctx, client, d.Database, d.Desired)
	return d.previewIn(info, documents, stored.Document()), err
}

func (d Deployment) previewIn(
	info cloudant.Database, documents map[string]cloudant.Document, live designdoc.Document,
) Preview {
	partitioned := info.Props.Partitioned
	if live.Exists() && designdoc.Equivalent(live, d.Desired, partitioned) {
		return Preview{}
	}
	preview := Preview{
		Overwrites: live.Exists(),
		Documents:  info.Documents - int64(len(documents)),
		Problems:   d.Desired.CheckPartitioning(partitioned),
	}
	if preview.Documents > 0 {
		preview.Rebuilt = designdoc.Rebuilt(live, d.Desired, partitioned)
	}
	if partitioned && len(preview.Problems) == 0 {
		staging := d.Staged && len(preview.Rebuilt) > 0
		preview.Problems = d.checkIndexLimit(info, documents, staging)
	}
	return preview
}

// checkIndexLimit refuses a change that takes a partitioned database over its limit of
// partitioned indexes, for good or only while the change is staged.
func (d Deployment) checkIndexLimit(
	info cloudant.Database, documents map[string]cloudant.Document, staging bool,
) []designdoc.Problem {
	total, limit := partitionedIndexUse(info, documents)
	stored := StoredIn(documents, d.Name)
	before := countPartitionedIndexes(stored.Document())
	after := countPartitionedIndexes(d.Desired)
	others := total - before - countPartitionedIndexes(designdoc.New(stored.Staged.Value))
	// The staged copy stands beside the old live document, and then beside the new one.
	peak := others + max(before, after) + after

	var message string
	switch {
	case after > before && others+after > limit:
		message = fmt.Sprintf("This would give %q %d partitioned indexes, and Cloudant allows %d. "+
			"Remove some, or move them to a design document with partitioned = false.",
			d.Database, others+after, limit)
	case staging && after > 0 && peak > limit:
		message = fmt.Sprintf("With its staged copy, %q would have %d partitioned indexes, "+
			"and Cloudant allows %d. Split the design document, or set rollout = \"immediate\".",
			d.Database, peak, limit)
	default:
		return nil
	}
	return []designdoc.Problem{{Message: message}}
}

// partitionedIndexUse returns how many partitioned indexes a database has, and may have.
// Cloudant reports both; on CouchDB they are counted, and held to Cloudant's usual limit.
func partitionedIndexUse(info cloudant.Database, documents map[string]cloudant.Document) (total, limit int) {
	if reported := info.PartitionedIndexes; reported != nil && reported.Limit > 0 {
		return reported.Count, reported.Limit
	}
	for _, document := range documents {
		total += countPartitionedIndexes(designdoc.New(document.Value))
	}
	return total, designdoc.MaxPartitionedIndexes
}

// countPartitionedIndexes counts those of a document in a partitioned database.
func countPartitionedIndexes(document designdoc.Document) int {
	if !document.Partitioned(true) {
		return 0
	}
	return document.IndexCount()
}
