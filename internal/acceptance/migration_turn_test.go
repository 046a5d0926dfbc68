package acceptance

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/testenv"
)

// heldAt holds the first of some requests until release is called. reached is closed once it has come.
func heldAt(pattern string) (layer testenv.Layer, reached <-chan struct{}, release func()) {
	arrived := make(chan struct{})
	released := make(chan struct{})
	layer = testenv.On(pattern, testenv.Times(1, first(func() {
		close(arrived)
		<-released
	})))
	return layer, arrived, sync.OnceFunc(func() { close(released) })
}

// rival is the same migration in another state, behind a proxy of its own.
func (m *mover) rival() *mover {
	return &mover{estate: estateOn(m.T, m.Server), place: m.place}
}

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
	_, err := rival.work().Copy(t.Context(), nil)
	failed(t, err).Has("an earlier run finished its cutover")
	equal(t, rival.work().Undo(t.Context(), nil, false), migration.ErrOthersCutover)
	rival.Proxy.Use(testenv.On(`/old/_changes$`, testenv.Reply(400, `{"error":"bad_request","reason":"No."}`)))
	_, err = rival.work().Cutover(t.Context(), nil)
	failed(t, err)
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
	m.lapseTurn("new")

	m.rival().cutOver()
	isPaused.Store(false)
	release()

	failed(t, <-stalled).Has("another run has taken this migration over")
	equal(t, m.takesWrites("old"), false)
}
