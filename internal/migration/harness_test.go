package migration_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"sync"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
	"terraform-provider-cloudant/internal/testenv/expect"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type object = map[string]any

var (
	check  = expect.NoError
	equal  = expect.Equal
	failed = expect.Failure
)

const (
	bySource = `return { id: source + ":" + doc._id };`
	byKey    = `return { id: doc.key };`
	// tombstone is a write that adds no document.
	tombstone = `{"_deleted":true}`
	// unsampledID is not among the documents that a preview reads, once a source is filled.
	unsampledID = "zz"
)

var (
	fromOld = []string{"old"}
	intoNew = []string{"new"}
)

// mover calls a migration named "move" as the provider does, and keeps its record between the steps.
type mover struct {
	*testenv.Account
	sources []string
	targets []string
	// place and transform are the bodies of the functions, or empty for none.
	place            string
	transform        string
	resolveConflicts bool
	// files, if set, is where attachments move to.
	files              *archivetest.Folder
	skip               []string
	allowChangedAccess bool
	record             *migration.Record
}

// newMover has two empty databases, old and new.
func newMover(t *testing.T, place string) *mover {
	t.Helper()
	t.Parallel()
	m := moverOn(t, testenv.Server(t), place)
	m.create("old", "new")
	return m
}

// newMoverWithData also has one document in the source.
func newMoverWithData(t *testing.T, place string) *mover {
	t.Helper()
	m := newMover(t, place)
	m.Do("PUT /old/a", `{"key":"x","secret":"hunter2"}`)
	return m
}

func moverOn(t *testing.T, server *testenv.CouchDB, place string) *mover {
	t.Helper()
	return &mover{Account: testenv.AccountOn(t, server), sources: fromOld, targets: intoNew, place: place}
}

// rival is the same migration in another state, behind a proxy of its own.
func (m *mover) rival() *mover {
	rival := *m
	rival.Account = testenv.AccountOn(m.T, m.Server)
	rival.record = nil
	return &rival
}

// limitRetries waits for the first client, since testenv.Main clears the environment.
var limitRetries = sync.OnceValue(func() error {
	return errors.Join(os.Setenv("CLOUDANT_MAX_RETRIES", "3"), os.Setenv("CLOUDANT_RETRY_INTERVAL", "1"))
})

func (m *mover) client() *cloudant.Client {
	m.T.Helper()
	check(m.T, limitRetries())
	client, err := cloudant.New(cloudant.Settings{URL: m.Proxy.URL, Username: m.Server.Username, Password: m.Server.Password})
	check(m.T, err)
	return client
}

// work is the migration as a new process has it.
func (m *mover) work() migration.Migration {
	m.T.Helper()
	work := migration.Migration{
		Client:             m.client(),
		Name:               "move",
		Sources:            m.sources,
		Targets:            m.targets,
		SkipLate:           m.skip,
		AllowChangedAccess: m.allowChangedAccess,
		Progress:           func(string) {},
	}
	if m.place != "" {
		work.Place = "function (doc, source) { " + m.place + " }"
	}
	if m.transform != "" {
		work.Transform = "function (doc, source, conflicts) { " + m.transform + " }"
	}
	if m.files != nil {
		work.AttachmentsURL = m.files.URL()
		work.AttachmentsField = "files"
		work.Storage = m.files.Settings()
	}
	work.ResolveConflicts = m.resolveConflicts
	return work
}

// step is the work of one apply.
type step func(work migration.Migration, ctx context.Context, earlier *migration.Record) (migration.Result, error)

var (
	copyStep    step = migration.Migration.Copy
	cutoverStep step = migration.Migration.Cutover
)

func lateStep(work migration.Migration, ctx context.Context, cutover *migration.Record) (migration.Result, error) {
	return work.CopyLateWrites(ctx, *cutover)
}

// retireStep is what comes ahead of the sources' deletion.
func retireStep(work migration.Migration, ctx context.Context, cutover *migration.Record) (migration.Result, error) {
	result, _, err := work.CheckRetirable(ctx, *cutover)
	return result, err
}

// try keeps the record of a step that succeeds.
func (m *mover) try(ctx context.Context, run step) (migration.Result, error) {
	result, err := run(m.work(), ctx, m.record)
	if err == nil {
		m.record = &result.Record
	}
	return result, err
}

func (m *mover) ok(run step) migration.Result {
	m.T.Helper()
	result, err := m.try(m.T.Context(), run)
	check(m.T, err)
	return result
}

func (m *mover) fails(run step) expect.Printed {
	m.T.Helper()
	_, err := m.try(m.T.Context(), run)
	return failed(m.T, err)
}

// copy copies, and checks that a plan would find nothing left to do.
func (m *mover) copy() migration.Result {
	m.T.Helper()
	result := m.ok(copyStep)
	equal(m.T, m.pending(), migration.Pending{})
	return result
}

// cutOver cuts over, and checks that a plan would find nothing left to do.
func (m *mover) cutOver() migration.Result {
	m.T.Helper()
	result := m.ok(cutoverStep)
	equal(m.T, m.lapses(), migration.Lapses{})
	return result
}

func (m *mover) pending() migration.Pending {
	m.T.Helper()
	pending, err := m.work().FindPending(m.T.Context(), m.record)
	check(m.T, err)
	return pending
}

func (m *mover) lapses() migration.Lapses {
	m.T.Helper()
	lapses, _, err := m.work().Watch(m.T.Context(), *m.record)
	check(m.T, err)
	return lapses
}

func (m *mover) preview() (migration.Preview, error) {
	m.T.Helper()
	partitioned := map[string]bool{}
	for _, target := range m.targets {
		partitioned[target] = m.Do("GET /" + target)["props"].(object)["partitioned"] == true
	}
	return m.work().Preview(m.T.Context(), partitioned)
}

func (m *mover) previewPasses() migration.Preview {
	m.T.Helper()
	preview, err := m.preview()
	check(m.T, err)
	return preview
}

func (m *mover) previewFails() expect.Printed {
	m.T.Helper()
	_, err := m.preview()
	return failed(m.T, err)
}

// isMigrated checks the targets, and the counts that the migration reports.
func (m *mover) isMigrated(result migration.Result, place testenv.PlaceModel) {
	m.T.Helper()
	expected, copied, skipped := m.ExpectedOf(m.sources, place)
	if copied == 0 {
		m.T.Fatal("the sources have nothing to move")
	}
	m.HoldExactly(m.targets, expected)
	equal(m.T, result.Copied, copied)
	var reported int64
	for _, count := range result.SkippedBySource {
		reported += count
	}
	equal(m.T, reported, skipped)
}

// isReshaped is isMigrated for documents that are rewritten. It also checks the store.
func (m *mover) isReshaped(result migration.Result, model testenv.ShapeModel) {
	m.T.Helper()
	files := map[string][]byte{}
	if m.files != nil {
		model = testenv.WithFilesMoved(m.files.URL(), files, model)
	}
	expected := m.ExpectedShapes(m.sources, model)
	m.HoldShapes(m.targets, expected)
	equal(m.T, result.Written, len(expected))
	if m.files != nil {
		m.files.Holds(files)
	}
}

func underItsOwnID(_ string, winner testenv.HeldLeaf) (string, string) { return "new", winner.ID }

func (m *mover) create(databases ...string) {
	m.T.Helper()
	for _, name := range databases {
		m.Do("PUT /" + name)
	}
}

func (m *mover) takesWrites(database string) bool {
	m.T.Helper()
	return m.Status("POST /"+database, tombstone) != http.StatusForbidden
}

// writeOnceAllowed repeats a write, since a shard goes on using a removed fence or validator for a moment.
func (m *mover) writeOnceAllowed(request, body string) {
	m.T.Helper()
	m.Eventually(request+" is allowed", func() bool { return m.Status(request, body) == http.StatusCreated })
}

// takeFenceOff does what a script does that writes a source's access list.
func (m *mover) takeFenceOff(source string) {
	m.T.Helper()
	m.Do("PUT /"+source+"/_security", `{"members":{"roles":["_admin"]}}`)
	m.Eventually("the fence is off", func() bool { return m.takesWrites(source) })
}

func (m *mover) madeAtMost(most int) {
	m.T.Helper()
	if requests := m.Proxy.Requests(); len(requests) > most {
		m.T.Fatalf("%d requests, and at most %d are allowed; the first are %s",
			len(requests), most, requests[:min(most+1, 30)])
	}
}
