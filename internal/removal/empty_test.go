package removal

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/fence"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/testenv"
)

func TestAnEmptyDatabaseIsDeletedWithItsDesignDocumentsAndTombstones(t *testing.T) {
	s := onOneNode(t)
	target := s.create("orders")
	s.Status("POST /orders", `{"_deleted":true}`)
	s.Status("PUT /orders/_design/strict", `{"validate_doc_update":"function () { throw { forbidden: 'no' }; }"}`)

	_, err := s.remover.DeleteIfEmpty(t.Context(), target)
	check(t, err)
	s.isGone("orders")

	_, err = s.remover.DeleteIfEmpty(t.Context(), target)
	check(t, err)
}

func TestADatabaseInUseIsRefusedWithoutAFence(t *testing.T) {
	s := onOneNode(t)
	target := s.create("orders")
	s.fill("orders", 3)
	s.Proxy.Requests()

	_, err := s.remover.DeleteIfEmpty(t.Context(), target)

	if refusal, ok := errors.AsType[*HoldsDataError](err); !ok || refusal.Documents != 3 {
		t.Fatalf("got %v", err)
	}
	for _, request := range s.Proxy.Requests() {
		if !strings.HasPrefix(request, "GET ") {
			t.Errorf("it sent %s", request)
		}
	}
}

func TestOnlyTheDatabaseThatWasSeenIsDeleted(t *testing.T) {
	s := onOneNode(t)
	target := s.create("orders")
	s.Status("DELETE /orders")
	s.create("orders")
	s.create("unseen")
	unseen := Target{Name: "unseen", Seen: target.Seen}
	archiver, _ := s.archiver()

	for want, target := range map[error]Target{ErrMadeAgain: target, ErrNotSeen: unseen} {
		_, ifEmpty := s.remover.DeleteIfEmpty(t.Context(), target)
		_, archived := s.remover.ArchiveAndDelete(t.Context(), target, archiver, archive.Destroy)
		for _, err := range []error{s.remover.Delete(t.Context(), target), ifEmpty, archived} {
			if !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
		s.takesWrites(target.Name)
	}
}

func TestADatabaseIsStillTheSameAfterItsShardsAreSplit(t *testing.T) {
	s := onOneNode(t)
	target := s.create("orders")
	only := testenv.Node{CouchDB: s.Server, Name: target.Seen.Databases["orders"].Node}
	check(t, only.SplitShard(t.Context(), "orders"))

	_, err := s.remover.DeleteIfEmpty(t.Context(), target)

	check(t, err)
	s.isGone("orders")
}

func TestEachWriteDuringADestroyIsRefusedOrKept(t *testing.T) {
	const databases = 40
	s := onThreeNodes(t)
	var targets []Target
	for number := range databases {
		targets = append(targets, s.create(fmt.Sprint("shop_", number)))
	}
	s.Lag(0, func() {})

	// Each write comes just ahead of another of its destroy's requests, so that between them they meet every step.
	var kept, refused atomic.Int64
	err := parallel.Each(t.Context(), targets, func(target Target) error {
		number := slices.IndexFunc(targets, func(other Target) bool { return other.Name == target.Name })
		own := siteOn(t, s.Server)
		var requests, status atomic.Int64
		write := func() { status.Store(int64(s.Status("PUT /"+target.Name+"/late", "{}"))) }
		own.Proxy.Use(testenv.Latency(60*time.Millisecond), func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if requests.Add(1) == int64(number+1) || r.Method == http.MethodDelete && status.Load() == 0 {
				write()
			}
			next.ServeHTTP(w, r)
		})
		target.Seen.URL = own.Proxy.URL

		_, err := own.remover.DeleteIfEmpty(t.Context(), target)
		if status.Load() == http.StatusForbidden {
			refused.Add(1)
			s.isGone(target.Name)
			return err
		}
		kept.Add(1)
		failed(t, err).Has("holds documents")
		s.takesWrites(target.Name)
		return s.Server.Do(t.Context(), "GET /"+target.Name+"/late", nil, nil)
	})

	check(t, err)
	if kept.Load() == 0 || refused.Load() == 0 {
		t.Errorf("%d writes were kept and %d refused, so one side of the fence was not met", kept.Load(), refused.Load())
	}
}

func TestAWriteInFlightKeepsAnEmptyDatabase(t *testing.T) {
	s := onOneNode(t)
	target := s.create("orders")
	upload, err := s.Server.BeginUpload(t.Context(), "orders", "slow", "")
	check(t, err)
	s.Proxy.Use(atLastCheck(func() {
		if upload.Finish() == "" {
			t.Error("the write in flight was refused")
		}
	}))

	_, err = s.remover.DeleteIfEmpty(t.Context(), target)

	failed(t, err).Has("holds documents")
	check(t, s.Server.Do(t.Context(), "GET /orders/slow", nil, nil))
	s.takesWrites("orders")
}

func TestASplitNetworkStopsADestroyOnEitherSide(t *testing.T) {
	s := onThreeNodes(t)
	target := s.create("orders")
	s.CatchUp()
	lone := s.Cluster.Nodes[2]
	check(t, s.Cluster.CutOff(t.Context(), lone))
	status, _, err := lone.Send(t.Context(), lone.Admin(), "PUT /orders/alone", []byte("{}"))
	if status != http.StatusAccepted {
		t.Fatalf("the small side answered %d, %v", status, err)
	}

	_, err = s.remover.DeleteIfEmpty(t.Context(), target)
	failed(t, err).Has("the copy on dbcore-of-a-cluster-far-away-n3@127.0.0.1 cannot be read")
	s.Proxy.Use(testenv.HideShards)
	_, err = s.remover.DeleteIfEmpty(t.Context(), target)
	failed(t, err).Has("one of the copies never answered")
	s.takesWrites("orders")

	s.CatchUp()
	_, err = s.remover.DeleteIfEmpty(t.Context(), target)
	failed(t, err).Has("holds documents")
}

func TestALaggingCopyNeverMakesADatabaseLookEmpty(t *testing.T) {
	s := onThreeNodes(t)
	target := s.create("orders")
	check(t, s.Cluster.Nodes[0].SplitShard(t.Context(), "orders"))
	s.Lag(1, func() { s.fill("orders", 1) })
	// The first count hears the copy that lags.
	looksEmpty := testenv.On(`/_all_docs$`, testenv.Reply(http.StatusOK, `{"total_rows":0,"rows":[]}`))

	for _, layers := range [][]testenv.Layer{{looksEmpty}, {looksEmpty, testenv.HideShards}} {
		s.Proxy.Use(layers...)
		_, err := s.remover.DeleteIfEmpty(t.Context(), target)
		failed(t, err).Has("holds documents")
		s.takesWrites("orders")
	}
}

func TestTheFenceOfAKilledDestroyEndsByItself(t *testing.T) {
	s := onOneNode(t)
	s.create("orders")
	info, err := s.remover.Client.Database(t.Context(), "orders")
	check(t, err)
	kind := fence.Destroy(time.Now().Add(3 * time.Second))

	check(t, kind.In(s.remover.Client, info, info.Ranges()).Raise(t.Context()))

	if status := s.Status("POST /orders", "{}"); status != http.StatusForbidden {
		t.Fatalf("the fence answers %d", status)
	}
	s.takesWrites("orders")
}

func TestAnEmptySystemDatabasePassesItsChecks(t *testing.T) {
	s := onOneNode(t)
	for _, name := range []string{cloudant.UsersDatabase, cloudant.ReplicatorDatabase} {
		// The server needs its system databases, so the DELETE goes no further.
		s.Proxy.Use(testenv.On(`^DELETE /`+name+`$`, testenv.Reply(http.StatusBadRequest, `{"error":"bad_request","reason":"kept"}`)))
		_, err := s.remover.DeleteIfEmpty(t.Context(), s.target(name))
		failed(t, err).Has("kept")
	}
}
