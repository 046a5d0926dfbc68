package main

import (
	"fmt"

	"terraform-provider-cloudant/internal/testenv"
)

// audit reads a sample and then every document, at Cloudant's distance and under one block's limits.
func (b *bench) audit() {
	for _, documents := range []int{b.documents, 5 * b.documents} {
		b.auditOf(documents)
	}
}

func (b *bench) auditOf(documents int) {
	defer b.wipe()
	proxy := testenv.NewProxy(b.server.URL)
	defer proxy.Close()
	proxy.Use(asCloudant(testenv.StandardBlocks(1))...)
	b.do("PUT /old")
	b.check(b.server.Fill(b.ctx, "old", documents))

	w := b.workspace(b.server.Environment(proxy.URL))
	for _, scan := range []string{"sample", "all"} {
		b.configure(w, fmt.Sprintf(`data "cloudant_audit" "account" { scan = %q }`, scan))
		b.report(fmt.Sprintf("Audit %d documents, with scan = %q", documents, scan), b.through(proxy, w, "plan"))
	}
}
