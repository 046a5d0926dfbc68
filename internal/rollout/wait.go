package rollout

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/wait"
)

const (
	firstPoll = 100 * time.Millisecond
	lastPoll  = 2 * time.Second
	// cacheLag lets the server's cache of design documents catch up with a write.
	// A query just after one can be answered by the old index, which is built already.
	cacheLag = 100 * time.Millisecond
	// maxStalls ends the wait for an index whose queries fail while it makes no progress.
	maxStalls = 10
)

// Wait returns once every index of a design document answers a query. The
// server's progress figures look the same before a build as after it, so only a query can tell.
func Wait(ctx context.Context, client *cloudant.Client, database, name string, document designdoc.Document) error {
	engines, err := enginesFor(ctx, client, document)
	if err != nil {
		return err
	}
	probes := probesOf(database, name, document, engines)
	if len(probes) == 0 {
		return nil
	}
	if err := wait.Sleep(ctx, cacheLag); err != nil {
		return err
	}

	databasePartitioned, err := client.IsPartitioned(ctx, database)
	if err != nil {
		return err
	}
	if document.Partitioned(databasePartitioned) {
		partitions, err := client.PartitionPerShard(ctx, database)
		if err != nil {
			return err
		}
		probes = inEachPartition(probes, partitions)
	}
	return parallel.Each(ctx, probes, func(probe cloudant.Probe) error {
		return poll(ctx, client, probe, func() error { return client.Query(ctx, probe) })
	})
}

// Query reads rows from a view. While its index is being built, it waits.
func Query(ctx context.Context, client *cloudant.Client, view cloudant.View, query cloudant.ViewQuery) (cloudant.ViewPage, error) {
	page, err := client.TryView(ctx, view, query)
	if !cloudant.IsPassing(err) {
		return page, err
	}
	// A query for no rows tells a build from a query that is too slow in itself.
	probe := cloudant.Probe{
		Database:       view.Database,
		DesignDocument: view.DesignDocument,
		Index:          view.Name,
		Partition:      view.Partition,
	}
	if err := poll(ctx, client, probe, func() error { return client.Query(ctx, probe) }); err != nil {
		return cloudant.ViewPage{}, err
	}
	return client.QueryView(ctx, view, query)
}

// searchEngines says which kinds of search index a server builds.
type searchEngines struct {
	search  bool
	nouveau bool
}

// enginesFor asks the server only if the document has search indexes.
func enginesFor(ctx context.Context, client *cloudant.Client, document designdoc.Document) (searchEngines, error) {
	if len(document.SearchIndexes())+len(document.NouveauIndexes()) == 0 {
		return searchEngines{}, nil
	}
	// Every Cloudant has search, though Gen 2 need not list it.
	isCloudant, err := client.IsCloudant(ctx)
	if err != nil {
		return searchEngines{}, err
	}
	server, _ := client.Server(ctx) // only Cloudant refuses that
	return searchEngines{search: server.HasSearch() || isCloudant, nouveau: server.HasNouveau()}, nil
}

// probesOf returns one probe for all the views, which are built together, and one for
// each search index if the server can build those.
func probesOf(database, name string, document designdoc.Document, engines searchEngines) []cloudant.Probe {
	var probes []cloudant.Probe
	add := func(kind cloudant.IndexKind, indexes []jsonvalue.Member) {
		for _, index := range indexes {
			probes = append(probes, cloudant.Probe{
				Database:       database,
				DesignDocument: name,
				Index:          index.Key,
				Kind:           kind,
			})
		}
	}
	if views := document.Views(); len(views) > 0 {
		add(cloudant.ViewIndex, views[:1])
	}
	if engines.search {
		add(cloudant.SearchIndex, document.SearchIndexes())
	}
	if engines.nouveau {
		add(cloudant.NouveauIndex, document.NouveauIndexes())
	}
	return probes
}

// inEachPartition repeats every probe for every partition.
func inEachPartition(probes []cloudant.Probe, partitions []string) []cloudant.Probe {
	var repeated []cloudant.Probe
	for _, probe := range probes {
		for _, partition := range partitions {
			probe.Partition = partition
			repeated = append(repeated, probe)
		}
	}
	return repeated
}

// poll repeats a query of the probe's index until it answers, fails for good, or the build stalls.
func poll(ctx context.Context, client *cloudant.Client, probe cloudant.Probe, query func() error) error {
	var build buildProgress
	return wait.Until(ctx, wait.Doubling(firstPoll, lastPoll), func(int) (bool, error) {
		queryErr := query()
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		if !cloudant.IsPassing(queryErr) {
			return true, queryErr
		}

		status := "still building"
		pending, err := client.PendingUpdates(ctx, probe.Database, probe.DesignDocument)
		if err == nil && probe.Kind == cloudant.ViewIndex {
			status = fmt.Sprintf("%d changes left to index", pending)
			build.recordPending(pending)
		}
		build.recordFailure(cloudant.IsTimeout(queryErr))
		if build.isStalled() {
			return false, queryErr
		}

		tflog.Info(ctx, fmt.Sprintf("Waiting for %s%s in %s: %s",
			designdoc.Prefix, probe.DesignDocument, probe.Database, status))
		return false, nil
	})
}

// buildProgress tells a slow build from one whose queries will never answer.
type buildProgress struct {
	// stalls counts the failed queries since the last sign of progress.
	stalls  int
	pending int64
}

// recordPending takes how many changes the index has yet to read.
func (b *buildProgress) recordPending(pending int64) {
	if pending < b.pending {
		b.stalls = 0
	}
	b.pending = pending
}

// recordFailure counts a failed query. A timeout is how a healthy build answers.
func (b *buildProgress) recordFailure(timedOut bool) {
	if timedOut {
		b.stalls = 0
		return
	}
	b.stalls++
}

func (b *buildProgress) isStalled() bool { return b.stalls > maxStalls }
