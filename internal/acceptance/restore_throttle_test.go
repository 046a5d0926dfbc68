//go:build slow

package acceptance

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

// underBothReadings runs a test for each way in which Cloudant may charge a bulk request.
func underBothReadings(t *testing.T, plan func() *testenv.Meter, test func(*testing.T, *testenv.Meter)) {
	t.Helper()
	t.Parallel()
	t.Run("refused whole", func(t *testing.T) { test(t, plan()) })
	t.Run("carried as debt", func(t *testing.T) { test(t, plan().WithDebt()) })
}

func fewWereRefused(t *testing.T, meter *testenv.Meter) {
	t.Helper()
	total, denied := meter.Counts()
	t.Logf("%d of %d requests were refused", denied, total)
	if denied*10 >= total {
		t.Fail()
	}
}

// archivedUnder expires a member whose documents were updated, so that each must be read by id.
func archivedUnder(t *testing.T, meter *testenv.Meter, documents int) archiving {
	t.Helper()
	a := newArchiving(t)
	var batch []object
	for n := range documents - 1 {
		batch = append(batch, object{"_id": strconv.Itoa(n), "_rev": "2-b"})
	}
	body, err := json.Marshal(object{"new_edits": false, "docs": batch})
	check(t, err)
	a.Do("POST /"+expiring+"/_bulk_docs", string(body))
	a.Proxy.Use(meter.Layer)
	a.setenv("CLOUDANT_MAX_RETRIES=").ok("apply")
	a.config(a.series(), a.restoredFrom("copy", a.archives()[0]))
	return a
}

func TestArchiveAndRestoreOnTheLitePlan(t *testing.T) {
	underBothReadings(t, testenv.LitePlan, func(t *testing.T, meter *testenv.Meter) {
		a := archivedUnder(t, meter, 100)
		a.ok("apply")
		equal(t, a.Do("GET /copy")["doc_count"], 100)
		fewWereRefused(t, meter)
	})
}

func TestAKilledRestoreResumesOnAStandardBlock(t *testing.T) {
	const (
		documents = 800
		killAt    = 750
	)
	underBothReadings(t, testenv.StandardBlock, func(t *testing.T, meter *testenv.Meter) {
		a := archivedUnder(t, meter, documents)
		var sent atomic.Int64
		count := testenv.On(`/_bulk_docs$`, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			if sent.Add(int64(bytes.Count(body, []byte(`"_id"`)))) > killAt {
				a.KillProvider(w, r, next)
			}
			next.ServeHTTP(w, r)
		})
		a.Proxy.Use(meter.Layer, count)
		a.fails("apply")

		sent.Store(0)
		check(t, a.ClearCache())
		a.ok("apply").Has("Finishing an interrupted create")
		equal(t, a.Do("GET /copy")["doc_count"], documents)
		t.Logf("%d documents were sent after the kill", sent.Load())
		fewWereRefused(t, meter)
	})
}
