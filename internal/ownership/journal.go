// Package ownership tells this configuration's objects from other people's,
// where Terraform's state cannot: after a killed create, and during a replacement.
package ownership

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// grace keeps an entry until Terraform has had time to take the new state.
const grace = 2 * time.Second

// Journal notes on local disk that an object is about to be created. A server
// cannot create a database and mark it in one step, so without the note a
// provider killed in between would take its own database for a stranger's.
// Losing the note is safe: the next apply then asks for an import.
type Journal struct {
	mu       sync.Mutex
	finished map[string]bool
}

// Entry is the note for one object.
type Entry struct {
	journal *Journal
	path    string
}

// Entry names an object by its URL, and by whatever else a resumed create must share.
func (j *Journal) Entry(subject ...string) Entry {
	cache, cacheErr := os.UserCacheDir()
	workingDirectory, err := os.Getwd()
	if cacheErr != nil || err != nil {
		return Entry{journal: j}
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q", workingDirectory, subject))
	return Entry{j, filepath.Join(cache, "terraform-provider-cloudant", fmt.Sprintf("creating-%x", key[:16]))}
}

// Interrupted reports whether an earlier run began this create and did not finish.
func (e Entry) Interrupted() bool {
	e.journal.mu.Lock()
	defer e.journal.mu.Unlock()
	_, err := os.Stat(e.path)
	return err == nil && !e.journal.finished[e.path]
}

// Begin writes the note. A read-only disk must not stop the create.
func (e Entry) Begin(ctx context.Context) {
	e.journal.mu.Lock()
	defer e.journal.mu.Unlock()
	delete(e.journal.finished, e.path)
	err := os.MkdirAll(filepath.Dir(e.path), 0o700)
	if err == nil {
		err = os.WriteFile(e.path, nil, 0o600)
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
	time.AfterFunc(grace, func() { j.remove(func(path string) bool { return path == e.path }) })
}

// Close removes the notes of finished creates. Call it when Terraform ends the provider.
func (j *Journal) Close() { j.remove(func(string) bool { return true }) }

func (j *Journal) remove(matches func(path string) bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for path := range j.finished {
		if matches(path) {
			_ = os.Remove(path) // it may never have been written
			delete(j.finished, path)
		}
	}
}
