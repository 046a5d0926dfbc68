package acceptance

import (
	"encoding/json"
	"fmt"
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

// vault is an estate that backs up the database orders by Go calls, which cost far less than an apply.
type vault struct {
	archiving
	*archivetest.Backups
}

func vaultOf(a archiving, url string) vault {
	a.T.Helper()
	return vault{archiving: a, Backups: archivetest.BackupsAt(url, a.Account, a.folder)}
}

func newVault(t *testing.T) vault {
	t.Helper()
	a := withStore(newEstate(t))
	a.WithData("orders")
	return vaultOf(a, a.url())
}

func (v vault) full() archive.Archive                     { return v.Full() }
func (v vault) next() archive.BackupResult                { return v.Next() }
func (v vault) incremental() archive.Archive              { return v.Incremental() }
func (v vault) newest() archive.Archive                   { return v.Newest() }
func (v vault) listed() []string                          { return v.Listed() }
func (v vault) age(days int, archives ...archive.Archive) { v.Age(days, archives...) }

var urlsOf = archivetest.URLsOf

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
