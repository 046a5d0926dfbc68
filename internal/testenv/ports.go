package testenv

import (
	"context"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
)

// heldSockets keeps the collector from closing the sockets of hold.
var heldSockets sync.Map

// freePort finds a port that is also free 10000 higher, as SeaweedFS needs.
// It stays below the range from which the system hands out ports.
func freePort() int {
	for {
		port := 12000 + rand.IntN(10000)
		if hold(port) && isFree(port) && isFree(port+10000) {
			return port
		}
	}
}

// hold takes the UDP port of a number until this program ends. The TCP port looks free until its
// server starts, and while that is down, so the tests of another package would take it too.
func hold(port int) bool {
	socket, err := new(net.ListenConfig).ListenPacket(context.Background(), "udp", onLoopback(port))
	if err != nil {
		return false
	}
	heldSockets.Store(port, socket)
	return true
}

func isFree(port int) bool {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", onLoopback(port))
	return err == nil && listener.Close() == nil
}

func onLoopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }
