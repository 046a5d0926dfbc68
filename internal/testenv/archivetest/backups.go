package archivetest

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/expect"
)

// Nightly asks for an incremental, and for a full backup once a week.
var Nightly = archive.BackupOptions{Incremental: true, FullEveryDays: 7}

// Backups takes backups of the database orders, and tampers with them.
type Backups struct {
	Archiver archive.Archiver

	t       *testing.T
	account *testenv.Account
}

// BackupsAt keeps an account's backups below a URL, which the folder opens.
func BackupsAt(url string, account *testenv.Account, folder *Folder) *Backups {
	account.T.Helper()
	return &Backups{
		Archiver: folder.ArchiverAt(url, NewClient(account, cloudant.Settings{})),
		t:        account.T,
		account:  account,
	}
}

// NewClient returns a client of the account's proxy. It caches what it reads, so it stands for one plan or apply.
func NewClient(account *testenv.Account, settings cloudant.Settings) *cloudant.Client {
	account.T.Helper()
	settings.URL = account.Proxy.URL
	settings.Username = account.Server.Username
	settings.Password = account.Server.Password
	client, err := cloudant.New(settings)
	expect.NoError(account.T, err)
	return client
}

// BackUpWith takes a backup, which must succeed.
func (b *Backups) BackUpWith(options archive.BackupOptions) archive.BackupResult {
	b.t.Helper()
	made, err := b.Archiver.Backup(b.t.Context(), "orders", options)
	expect.NoError(b.t, err)
	return made
}

// Full takes a full backup.
func (b *Backups) Full() archive.Archive {
	b.t.Helper()
	return b.BackUpWith(archive.BackupOptions{}).Archive
}

// Next takes an incremental, if it can.
func (b *Backups) Next() archive.BackupResult {
	b.t.Helper()
	return b.BackUpWith(Nightly)
}

// Incremental takes a backup that must be one.
func (b *Backups) Incremental() archive.Archive {
	b.t.Helper()
	made := b.Next()
	if !made.IsIncremental() {
		b.t.Fatalf("%s is a full backup", made.At)
	}
	return made.Archive
}

// Chain makes a full backup and two incrementals, each with a document of its own.
func (b *Backups) Chain() []archive.Archive {
	b.t.Helper()
	links := []archive.Archive{b.Full()}
	for range 2 {
		b.account.Do("POST /orders", `{"total":1}`)
		links = append(links, b.Incremental())
	}
	return links
}

// Listed returns the URLs of the finished archives, oldest first.
func (b *Backups) Listed() []string {
	b.t.Helper()
	listing, err := archive.List(b.t.Context(), b.Archiver.Store, b.Archiver.Root, archive.Selection{})
	expect.NoError(b.t, err)
	return URLsOf(listing.Archives()...)
}

// Newest returns the latest archive.
func (b *Backups) Newest() archive.Archive {
	b.t.Helper()
	listing, err := archive.List(b.t.Context(), b.Archiver.Store, b.Archiver.Root, archive.Selection{})
	expect.NoError(b.t, err)
	latest, err := listing.Latest()
	expect.NoError(b.t, err)
	return *latest
}

// Object returns a stored object's content.
func (b *Backups) Object(at objectstore.Location) string {
	b.t.Helper()
	file, err := b.Archiver.Store.Open(b.t.Context(), at)
	expect.NoError(b.t, err)
	defer file.Close()
	content, err := io.ReadAll(file)
	expect.NoError(b.t, err)
	return string(content)
}

// PutObject stores or replaces an object.
func (b *Backups) PutObject(at objectstore.Location, content string) {
	b.t.Helper()
	_, err := b.Archiver.Store.Put(b.t.Context(), at, strings.NewReader(content), 0)
	expect.NoError(b.t, err)
}

// RemoveObjects deletes objects behind the back of the archiver.
func (b *Backups) RemoveObjects(all ...objectstore.Location) {
	b.t.Helper()
	for _, at := range all {
		expect.NoError(b.t, b.Archiver.Store.Remove(b.t.Context(), at))
	}
}

// SetInManifest changes one field of an archive's manifest.
func (b *Backups) SetInManifest(made archive.Archive, field string, value any) {
	b.t.Helper()
	var manifest testenv.Object
	expect.NoError(b.t, json.Unmarshal([]byte(b.Object(ManifestOf(made))), &manifest))
	manifest[field] = value
	text, err := json.Marshal(manifest)
	expect.NoError(b.t, err)
	b.PutObject(ManifestOf(made), string(text))
}

// Age makes archives as old as if they had been made some days earlier.
func (b *Backups) Age(days int, archives ...archive.Archive) {
	b.t.Helper()
	for _, made := range archives {
		b.SetInManifest(made, "created_at", made.CreatedAt.AddDate(0, 0, -days).Format(time.RFC3339Nano))
	}
}

// URLsOf returns where the data files are.
func URLsOf(archives ...archive.Archive) (urls []string) {
	for _, made := range archives {
		urls = append(urls, made.At.String())
	}
	return urls
}

// ManifestOf returns where an archive's manifest is.
func ManifestOf(made archive.Archive) objectstore.Location {
	at := made.At
	at.Path = strings.TrimSuffix(strings.TrimSuffix(at.Path, ".age"), ".jsonl.gz") + ".manifest.json"
	return at
}
