package acceptance

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/testenv"
)

var nightly = archive.BackupOptions{Incremental: true, FullEveryDays: 7}

// vault is an estate that backs up the database orders by Go calls, which cost far less than an apply.
type vault struct {
	archiving
	archiver archive.Archiver
}

func vaultOf(a archiving, url string) vault {
	a.T.Helper()
	client, err := cloudant.New(cloudant.Settings{
		URL:      a.Proxy.URL,
		Username: a.Server.Username,
		Password: a.Server.Password,
	})
	check(a.T, err)
	root, err := objectstore.ParseLocation(url)
	check(a.T, err)
	store, err := objectstore.Settings{
		Endpoint:        a.store.URL,
		Region:          "us-east-1",
		AccessKeyID:     a.s3.AccessKeyID,
		SecretAccessKey: a.s3.SecretAccessKey,
	}.Open(root)
	check(a.T, err)
	return vault{
		archiving: a,
		archiver: archive.Archiver{
			Client:   client,
			Store:    store,
			Root:     root,
			Progress: func(message string) { a.T.Log(message) },
		},
	}
}

func newVault(t *testing.T) vault {
	t.Helper()
	a := withStore(newEstate(t))
	a.WithData("orders")
	return vaultOf(a, a.url())
}

func (v vault) backUpWith(options archive.BackupOptions) archive.BackupResult {
	v.T.Helper()
	made, err := v.archiver.Backup(v.T.Context(), "orders", options)
	check(v.T, err)
	return made
}

func (v vault) full() archive.Archive {
	v.T.Helper()
	return v.backUpWith(archive.BackupOptions{}).Archive
}

// next takes an incremental, if it can.
func (v vault) next() archive.BackupResult {
	v.T.Helper()
	return v.backUpWith(nightly)
}

// incremental takes a backup that must be one.
func (v vault) incremental() archive.Archive {
	v.T.Helper()
	made := v.next()
	if !made.IsIncremental() {
		v.T.Fatalf("%s is a full backup", made.At)
	}
	return made.Archive
}

// chain makes a full backup and two incrementals, each with a document of its own.
func (v vault) chain() []archive.Archive {
	v.T.Helper()
	links := []archive.Archive{v.full()}
	for range 2 {
		v.Do("POST /orders", `{"total":1}`)
		links = append(links, v.incremental())
	}
	return links
}

// listed returns the URLs of the finished archives, oldest first.
func (v vault) listed() []string {
	v.T.Helper()
	listing, err := archive.List(v.T.Context(), v.archiver.Store, v.archiver.Root, archive.Selection{})
	check(v.T, err)
	return urlsOf(listing.Archives()...)
}

func urlsOf(archives ...archive.Archive) (urls []string) {
	for _, made := range archives {
		urls = append(urls, made.At.String())
	}
	return urls
}

func manifestOf(made archive.Archive) objectstore.Location {
	at := made.At
	at.Path = strings.TrimSuffix(at.Path, ".jsonl.gz") + ".manifest.json"
	return at
}

func (v vault) object(at objectstore.Location) string {
	v.T.Helper()
	file, err := v.archiver.Store.Open(v.T.Context(), at)
	check(v.T, err)
	defer file.Close()
	content, err := io.ReadAll(file)
	check(v.T, err)
	return string(content)
}

func (v vault) putObject(at objectstore.Location, content string) {
	v.T.Helper()
	_, err := v.archiver.Store.Put(v.T.Context(), at, strings.NewReader(content), 0)
	check(v.T, err)
}

func (v vault) removeObjects(all ...objectstore.Location) {
	v.T.Helper()
	for _, at := range all {
		check(v.T, v.archiver.Store.Remove(v.T.Context(), at))
	}
}

func (v vault) setInManifest(made archive.Archive, field string, value any) {
	v.T.Helper()
	var manifest object
	check(v.T, json.Unmarshal([]byte(v.object(manifestOf(made))), &manifest))
	manifest[field] = value
	text, err := json.Marshal(manifest)
	check(v.T, err)
	v.putObject(manifestOf(made), string(text))
}

// age makes archives as old as if they had been made some days earlier.
func (v vault) age(days int, archives ...archive.Archive) {
	v.T.Helper()
	for _, made := range archives {
		v.setInManifest(made, "created_at", made.CreatedAt.AddDate(0, 0, -days).Format(time.RFC3339Nano))
	}
}

// inColdStorage answers a read of an object as a store does once its archive rule has acted.
func inColdStorage(pattern string) testenv.Layer {
	const refusal = `<Error><Code>InvalidObjectState</Code><Message>It is archived.</Message></Error>`
	return testenv.On(`^GET .*`+pattern+`$`, testenv.Reply(403, refusal))
}

// restoreEach restores the archives as restored0, restored1 and so on.
func restoreEach(urls []string) string {
	list, _ := json.Marshal(urls) // strings cannot fail
	return block("database", "restored",
		fmt.Sprintf("count = %d", len(urls)),
		`name = "restored${count.index}"`,
		`shards = 1`,
		fmt.Sprintf("restore_from = %s[count.index]", list),
	)
}
