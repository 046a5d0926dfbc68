package drift

import (
	"context"
	"maps"
	"slices"
	"sync"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/rollout"
)

// namesPerRead keeps the URL that lists them short.
const namesPerRead = 50

// listing is a database's design documents by name, none of them older than its census.
type listing map[string]cloudant.Document

// Glance returns a design document from the one listing that its database's resources share, if it is there.
// That is enough to see that it is as expected. Read it by id before reporting anything else.
func (w *Watcher) Glance(ctx context.Context, database, name string) (stored rollout.Stored, found bool) {
	documents, err := w.listOnce(ctx, database)
	stored = rollout.StoredIn(documents, name)
	return stored, err == nil && stored.Live.Exists() && !stored.Live.HasAttachments()
}

// HasListed reports whether CountDesigns would cost no request.
func (w *Watcher) HasListed(database string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.listings[database] != nil
}

// CountDesigns returns how many design documents the shared listing has, or none if it failed.
func (w *Watcher) CountDesigns(ctx context.Context, database string) int64 {
	documents, _ := w.listOnce(ctx, database)
	return int64(len(documents))
}

func (w *Watcher) listOnce(ctx context.Context, database string) (listing, error) {
	w.mu.Lock()
	list := w.listings[database]
	if list == nil {
		list = sync.OnceValues(func() (listing, error) { return w.list(ctx, database) })
		w.listings[database] = list
	}
	w.mu.Unlock()
	return list()
}

func (w *Watcher) list(ctx context.Context, database string) (listing, error) {
	counted, err := w.census(ctx, database)
	if err != nil {
		return nil, err
	}
	listed, err := w.client.ListDesigns(ctx, database)
	if err != nil || counted.isReachedBy(listed.UpdateSeq) {
		return listed.Documents, err
	}

	// The copies that answered may lack a change, or a staged copy, that the others have.
	var names []string
	for _, name := range slices.Sorted(maps.Keys(listed.Documents)) {
		names = append(names, name, designdoc.StagedName(name))
	}
	documents := listing{}
	for batch := range slices.Chunk(names, namesPerRead) {
		found, err := w.client.DesignDocuments(ctx, database, batch...)
		if err != nil {
			return nil, err
		}
		maps.Copy(documents, found)
	}
	return documents, nil
}
