package migration_test

import (
	"context"
	"net/http"
	"slices"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

// boxMover moves what an application writes to two sources into three targets.
func boxMover(t *testing.T, server *testenv.CouchDB, seed int) (*mover, *testenv.Application) {
	t.Helper()
	m := moverOn(t, server, testenv.IntoBoxes)
	m.sources = []string{"left", "right"}
	m.targets = []string{"box_a", "box_b", "box_c"}
	m.create(slices.Concat(m.sources, m.targets)...)
	return m, testenv.NewApplication(m.Account, seed, m.sources)
}

// A seed has many copies, each cut off at a request of its own.
func TestSeededMigrationAgainstAModel(t *testing.T) {
	t.Parallel()
	testenv.ForEachSeed(t, func(t *testing.T, seed int) {
		m, app := boxMover(t, testenv.Server(t), seed)
		for range 12 {
			app.Burst(12)
			m.place = testenv.Pick(app.Random, testenv.IntoBoxes, testenv.IntoBoxes, testenv.IntoBoxes,
				`return { database: "box_a", id: source + "/ann:" + doc._id };`)
			ctx, cancel := context.WithCancel(t.Context())
			m.Proxy.Use(testenv.AtRequest(1+app.Random.IntN(45), testenv.AfterServing(
				func(http.ResponseWriter, *http.Request, http.Handler) { cancel() })))
			_, err := m.work().Copy(ctx, nil)
			if ctx.Err() == nil {
				check(t, err)
			}
			cancel()
		}

		m.Proxy.Use()
		app.Burst(12)
		m.place = testenv.IntoBoxes
		m.isMigrated(m.cutOver(), testenv.BoxModel)
	})
}
