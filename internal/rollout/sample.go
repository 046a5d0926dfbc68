package rollout

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
)

const (
	// samplePage is how many documents one request of a sample reads, unless they pass samplePageBytes.
	samplePage      = 100
	samplePageBytes = 4 << 20
	// maxSkip keeps a sample cheap for the server, which reads every id that it skips.
	maxSkip = 10_000
	// sampleStrides is in how many places a rollout looks for the documents of a partitioned view.
	sampleStrides = 8
)

// Change is a design document that is to replace another, which may be absent.
type Change struct {
	Name string
	Live designdoc.Document
	Next designdoc.Document
}

// TryChanges runs the maps that change on a sample of a database, and returns the findings
// that are worth a warning. It sends at most two requests, and none if no map changes.
// It only advises, so it finds nothing in what it cannot read.
func TryChanges(ctx context.Context, client *cloudant.Client, database string, changes []Change) []Finding {
	changes = slices.DeleteFunc(slices.Clone(changes), func(change Change) bool {
		return len(ChangedMaps(change.Live, change.Next)) == 0 || change.Next.IsMango()
	})
	if len(changes) == 0 {
		return nil
	}
	documents, err := sampleFor(ctx, client, database, changes[0])
	if err != nil {
		tflog.Warn(ctx, "The sample of "+database+" is not whole, since a request failed")
	}

	var findings []Finding
	for _, change := range changes {
		for _, view := range ChangedMaps(change.Live, change.Next) {
			finding := TryMap(change.Live, change.Next, view, documents, runsQuickJS(ctx, client, change.Next))
			finding.Database = database
			finding.DesignDocument = change.Name
			if finding.IsNotable() {
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

// sampleFor reads the newest documents, which show what the application writes now. They may all be
// of other types than a view is for, so it adds some that the live view has, or else some from the middle.
func sampleFor(ctx context.Context, client *cloudant.Client, database string, change Change) ([]cloudant.Sampled, error) {
	info, err := client.KnownDatabase(ctx, database)
	if err != nil {
		return nil, err
	}
	limit := pageSize(info)
	newest, err := client.SampleNewest(ctx, database, limit)
	if err == nil && info.Documents+info.DeletedDocuments <= int64(limit) {
		return newest, nil
	}

	live := index{client: client, database: info, name: change.Name, document: change.Live}
	var others []cloudant.Sampled
	if views := ReplacedMaps(change.Live, change.Next); len(views) > 0 && !live.isPartitioned() {
		others, err = client.SampleView(ctx, live.view(views[0]), limit)
	} else {
		middle := max(0, info.Documents-int64(limit)) / 2
		others, err = client.SampleFrom(ctx, database, min(middle, maxSkip), limit)
	}
	return distinct(slices.Concat(newest, others)), err
}

// sample reads documents that a view has rows for. A partitioned
// view cannot be asked for them, so there it reads from all over the database.
func (i index) sample(ctx context.Context, view string) ([]cloudant.Sampled, error) {
	limit := pageSize(i.database)
	documents, err := i.client.SampleNewest(ctx, i.database.Name, limit)
	if err != nil {
		return nil, err
	}
	if !i.isPartitioned() {
		inView, err := i.client.SampleView(ctx, i.view(view), limit)
		return distinct(slices.Concat(inView, documents)), err
	}

	stride := min(max(i.database.Documents/sampleStrides, int64(limit)), maxSkip)
	for n := int64(0); n < sampleStrides && n*stride < i.database.Documents; n++ {
		page, err := i.client.SampleFrom(ctx, i.database.Name, n*stride, limit)
		if err != nil {
			return nil, err
		}
		documents = append(documents, page...)
	}
	return distinct(documents), nil
}

// pageSize returns fewer documents for a database of large ones.
func pageSize(info cloudant.Database) int {
	typical := max(info.Sizes.External/max(info.Documents, 1), 1)
	return int(min(max(samplePageBytes/typical, 1), samplePage))
}

func distinct(documents []cloudant.Sampled) []cloudant.Sampled {
	seen := map[string]bool{}
	return slices.DeleteFunc(documents, func(document cloudant.Sampled) bool {
		isRepeat := seen[document.ID]
		seen[document.ID] = true
		return isRepeat
	})
}
