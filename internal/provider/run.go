package provider

import (
	"context"
	"fmt"
	"sync"
	"time"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/policy"
)

// run is what the resources of one provider block share for one plan or one apply.
type run struct {
	// client is nil during validation, and in a plan that does not know the server yet.
	client  *cloudant.Client
	journal *ownership.Journal
	storage objectstore.Settings
	// pinnedNow is the provider's now, or zero.
	pinnedNow time.Time
	expire    bool

	maxDatabases                      int64
	limitUnknown                      bool
	allowExemptions, warningsAsErrors bool

	locks              sharedMap[*sync.Mutex]
	plannedPartitioned sharedMap[bool]
	deleted            sharedMap[bool]
	// secretDocuments holds what Read found, for a plan to compare write-only values with.
	secretDocuments sharedMap[cloudant.Document]
	reported        sharedMap[int]

	// These two are loaded on first use, under a lock of their own name.
	ledger             *policy.Ledger
	replicationTargets map[string]string
}

func newRun(journal *ownership.Journal) *run {
	return &run{journal: journal, maxDatabases: policy.Defaults.MaxDatabases, allowExemptions: true}
}

func (r *run) now() time.Time {
	if r.pinnedNow.IsZero() {
		return time.Now()
	}
	return r.pinnedNow
}

// lock makes resources that address the same object take turns.
func (r *run) lock(subject ...string) (unlock func()) {
	mutex := r.locks.update(fmt.Sprintf("%q", subject), func(held *sync.Mutex) *sync.Mutex {
		if held == nil {
			return &sync.Mutex{}
		}
		return held
	})
	mutex.Lock()
	return mutex.Unlock
}

// plannedDatabase is a database as the things inside it will find it at apply.
type plannedDatabase struct {
	// known says whether partitioned is.
	known, partitioned bool
	// inUse is set if the database predates this run and outlasts it, so that it is worth a look.
	inUse bool
}

func (r *run) planned(ctx context.Context, database string) (plannedDatabase, error) {
	if partitioned, ok := r.plannedPartitioned.get(database); ok {
		return plannedDatabase{known: true, partitioned: partitioned}, nil
	}
	if r.client == nil || database == "" {
		return plannedDatabase{}, nil
	}
	partitioned, err := r.client.IsPartitioned(ctx, database)
	return plannedDatabase{known: err == nil, partitioned: partitioned, inUse: err == nil && !r.client.IsNewDatabase(database)}, cloudant.IgnoreNotFound(err)
}

func (r *run) openStore(url string) (objectstore.Store, objectstore.Location, error) {
	at, err := objectstore.ParseLocation(url)
	if err != nil {
		return nil, at, err
	}
	store, err := r.storage.Open(at)
	return store, at, err
}

func (r *run) archiver(url string, progress func(string)) (archive.Archiver, error) {
	store, root, err := r.openStore(url)
	return archive.Archiver{Client: r.client, Store: store, Root: root, Progress: progress}, err
}

// sharedMap is safe for the resources that Terraform works on at once.
type sharedMap[T any] struct {
	mu     sync.Mutex
	values map[string]T
}

func (m *sharedMap[T]) get(key string) (T, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, ok := m.values[key]
	return value, ok
}

func (m *sharedMap[T]) set(key string, value T) { m.update(key, func(T) T { return value }) }

func (m *sharedMap[T]) update(key string, change func(T) T) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values == nil {
		m.values = map[string]T{}
	}
	m.values[key] = change(m.values[key])
	return m.values[key]
}
