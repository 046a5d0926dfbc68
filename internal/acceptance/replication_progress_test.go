package acceptance

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	continuous   = `continuous = true`
	untilCaught  = `wait_until_caught_up = true`
	refusesOdd   = `{"validate_doc_update":"function (doc) { if (doc.n % 2) throw({forbidden: 'odd'}); }"}`
	leftBehind   = "A replication left documents behind"
	progressOfIt = `output "progress" { value = [cloudant_replication.copy.changes_pending, cloudant_replication.copy.doc_write_failures] }`
)

// addNumbered writes documents whose n counts from zero.
func (e *estate) addNumbered(database string, count int) {
	e.T.Helper()
	documents := make([]string, count)
	for n := range documents {
		documents[n] = fmt.Sprintf(`{"n":%d}`, n)
	}
	e.Status("PUT /" + database)
	e.Do("POST /"+database+"/_bulk_docs", `{"docs":[`+strings.Join(documents, ",")+`]}`)
}

func (e *estate) documentsIn(database string) any { return e.Do("GET /" + database)["doc_count"] }

// through makes a replication read its source through a proxy.
func through(proxy *testenv.Proxy, e *estate, job string) string {
	return strings.Replace(job, e.Server.URL, proxy.URL, 1)
}

func TestApplyWaitsUntilAReplicationHasCaughtUp(t *testing.T) {
	e := newEstate(t)
	e.addNumbered("orders", 2001)
	e.Do("PUT /copy")
	source := testenv.ProxyFor(t, e.Server.URL)
	slow := testenv.On(`_bulk_get$`, testenv.Latency(300*time.Millisecond))
	job := func(attributes ...string) string {
		attributes = append(attributes, continuous, `worker_processes = 1`)
		return through(source, e, e.replication("copy", "orders", "copy", e.Server.Password, attributes...))
	}
	isContinuous := func() any { return e.Do("GET /_replicator/copy")["continuous"] }

	// A killed apply leaves its one-off pass, and one that times out the continuous job.
	source.Use(slow)
	e.Proxy.Use(testenv.On(`^GET /_scheduler`, e.KillProvider))
	e.config(job(untilCaught)).fails("apply")
	equal(t, isContinuous(), nil)
	e.Proxy.Use()
	source.Use(testenv.On(`_changes$`, testenv.Latency(9*time.Second)))
	e.config(job(untilCaught, `timeouts = { create = "6s" }`)).fails("apply").Has("raise timeouts")
	equal(t, isContinuous(), true)

	source.Use(slow)
	e.config(job(untilCaught), progressOfIt).ok("apply")
	equal(t, e.documentsIn("copy"), 2001)
	equal(t, e.output("progress"), []int{0, 0})
	equal(t, e.Do("GET /_replicator/copy")["terraform_catching_up"], nil)

	// The figures move, and plan nothing. Turning the wait on again catches up again.
	e.config(job()).ok("apply")
	e.addNumbered("orders", 1500)
	e.settled()
	e.addNumbered("orders", 1500)
	e.config(job(untilCaught)).ok("apply")
	equal(t, e.documentsIn("copy"), 5001)

	e.ok("state", "rm", "cloudant_replication.copy")
	e.Writes()
	e.config(job(untilCaught), importBlock("cloudant_replication.copy", "copy")).converge()
	equal(t, e.Writes(), []string{})
}

func TestRefusedDocumentsAreNeverPassedOver(t *testing.T) {
	e := newEstate(t)
	e.addNumbered("orders", 20)
	for _, target := range []string{"once", "copy"} {
		e.Do("PUT /" + target)
		e.Do("PUT /"+target+"/_design/strict", refusesOdd)
	}
	e.Do("PUT /parts?partitioned=true")
	job := func(name string, attributes ...string) string {
		// Through the proxy, the target is seen to be in the provider's own account.
		return strings.ReplaceAll(e.replication(name, "orders", name, e.Server.Password, attributes...), e.Server.URL, e.Proxy.URL)
	}

	e.config(job("once"), job("parts"), job("copy", continuous, untilCaught)).fails("apply").
		Has("refused 10 documents, so the copy is not whole", "validator (validate_doc_update) in _design/strict").
		Has("illegal_docid", "partition:id", "wait_until_caught_up = false").
		Lacks("credentials")
	equal(t, e.Status("GET /_replicator/once"), http.StatusNotFound)
	equal(t, e.Status("GET /_replicator/copy"), http.StatusNotFound)

	// The checkpoint is past the refused documents, and they are copied all the same.
	e.Remove("/once/_design/strict")
	e.config(job("once"), job("copy", continuous), progressOfIt).ok("apply")
	equal(t, e.documentsIn("once"), 20)
	e.Eventually("the scheduler has the count", func() bool {
		info, _ := e.Do("GET /_scheduler/docs/_replicator/copy")["info"].(object)
		return info["doc_write_failures"] == 10.0
	})
	e.ok("apply").Has(leftBehind, `"copy" refused 10 documents`)
	equal(t, e.output("progress").([]any)[1], 10)
	e.ok("plan", "-detailed-exitcode", "-refresh=false").Has(leftBehind)

	// A wait that fails leaves the running job as it was.
	e.config(job("once"), job("copy", continuous, untilCaught)).fails("apply").Has("refused 10 documents")
	equal(t, e.Do("GET /_replicator/copy")["continuous"], true)

	e.Remove("/copy/_design/strict")
	e.config(job("once"), job("copy", continuous)).ok("apply", "-replace=cloudant_replication.copy")
	e.Eventually("the rest is copied", func() bool { return e.documentsIn("copy") == 20.0 })
	e.settled().Lacks("Warning")

	e.Do("DELETE /copy")
	e.Edit("/_replicator/copy", object{"retries_per_request": 1})
	e.Eventually("the job crashes", func() bool {
		return e.Do("GET /_scheduler/docs/_replicator/copy")["state"] == "crashing"
	})
	e.settled().Has("A replication is failing", "db_not_found", "create_target")
	e.ok("plan", "-detailed-exitcode", "-refresh=false").Has("A replication is failing")
}
