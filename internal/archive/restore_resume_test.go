package archive_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

func TestARestoreResumesWithinAChain(t *testing.T) {
	s := onOneNode(t)
	s.WithData("orders")
	s.Do("PUT /orders/changed", `{}`)
	full := s.backUp(archivetest.Nightly)
	s.Do("PUT /orders/second", `{}`)
	s.backUp(archivetest.Nightly)
	s.Edit("/orders/changed", object{"total": 1})
	last := s.backUp(archivetest.Nightly)
	equal(t, last.IsIncremental(), true)

	// An earlier try got through what is kept of the first two links.
	s.Do("PUT /resumed")
	s.Do("PUT /resumed/_local/terraform-restore", fmt.Sprintf(`{"sha256":%q,"sent":2}`, last.SHA256))
	s.mustRestore(last.At.String(), "resumed")
	equal(t, s.IDs("/resumed/_all_docs"), []string{"changed"})
	s.mustRestore(last.At.String(), "copy")
	s.sameLeaves("copy", "orders")

	alone := s.export("alone.jsonl", s.Unzipped(strings.TrimPrefix(last.At.Path, "/")))
	_, err := s.restoreInto(alone, "never")
	failed(t, err).Has("it is an incremental backup")

	store, at := s.Open(full.At.String())
	_, err = store.Put(t.Context(), at, strings.NewReader(`[{"_id":"other"}]`), 0)
	check(t, err)
	_, err = s.restoreInto(last.At.String(), "never")
	failed(t, err).Has("an earlier link of its chain", "checksum")
	equal(t, s.Status("GET /never"), 404)
}

func TestARestoreOutlastsCutDownloads(t *testing.T) {
	s := onOneNode(t)
	s.WithData("orders")
	check(t, s.Server.Fill(t.Context(), "orders", 1000))
	made := s.fullBackup()

	const download = `^GET .*\.gz$`
	s.StoreProxy.Use(testenv.On(download, archivetest.CutAfter(int(made.Bytes/3))))
	s.StoreProxy.Requests()
	s.mustRestore(made.At.String(), "copy")
	equal(t, s.Do("GET /copy")["doc_count"], 1001)
	equal(t, strings.Count(strings.Join(s.StoreProxy.Requests(), "\n"), ".gz") >= 6, true)

	// A download that cannot go on is no fault of the file.
	for message, fault := range s.FaultsOfResuming() {
		s.StoreProxy.Use(testenv.On(download, archivetest.CutAfter(1000)), fault)
		_, err := s.restoreInto(made.At.String(), "never")
		failed(t, err).Has("broke off after 1000 of", message).Lacks("damaged")
	}
	equal(t, s.Status("GET /never"), 404)
}
