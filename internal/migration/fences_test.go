package migration_test

import (
	"fmt"
	"testing"
)

func TestAFailedCutoverLiftsItsFences(t *testing.T) {
	m := newMoverWithData(t, byKey)
	m.copy()

	// This document gets in just ahead of the fence, and has no key.
	m.Proxy.Use(once(`^PUT /old/_security$`, func() { m.Do("PUT /old/b", "{}") }))
	m.fails(cutoverStep).Has(`"b" of "old"`, "is not a string")
	equal(t, m.takesWrites("old"), true)
}

func TestTheFencesOfAKilledCutoverAreLifted(t *testing.T) {
	withAndWithoutRecord(t, func(t *testing.T, forget func(*mover)) {
		m := newMoverWithData(t, byKey)
		m.copy()

		for _, undo := range []func(){
			func() {
				equal(t, m.pending().HasWork, true)
				m.copy()
			},
			func() { check(t, m.work().Undo(t.Context(), m.record, false)) },
		} {
			m.killAt(cutoverStep, `^POST /old/_bulk_docs$`, 1)
			equal(t, m.takesWrites("old"), false)
			forget(m)
			m.LapseTurn("new", "move")
			undo()
			equal(t, m.takesWrites("old"), true)
		}
	})
}

func TestAFenceDoesNotActInAReplica(t *testing.T) {
	m := newMoverWithData(t, "")
	m.cutOver()
	equal(t, m.takesWrites("old"), false)

	// Replication would carry the fence to a replica.
	fence := m.Do("GET /old/_design/terraform-migration-fence-move")
	m.create("replica")
	m.Do("PUT /replica/_design/fence", fmt.Sprintf(`{"validate_doc_update":%q}`, fence["validate_doc_update"]))
	equal(t, m.takesWrites("replica"), true)
}
