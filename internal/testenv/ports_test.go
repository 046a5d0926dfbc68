package testenv

import (
	"net"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

func TestAPortIsHeldWhileItsServerIsDown(t *testing.T) {
	port := freePort()
	runtime.GC()
	if hold(port) {
		t.Errorf("port %d can be given again", port)
	}
	if !isFree(port) {
		t.Errorf("no server can listen on port %d", port)
	}
}

func TestAPortWithAServerIsNotFree(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if isFree(listener.Addr().(*net.TCPAddr).Port) {
		t.Errorf("%s looks free", listener.Addr())
	}
}

func TestLookingAtAPortLeavesItToNoChild(t *testing.T) {
	port := freePort()
	var forks sync.WaitGroup
	var isDone atomic.Bool
	forks.Go(func() {
		defer isDone.Store(true)
		for range 100 {
			if err := exec.CommandContext(t.Context(), "true").Run(); err != nil {
				t.Error(err)
			}
		}
	})
	taken := 0
	for !isDone.Load() {
		if !isFree(port) {
			taken++
		}
	}
	forks.Wait()
	if taken > 0 {
		t.Errorf("the port was taken %d times", taken)
	}
}
