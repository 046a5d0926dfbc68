package archivetest

import (
	"encoding/json"
	"net/http"
	"slices"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/expect"
)

// Writer writes to three nodes, and checks that what it was told had been stored is never lost.
type Writer struct {
	Cluster *testenv.Cluster
	Written *Receipts

	t       *testing.T
	account *testenv.Account
	folder  *Folder
}

// NewWriter takes an account on the cluster, and the folder that its archives go to.
func NewWriter(cluster *testenv.Cluster, account *testenv.Account, folder *Folder) *Writer {
	return &Writer{
		Cluster: cluster,
		Written: &Receipts{byDatabase: map[string][]Revision{}},
		t:       account.T,
		account: account,
		folder:  folder,
	}
}

// Lag keeps the writes from one node's copies until CatchUp.
func (a *Writer) Lag(node int, write func()) {
	a.t.Helper()
	expect.NoError(a.t, a.Cluster.Lag(a.t.Context(), a.Cluster.Nodes[node], write))
}

// CatchUp brings every node back, and waits until no copy lags.
func (a *Writer) CatchUp() {
	a.t.Helper()
	expect.NoError(a.t, a.Cluster.CatchUp(a.t.Context()))
}

// TryWrite sends documents as an application would, and keeps the receipts of those that were stored.
func (a *Writer) TryWrite(database string, documents []testenv.Object) ([]Revision, error) {
	body, err := json.Marshal(testenv.Object{"docs": documents})
	if err != nil {
		return nil, err
	}
	var stored []Revision
	if err := a.account.Server.Do(a.t.Context(), "POST /"+database+"/_bulk_docs", body, &stored); err != nil {
		return nil, err
	}
	// A refusal has no revision, unless it is that of a conflict.
	stored = slices.DeleteFunc(stored, func(r Revision) bool { return r.Rev == "" })
	a.Written.Add(database, stored...)
	return stored, nil
}

// Save is TryWrite for documents that must all be stored.
func (a *Writer) Save(database string, documents []testenv.Object) []Revision {
	a.t.Helper()
	stored, err := a.TryWrite(database, documents)
	expect.NoError(a.t, err)
	expect.Equal(a.t, len(stored), len(documents))
	return stored
}

// Insert adds documents with ids of the server's choosing.
func (a *Writer) Insert(database string, count int) []Revision {
	a.t.Helper()
	return a.Save(database, slices.Repeat([]testenv.Object{{"type": "order", "total": 5}}, count))
}

// Update gives each of the revisions a successor, which changes no count.
func (a *Writer) Update(database string, revisions []Revision) {
	a.t.Helper()
	var documents []testenv.Object
	for _, old := range revisions {
		documents = append(documents, testenv.Object{"_id": old.ID, "_rev": old.Rev, "type": "order", "total": 6})
	}
	a.Save(database, documents)
}

// StoredLeaves reads documents by id, from all three copies.
func (a *Writer) StoredLeaves(database string, revisions []Revision) (leaves []Leaf) {
	a.t.Helper()
	var wanted []testenv.Object
	for _, r := range revisions {
		wanted = append(wanted, testenv.Object{"id": r.ID})
	}
	body, err := json.Marshal(testenv.Object{"docs": wanted})
	expect.NoError(a.t, err)
	var answer struct {
		Results []struct{ Docs []struct{ OK Leaf } }
	}
	expect.NoError(a.t, a.account.Server.Do(a.t.Context(), "POST /"+database+"/_bulk_get?revs=true&r=3", body, &answer))
	for _, result := range answer.Results {
		for _, found := range result.Docs {
			leaves = append(leaves, found.OK)
		}
	}
	return leaves
}

// Lost returns the acknowledged revisions that are neither in a database nor in its newest archive.
func (a *Writer) Lost(database string) []Revision {
	a.t.Helper()
	written := a.Written.Of(database)
	if len(written) == 0 {
		return nil
	}
	if a.account.Status("GET /"+database) == http.StatusOK {
		return LackedBy(a.StoredLeaves(database, written), written)
	}
	keys := a.folder.ArchivesOf(database)
	if len(keys) == 0 {
		return written
	}
	return LackedBy(a.folder.ArchivedLeaves(keys[len(keys)-1]), written)
}

// LostNothing ends the test if an acknowledged revision is lost.
func (a *Writer) LostNothing(databases ...string) {
	a.t.Helper()
	for _, database := range databases {
		if lost := a.Lost(database); len(lost) > 0 {
			a.t.Fatalf("%s lost %d acknowledged revisions, such as %v", database, len(lost), lost[0])
		}
	}
}

// OnlyWholeArchives checks every file that has a manifest, and not just the newest.
func (a *Writer) OnlyWholeArchives(databases ...string) {
	a.t.Helper()
	for _, database := range databases {
		for _, key := range a.folder.ArchivesOf(database) {
			if lacking := LackedBy(a.folder.ArchivedLeaves(key), a.Written.Of(database)); len(lacking) > 0 {
				a.t.Fatalf("%s has a manifest, and lacks %d revisions", key, len(lacking))
			}
		}
	}
}
