package migration

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
)

const (
	fetchDocuments = 500
	// maxDocumentBytes is an archive's limit too, so a source that was copied can be retired.
	maxDocumentBytes = archive.MaxLineBytes
)

// inParts reads items in parts that are small enough for one reply each.
func inParts[T any](items []T, read func(part []T, maxBytes int64) error) error {
	return inPartsOf(items, fetchDocuments, read)
}

func inPartsOf[T any](items []T, size int, read func(part []T, maxBytes int64) error) error {
	for part := range slices.Chunk(items, size) {
		maxBytes := int64(batchBytes)
		if len(part) == 1 {
			maxBytes = maxDocumentBytes
		}
		err := read(part, maxBytes)
		if errors.Is(err, cloudant.ErrReplyTooLarge) && len(part) > 1 {
			err = inPartsOf(part, (len(part)+3)/4, read)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fetch reads one source's documents afresh from every copy, and shows visit a part of them at a time.
func (r *run) fetch(ctx context.Context, wanted []sighting, visit func([]document) error) error {
	return inParts(wanted, func(part []sighting, maxBytes int64) error {
		documents, err := r.fetchPart(ctx, part, maxBytes)
		if errors.Is(err, cloudant.ErrReplyTooLarge) && len(part) == 1 {
			return part[0].from.fault(fmt.Errorf("with its attachments it takes more than %d bytes, "+
				"which is the limit; move the attachments to object storage", maxDocumentBytes))
		}
		if err != nil {
			return err
		}
		return visit(documents)
	})
}

func (r *run) fetchPart(ctx context.Context, wanted []sighting, maxBytes int64) ([]document, error) {
	key := wanted[0].from.Database
	seen := map[string][]string{}
	var ids []string
	for _, sighted := range wanted {
		if _, isRepeat := seen[sighted.from.ID]; !isRepeat {
			ids = append(ids, sighted.from.ID)
		}
		seen[sighted.from.ID] = append(seen[sighted.from.ID], sighted.revs...)
	}
	bodies, err := r.Client.Revisions(ctx, r.sources[key].info, ids, maxBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot read from %q: %w", key.name(), err)
	}
	documents, err := documentsOf(key, bodies)
	if err != nil {
		return nil, err
	}
	for _, fetched := range documents {
		if slices.ContainsFunc(seen[fetched.from.ID], fetched.predates) {
			return nil, fetched.from.fault(errors.New("the copy that has its newest revision did not answer; " +
				"apply again once that node is back"))
		}
	}
	return documents, nil
}

// fetchPlaced is fetch for documents with their places.
func (r *run) fetchPlaced(ctx context.Context, wanted []sighting, visit func([]document) error) error {
	return r.fetch(ctx, wanted, func(documents []document) error {
		if err := r.placer.placeAll(documents); err != nil {
			return err
		}
		return visit(documents)
	})
}

// stored is what the targets have at some addresses.
type stored map[address][]cloudant.Leaf

// live returns the revisions at an address that are not deleted.
func (s stored) live(at address) []string {
	var revs []string
	for _, tip := range s[at] {
		if !tip.Deleted {
			revs = append(revs, tip.Rev)
		}
	}
	return revs
}

func (s stored) has(at address, rev string) bool {
	return slices.ContainsFunc(s[at], func(tip cloudant.Leaf) bool { return tip.Rev == rev })
}

// readTargets reads some addresses from every copy. It leaves out those that are not in a target.
func (r *run) readTargets(ctx context.Context, addresses []address) (stored, error) {
	found := stored{}
	for key, ids := range idsByDatabase(addresses) {
		into, isTarget := r.targets[key]
		if !isTarget {
			continue
		}
		err := inParts(ids, func(part []string, maxBytes int64) error {
			leaves, err := r.Client.Leaves(ctx, into.info, part, maxBytes)
			for id, tips := range leaves {
				found[address{Database: key, ID: id}] = tips
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// idsByDatabase groups addresses, each only once.
func idsByDatabase(addresses []address) map[databaseKey][]string {
	grouped := map[databaseKey][]string{}
	for _, at := range addresses {
		grouped[at.Database] = append(grouped[at.Database], at.ID)
	}
	for key, ids := range grouped {
		slices.Sort(ids)
		grouped[key] = slices.Compact(ids)
	}
	return grouped
}
