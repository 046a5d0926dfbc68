package removal

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/fence"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

func TestEveryAcknowledgedWriteIsArchived(t *testing.T) {
	s := onOneNode(t)
	target := s.orders()
	var acknowledged []string
	ctx, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	writer.Go(func() {
		for n := 0; ctx.Err() == nil; n++ {
			id := fmt.Sprintf("w%d", n)
			if s.Server.Do(t.Context(), "PUT /orders/"+id, []byte("{}"), nil) == nil {
				acknowledged = append(acknowledged, id)
			}
		}
	})
	// An administrator's design document passes the fence.
	s.StoreProxy.Use(once(`^PUT .*\.json$`, func() { s.Status("PUT /orders/_design/late", "{}") }))
	_, err := s.expire(target)
	stop()
	writer.Wait()
	check(t, err)
	archived := s.Unzipped(s.Archives()[len(s.Archives())-1])
	equal(t, len(acknowledged) > 0, true)
	for _, id := range append(acknowledged, "_design/late") {
		if !strings.Contains(archived, `"_id":"`+id+`"`) {
			t.Fatalf("%s is not in the archive", id)
		}
	}
}

func TestUnreadableDocumentStopsTheExpiry(t *testing.T) {
	s := onOneNode(t)
	target := s.orders()
	s.Edit("/orders/p:kept", object{"total": 6})
	s.Proxy.Use(testenv.On(`_bulk_get$`, testenv.Rewrite(func(status int, body []byte) (int, []byte) {
		return status, bytes.ReplaceAll(body, []byte(`"ok":`), []byte(`"error":`))
	})))

	s.failsToExpire(target).Has(`document "p:kept"`)

	equal(t, s.Status("POST /orders", "{}"), 201)
}

func TestArchiveThatFailsItsLastCheckDoesNotStay(t *testing.T) {
	s := onOneNode(t)
	target := s.orders()
	var late atomic.Int64
	s.StoreProxy.Use(testenv.On(`^PUT .*\.json$`, testenv.First(func() {
		s.Do(fmt.Sprint("PUT /orders/_design/late", late.Add(1)), "{}")
	})))

	s.failsToExpire(target).Has("changed during each of 3 tries", "still catching up")

	equal(t, s.Archives(), []string{})
	equal(t, s.Status("POST /orders", "{}"), 201)
}

// refusedOnce lets something happen while the first attempt at a request is refused.
func refusedOnce(request string, status int, meanwhile func()) testenv.Layer {
	refusal := testenv.Reply(status, `{"error":"busy","reason":"Try later."}`)
	return testenv.On(request, testenv.Times(1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		meanwhile()
		refusal(w, r, next)
	}))
}

// writeOnceAllowed repeats a write, since a shard goes on using a removed fence for a moment.
func (s *site) writeOnceAllowed(request string) {
	s.T.Helper()
	s.Eventually(request+" is allowed", func() bool { return s.Status(request, "{}") == http.StatusCreated })
}

func TestRepeatedDeleteIsCheckedAgain(t *testing.T) {
	s := onOneNode(t)
	target := s.orders()
	s.Proxy.Use(refusedOnce(`^DELETE /orders$`, 429, func() {
		s.Remove("/orders/" + fence.ID)
		s.writeOnceAllowed("PUT /orders/late")
	}))
	s.failsToExpire(target).Has("was lifted")
	s.Do("GET /orders/late")

	s.Proxy.Use(refusedOnce(`^DELETE /orders$`, 503, func() {
		s.Do("DELETE /orders")
		s.WithData("orders")
	}))
	s.failsToExpire(target).Has("deleted and made again after the plan was made")
	equal(t, s.Status("POST /orders", "{}"), 201)

	empty := s.create("empty")
	s.Proxy.Use(refusedOnce(`^DELETE /empty$`, 429, func() {
		equal(t, s.Status("POST /empty", `{"_deleted":true}`), 403)
		s.Do("PUT /empty/_security", "{}")
		s.writeOnceAllowed("PUT /empty/late")
	}))
	_, err := s.deleteIfEmpty(empty)
	failed(t, err).Has("was lifted")
	s.Do("GET /empty/late")
}

func TestArchivesAndRestoresKeepToDocumentsPerSecond(t *testing.T) {
	s := onOneNode(t)
	target := s.orders()
	s.fill("orders", 199)
	capped := cloudant.Settings{DocumentsPerSecond: 100}
	s.startRun(capped)
	s.Proxy.Requests()
	outcome, err := s.remover.ArchiveAndDelete(t.Context(), target, s.ArchiverAt(s.URL(), s.remover.Client), archive.Expiry)
	check(t, err)
	requests := strings.Join(s.Proxy.Requests(), "\n")
	equal(t, strings.Count(requests, "_bulk_get"), 20)
	printed{T: t, Text: requests}.Lacks("include_docs=true&limit=2000")

	s.Do("PUT /copy")
	store, at := s.Open(outcome.Archive)
	source, err := archive.OpenSource(t.Context(), store, at)
	check(t, err)
	_, err = source.Restore(t.Context(), archivetest.NewClient(s.Account, capped), "copy", archive.ByItself)
	check(t, err)
	equal(t, s.Sent("POST /copy/_bulk_docs"), 20)
	equal(t, s.Do("GET /copy")["doc_count"], 200)
}
