package removal

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// site is a real server behind a proxy, and a remover of its databases.
type site struct {
	t       *testing.T
	server  *testenv.CouchDB
	cluster *testenv.Cluster
	proxy   *testenv.Proxy
	remover Remover
}

func onOneNode(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	return siteOn(t, testenv.Server(t))
}

func onThreeNodes(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	cluster := testenv.ThreeNodes(t)
	s := siteOn(t, cluster.CouchDB)
	s.cluster = cluster
	return s
}

func siteOn(t *testing.T, server *testenv.CouchDB) *site {
	t.Helper()
	proxy := testenv.ProxyFor(t, server.URL)
	client, err := cloudant.New(cloudant.Settings{URL: proxy.URL, Username: server.Username, Password: server.Password})
	check(t, err)
	return &site{
		t:       t,
		server:  server,
		proxy:   proxy,
		remover: Remover{Client: client, Account: ownership.NewAccount(client)},
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func failsWith(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Fatalf("got %v, want %q", err, phrase)
	}
}

func (s *site) status(request, body string) int {
	s.t.Helper()
	status, _, err := s.server.Send(s.t.Context(), s.server.Admin(), request, []byte(body))
	check(s.t, err)
	return status
}

// create makes a database, and returns it as a plan would have seen it.
func (s *site) create(name string) Target {
	s.t.Helper()
	check(s.t, s.server.Do(s.t.Context(), "PUT /"+name, nil, nil))
	return s.target(name)
}

func (s *site) target(name string) Target {
	s.t.Helper()
	seen, err := s.remover.Account.Sight(s.t.Context(), nil, []string{name})
	check(s.t, err)
	return Target{Name: name, Seen: seen}
}

func (s *site) fill(name string, documents int) {
	s.t.Helper()
	check(s.t, s.server.Fill(s.t.Context(), name, documents))
}

func (s *site) lag(node int, write func()) {
	s.t.Helper()
	check(s.t, s.cluster.Lag(s.t.Context(), s.cluster.Nodes[node], write))
}

func (s *site) isGone(name string) {
	s.t.Helper()
	if status := s.status("GET /"+name, ""); status != http.StatusNotFound {
		s.t.Fatalf("%s answers %d", name, status)
	}
}

// takesWrites allows for the moment that each copy needs to see that a fence is gone.
func (s *site) takesWrites(name string) {
	s.t.Helper()
	for range 100 {
		if s.status("POST /"+name, `{"_deleted":true}`) < http.StatusMultipleChoices {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	s.t.Fatalf("%s refuses writes", name)
}

// archiver writes to a real S3 server, through the proxy that it returns.
func (s *site) archiver() (archive.Archiver, *testenv.Proxy) {
	s.t.Helper()
	s3 := testenv.SharedS3(s.t)
	proxy := testenv.ProxyFor(s.t, s3.URL)
	root, err := objectstore.ParseLocation(fmt.Sprintf("s3://%s/%x", testenv.Bucket, rand.Uint64()))
	check(s.t, err)
	store, err := objectstore.Settings{
		Endpoint:        proxy.URL,
		Region:          "us-east-1",
		AccessKeyID:     s3.AccessKeyID,
		SecretAccessKey: s3.SecretAccessKey,
	}.Open(root)
	check(s.t, err)
	return archive.Archiver{Client: s.remover.Client, Store: store, Root: root, Progress: func(string) {}}, proxy
}

func (s *site) archives(archiver archive.Archiver) []archive.Archive {
	s.t.Helper()
	listing, err := archive.List(s.t.Context(), archiver.Store, archiver.Root, archive.Selection{})
	check(s.t, err)
	return listing.Archives()
}

// hasOneArchive wants the store to have a single archive, with so many documents.
func (s *site) hasOneArchive(archiver archive.Archiver, documents int64) archive.Archive {
	s.t.Helper()
	found := s.archives(archiver)
	if len(found) != 1 || found[0].Counts.Documents != documents {
		s.t.Fatalf("got %+v, want one archive of %d documents", found, documents)
	}
	return found[0]
}

// once runs an action when the first of some requests arrives, and then lets it through.
func once(pattern string, action func()) testenv.Layer {
	return testenv.On(pattern, testenv.Times(1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		action()
		next.ServeHTTP(w, r)
	}))
}

// fenceIsRead matches the request with which a deletion begins a check of its fence.
const fenceIsRead = `^GET /orders/_design/terraform-archive-fence$`

// atLastCheck runs an action after the copies were read, ahead of the check that comes before the DELETE.
func atLastCheck(action func()) testenv.Layer {
	var hasRead, hasRun atomic.Bool
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Query().Get("limit") == "5000" || r.URL.Query().Get("include_docs") == "true" {
			hasRead.Store(true)
		}
		testenv.On(fenceIsRead, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if hasRead.Load() && !hasRun.Swap(true) {
				action()
			}
			next.ServeHTTP(w, r)
		})(w, r, next)
	}
}
