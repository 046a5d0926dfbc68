package acceptance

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

func TestWritesInFlightAtACutoverAreCopiedByTheNextApply(t *testing.T) {
	a := newMove(t)
	upload, err := a.Server.BeginUpload(t.Context(), "old", "slow", "")
	check(t, err)
	a.moving("cutover", bySource).converge()
	a.madeAtMostInAPlan(2)
	if upload.Finish() == "" {
		t.Fatal("the write in flight was refused")
	}

	a.ok("plan").Has("1 to change", "old may have been written to")
	a.converge().Has("It copied 1 document")
	equal(t, a.output("copied"), 2)
	a.Do("GET /new/old:slow")
	a.madeAtMostInAPlan(2)

	a.takeFenceOff("old")
	a.converge().Has("the fence of old is off")
	equal(t, a.takesWrites("old"), false)

	// The application and a late write both change one document.
	a.takeFenceOff("old")
	a.Edit("/old/a", object{"late": true})
	a.Edit("/new/old:a", object{"mine": true})
	const skip = `skip_late_writes = ["old:a"]`
	a.fails("apply").Has(skip).Lacks("hunter2")
	equal(t, a.takesWrites("old"), false)
	a.moving("retire", bySource).fails("apply").Has(skip)
	a.config(move("retire", fromOld, intoNew, bySource, a.archiveURL(), skip)).converge()
	equal(t, a.Do("GET /new/old:a?conflicts=true")["_conflicts"], nil)
	equal(t, a.Do("GET /new/old:a")["mine"], true)
	printed{T: t, Text: a.unzipped(a.archives()[0])}.Has(`"late":true`)
}

func TestASlowBulkWriteAtACutoverIsCopied(t *testing.T) {
	const documents = 300
	m := newMover(t, "")
	m.Do("PUT /old/_design/slow",
		`{"validate_doc_update":"function (doc) { var end = Date.now() + 10; while (doc.slow && Date.now() < end); }"}`)
	body, err := json.Marshal(object{"docs": slices.Repeat([]object{{"slow": true}}, documents)})
	check(t, err)
	var application sync.WaitGroup
	var stored []revision
	m.Proxy.Use(testenv.On(`^PUT /old/_design/terraform-migration`, testenv.Times(1, first(func() {
		application.Go(func() { check(t, m.Server.Do(t.Context(), "POST /old/_bulk_docs", body, &stored)) })
		time.Sleep(300 * time.Millisecond)
	}))))

	copied := m.cutOver().Copied
	application.Wait()

	acknowledged := len(slices.DeleteFunc(stored, func(r revision) bool { return r.Rev == "" }))
	equal(t, len(m.lapses().Written) > 0, copied < int64(acknowledged))
	equal(t, m.keep(m.copyLate()).Copied, acknowledged)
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
		_, err := m.copyLate()
		failed(t, err).Has("skip_late_writes = " + hcltext.List(touched))
		equal(t, m.IDs("/new/_all_docs"), want)
		equal(t, m.lapses(), migration.Lapses{Written: fromOld})
	}

	m.skip = touched
	m.keep(m.copyLate())
	equal(t, m.lapses(), migration.Lapses{})
	equal(t, m.IDs("/new/_all_docs"), want)
	equal(t, m.Do("GET /new/edited")["late"], true)
	for id, leaves := range m.contents("new") {
		equal(t, []any{id, len(leaves)}, []any{id, 1})
	}
}

func TestALateWriteIsPlacedOnlyAsTheCutoverWould(t *testing.T) {
	m := newMover(t, byKey)
	m.cutOver()
	m.takeFenceOff("old")
	m.Do("PUT /old/keyless", "{}")

	_, err := m.copyLate()
	failed(t, err).Has("is not a string", `skip_late_writes = ["old:keyless"]`)
	m.place = "function (doc) { return {}; }"
	_, err = m.copyLate()
	failed(t, err).Has("not the function that the cutover used")
	equal(t, m.IDs("/new/_all_docs"), []string{})
}

func TestOnlyDocumentsAndFencesCountAsLapses(t *testing.T) {
	m := newMover(t, "")
	m.cutOver()
	m.Do("PUT /old/_design/new", "{}")
	m.Edit("/old/_security", object{"note": "the flag stays"})

	lapses, record, err := m.work().Watch(t.Context(), m.record)
	check(t, err)
	equal(t, lapses, migration.Lapses{})
	m.record = record
	m.Proxy.Requests()
	m.lapses()
	m.madeAtMost(1)

	time.Sleep(time.Second) // a creation is dated to the second
	m.remake("old")
	equal(t, m.lapses(), migration.Lapses{MadeAgain: fromOld})
}
