package testenv

import (
	"runtime"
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
