// Package archivetest has the fixtures that the tests of archives share, with and without the CLI.
package archivetest

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/signer"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/encryption"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/expect"
)

// Folder is one test's part of the bucket. The code under test reaches it through the proxy, and the test directly.
type Folder struct {
	S3         *testenv.S3
	StoreProxy *testenv.Proxy
	// Keys go with each store that the folder opens.
	Keys encryption.Keys

	t    *testing.T
	name string
}

// NewFolder returns an empty folder on the package's S3 server.
func NewFolder(t *testing.T) *Folder {
	t.Helper()
	s3 := testenv.SharedS3(t)
	return &Folder{
		S3:         s3,
		StoreProxy: testenv.ProxyFor(t, s3.URL),
		t:          t,
		name:       fmt.Sprintf("%x", rand.Uint64()),
	}
}

// URL returns the folder's s3:// URL.
func (f *Folder) URL() string { return "s3://" + testenv.Bucket + "/" + f.name }

// Settings reach the server through the proxy.
func (f *Folder) Settings() objectstore.Settings {
	return objectstore.Settings{
		Endpoint:        f.StoreProxy.URL,
		Region:          "us-east-1",
		AccessKeyID:     f.S3.AccessKeyID,
		SecretAccessKey: f.S3.SecretAccessKey,
	}
}

// Holds checks the contents of some files, by their URLs.
func (f *Folder) Holds(files map[string][]byte) {
	f.t.Helper()
	for url, want := range files {
		if got := f.Read(strings.TrimPrefix(url, "s3://"+testenv.Bucket+"/")); !bytes.Equal(got, want) {
			f.t.Fatalf("%s has %d bytes, which are not the %d that it should", url, len(got), len(want))
		}
	}
}

// Open returns the store of a URL, which may be outside the folder or on disk.
func (f *Folder) Open(url string) (archive.Store, objectstore.Location) {
	f.t.Helper()
	at, err := objectstore.ParseLocation(url)
	expect.NoError(f.t, err)
	store, err := f.Settings().Open(at)
	expect.NoError(f.t, err)
	return archive.Store{Store: store, Keys: f.Keys}, at
}

// ArchiverAt returns an archiver that writes below a URL.
func (f *Folder) ArchiverAt(url string, client *cloudant.Client) archive.Archiver {
	f.t.Helper()
	store, root := f.Open(url)
	return archive.Archiver{
		Client:   client,
		Store:    store,
		Root:     root,
		Progress: func(message string) { f.t.Log(message) },
	}
}

// Archives returns the keys of the data files that have a manifest.
func (f *Folder) Archives() (keys []string) {
	f.t.Helper()
	options := minio.ListObjectsOptions{Prefix: f.name, Recursive: true}
	for found := range f.S3.Client.ListObjectsIter(f.t.Context(), testenv.Bucket, options) {
		expect.NoError(f.t, found.Err)
		if stem, ok := strings.CutSuffix(found.Key, ".manifest.json"); ok {
			keys = append(keys, stem+".jsonl.gz")
		}
	}
	return keys
}

// ArchivesOf is Archives for one database.
func (f *Folder) ArchivesOf(database string) []string {
	f.t.Helper()
	return slices.DeleteFunc(f.Archives(), func(key string) bool { return !strings.Contains(key, "/"+database+"/") })
}

// Read returns an object as it is stored.
func (f *Folder) Read(key string) []byte {
	f.t.Helper()
	stored, err := f.S3.Client.GetObject(f.t.Context(), testenv.Bucket, key, minio.GetObjectOptions{})
	expect.NoError(f.t, err)
	content, err := io.ReadAll(stored)
	expect.NoError(f.t, err)
	return content
}

// Unzipped returns the text of a data file.
func (f *Folder) Unzipped(key string) string {
	f.t.Helper()
	reader, err := gzip.NewReader(bytes.NewReader(f.Read(key)))
	expect.NoError(f.t, err)
	text, err := io.ReadAll(reader)
	expect.NoError(f.t, err)
	return string(text)
}

// ArchivedLeaves returns all that a data file holds.
func (f *Folder) ArchivedLeaves(key string) (leaves []Leaf) {
	f.t.Helper()
	for line := range strings.Lines(f.Unzipped(key)) {
		if strings.HasPrefix(line, "[") {
			var batch []Leaf
			expect.NoError(f.t, json.Unmarshal([]byte(line), &batch))
			leaves = append(leaves, batch...)
		}
	}
	return leaves
}

// SignAgain signs a request with the store's own keys.
func (f *Folder) SignAgain(r *http.Request) {
	r.Header.Del("Authorization")
	r.Header.Del("X-Amz-Security-Token")
	r.Header.Set("X-Amz-Content-Sha256", "UNSIGNED-PAYLOAD")
	r.Header = signer.SignV4(*r, f.S3.AccessKeyID, f.S3.SecretAccessKey, "", "us-east-1").Header
}
