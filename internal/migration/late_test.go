package migration_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/hcltext"
	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/testenv"
)

func TestASlowBulkWriteAtACutoverIsCopied(t *testing.T) {
	const documents = 300
	m := newMover(t, "")
	m.Do("PUT /old/_design/slow",
		`{"validate_doc_update":"function (doc) { var end = Date.now() + 10; while (doc.slow && Date.now() < end); }"}`)
	body, err := json.Marshal(object{"docs": slices.Repeat([]object{{"slow": true}}, documents)})
	check(t, err)
	var application sync.WaitGroup
	var stored []testenv.Acknowledgement
	m.Proxy.Use(once(`^PUT /old/_design/terraform-migration`, func() {
		application.Go(func() { check(t, m.Server.Do(t.Context(), "POST /old/_bulk_docs", body, &stored)) })
		time.Sleep(300 * time.Millisecond)
	}))

	copied := m.ok(cutoverStep).Copied
	application.Wait()

	acknowledged := len(slices.DeleteFunc(stored, func(r testenv.Acknowledgement) bool { return r.Rev == "" }))
	equal(t, len(m.lapses().Written) > 0, copied < int64(acknowledged))
	equal(t, m.ok(lateStep).Copied, acknowledged)
	equal(t, len(m.IDs("/new/_all_docs")), acknowledged)
}

func TestLateWritesNeverUndoTheApplications(t *testing.T) {
	m := newMover(t, byKey)
	for _, id := range []string{"edited", "deleted", "moved", "both_edit", "deleted_there", "edited_there", "moved_from_edit"} {
		m.Do("PUT /old/"+id, fmt.Sprintf(`{"key":%q}`, id))
	}
	m.cutOver()

	m.takeFenceOff("old")
	m.Do("PUT /old/added", `{"key":"added"}`)
	m.Edit("/old/edited", object{"late": true})
	m.Remove("/old/deleted")
	m.Edit("/old/moved", object{"key": "elsewhere"})
	for _, id := range []string{"both_edit", "edited_there", "moved_from_edit"} {
		m.Edit("/new/"+id, object{"mine": true})
	}
	m.Remove("/new/deleted_there")
	m.Do("PUT /new/taken", `{"mine":true}`)
	m.Edit("/old/both_edit", object{"late": true})
	m.Edit("/old/deleted_there", object{"late": true})
	m.Remove("/old/edited_there")
	m.Edit("/old/moved_from_edit", object{"key": "fresh"})
	m.Do("PUT /old/taken", `{"key":"taken"}`)
	equal(t, m.lapses(), migration.Lapses{Written: fromOld, Unfenced: fromOld})

	touched := []string{"old:both_edit", "old:deleted_there", "old:edited_there", "old:moved_from_edit", "old:taken"}
	want := []string{"added", "both_edit", "edited", "edited_there", "elsewhere", "moved_from_edit", "taken"}
	for range 2 {
		m.fails(lateStep).Has("skip_late_writes = " + hcltext.List(touched))
		equal(t, m.IDs("/new/_all_docs"), want)
		equal(t, m.lapses(), migration.Lapses{Written: fromOld})
	}

	m.skip = touched
	m.ok(lateStep)
	equal(t, m.lapses(), migration.Lapses{})
	equal(t, m.IDs("/new/_all_docs"), want)
	equal(t, m.Do("GET /new/edited")["late"], true)
	for id, leaves := range m.HeldLeaves("new") {
		equal(t, []any{id, len(leaves)}, []any{id, 1})
	}
}

func TestALateWriteIsPlacedOnlyAsTheCutoverWould(t *testing.T) {
	m := newMover(t, byKey)
	m.cutOver()
	m.takeFenceOff("old")
	m.Do("PUT /old/keyless", "{}")

	m.fails(lateStep).Has("is not a string", `skip_late_writes = ["old:keyless"]`)
	m.place = "return {};"
	m.fails(lateStep).Has("not the function that the cutover used")
	equal(t, m.IDs("/new/_all_docs"), []string{})
}

func TestOnlyDocumentsAndFencesCountAsLapses(t *testing.T) {
	m := newMover(t, "")
	m.cutOver()
	m.Do("PUT /old/_design/new", "{}")
	m.Edit("/old/_security", object{"note": "the flag stays"})

	lapses, record, err := m.work().Watch(t.Context(), *m.record)
	check(t, err)
	equal(t, lapses, migration.Lapses{})
	m.record = &record
	m.Proxy.Requests()
	m.lapses()
	m.madeAtMost(1)

	time.Sleep(time.Second) // a creation is dated to the second
	m.Do("DELETE /old")
	m.WithData("old")
	equal(t, m.lapses(), migration.Lapses{MadeAgain: fromOld})
}
