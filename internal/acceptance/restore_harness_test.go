package acceptance

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"reflect"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/testenv"
)

func (a archiving) storeAt(url string) (objectstore.Store, objectstore.Location) {
	a.T.Helper()
	at, err := objectstore.ParseLocation(url)
	check(a.T, err)
	store, err := objectstore.Settings{
		Endpoint:        a.store.URL,
		Region:          "us-east-1",
		AccessKeyID:     a.s3.AccessKeyID,
		SecretAccessKey: a.s3.SecretAccessKey,
	}.Open(at)
	check(a.T, err)
	return store, at
}

// backUp archives a database without the CLI.
func (a archiving) backUp(database string) archive.Archive {
	a.T.Helper()
	return a.backUpWith(database, archive.BackupOptions{})
}

func (a archiving) backUpWith(database string, options archive.BackupOptions) archive.Archive {
	a.T.Helper()
	store, root := a.storeAt(a.url())
	archiver := archive.Archiver{Client: a.freshClient(), Store: store, Root: root, Progress: func(string) {}}
	made, err := archiver.Backup(a.T.Context(), database, options)
	check(a.T, err)
	return made.Archive
}

// restoreInto restores without the CLI, into a database that it creates unless it exists.
func (a archiving) restoreInto(ctx context.Context, url, database string) ([]*archive.RefusedError, error) {
	a.T.Helper()
	store, at := a.storeAt(url)
	source, err := archive.OpenSource(ctx, store, at)
	if err != nil {
		return nil, err
	}
	a.Status("PUT /" + database)
	return source.Restore(ctx, a.freshClient(), database)
}

func (a archiving) mustRestore(url, database string) {
	a.T.Helper()
	leftOut, err := a.restoreInto(a.T.Context(), url, database)
	check(a.T, err)
	equal(a.T, len(leftOut), 0)
}

// export saves a file in the workspace, and returns its URL.
func (e *estate) export(name, text string) string {
	e.T.Helper()
	e.file(name, text)
	return "file://" + filepath.Join(e.Dir, name)
}

// attach adds an attachment in a revision of its own.
func (e *estate) attach(path, name, contentType string, content []byte) {
	e.T.Helper()
	if e.Status("GET "+path) == http.StatusNotFound {
		e.Do("PUT "+path, `{"total":1}`)
	}
	attachments, _ := e.Do("GET " + path)["_attachments"].(object)
	if attachments == nil {
		attachments = object{}
	}
	attachments[name] = object{"content_type": contentType, "data": base64.StdEncoding.EncodeToString(content)}
	e.Edit(path, object{"_attachments": attachments})
}

// requestCap refuses a larger request, as Cloudant does.
func requestCap(bytes int64) testenv.Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.ContentLength > bytes {
			next = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(http.StatusRequestEntityTooLarge)
				_, _ = fmt.Fprint(w, `{"error":"too_large","reason":"the request entity is too large"}`)
			})
		}
		next.ServeHTTP(w, r)
	}
}

// sameLeaves compares two databases, and does not print what may be megabytes.
func (e *estate) sameLeaves(copied, original string) {
	e.T.Helper()
	got := e.everything(copied)
	want := e.everything(original)
	equal(e.T, len(got), len(want))
	for i := range want {
		if !sameJSONText(got[i], want[i]) {
			e.T.Fatalf("\ngot  %.600s\nwant %.600s", got[i], want[i])
		}
	}
}

func sameJSONText(a, b string) bool {
	var first, second any
	return json.Unmarshal([]byte(a), &first) == nil &&
		json.Unmarshal([]byte(b), &second) == nil &&
		reflect.DeepEqual(first, second)
}
