package migration_test

import (
	"fmt"
	"testing"

	"terraform-provider-cloudant/internal/migration"
)

func TestPendingLeavesOutDesignDocuments(t *testing.T) {
	m := newMover(t, bySource)
	m.sources = nil
	for number := range 21 {
		name := fmt.Sprintf("source%02d", number)
		m.WithData(name)
		m.Do("PUT /"+name+"/_design/reports", `{}`)
		m.sources = append(m.sources, name)
	}
	equal(t, m.pending(), migration.Pending{Documents: 21, IsEstimate: true, HasWork: true})
	equal(t, m.Sent("GET /source20/_all_docs"), 0)

	m.sources = m.sources[:20]
	equal(t, m.pending(), migration.Pending{Documents: 20, HasWork: true})
}
