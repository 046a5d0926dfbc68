package testenv

import (
	"context"
	"errors"
	"log"
	"os"
	"sync"
	"testing"
)

// pool lends each test a whole server, since the rules count a whole account.
var pool struct {
	mu      sync.Mutex
	started []*CouchDB
	idle    chan *CouchDB
	s3      *S3
	cli     *CLI
	folder  string
}

// Main is TestMain for a package that uses servers.
func Main(m *testing.M) {
	var err error
	if pool.folder, err = os.MkdirTemp("", "cloudant-test-"); err == nil {
		err = Isolate(pool.folder)
	}
	pool.idle = make(chan *CouchDB, 256)
	for _, address := range ownServers() {
		server, attachErr := attach(context.Background(), address)
		err = errors.Join(err, attachErr)
		pool.idle <- server
	}
	if err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	for _, server := range pool.started {
		server.Stop()
	}
	if pool.s3 != nil {
		pool.s3.Stop()
	}
	_ = os.RemoveAll(pool.folder)
	os.Exit(code)
}

// Server lends a test an empty CouchDB. Without one the test fails.
func Server(t *testing.T) *CouchDB {
	t.Helper()
	var server *CouchDB
	select {
	case server = <-pool.idle:
	default:
		server = another(t)
	}
	t.Cleanup(func() {
		if err := server.Wipe(context.Background()); err != nil {
			t.Error(err)
		}
		pool.idle <- server
	})
	return server
}

// TwoServers lends a test two.
func TwoServers(t *testing.T) (first, second *CouchDB) {
	t.Helper()
	if len(ownServers()) == 1 {
		t.Fatalf("this test needs two servers; put a second in %s, after a comma", serverVariable)
	}
	return Server(t), Server(t)
}

func another(t *testing.T) *CouchDB {
	t.Helper()
	if len(ownServers()) > 0 {
		return <-pool.idle
	}
	server, err := StartCouchDB(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	pool.mu.Lock()
	defer pool.mu.Unlock()
	pool.started = append(pool.started, server)
	return server
}

var (
	sharedS3 = sync.OnceValue(func() (err error) {
		s3, err := StartS3(context.Background())
		if err == nil {
			pool.s3 = s3
		}
		return err
	})
	sharedCLI = sync.OnceValue(func() (err error) {
		pool.cli, err = NewCLI(context.Background(), pool.folder)
		return err
	})
)

// SharedS3 returns the S3 server that a package's tests share.
func SharedS3(t *testing.T) *S3 {
	t.Helper()
	if err := sharedS3(); err != nil {
		t.Fatal(err)
	}
	return pool.s3
}

// SharedCLI returns the CLI that a package's tests share.
func SharedCLI(t *testing.T) *CLI {
	t.Helper()
	if err := sharedCLI(); err != nil {
		t.Fatal(err)
	}
	return pool.cli
}

// ProxyFor starts a proxy that lasts as long as a test.
func ProxyFor(t *testing.T, target string) *Proxy {
	t.Helper()
	proxy := NewProxy(target)
	t.Cleanup(func() {
		proxy.CloseClientConnections()
		proxy.Close()
	})
	return proxy
}
