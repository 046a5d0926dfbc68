//go:build slow

package acceptance

import (
	"fmt"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

func TestLongTwoSitesThatReplicateRollOutOneChange(t *testing.T) {
	t.Parallel()
	primary, recovery := testenv.TwoServers(t)
	e := estateOn(t, primary)
	other := estateOn(t, recovery)
	sites := func(round int) string {
		view := fmt.Sprintf(`views = { totals = { map = "function (doc) { emit(doc.type, %d); }" } }`, round)
		fields := fmt.Sprintf(`fields = ["total", "field%d"]`, round)
		config := fmt.Sprintf(`provider "cloudant" {
  alias    = "recovery"
  url      = %q
  username = %q
  password = %q
}
`, other.Proxy.URL, recovery.Username, recovery.Password)
		for site, provider := range map[string]string{"primary": "", "recovery": "provider = cloudant.recovery"} {
			config += block("design_document", site, provider, `database = "orders"`, `name = "reports"`, view)
			config += block("index", site, provider, `database = "orders"`, `name = "i"`, fields)
		}
		return config
	}
	e.create("orders")
	other.create("orders")
	e.config(sites(0)).converge()
	check(t, primary.Fill(t.Context(), "orders", 200))
	e.Do("PUT /_replicator/recovery", fmt.Sprintf(`{"continuous":true,"source":"%s/orders","target":"%s/orders"}`,
		primary.LoginURL(), recovery.LoginURL()))
	e.Eventually("the recovery site has the documents", func() bool { return len(other.IDs("/orders/_all_docs")) > 200 })

	// The primary is done, and has deleted its staged copy, while the recovery site still waits for its own.
	for round, delay := range []time.Duration{2 * time.Second, 300 * time.Millisecond, 50 * time.Millisecond, 0} {
		other.Proxy.Use(testenv.On(`(--terraform-staged/_view/|/_explain$)`, testenv.Latency(delay)))
		e.config(sites(round + 1)).ok("apply")
		e.Eventually("no staged copy is left", func() bool { return len(other.Designs("orders")) == 2 })
		e.settled()
	}
}
