package migration

import (
	"context"
	"errors"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/transfer"
)

// checking returns what takes the documents that were read for one source's doubts, and passes them on to send.
func checking(wanted []doubt, send emit) transfer.Use {
	knownRevs := map[string][]string{}
	for _, doubted := range wanted {
		knownRevs[doubted.from.ID] = append(knownRevs[doubted.from.ID], doubted.revs...)
	}
	return func(_ context.Context, read []transfer.Document) error {
		documents := make([]document, len(read))
		for i, fetched := range read {
			from := address{Database: wanted[0].from.Database, ID: fetched.ID}
			documents[i] = document{from: from, leaves: fetched.Leaves}
			if slices.ContainsFunc(knownRevs[fetched.ID], documents[i].predates) {
				return from.fault(errors.New("the copy that has its newest revision did not answer; " +
					"apply again once that node is back"))
			}
		}
		return send(batchOf(documents))
	}
}

// placing returns what applies the recipe to one source's documents, and passes them on to send.
func (r *run) placing(ctx context.Context, send emit) emit {
	return func(next batch) error { return r.placer.apply(ctx, next.documents, send) }
}

// fetch reads one source's documents afresh from every copy, and emits them.
func (r *run) fetch(_ context.Context, reader *transfer.Reader, wanted []doubt, send emit) error {
	ids := make([]string, len(wanted))
	for i, doubted := range wanted {
		ids[i] = doubted.from.ID
	}
	return reader.Fetch(r.sources[wanted[0].from.Database].data, ids, checking(wanted, send))
}

// fetchPlaced is fetch for documents with their places.
func (r *run) fetchPlaced(ctx context.Context, reader *transfer.Reader, wanted []doubt, send emit) error {
	return r.fetch(ctx, reader, wanted, r.placing(ctx, send))
}

// stored is what the targets have at some addresses. One that has nothing is there with no leaves.
type stored map[address][]cloudant.Leaf

// live returns the leaves at an address that are not deleted.
func (s stored) live(at address) []cloudant.Leaf {
	return slices.DeleteFunc(slices.Clone(s[at]), func(tip cloudant.Leaf) bool { return tip.Deleted })
}

func (s stored) liveRevs(at address) []string {
	var revs []string
	for _, tip := range s.live(at) {
		revs = append(revs, tip.Rev)
	}
	return revs
}

// isEmpty reports whether an address is in a target, which has never had a document there.
func (s stored) isEmpty(at address) bool {
	tips, wasRead := s[at]
	return wasRead && len(tips) == 0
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
		leaves, err := into.data.Leaves(ctx, ids)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			found[address{Database: key, ID: id}] = leaves[id]
		}
	}
	return found, nil
}

// findTaken returns those of the documents' places at which a target has something already.
func (r *run) findTaken(ctx context.Context, documents []document) (map[address]bool, error) {
	var places []address
	for _, next := range documents {
		places = append(places, next.places()...)
	}
	places = slices.DeleteFunc(places, func(at address) bool { return !r.targets[at.Database].wasUsed })
	taken := map[address]bool{}
	for key, ids := range idsByDatabase(places) {
		found, err := r.Client.Taken(ctx, key.name(), ids)
		if err != nil {
			return nil, err
		}
		for id := range found {
			taken[address{Database: key, ID: id}] = true
		}
	}
	return taken, nil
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
