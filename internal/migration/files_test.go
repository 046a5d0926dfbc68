package migration_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

// newFileMover has a source with one attachment, and returns the URL that it is to get.
func newFileMover(t *testing.T) (*mover, string) {
	t.Helper()
	m := newMover(t, "")
	m.files = archivetest.NewFolder(t)
	m.Do("PUT /old/a", `{"secret":"hunter2","_attachments":{"a b/é.txt":`+attachment("text/plain", []byte("hello"))+`}}`)
	return m, fmt.Sprintf("%s/%x", m.files.URL(), sha256.Sum256([]byte("hello")))
}

func asItIs(_, id string, revisions []object) testenv.Shapes {
	return testenv.Shapes{"new " + id: revisions[0]}
}

func TestAttachmentsMoveWithNoFunction(t *testing.T) {
	m, _ := newFileMover(t)
	m.Do("PUT /old/plain", `{"big":9007199254740993,"files":"mine"}`)
	m.Do("PUT /old/same", `{"_attachments":{"x":`+attachment("a/b", []byte("hello"))+`,"empty":`+attachment("a/b", nil)+`}}`)
	check(t, m.Server.Do(t.Context(), "PUT /old/large/scan", archivetest.Noise(6<<20, 1), nil))

	m.previewPasses()
	equal(t, m.files.StoreProxy.Requests(), []string{})
	m.isReshaped(m.cutOver(), asItIs)
}

func TestPlaceChoosesWhoseAttachmentsMove(t *testing.T) {
	m, _ := newFileMover(t)
	m.place = `return doc.secret ? null : { id: "kept-" + doc._id };`
	m.Do("PUT /old/b", `{}`)
	equal(t, m.cutOver().Skipped, 1)
	equal(t, m.IDs("/new/_all_docs"), []string{"kept-b"})
	equal(t, m.files.StoreProxy.Requests(), []string{})
}

func TestTransformSeesTheMovedAttachments(t *testing.T) {
	m, url := newFileMover(t)
	m.transform = `return [{ doc: { link: doc.files["a b/é.txt"].url, had: "_attachments" in doc } }];`
	equal(t, m.copy().DroppedAttachments, 0)
	m.HoldShapes(intoNew, testenv.Shapes{"new a": {"link": url, "had": false}})

	m.transform = `return [{ doc: {} }];`
	equal(t, m.copy().DroppedAttachments, 1)
}

func TestNoDocumentNamesAFileThatTheStoreDoesNotKeep(t *testing.T) {
	m, _ := newFileMover(t)
	garble := testenv.Rewrite(func(status int, body []byte) (int, []byte) {
		return status, bytes.ReplaceAll(body, []byte("hello"), []byte("jello"))
	})
	for _, test := range []struct {
		store testenv.Layer
		cause string
	}{
		{testenv.On(`^PUT `, testenv.Reply(http.StatusForbidden, `<Error><Code>AccessDenied</Code></Error>`)), "cannot write s3://"},
		{testenv.On(`^GET `, garble), "came back with other content"},
		{testenv.ExpiresIn(30), "a rule of the bucket would delete"},
	} {
		m.files.StoreProxy.Use(test.store)
		m.fails(cutoverStep).Has(`"a" of "old"`, test.cause).Lacks("hunter2")
		equal(t, m.IDs("/new/_all_docs"), []string{})
		equal(t, m.takesWrites("old"), true)
	}

	m.files.StoreProxy.Use()
	m.isReshaped(m.cutOver(), asItIs)
}

func TestAFileThatWasDamagedOrDeletedIsStoredAgain(t *testing.T) {
	m, url := newFileMover(t)
	store, at := m.files.Open(url)
	_, err := store.Put(t.Context(), at, strings.NewReader("hell"), 4)
	check(t, err)
	m.isReshaped(m.copy(), asItIs)

	check(t, store.Remove(t.Context(), at))
	m.isReshaped(m.cutOver(), asItIs)
}

func TestTheListOfFilesReplacesNoField(t *testing.T) {
	m, _ := newFileMover(t)
	m.Edit("/old/a", object{"files": nil})
	m.previewFails().Has(`"a" of "old"`, `a field "files" already`, "attachments_field")
	m.fails(copyStep).Has(`"a" of "old"`, `a field "files" already`)
}
