package migration_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
	"terraform-provider-cloudant/internal/testenv/expect"
)

func TestAMigrationShrinksAPageThatTimesOut(t *testing.T) {
	m := newMover(t, "")
	check(t, m.Server.FillUpdated(t.Context(), "old", 600))
	m.Proxy.Use(testenv.PageCap(50))
	equal(t, m.copy().Copied, 600)
	m.isMigrated(m.cutOver(), underItsOwnID)
}

func TestAMigrationSendsALargeAttachmentPastACapOnRequests(t *testing.T) {
	m := newMover(t, `return { id: "bytes-" + doc._attachments.file.length };`)
	data := base64.StdEncoding.EncodeToString(archivetest.Noise(9_000_000, 1))
	m.Do("PUT /old/scan", `{"_attachments":{"file":{"content_type":"image/png","data":"`+data+`"}}}`)

	m.Proxy.Use(testenv.RequestCap(8_000_000))
	m.fails(copyStep).Has(`document "scan" of "old" cannot be moved`, `"new" refused it under the id "bytes-9000000"`, "HTTP 413")

	m.Proxy.Use(testenv.RequestCap(11_000_000))
	m.cutOver()
	moved := m.Do("GET /new/bytes-9000000?attachments=true")
	equal(t, moved["_rev"], m.Rev("/old/scan"))
	equal(t, moved["_attachments"].(testenv.Object)["file"].(testenv.Object)["data"] == data, true)
}

func TestACutoverSendsFourRequestsASourceWhileWritesAreRefused(t *testing.T) {
	const sources = 20
	m := newMover(t, bySource)
	m.sources = nil
	for number := range sources {
		name := fmt.Sprint("shop_", number)
		m.sources = append(m.sources, name)
		m.WithData(name)
	}
	m.copy()

	m.Proxy.Use(once(`^PUT /shop_\d+/_security$`, func() { m.Proxy.Requests() }))
	m.ok(cutoverStep)
	// A validator that is slow to load takes a few more.
	requests := strings.Count(strings.Join(m.Proxy.Requests(), "\n"), " /shop_")
	expect.Between(t, requests, 2*sources, 5*sources)
}

func TestAFenceThatIsLiftedAfterItsProofFailsTheCutover(t *testing.T) {
	for name, lift := range map[string]func(*mover){
		"its flag":     func(m *mover) { m.Do("PUT /old/_security", `{"members":{"roles":["_admin"]}}`) },
		"its document": func(m *mover) { m.Remove("/old/_design/terraform-migration-fence-move") },
	} {
		t.Run(name, func(t *testing.T) {
			m := newMoverWithData(t, "")
			var lifting sync.Once
			m.Proxy.Use(testenv.On(`^POST /old/_bulk_docs$`, testenv.Rewrite(func(status int, body []byte) (int, []byte) {
				if strings.Contains(string(body), "have moved") {
					lifting.Do(func() { lift(m) })
				}
				return status, body
			})))
			m.fails(cutoverStep).Has("its fence was lifted")
			equal(t, m.Status("GET /old/_design/terraform-migration-fence-move"), http.StatusNotFound)
		})
	}
}

func TestCredentialsThatMayNotWriteAreNotBlamedOnADocument(t *testing.T) {
	m := newMoverWithData(t, "")
	m.Proxy.Use(testenv.On(`^POST /new/_bulk_docs$`, testenv.Reply(http.StatusForbidden, `{"error":"forbidden","reason":"No role."}`)))
	m.fails(copyStep).Has(`cannot write document "a" in "new"`, "Manager role", "Request id").Lacks("correct the document")
}
