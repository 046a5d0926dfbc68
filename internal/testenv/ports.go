package testenv

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"syscall"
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
	socket, err := new(net.ListenConfig).ListenPacket(context.Background(), "udp", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return false
	}
	heldSockets.Store(port, socket)
	return true
}

// isFree binds, and does not listen. A child that is started meanwhile has the socket
// for a moment, and one that listens would keep a server from the port.
func isFree(port int) bool {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(socket)
	syscall.CloseOnExec(socket)
	return errors.Join(
		syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1),
		syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}),
	) == nil
}
