package rollout

import (
	"context"
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/mango"
)

// Index addresses a Mango index. The server fails concurrent changes to one
// design document, so callers take turns.
type Index struct {
	Database       string
	DesignDocument string
	Name           string
}

// In returns the index if the design document has it.
func (i Index) In(stored cloudant.Document) (mango.Index, bool) {
	index, found := designdoc.New(stored.Value).MangoIndexes()[i.Name]
	return index, found
}

// Find reads the index's design document, and the staged copy of one that exists.
func (i Index) Find(ctx context.Context, client *cloudant.Client) (Stored, error) {
	live, err := client.FindDocument(ctx, i.Database, designdoc.Prefix+i.DesignDocument)
	if err != nil || !live.Exists() {
		return Stored{}, err
	}
	staged, err := client.FindDocument(ctx, i.Database, designdoc.Prefix+i.staged().DesignDocument)
	return Stored{Live: live, Staged: staged}, err
}

func (i Index) design() design { return design{database: i.Database, name: i.DesignDocument} }

func (i Index) address() mango.Address {
	return mango.Address{DesignDocument: i.DesignDocument, Name: i.Name}
}

// indexWrite is how an index gets into its design document.
type indexWrite struct {
	request cloudant.MangoRequest
	// repartitions is set to change whether the document is partitioned,
	// which a request to _index cannot do. The document then holds no other index.
	repartitions bool
}

// planWrite decides how to put the index in the stored document, or says why it cannot go there.
func (i Index) planWrite(
	stored cloudant.Document, index mango.Index, databasePartitioned bool,
) (indexWrite, error) {
	partitioned := index.IsPartitioned(databasePartitioned)
	if partitioned && !databasePartitioned {
		return indexWrite{}, fmt.Errorf("the index is partitioned, but %q is not; remove partitioned = true", i.Database)
	}
	write := indexWrite{request: cloudant.MangoRequest{
		DesignDocument: i.DesignDocument,
		Name:           i.Name,
		Type:           index.Type,
		Partitioned:    index.Partitioned,
		Definition:     index.Definition(),
	}}

	document := designdoc.New(stored.Value)
	siblings := document.IndexCount()
	if _, exists := i.In(stored); exists {
		siblings--
	}
	switch {
	case !document.Exists():
		// The server makes it.
	case !document.IsMango():
		return indexWrite{}, fmt.Errorf("%s in %q holds JavaScript, and Mango indexes need a design document "+
			"of their own; set design_document to another name", stored.ID(), i.Database)
	case document.Partitioned(databasePartitioned) == partitioned:
		// The server wants the option spelt as the siblings spell it, even where both mean the same.
		write.request.Partitioned = document.Content().Partitioned
	case siblings == 0:
		write.repartitions = true
	default:
		return indexWrite{}, fmt.Errorf("the other indexes in %s have partitioned = %t, and one design document "+
			"cannot mix the two; set design_document to another name", stored.ID(), !partitioned)
	}
	return write, nil
}

// Wait returns once the index answers queries.
func (i Index) Wait(ctx context.Context, client *cloudant.Client) error {
	stored, err := client.Document(ctx, i.Database, designdoc.Prefix+i.DesignDocument)
	if err != nil {
		return err
	}
	return Wait(ctx, client, i.Database, i.DesignDocument, designdoc.New(stored.Value))
}
