package main

import (
	"fmt"
	"slices"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	cloudantLatency = 120 * time.Millisecond
	// endlessBlocks is a capacity that nothing here reaches, so that the meter only names the classes.
	endlessBlocks = 10_000
)

// asCloudant returns the layers that put a server at Cloudant's distance, with a meter at the far end.
func asCloudant(meter *testenv.Meter) []testenv.Layer {
	return []testenv.Layer{testenv.Latency(cloudantLatency), meter.Layer}
}

// distance sets a backup, a restore and a migration beside IBM's tools, by turns and through the same proxy.
func (b *bench) distance() {
	if !b.startStore() {
		return
	}
	defer b.wipe()
	proxy := testenv.NewProxy(b.server.URL)
	defer proxy.Close()
	proxy.Use(asCloudant(testenv.StandardBlocks(endlessBlocks))...)
	b.do("PUT /old")
	b.check(b.server.FillUpdated(b.ctx, "old", b.documents))

	var backup, restore, migration comparison
	for range repeats {
		backup.theirs = append(backup.theirs, b.couchbackup(proxy.URL, "old"))
		w := b.configured(proxy.URL, backupOf("old"))
		backup.ours = append(backup.ours, b.through(proxy, w, "apply"))
		url := b.terraform(w, "output", "-raw", "url").output

		b.do("PUT /new")
		restore.theirs = append(restore.theirs, b.couchrestore(proxy.URL, "new"))
		b.checkAndDeleteNew()
		restore.ours = append(restore.ours, b.through(proxy, b.configured(proxy.URL, restoreOf("new", url)), "apply"))
		b.checkAndDeleteNew()

		b.do("PUT /new?partitioned=true")
		migration.theirs = append(migration.theirs, b.pipeline(proxy.URL))
		b.checkAndDeleteNew()
		b.do("PUT /new?partitioned=true")
		w = b.configured(proxy.URL, migrationOf("copy", "new", "old"))
		migration.ours = append(migration.ours, b.through(proxy, w, "apply"))
		b.checkAndDeleteNew()
	}

	b.compare(fmt.Sprintf("Back up %d updated documents at 120 ms", b.documents), "couchbackup", backup)
	b.compare("Restore them", "couchrestore", restore)
	b.compare("Migrate them, with new ids", "couchbackup | jq | couchrestore", migration)
}

// comparison is the same work, done by the provider and by another tool.
type comparison struct{ ours, theirs []cost }

func (b *bench) compare(work, tool string, c comparison) {
	b.report(work, median(c.ours))
	b.report("  "+tool, median(c.theirs))
	b.reportRatio("ratio (target: at most 1)", median(c.ours).wall, median(c.theirs).wall)
}

// configured returns a workspace that reaches the single node at a URL, and the S3 server.
func (b *bench) configured(url, config string) *testenv.Workspace {
	w := b.workspace(slices.Concat(b.server.Environment(url), b.store.Environment(b.store.URL)))
	b.configure(w, config)
	return w
}

func (b *bench) checkAndDeleteNew() {
	b.expectDocuments("new", b.documents)
	b.do("DELETE /new")
}

// distantCutover has few documents, since the time for which writes are refused does not depend on them.
func (b *bench) distantCutover() {
	b.printf("At 120 ms:\n")
	b.manySources(10*perUserSources, asCloudant(testenv.StandardBlocks(endlessBlocks))...)
}
