package migration

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/transfer"
)

// A plan reads this much, however many sources there are.
const (
	sampledSources   = 3
	sampledDocuments = 40
)

// sample reads documents from all over a few sources, spread over those that have any.
func (m Migration) sample(ctx context.Context) ([][]document, error) {
	infos, err := m.Client.KnownInfos(ctx, m.Sources)
	if err != nil {
		return nil, err
	}
	filled := slices.DeleteFunc(slices.Clone(m.Sources), func(name string) bool { return infos[name].Documents == 0 })
	var chosen []cloudant.Database
	count := min(len(filled), sampledSources)
	for i := range count {
		chosen = append(chosen, infos[filled[i*len(filled)/count]])
	}
	return parallel.Map(ctx, chosen, func(info cloudant.Database) ([]document, error) { return m.sampleOf(ctx, info) })
}

// sampleOf reads by id only the documents whose losing revisions count, since Cloudant charges for each.
func (m Migration) sampleOf(ctx context.Context, info cloudant.Database) ([]document, error) {
	page, err := m.Client.Spread(ctx, info, sampledDocuments)
	if err != nil {
		return nil, err
	}

	var documents []document
	var inConflict []string
	for _, row := range page.Rows {
		if !row.IsLive() || !isData(row.ID) {
			continue
		}
		from := address{Database: keyOf(info), ID: row.ID}
		body, conflicts, err := jsonvalue.CutMember(row.Doc, "_conflicts")
		if err != nil {
			return nil, from.fault(err)
		}
		if conflicts != nil && m.rewrites() {
			inConflict = append(inConflict, row.ID)
			continue
		}
		winner, err := transfer.ParseLeaf(body)
		if err != nil {
			return nil, from.fault(err)
		}
		documents = append(documents, document{from: from, leaves: []leaf{winner}})
	}

	whole, err := m.readWithStubs(ctx, info, inConflict)
	documents = slices.DeleteFunc(append(documents, whole...), document.isDeleted)
	slices.SortFunc(documents, func(a, b document) int { return cmp.Compare(a.from.ID, b.from.ID) })
	return documents, err
}

// readWithStubs reads every leaf of some documents, and none of their attachments.
func (m Migration) readWithStubs(ctx context.Context, info cloudant.Database, ids []string) ([]document, error) {
	var mu sync.Mutex
	var documents []document
	add := func(_ context.Context, read []transfer.Document) error {
		mu.Lock()
		defer mu.Unlock()
		for _, found := range read {
			documents = append(documents, document{from: address{Database: keyOf(info), ID: found.ID}, leaves: found.Leaves})
		}
		return nil
	}
	err := transfer.Read(ctx, func(_ context.Context, reader *transfer.Reader) error {
		return reader.Fetch(transfer.NewSource(m.Client, info).WithStubs(), ids, add)
	})
	return documents, err
}
