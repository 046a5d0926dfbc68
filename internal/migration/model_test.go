package migration_test

import (
	"context"
	"net/http"
	"slices"
	"testing"

	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

// boxRun moves what an application writes to two sources into three targets.
type boxRun struct {
	*mover
	app *testenv.Application
	// reshapes is set if each document is split, and its conflicts merged.
	reshapes bool
}

func newBoxRun(t *testing.T, server *testenv.CouchDB, seed int, reshapes bool) boxRun {
	t.Helper()
	m := moverOn(t, server, "")
	m.sources = []string{"left", "right"}
	m.targets = []string{"box_a", "box_b", "box_c"}
	m.create(slices.Concat(m.sources, m.targets)...)
	r := boxRun{mover: m, app: testenv.NewApplication(m.Account, seed, m.sources), reshapes: reshapes}
	r.app.HasItems = reshapes
	m.resolveConflicts = reshapes
	// Under the other seeds, the attachments stay with their documents.
	if reshapes && seed%2 == 1 {
		m.files = archivetest.NewFolder(t)
	}
	r.useFinalFunction()
	return r
}

// bothWays runs a test for a migration that copies revisions, and for one that reshapes documents.
func bothWays(t *testing.T, test func(t *testing.T, reshapes bool)) {
	t.Helper()
	t.Parallel()
	t.Run("place", func(t *testing.T) { test(t, false) })
	t.Run("transform", func(t *testing.T) { test(t, true) })
}

func (r boxRun) useFinalFunction() {
	if r.reshapes {
		r.transform = testenv.SplitItems
	} else {
		r.place = testenv.IntoBoxes
	}
}

// useAnotherFunction gives some of the final ids other contents, and adds ids of its own.
func (r boxRun) useAnotherFunction() {
	if r.reshapes {
		r.transform = `return [
		  { database: "box_a", id: source + "/ann:" + doc._id },
		  { database: "box_a", id: source + "/" + doc._id + ":item-1", doc: { draft: true } }];`
	} else {
		r.place = `return { database: "box_a", id: source + "/ann:" + doc._id };`
	}
}

func (r boxRun) matchesTheModel(result migration.Result) {
	r.T.Helper()
	if r.reshapes {
		r.isReshaped(result, testenv.ItemModel)
	} else {
		r.isMigrated(result, testenv.BoxModel)
	}
}

// A seed has many copies, each cut off at a request of its own.
func TestSeededMigrationAgainstAModel(t *testing.T) {
	bothWays(t, func(t *testing.T, reshapes bool) {
		testenv.ForEachSeed(t, func(t *testing.T, seed int) {
			r := newBoxRun(t, testenv.Server(t), seed, reshapes)
			for range 12 {
				r.app.Burst(12)
				testenv.Pick(r.app.Random, r.useFinalFunction, r.useFinalFunction, r.useFinalFunction, r.useAnotherFunction)()
				ctx, cancel := context.WithCancel(t.Context())
				r.Proxy.Use(testenv.AtRequest(1+r.app.Random.IntN(45), testenv.AfterServing(
					func(http.ResponseWriter, *http.Request, http.Handler) { cancel() })))
				_, err := r.work().Copy(ctx, nil)
				if ctx.Err() == nil {
					check(t, err)
				}
				cancel()
			}

			r.Proxy.Use()
			r.app.Burst(12)
			r.useFinalFunction()
			r.matchesTheModel(r.cutOver())
		})
	})
}
