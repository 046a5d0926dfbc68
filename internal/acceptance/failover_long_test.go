//go:build slow

package acceptance

import (
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestLongReplacingALostPrimary(t *testing.T) {
	r := newRegions(t)
	r.configure(false, totalsView).at("2020-01-01").ok("apply")
	r.takePrimaryDown()
	r.secondary.addNumbered("events_2020_01", 600)

	r.ok("state", "rm", "module.events.cloudant_database_series.primary")
	r.primary = estateOn(t, testenv.Server(t))
	r.configure(false, totalsView+"\nreplicate_back = true").converge()
	equal(t, r.primary.IDs("/events_2020_01/_all_docs"), r.secondary.IDs("/events_2020_01/_all_docs"))
}
