package removal

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
	"terraform-provider-cloudant/internal/testenv/expect"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type (
	object  = testenv.Object
	printed = expect.Printed
)

var (
	check  = expect.NoError
	equal  = expect.Equal
	failed = expect.Failure
)

// site is an account and a folder for its archives, each behind a proxy, and a remover of its databases.
type site struct {
	*testenv.Account
	*archivetest.Folder
	// Application is nil on one node.
	*archivetest.Writer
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
	s.Writer = archivetest.NewWriter(cluster, s.Account, s.Folder)
	return s
}

func siteOn(t *testing.T, server *testenv.CouchDB) *site {
	t.Helper()
	s := &site{Account: testenv.AccountOn(t, server), Folder: archivetest.NewFolder(t)}
	s.startRun(cloudant.Settings{})
	return s
}

// startRun gives the remover a client that has read nothing yet, as a new plan or apply has.
func (s *site) startRun(settings cloudant.Settings) {
	s.T.Helper()
	s.remover.Client = archivetest.NewClient(s.Account, settings)
	s.remover.Account = ownership.NewAccount(s.remover.Client)
}

// expire archives a database into the site's folder and deletes it, in a run of its own.
func (s *site) expire(target Target) (Outcome, error) {
	s.T.Helper()
	s.startRun(cloudant.Settings{})
	return s.remover.ArchiveAndDelete(s.T.Context(), target, s.ArchiverAt(s.URL(), s.remover.Client), archive.Expiry)
}

func (s *site) mustExpire(target Target) Outcome {
	s.T.Helper()
	outcome, err := s.expire(target)
	check(s.T, err)
	s.isGone(target.Name)
	return outcome
}

// failsToExpire returns the error's text.
func (s *site) failsToExpire(target Target) printed {
	s.T.Helper()
	_, err := s.expire(target)
	return failed(s.T, err)
}

// deleteIfEmpty does so in a run of its own.
func (s *site) deleteIfEmpty(target Target) (Outcome, error) {
	s.T.Helper()
	s.startRun(cloudant.Settings{})
	return s.remover.DeleteIfEmpty(s.T.Context(), target)
}

// create makes a database, and returns it as a plan would have seen it. The name may have a query.
func (s *site) create(name string) Target {
	s.T.Helper()
	s.Do("PUT /" + name)
	name, _, _ = strings.Cut(name, "?")
	return s.target(name)
}

// orders is create for a database that holds the document p:kept.
func (s *site) orders() Target {
	s.T.Helper()
	s.WithData("orders")
	return s.target("orders")
}

func (s *site) target(name string) Target {
	s.T.Helper()
	seen, err := s.remover.Account.Sight(s.T.Context(), nil, []string{name})
	check(s.T, err)
	return Target{Name: name, Seen: seen}
}

func (s *site) fill(name string, documents int) {
	s.T.Helper()
	check(s.T, s.Server.Fill(s.T.Context(), name, documents))
}

// isGone allows for the node that is the last to hear of a deletion.
func (s *site) isGone(name string) {
	s.T.Helper()
	s.Eventually(name+" is gone", func() bool { return s.Status("GET /"+name) == http.StatusNotFound })
}

// takesWrites allows for the moment that each copy needs to see that a fence is gone.
func (s *site) takesWrites(name string) {
	s.T.Helper()
	s.Eventually(name+" takes writes", func() bool {
		return s.Status("POST /"+name, `{"_deleted":true}`) < http.StatusMultipleChoices
	})
}

// archiver writes to a new folder, through the proxy that it returns.
func (s *site) archiver() (archive.Archiver, *testenv.Proxy) {
	s.T.Helper()
	folder := archivetest.NewFolder(s.T)
	return folder.ArchiverAt(folder.URL(), s.remover.Client), folder.StoreProxy
}

func (s *site) archives(archiver archive.Archiver) []archive.Archive {
	s.T.Helper()
	listing, err := archive.List(s.T.Context(), archiver.Store, archiver.Root, archive.Selection{})
	check(s.T, err)
	return listing.Archives()
}

// hasOneArchive wants the store to have a single archive, with so many documents.
func (s *site) hasOneArchive(archiver archive.Archiver, documents int64) archive.Archive {
	s.T.Helper()
	found := s.archives(archiver)
	if len(found) != 1 || found[0].Counts.Documents != documents {
		s.T.Fatalf("got %+v, want one archive of %d documents", found, documents)
	}
	return found[0]
}

// once runs an action when the first of some requests arrives, and then lets it through.
func once(pattern string, action func()) testenv.Layer {
	return testenv.On(pattern, testenv.Times(1, testenv.First(action)))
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
