package acceptance

import (
	"testing"

	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

const weakerCheck = "The check of copies was the weaker one"

type (
	revision = archivetest.Revision
	leaf     = archivetest.Leaf
)

var (
	lackedBy = archivetest.LackedBy
)

// clustered is an estate on three nodes, with a store for archives.
type clustered struct {
	archiving
	*archivetest.Writer
	cluster *testenv.Cluster
	written receipts
}

// receipts is what the application was told had been stored.
type receipts struct{ *archivetest.Receipts }

func (r receipts) add(database string, stored ...revision) { r.Add(database, stored...) }
func (r receipts) of(database string) []revision           { return r.Of(database) }

func newClustered(t *testing.T) clustered {
	t.Helper()
	t.Parallel()
	return clusteredEstate(t)
}

func clusteredEstate(t *testing.T) clustered {
	t.Helper()
	cluster := testenv.ThreeNodes(t)
	a := withStore(estateOn(t, cluster.CouchDB))
	application := archivetest.NewWriter(cluster, a.Account, a.folder)
	return clustered{
		archiving: a,
		Writer:    application,
		cluster:   cluster,
		written:   receipts{application.Written},
	}
}

func (c clustered) lag(node int, write func())                   { c.Lag(node, write) }
func (c clustered) catchUp()                                     { c.CatchUp() }
func (c clustered) insert(database string, count int) []revision { return c.Insert(database, count) }
func (c clustered) update(database string, revisions []revision) { c.Update(database, revisions) }
func (c clustered) lostNothing(databases ...string)              { c.LostNothing(databases...) }
func (c clustered) onlyWholeArchives(databases ...string)        { c.OnlyWholeArchives(databases...) }

func (c clustered) write(database string, documents []object) []revision {
	return c.Save(database, documents)
}

func (c clustered) tryWrite(database string, documents []object) ([]revision, error) {
	return c.TryWrite(database, documents)
}

func (c clustered) storedLeaves(database string, revisions []revision) []leaf {
	return c.StoredLeaves(database, revisions)
}
