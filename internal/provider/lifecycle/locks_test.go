package lifecycle

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/provider/modeltest"
)

// These tests run in synctest's bubbles, where a wait that cannot end fails at once.

func mustAcquire(t *testing.T, l *locks, key LockKey) (release func()) {
	t.Helper()
	release, err := l.acquire(t.Context(), key)
	if err != nil {
		t.Fatal(err)
	}
	return release
}

// startWaiting asks for a lock, and keeps it if it gets it. The channel gives the outcome.
func startWaiting(ctx context.Context, l *locks, key LockKey) <-chan error {
	outcome := make(chan error, 1)
	go func() {
		_, err := l.acquire(ctx, key)
		outcome <- err
	}()
	return outcome
}

func isWaiting(outcome <-chan error) bool {
	synctest.Wait()
	return len(outcome) == 0
}

func TestNoNameReachesAnotherObjectsLock(t *testing.T) {
	names := []string{"", "a", "b", "ab", "a/b", "b/b", "a b", "a\x00b", "_security", "a/_security"}
	var keys []LockKey
	for _, name := range names {
		keys = append(keys, DatabaseLock(name), SeriesLock(name), SecurityLock(name))
		for _, id := range names {
			keys = append(keys, DocumentLock(name, id))
		}
	}
	synctest.Test(t, func(t *testing.T) {
		var l locks
		for _, key := range keys {
			if isWaiting(startWaiting(t.Context(), &l, key)) {
				t.Errorf("%+v waits for another object", key)
			}
		}
	})
}

func TestAReleaseLetsOneWaiterInHoweverOftenItIsCalled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l locks
		release := mustAcquire(t, &l, DocumentLock("orders", "a"))
		second := startWaiting(t.Context(), &l, DocumentLock("orders", "a"))
		if !isWaiting(second) {
			t.Fatal("two hold the lock")
		}
		release()
		if err := <-second; err != nil {
			t.Fatal(err)
		}
		release()
		if !isWaiting(startWaiting(t.Context(), &l, DocumentLock("orders", "a"))) {
			t.Error("releasing again gave away the second holder's lock")
		}
	})
}

func TestEveryWaitEndsWithItsContext(t *testing.T) {
	for name, key := range map[string]LockKey{
		"database": DatabaseLock("orders"),
		"series":   SeriesLock("orders_{yyyy}"),
		"security": SecurityLock("orders"),
		"document": DocumentLock("orders", "a"),
	} {
		synctest.Test(t, func(t *testing.T) {
			var l locks
			release := mustAcquire(t, &l, key)
			ctx, cancel := context.WithCancel(t.Context())
			cancelled := startWaiting(ctx, &l, key)
			synctest.Wait()
			patient := startWaiting(t.Context(), &l, key)

			cancel()
			if err := <-cancelled; !errors.Is(err, context.Canceled) {
				t.Errorf("%s: got %v", name, err)
			}
			if !isWaiting(patient) {
				t.Errorf("%s: giving up freed the lock", name)
			}
			release()
			if err := <-patient; err != nil {
				t.Errorf("%s: the next in line got %v", name, err)
			}
		})
	}
}

func TestTheGateReportsAWaitThatWasStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := NewGate(nil, nil, Settings{})
		var diags diag.Diagnostics
		c := call{object: Object{Lock: DatabaseLock("orders")}, diags: &diags}
		if _, ok := gate.lock(t.Context(), c, "Cannot create database"); !ok {
			t.Fatal(diags)
		}

		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			synctest.Wait()
			cancel()
		}()
		if _, ok := gate.lock(ctx, c, "Cannot create database"); ok {
			t.Error("it says to go on")
		}
		modeltest.Expect(t, "waiting for another resource", diags...)
	})
}

func TestACallThatHasAnErrorTakesNoLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := NewGate(nil, nil, Settings{})
		c := call{
			object: Object{Lock: DatabaseLock("orders")},
			diags:  &diag.Diagnostics{diag.NewErrorDiagnostic("Earlier", "")},
		}
		if _, ok := gate.lock(t.Context(), c, "Cannot create database"); ok {
			t.Error("it says to go on")
		}
		if isWaiting(startWaiting(t.Context(), &gate.locks, c.object.Lock)) {
			t.Error("the lock is taken")
		}
	})
}
