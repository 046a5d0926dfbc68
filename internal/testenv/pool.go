package testenv

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

// maxIdle is more servers than tests ever run at once.
const maxIdle = 256

// pool lends each test a whole server, since the rules count a whole account.
var pool = struct {
	folder       string
	idleServers  chan *CouchDB
	idleClusters chan *Cluster

	mu sync.Mutex
	// stops end all that the pool has started.
	stops []func()
}{
	idleServers:  make(chan *CouchDB, maxIdle),
	idleClusters: make(chan *Cluster, maxIdle),
}

// Main is TestMain for a package that uses servers.
func Main(m *testing.M) {
	if err := openPool(); err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	for _, stop := range pool.stops {
		stop()
	}
	_ = os.RemoveAll(pool.folder)
	os.Exit(code)
}

func openPool() (err error) {
	pool.folder, err = os.MkdirTemp("", "cloudant-test-")
	if err != nil {
		return err
	}
	if err := Isolate(pool.folder); err != nil {
		return err
	}
	// The CLI spends nearly half of a short command on keys for its local socket to the provider.
	if err := os.Setenv("TF_DISABLE_PLUGIN_TLS", "1"); err != nil {
		return err
	}
	for _, address := range ownServers() {
		server, err := attach(context.Background(), address)
		if err != nil {
			return err
		}
		pool.idleServers <- server
	}
	return nil
}

func stopAtEnd(stop func()) {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	pool.stops = append(pool.stops, stop)
}

// Server lends a test an empty CouchDB. Without one the test fails.
func Server(t *testing.T) *CouchDB {
	t.Helper()
	var server *CouchDB
	select {
	case server = <-pool.idleServers:
	default:
		server = anotherServer(t)
	}
	t.Cleanup(func() {
		if err := server.Wipe(context.Background()); err != nil {
			t.Error(err)
		}
		pool.idleServers <- server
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

func anotherServer(t *testing.T) *CouchDB {
	t.Helper()
	if len(ownServers()) > 0 {
		return <-pool.idleServers
	}
	server, err := StartCouchDB(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	stopAtEnd(server.Stop)
	return server
}

// ThreeNodes lends a test an empty cluster, with every node up and caught up.
func ThreeNodes(t *testing.T) *Cluster {
	t.Helper()
	var cluster *Cluster
	select {
	case cluster = <-pool.idleClusters:
	default:
		cluster = anotherCluster(t)
	}
	t.Cleanup(func() {
		ctx := context.Background()
		if err := errors.Join(cluster.CatchUp(ctx), cluster.Wipe(ctx)); err != nil {
			t.Error(err)
			return
		}
		pool.idleClusters <- cluster
	})
	return cluster
}

func anotherCluster(t *testing.T) *Cluster {
	t.Helper()
	cluster, err := StartCluster(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	stopAtEnd(cluster.Stop)
	return cluster
}

var (
	sharedS3 = sync.OnceValues(func() (*S3, error) {
		s3, err := StartS3(context.Background())
		if err == nil {
			stopAtEnd(s3.Stop)
		}
		return s3, err
	})
	sharedCLI = sync.OnceValues(func() (*CLI, error) {
		return NewCLI(context.Background(), pool.folder)
	})
	sharedRaceCLI = sync.OnceValues(func() (*CLI, error) {
		return newCLI(context.Background(), Root(), filepath.Join(pool.folder, "race"), Version, "-race")
	})
)

// SharedS3 returns the S3 server that a package's tests share.
func SharedS3(t *testing.T) *S3 {
	t.Helper()
	s3, err := sharedS3()
	if err != nil {
		t.Fatal(err)
	}
	return s3
}

// SharedCLI returns the CLI that a package's tests share.
func SharedCLI(t *testing.T) *CLI {
	t.Helper()
	shared := sharedCLI
	if isWatchedForRaces(t) {
		shared = sharedRaceCLI
	}
	cli, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	return cli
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
