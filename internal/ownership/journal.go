// Package ownership tells this configuration's objects from other people's, where Terraform's
// state cannot: in another account, after a killed run, and during a replacement.
package ownership

import (
	"context"
	"encoding/json"
	"os"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-cloudant/internal/cloudant"
)

// grace keeps an entry until Terraform has had time to take the new state.
const grace = 2 * time.Second

// Journal notes on local disk that a database is about to be created. A server
// cannot create a database and label it in one step, so without the note a
// provider killed in between would take its own database for a stranger's.
// Losing the note is safe: the next apply then asks for an import.
type Journal struct {
	mu       sync.Mutex
	finished map[string]bool
}

// Entry is the note for one create.
type Entry struct {
	journal *Journal
	path    string
}

// Entry names a create by its URL, and by whatever else a resumed create must share.
func (j *Journal) Entry(subject ...string) Entry {
	return Entry{journal: j, path: notePath("creating", subject)}
}

// Unfinished returns the attempt of an earlier run that did not finish this create, or nil.
func (e Entry) Unfinished() *Attempt {
	e.journal.mu.Lock()
	defer e.journal.mu.Unlock()
	if e.journal.finished[e.path] {
		return nil
	}
	var attempt Attempt
	text, err := os.ReadFile(e.path)
	if err != nil || json.Unmarshal(text, &attempt) != nil {
		return nil
	}
	return &attempt
}

// Create creates a database, and notes each attempt just before it goes out.
// If the server refuses outright, the note goes, since nothing was made.
func (e Entry) Create(ctx context.Context, client *cloudant.Client, name string, layout cloudant.Layout) error {
	err := client.CreateDatabaseAfter(ctx, name, layout, func(ctx context.Context) error {
		e.Record(ctx, Attempt{AskedAt: client.ServerTime()})
		return nil
	})
	if err != nil && !cloudant.IsPassing(err) {
		e.Finish()
	}
	return err
}

// Record writes the note. A read-only disk must not stop the create.
func (e Entry) Record(ctx context.Context, attempt Attempt) {
	e.journal.mu.Lock()
	defer e.journal.mu.Unlock()
	delete(e.journal.finished, e.path)
	text, err := json.Marshal(attempt)
	if err == nil {
		err = writeNote(e.path, text)
	}
	if err != nil {
		tflog.Warn(ctx, "If this run is killed, the next may ask for an import: "+err.Error())
	}
}

// Finish says that the object is in state, or was not created.
func (e Entry) Finish() {
	j := e.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.finished == nil {
		j.finished = map[string]bool{}
	}
	j.finished[e.path] = true
	time.AfterFunc(grace, func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.removeIfFinished(e.path)
	})
}

// Close removes the notes of finished creates. Call it when Terraform ends the provider.
func (j *Journal) Close() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for path := range j.finished {
		j.removeIfFinished(path)
	}
}

func (j *Journal) removeIfFinished(path string) {
	if j.finished[path] {
		_ = os.Remove(path) // it may never have been written
		delete(j.finished, path)
	}
}
