package acceptance

import "testing"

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
