package migration_test

import (
	"context"
	"net/http"
	"sync"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

// once runs an action when the first of some requests arrives, and then lets it through.
func once(pattern string, action func()) testenv.Layer {
	layer := testenv.Times(1, testenv.First(action))
	return testenv.On(pattern, layer)
}

// heldAt holds the first of some requests until release is called. reached is closed once it has come.
func heldAt(pattern string) (layer testenv.Layer, reached <-chan struct{}, release func()) {
	arrived := make(chan struct{})
	released := make(chan struct{})
	layer = once(pattern, func() {
		close(arrived)
		<-released
	})
	return layer, arrived, sync.OnceFunc(func() { close(released) })
}

// process stands for a provider that can be killed. After that its context has ended,
// and none of its requests reaches the server, so it can clean nothing up.
type process struct {
	ctx    context.Context
	cancel context.CancelFunc
}

func newProcess(t *testing.T) process {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	return process{ctx: ctx, cancel: cancel}
}

func (p process) isKilled() bool { return p.ctx.Err() != nil }

// kill is a layer that kills the process whose request it gets.
func (p process) kill(w http.ResponseWriter, r *http.Request, next http.Handler) {
	p.cancel()
	testenv.Reset(w, r, next)
}

// silence must be the first layer. It answers with an error that is not retried, to spare the test those waits.
func (p process) silence(w http.ResponseWriter, r *http.Request, next http.Handler) {
	if p.isKilled() {
		testenv.Reply(http.StatusBadRequest, `{"error":"bad_request","reason":"The sender is dead."}`)(w, r, next)
	} else {
		next.ServeHTTP(w, r)
	}
}

// killAt runs a step, and kills it at one of the requests that match a pattern.
func (m *mover) killAt(run step, pattern string, number int) {
	m.T.Helper()
	doomed := newProcess(m.T)
	m.Proxy.Use(doomed.silence, testenv.On(pattern, testenv.AtRequest(number, doomed.kill)))
	_, err := m.try(doomed.ctx, run)
	failed(m.T, err)
	equal(m.T, doomed.isKilled(), true)
	m.Proxy.Use()
}
