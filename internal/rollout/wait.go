package rollout

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
)

const (
	firstPoll = 100 * time.Millisecond
	lastPoll  = 2 * time.Second
	// maxStalls ends the wait for an index whose queries fail while it makes no progress.
	maxStalls = 10
)

// Wait returns once every index of a design document answers a query. The
// server's progress figures look the same before a build as after it, so only a query can tell.
func Wait(ctx context.Context, client *cloudant.Client, database, name string, document designdoc.Document) error {
	probes, err := probesOf(ctx, client, database, name, document)
	if err != nil {
		return err
	}
	return cloudant.Each(ctx, probes, func(probe cloudant.Probe) error { return poll(ctx, client, probe) })
}

func probesOf(ctx context.Context, client *cloudant.Client, database, name string, document designdoc.Document) ([]cloudant.Probe, error) {
	var indexes []cloudant.Probe
	if views := document.Views(); len(views) > 0 { // they are built together
		indexes = append(indexes, cloudant.Probe{Database: database, DesignDocument: name, Index: views[0].Key})
	}
	for _, index := range document.SearchIndexes() {
		server, err := client.Server(ctx)
		if err != nil {
			return nil, err
		}
		if server.HasSearch() {
			indexes = append(indexes, cloudant.Probe{Database: database, DesignDocument: name, Index: index.Key, Search: true})
		}
	}
	partitioned, err := client.IsPartitioned(ctx, database)
	if err != nil || !document.Partitioned(partitioned) || len(indexes) == 0 {
		return indexes, err
	}
	partitions, err := client.PartitionPerShard(ctx, database)
	var probes []cloudant.Probe
	for _, probe := range indexes {
		for _, probe.Partition = range partitions {
			probes = append(probes, probe)
		}
	}
	return probes, err
}

func poll(ctx context.Context, client *cloudant.Client, probe cloudant.Probe) error {
	var stalls int
	var lastPending int64
	for wait := firstPoll; ; wait = min(2*wait, lastPoll) {
		err := client.Query(ctx, probe)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if !cloudant.IsPassing(err) {
			return err
		}
		progress := "still building"
		if pending, err := client.PendingUpdates(ctx, probe.Database, probe.DesignDocument); err == nil && !probe.Search {
			progress = fmt.Sprintf("%d changes left to index", pending)
			if pending < lastPending {
				stalls = 0
			}
			lastPending = pending
		}
		if cloudant.IsTimeout(err) {
			stalls = 0
		} else if stalls++; stalls > maxStalls {
			return err
		}
		tflog.Info(ctx, fmt.Sprintf("Waiting for %s%s in %s: %s", designdoc.Prefix, probe.DesignDocument, probe.Database, progress))
		if err := cloudant.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}
