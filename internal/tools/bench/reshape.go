package main

import (
	"fmt"
	"strings"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	ordersEach = 10

	splitOrders = `function (doc) {
	  var orders = doc.orders.map(function (order) { return { id: doc._id + ":order-" + order.order_id, doc: order }; });
	  delete doc.orders;
	  return orders.concat({ id: doc._id + ":customer", doc: doc });
	}`
	// jq gives each new document a first revision, or couchrestore would have the server work them out.
	splitOrdersInJQ = `if type == "array" then [.[] | select(._deleted | not) | . as $c |
	  (.orders[] | . + {_id: "\($c._id):order-\(.order_id)", _rev: $c._rev}), (del(.orders) | ._id += ":customer")] else . end`
)

// reshapingOf takes "old" into "new".
func reshapingOf(phase, argument string) string {
	return fmt.Sprintf(`
resource "cloudant_migration" "move" {
  name    = "move"
  sources = ["old"]
  targets = ["new"]
  phase   = %q
  %s
}`, phase, argument)
}

func splittingIn(phase string) string {
	return reshapingOf(phase, fmt.Sprintf("transform = %q", splitOrders))
}

// reshape splits customers' arrays of orders, and moves large attachments out.
func (b *bench) reshape() {
	if !b.startStore() {
		return
	}
	customers := b.documents / ordersEach
	b.printf("With no delay:\n")
	b.compareSplitting(customers, repeats)
	b.printf("At 120 ms:\n")
	b.compareSplitting(customers, repeats, asCloudant(testenv.StandardBlocks(endlessBlocks))...)
	b.moveAttachments()
}

func (b *bench) reshapeMillion() {
	if b.startStore() {
		b.compareSplitting(100_000, 1)
	}
}

// compareSplitting sets a split beside IBM's tools, by turns and through the same proxy.
func (b *bench) compareSplitting(customers, rounds int, layers ...testenv.Layer) {
	defer b.wipe()
	proxy := testenv.NewProxy(b.server.URL)
	defer proxy.Close()
	b.do("PUT /old")
	b.check(b.server.FillCustomers(b.ctx, "old", customers, ordersEach))
	documents := customers * (ordersEach + 1)

	var split comparison
	var cutover, fenced []cost
	for round := range rounds {
		proxy.Use(layers...)
		b.do("PUT /new?partitioned=true")
		split.theirs = append(split.theirs, b.pipelineWith(proxy.URL, splitOrdersInJQ))
		b.expectDocuments("new", documents)
		b.do("DELETE /new")

		b.do("PUT /new?partitioned=true")
		w := b.configured(proxy.URL, splittingIn("copy"))
		split.ours = append(split.ours, b.through(proxy, w, "apply"))
		b.changeDocuments(round)
		b.configure(w, splittingIn("cutover"))
		whole, refusing := b.cutOver(proxy, w, layers...)
		cutover = append(cutover, whole)
		fenced = append(fenced, refusing)
		b.expectDocuments("new", documents)
		b.terraform(w, "destroy")
		b.do("DELETE /new")
	}

	b.compare(fmt.Sprintf("Split %d customers into %d documents", customers, documents), "couchbackup | jq | couchrestore", split)
	b.report(fmt.Sprintf("Cut over after %d changes", changedDocuments), median(cutover))
	b.printf("  writes refused for %.2f s\n", median(fenced).wall.Seconds())
	b.reportRatio("ratio to the first copy (target: under 0.1)", median(fenced).wall, median(split.ours).wall)
	b.printf("  highest peak (target: under 150 MB): %.0f MB\n", megabytes(max(highestPeak(split.ours), highestPeak(cutover))))
	b.printf("  the processes that run JavaScript: %.0f MB more\n", megabytes(median(split.ours).childBytes))
}

func (b *bench) moveAttachments() {
	defer b.wipe()
	b.do("PUT /old")
	b.attachLargeFiles("old")
	b.do("PUT /new")
	w := b.configured(b.server.URL, reshapingOf("cutover", fmt.Sprintf(`attachments_url = "s3://%s/files"`, testenv.Bucket)))
	moved := b.terraform(w, "apply")
	if named := strings.Count(b.listing("new"), `"sha256"`); named != attachmentCount {
		b.check(fmt.Errorf("the target names %d files", named))
	}
	b.report(fmt.Sprintf("Move %d attachments of %.0f MB to S3", attachmentCount, megabytes(attachmentBytes)), moved)
}

// splitUnderLimits runs a split at Cloudant's distance, and under the limits of some blocks.
func (b *bench) splitUnderLimits() {
	if !b.startStore() {
		return
	}
	for _, blocks := range []int{1, 20} {
		meter := testenv.StandardBlocks(blocks)
		b.do("PUT /old")
		b.do("PUT /new?partitioned=true")
		b.check(b.server.FillCustomers(b.ctx, "old", workSeconds*meter.Limits["write"]/ordersEach, ordersEach))
		run := limitedRun{work: "split", class: "write", meter: meter}
		b.printf("Standard blocks: %d\n%s", blocks, b.runLimited(b.configured(b.server.URL, splittingIn("copy")), run))
		b.wipe()
	}
}
