package archive_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
	"terraform-provider-cloudant/internal/testenv/expect"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type (
	object  = testenv.Object
	printed = expect.Printed
)

var (
	check  = expect.NoError
	equal  = expect.Equal
	failed = expect.Failure
)

// site is an account and a folder for its archives, each behind a proxy.
type site struct {
	*testenv.Account
	*archivetest.Folder
}

func onOneNode(t *testing.T) site {
	t.Helper()
	t.Parallel()
	return siteOn(t, testenv.Server(t))
}

func siteOn(t *testing.T, server *testenv.CouchDB) site {
	t.Helper()
	return site{Account: testenv.AccountOn(t, server), Folder: archivetest.NewFolder(t)}
}

// clustered is a site on three nodes.
type clustered struct {
	site
	*archivetest.Writer
}

func onThreeNodes(t *testing.T) clustered {
	t.Helper()
	t.Parallel()
	cluster := testenv.ThreeNodes(t)
	s := siteOn(t, cluster.CouchDB)
	return clustered{site: s, Writer: archivetest.NewWriter(cluster, s.Account, s.Folder)}
}

// vault is a site that backs up the database orders.
type vault struct {
	site
	*archivetest.Backups
}

func newVault(t *testing.T) vault {
	t.Helper()
	s := onOneNode(t)
	s.WithData("orders")
	return vaultOf(s, s.URL())
}

func vaultOf(s site, url string) vault {
	s.T.Helper()
	return vault{site: s, Backups: archivetest.BackupsAt(url, s.Account, s.Folder)}
}

// backUp takes a backup of orders with a client of its own.
func (s site) backUp(options archive.BackupOptions) archive.Archive {
	s.T.Helper()
	return vaultOf(s, s.URL()).BackUpWith(options).Archive
}

func (s site) fullBackup() archive.Archive {
	s.T.Helper()
	return s.backUp(archive.BackupOptions{})
}

// restoreInto restores into a database that it creates unless it exists.
func (s site) restoreInto(url, database string) ([]*cloudant.RefusedError, error) {
	s.T.Helper()
	store, at := s.Open(url)
	source, err := archive.OpenSource(s.T.Context(), store, at)
	if err != nil {
		return nil, err
	}
	s.Status("PUT /" + database)
	restored, err := source.Restore(s.T.Context(), archivetest.NewClient(s.Account, cloudant.Settings{}), database, archive.ByItself)
	return restored.LeftOut, err
}

func (s site) mustRestore(url, database string) {
	s.T.Helper()
	leftOut, err := s.restoreInto(url, database)
	check(s.T, err)
	equal(s.T, len(leftOut), 0)
}

// export saves a file, and returns its URL.
func (s site) export(name, text string) string {
	s.T.Helper()
	file := filepath.Join(s.T.TempDir(), name)
	check(s.T, os.WriteFile(file, []byte(text), 0o600))
	return "file://" + file
}

func (s site) everything(database string) []string {
	s.T.Helper()
	return archivetest.Everything(s.Account, database)
}

// sameLeaves compares two databases, and does not print what may be megabytes.
func (s site) sameLeaves(copied, original string) {
	s.T.Helper()
	got := s.everything(copied)
	want := s.everything(original)
	equal(s.T, len(got), len(want))
	for i := range want {
		if !sameJSONText(got[i], want[i]) {
			s.T.Fatalf("\ngot  %.600s\nwant %.600s", got[i], want[i])
		}
	}
}

func sameJSONText(a, b string) bool {
	var first, second any
	return json.Unmarshal([]byte(a), &first) == nil &&
		json.Unmarshal([]byte(b), &second) == nil &&
		reflect.DeepEqual(first, second)
}
