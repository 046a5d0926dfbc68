package migration_test

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/testenv"
)

func TestASecondRunOfAMigrationStops(t *testing.T) {
	m := newMover(t, "")
	m.WithData("old")
	fenced, reached, release := heldAt(`^POST /old/_bulk_docs$`)
	defer release()
	m.Proxy.Use(fenced)
	var cutover sync.WaitGroup
	cutover.Go(func() { m.cutOver() })
	<-reached

	rival := m.rival()
	check(t, parallel.Each(t.Context(), []func(migration.Migration) error{
		func(work migration.Migration) error { _, err := work.Copy(t.Context(), nil); return err },
		func(work migration.Migration) error { _, err := work.Cutover(t.Context(), nil); return err },
		func(work migration.Migration) error { return work.Undo(t.Context(), nil, false) },
	}, func(run func(migration.Migration) error) error {
		failed(t, run(rival.work())).Has("another run is working on this migration", "takes its turn over")
		return nil
	}))
	equal(t, rival.Writes(), []string{})
	release()
	cutover.Wait()

	// Nor does the other state undo the cutover once it has ended, however its own run goes.
	rival.fails(copyStep).Has("an earlier run finished its cutover")
	equal(t, rival.work().Undo(t.Context(), nil, false), migration.ErrOthersCutover)
	rival.Proxy.Use(testenv.On(`/old/_changes$`, testenv.Reply(400, `{"error":"bad_request","reason":"No."}`)))
	rival.fails(cutoverStep)
	equal(t, m.takesWrites("old"), false)
}

func TestARunThatWasTakenOverLiftsNoFence(t *testing.T) {
	m := newMover(t, "")
	m.WithData("old")
	fenced, reached, release := heldAt(`^POST /old/_bulk_docs$`)
	defer release()
	// Its renewals fail, as if the machine had been paused.
	var isPaused atomic.Bool
	m.Proxy.Use(fenced, testenv.On(`/terraform-turn-move$`, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if isPaused.Load() {
			testenv.Reset(w, r, next)
		}
		next.ServeHTTP(w, r)
	}))
	stalled := make(chan error)
	go func() {
		_, err := m.work().Cutover(t.Context(), nil)
		stalled <- err
	}()
	<-reached
	isPaused.Store(true)
	m.LapseTurn("new", "move")

	m.rival().cutOver()
	isPaused.Store(false)
	release()

	failed(t, <-stalled).Has("another run has taken this migration over")
	equal(t, m.takesWrites("old"), false)
}
