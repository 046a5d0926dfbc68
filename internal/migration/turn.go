package migration

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/wait"
)

// Two states can hold the same migration. Only one run at a time may write its ledger and its fences,
// so a run takes a turn: a note beside the ledger, which it renews for as long as it lives.
//
// The server cannot change a note only if it is as expected. So a run reads the note
// again before each page that it writes, and before it lifts a fence.

const (
	// turnLife is how long after its last renewal a turn may be taken over.
	turnLife     = 30 * time.Second
	renewalPause = 5 * time.Second
	watchPause   = time.Second
)

var (
	errOtherRun = fmt.Errorf("another run is working on this migration, so this one changed nothing. "+
		"Apply again once that one has ended. If it is killed, the next apply takes its turn over, "+
		"after waiting up to %s to see that it is dead", turnLife)
	errTurnTaken = errors.New("another run has taken this migration over, so this one stopped. " +
		"Apply again once that one has ended")
)

type turnNote struct {
	// Run is empty once the turn is over.
	Run string `json:"run,omitempty"`
	// RenewedAt is by the server's clock.
	RenewedAt time.Time `json:"renewed_at,omitzero"`
}

type turn struct {
	home shelf
	run  string
	// renewedAt is by this machine's clock.
	renewedAt atomic.Pointer[time.Time]
	// stopRenewing returns once no renewal is under way.
	stopRenewing func()
}

func (s shelf) turnName() string { return "terraform-turn-" + s.migration }

func (s shelf) readTurn(ctx context.Context) (turnNote, error) {
	note, err := cloudant.ReadNote[turnNote](ctx, s.client, s.database, s.turnName())
	if note == nil {
		return turnNote{}, err
	}
	return *note, err
}

// takeTurn fails if another run is alive. The caller must end the turn.
func takeTurn(ctx context.Context, home shelf) (*turn, error) {
	lookedAt, err := awaitFreeTurn(ctx, home)
	if err != nil {
		return nil, err
	}

	t := &turn{home: home, run: rand.Text(), stopRenewing: func() {}}
	err = t.write(ctx)
	// Another run may have seen the turn free too. It needs about as long as this one did to write its note.
	if err == nil {
		err = wait.Sleep(ctx, min(time.Since(lookedAt), renewalPause))
	}
	if err == nil {
		err = t.check(ctx)
	}
	if err != nil {
		t.end(ctx)
		return nil, err
	}

	renewing, stop := context.WithCancel(ctx)
	var renewer sync.WaitGroup
	renewer.Go(func() { t.keepRenewing(ctx, renewing) })
	t.stopRenewing = func() {
		stop()
		renewer.Wait()
	}
	return t, nil
}

// awaitFreeTurn returns when it last looked. It waits for a turn that is not renewed to lapse.
func awaitFreeTurn(ctx context.Context, home shelf) (lookedAt time.Time, err error) {
	began := time.Now()
	var first turnNote
	err = wait.Until(ctx, wait.Every(watchPause), func(int) (bool, error) {
		lookedAt = time.Now()
		note, err := home.readTurn(ctx)
		first = cmp.Or(first, note)
		switch {
		case err != nil || note.Run == "":
			return true, err
		case note.Run != first.Run || note.RenewedAt.After(first.RenewedAt):
			return false, errOtherRun
		default:
			return home.client.ServerTime().Sub(note.RenewedAt) > turnLife || lookedAt.Sub(began) > turnLife, nil
		}
	})
	return lookedAt, err
}

// keepRenewing stops between renewals. One that was cut short could land after the turn's end.
func (t *turn) keepRenewing(ctx, renewing context.Context) {
	for wait.Sleep(renewing, renewalPause) == nil {
		if t.check(renewing) == nil {
			_ = t.write(ctx) // the next renewal tries again
		}
	}
}

func (t *turn) write(ctx context.Context) error {
	began := time.Now()
	note := turnNote{Run: t.run, RenewedAt: t.home.client.ServerTime().UTC()}
	err := cloudant.WriteNote(ctx, t.home.client, t.home.database, t.home.turnName(), note)
	if err == nil {
		t.renewedAt.Store(&began)
	}
	return err
}

// check fails with errTurnTaken if the turn is no longer this run's.
func (t *turn) check(ctx context.Context) error {
	note, err := t.home.readTurn(ctx)
	if err == nil && note.Run != t.run {
		return errTurnTaken
	}
	return err
}

// isHeld reports whether no other run can have begun. If the note cannot be read, the time tells.
func (t *turn) isHeld(ctx context.Context) bool {
	err := t.check(ctx)
	return err == nil || !errors.Is(err, errTurnTaken) && time.Since(*t.renewedAt.Load()) < turnLife
}

// end frees the turn, even after the context has ended. If that fails, the turn lapses.
// The note stays, since a copy that missed its deletion would bring it back.
func (t *turn) end(ctx context.Context) {
	t.stopRenewing()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), turnLife)
	defer cancel()
	_ = cloudant.WriteNoteIf(ctx, t.home.client, t.home.database, t.home.turnName(), turnNote{}, t.check)
}
