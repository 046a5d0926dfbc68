package drill_test

import (
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/provider/drill"
	"terraform-provider-cloudant/internal/removal"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
	"terraform-provider-cloudant/internal/testenv/expect"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// site is an account that has the database orders, and a folder for its backups.
type site struct {
	*testenv.Account
	*archivetest.Backups
	folder *archivetest.Folder
}

func siteOn(t *testing.T, server *testenv.CouchDB) site {
	t.Helper()
	account := testenv.AccountOn(t, server)
	folder := archivetest.NewFolder(t)
	account.WithData("orders")
	return site{Account: account, Backups: archivetest.BackupsAt(folder.URL(), account, folder), folder: folder}
}

func onOneNode(t *testing.T) site {
	t.Helper()
	t.Parallel()
	return siteOn(t, testenv.Server(t))
}

// drill has a client of its own, as an apply does.
func (s site) drill() drill.Drill {
	client := archivetest.NewClient(s.Account, cloudant.Settings{})
	return drill.Drill{
		Archiver: s.folder.ArchiverAt(s.folder.URL(), client),
		Remover:  removal.Remover{Client: client, Account: ownership.NewAccount(client)},
		Database: "orders",
	}
}

func (s site) passes() drill.Result {
	s.T.Helper()
	result, err := s.drill().Run(s.T.Context())
	expect.NoError(s.T, err)
	expect.Equal(s.T, s.Databases(), []string{"orders"})
	return result
}

func (s site) fails() expect.Printed {
	s.T.Helper()
	_, err := s.drill().Run(s.T.Context())
	return expect.Failure(s.T, err)
}

func TestTheNewestBackupOfAChainIsCountedAndItsCopyRemoved(t *testing.T) {
	s := onOneNode(t)
	s.Do("PUT /orders/p:doomed", `{"total":1}`)
	s.Do("PUT /orders/_design/terraform-archive-fence", `{}`) // the server counts its tombstone, and no archive has it
	s.Remove("/orders/_design/terraform-archive-fence")
	s.Full()
	s.Remove("/orders/p:doomed")
	archivetest.Plant(s.Account, "orders")
	newest := s.Incremental()
	s.Do("PUT /orders/p:later", `{"total":1}`)

	result := s.passes()
	expect.Equal(t, result.Backup.At, newest.At)
	expect.Equal(t, []int64{result.Copy.Documents, result.Copy.DeletedDocuments}, []int64{5, 2})
}

func TestADocumentThatWasDeletedDuringTheBackupFailsNoDrill(t *testing.T) {
	s := onOneNode(t)
	// The first page is full, so there is a second.
	s.Proxy.Use(testenv.On(`^GET /orders/_changes`, testenv.AtRequest(2, testenv.First(func() { s.Remove("/orders/p:kept") }))))
	expect.NoError(t, s.Server.Fill(t.Context(), "orders", 2500))
	expect.Equal(t, s.Full().Counts.Revisions, 2502)

	result := s.passes()
	expect.Equal(t, []int64{result.Copy.Documents, result.Copy.DeletedDocuments}, []int64{2500, 1})
}

func TestWhatIsWrongWithABackupFailsTheDrill(t *testing.T) {
	s := onOneNode(t)
	s.fails().Has("has no backup of it", "depends_on")

	s.SetInManifest(s.Full(), "counts", archive.Counts{Documents: 2, Revisions: 1})
	s.fails().Has("counts 2 documents and tombstones")

	s.SetInManifest(s.Full(), "counts", archive.Counts{Documents: 2, Revisions: 2})
	s.fails().Has("holds 1 revisions, and should hold 2")

	s.PutObject(s.Full().At, "[]")
	s.fails().Has("is damaged")

	s.Full()
	s.Proxy.Use(testenv.On(`^POST /terraform-drill-\w+/_bulk_docs`, testenv.Reply(201, `[]`)))
	s.fails().Has("it has 1 documents and 0 tombstones, and its restored copy had 0 and 0")
	expect.Equal(t, s.Databases(), []string{"orders"})
}

func TestADrillRemovesWhatAnotherLeftAndNothingElse(t *testing.T) {
	s := onOneNode(t)
	s.Full()
	name := s.drill().CopyName()

	s.Proxy.Use(testenv.On(`^DELETE `, testenv.Reply(403, `{"error":"forbidden","reason":"no"}`)))
	s.fails().Has(name, "the next drill tries again")
	s.Proxy.Use()
	s.passes()

	s.Ensure(name)
	s.passes()

	s.WithData(name)
	s.fails().Has(name)
	expect.Equal(t, s.Status("GET /"+name+"/p:kept"), 200)
}
