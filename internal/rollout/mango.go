package rollout

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
)

// Index addresses a Mango index. The server fails concurrent changes to one
// design document, so callers take turns.
type Index struct {
	Database, DesignDocument, Name string
}

// In returns the index if the design document has it.
func (i Index) In(stored cloudant.Document) (designdoc.MangoIndex, bool) {
	index, found := designdoc.New(stored.Value).MangoIndexes()[i.Name]
	return index, found
}

// Put creates or overwrites the index in a design document that the caller has read.
func (i Index) Put(ctx context.Context, client *cloudant.Client, stored cloudant.Document, index designdoc.MangoIndex) error {
	databasePartitioned, err := client.IsPartitioned(ctx, i.Database)
	if err != nil {
		return err
	}
	request := cloudant.MangoRequest{DesignDocument: i.DesignDocument, Name: i.Name, Type: index.Type, Partitioned: index.Partitioned, Definition: index.Definition()}
	partitioned, document := index.IsPartitioned(databasePartitioned), designdoc.New(stored.Value)
	old, exists := i.In(stored)
	switch {
	case partitioned && !databasePartitioned:
		return fmt.Errorf("the index is partitioned, but %q is not; remove partitioned = true", i.Database)
	case document.Exists() && !document.IsMango():
		return fmt.Errorf("%s in %q holds JavaScript, and Mango indexes need a design document of their own; set design_document to another name", stored.ID(), i.Database)
	case document.Exists() && document.Partitioned(databasePartitioned) != partitioned && (document.IndexCount() == 0 || exists && document.IndexCount() == 1):
		err = client.DeleteDocument(ctx, i.Database, stored.ID())
	case document.Exists() && document.Partitioned(databasePartitioned) != partitioned:
		return fmt.Errorf("the other indexes in %s have partitioned = %t, and one design document cannot mix the two; set design_document to another name", stored.ID(), !partitioned)
	case document.Exists():
		// The server wants the option spelt as its siblings spell it, even where both spellings mean the same.
		request.Partitioned = document.Content().Partitioned
	}
	if err == nil {
		err = client.PutMangoIndex(ctx, i.Database, request)
	}
	// The two types live side by side, so the old one can stay until the server has taken the new.
	if err == nil && exists && old.Type != index.Type {
		err = client.DeleteMangoIndex(ctx, i.Database, i.DesignDocument, old.Type, i.Name)
	}
	return err
}

// Remove deletes the index, and its design document with the last one. The server keeps an emptied document that has options.
func (i Index) Remove(ctx context.Context, client *cloudant.Client, indexType string) error {
	if err := client.DeleteMangoIndex(ctx, i.Database, i.DesignDocument, indexType, i.Name); err != nil {
		return err
	}
	stored, err := client.FindDocument(ctx, i.Database, designdoc.Prefix+i.DesignDocument)
	if document := designdoc.New(stored.Value); document.IsMango() && document.IndexCount() == 0 {
		return client.DeleteDocument(ctx, i.Database, stored.ID())
	}
	return err
}

// Wait returns once the index answers queries.
func (i Index) Wait(ctx context.Context, client *cloudant.Client) error {
	stored, err := client.Document(ctx, i.Database, designdoc.Prefix+i.DesignDocument)
	if err != nil {
		return err
	}
	return Wait(ctx, client, i.Database, i.DesignDocument, designdoc.New(stored.Value))
}

// Preview works out, with no write, what Put would do. Indexes in one design document are rebuilt together.
func (i Index) Preview(ctx context.Context, client *cloudant.Client, index designdoc.MangoIndex) (Preview, error) {
	info, err := client.KnownDatabase(ctx, i.Database)
	if err != nil {
		return Preview{}, err
	}
	documents, err := client.DesignDocuments(ctx, i.Database)
	if err != nil {
		return Preview{}, err
	}
	siblings := designdoc.New(documents[i.DesignDocument].Value).MangoIndexes()
	old, exists := siblings[i.Name]
	if exists && old.Equivalent(index, info.Props.Partitioned) {
		return Preview{}, nil
	}
	p := Preview{Overwrites: exists, Documents: info.Documents - int64(len(documents))}
	if siblings[i.Name] = index; p.Documents > 0 {
		p.Rebuilt = slices.Sorted(maps.Keys(siblings))
	}
	return p, nil
}
