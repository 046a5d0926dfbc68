package archive_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

const couchbackupHeader = `{"name":"@cloudant/couchbackup","version":"2.11.12","mode":"full"}` + "\n"

func TestBadFilesAreRefusedBeforeARestore(t *testing.T) {
	v := newVault(t)
	made := v.Full()
	for name, test := range map[string]struct{ content, message string }{
		"cut.gz":      {v.Object(made.At)[:60], "cut short"},
		"cut.txt":     {couchbackupHeader + `[{"_id":"a"},{"_i`, "cut short"},
		"foreign.txt": {"id,total\n1,2\n", "not a couchbackup file"},
		"empty.txt":   {"", "it is empty"},
		"stubs.txt":   {couchbackupHeader + `[{"_id":"a","_attachments":{"f":{"stub":true}}}]`, "--attachments"},
	} {
		_, err := v.restoreInto(v.export(name, test.content), "copy")
		failed(t, err).Has(test.message)
	}

	other := v.export("other.jsonl.gz", couchbackupHeader+`[{"_id":"a"}]`)
	manifest := strings.NewReplacer("file://", "", ".jsonl.gz", ".manifest.json").Replace(other)
	check(t, os.WriteFile(manifest, []byte(v.Object(archivetest.ManifestOf(made))), 0o600))
	_, err := v.restoreInto(other, "copy")
	failed(t, err).Has("checksum")
}

func TestAFileWithAnIDTwiceIsRefused(t *testing.T) {
	folder := t.TempDir()
	for content, repeated := range map[string]string{
		`[{"_id":"lamp","price":10},{"_id":"desk"}] [{"_id":"lamp","price":12},{"_id":"desk","_deleted":true}]`: "lamp",
		`[{"_id":"lamp","price":10}] [{"_id":"lamp","_rev":"2-b","price":12}]`:                                  "lamp",
		`[{"_id":"desk","_rev":"1-a"}] [{"_id":"desk","_rev":"2-b","_deleted":true}]`:                           "desk",
		`[{"_id":"lamp","price":10}] [{"_id":"lamp","price":10}]`:                                               "",
		`[{"_id":"lamp","_rev":"1-a"},{"_id":"lamp","_rev":"1-b"}]`:                                             "",
		`[{"_id":"desk","_rev":"1-a"},
		  {"_id":"desk","_rev":"2-b","_deleted":true,"_revisions":{"start":2,"ids":["b","a"]}}]`: "",
	} {
		file := filepath.Join(folder, "export.json")
		check(t, os.WriteFile(file, []byte(content), 0o600))
		at, err := objectstore.ParseLocation("file://" + file)
		check(t, err)
		store, err := objectstore.Settings{}.Open(at)
		check(t, err)

		_, err = archive.OpenSource(t.Context(), archive.Store{Store: store}, at)
		if repeated == "" {
			check(t, err)
		} else {
			failed(t, err).Has(fmt.Sprintf("the id %q more than once", repeated))
		}
	}
}

func TestTheServersOwnRepliesAreRestored(t *testing.T) {
	s := onOneNode(t)
	s.WithData("orders")
	archivetest.Plant(s.Account, "orders")
	reply := func(request string, body ...string) string {
		var text json.RawMessage
		check(t, s.Server.Do(t.Context(), request, []byte(strings.Join(body, "")), &text))
		return string(text)
	}
	const winners = "/_all_docs?include_docs=true&attachments=true"
	for name, file := range map[string]string{
		"all_docs": reply("GET /orders" + winners + "&conflicts=true"),
		"changes":  reply("GET /orders/_changes?include_docs=true&attachments=true"),
	} {
		s.mustRestore(s.export(name, file), name)
		equal(t, s.Do("GET /" + name + winners)["rows"], s.Do("GET /orders" + winners)["rows"])
	}

	_, err := s.restoreInto(s.export("ids", reply("GET /orders/_all_docs")), "never")
	failed(t, err).Has("include_docs=true")
	equal(t, s.Status("GET /never"), 404)
}

func TestAResumedCouchbackupIsRestored(t *testing.T) {
	s := onOneNode(t)
	const (
		marker = `{"marker":"@cloudant/couchbackup:resume"}`
		torn   = `[{"_id":"a","_rev":"1-a"}]` + "\n" + `[{"_id":"b","_rev":"1-b"},{"_id":"c","_re`
		whole  = "\n" + `[{"_id":"b","_rev":"1-b"},{"_id":"c","_rev":"1-c"}]` + "\n"
	)
	for name, file := range map[string]string{"new": couchbackupHeader + torn + marker + whole, "old": torn + whole} {
		s.mustRestore(s.export(name, file), name)
		equal(t, len(s.everything(name)), 3)
	}
}
