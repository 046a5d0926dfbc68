package archive

import (
	"cmp"
	"context"
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/transfer"
)

// Expected is how many documents and tombstones a restore of a backup has.
type Expected struct {
	Documents        int64
	DeletedDocuments int64
	// Either are those with both a live and a deleted revision: a conflict, or a deletion during the backup.
	Either int64
}

// Admits reports whether a restored database has the right counts.
func (e Expected) Admits(info cloudant.Database) bool {
	return info.Documents >= e.Documents &&
		info.DeletedDocuments >= e.DeletedDocuments &&
		info.Documents+info.DeletedDocuments == e.Documents+e.DeletedDocuments+e.Either
}

// counted is what the newest link that has a document says of it.
type counted struct {
	Link       int
	HasLive    bool
	HasDeleted bool
}

// Count reads the backup. It fails if a file has less than its manifest counts.
func (s Source) Count(ctx context.Context) (Expected, error) {
	byID, err := transfer.NewTable[counted]()
	if err != nil {
		return Expected{}, err
	}
	defer byID.Close()

	for number, link := range s.links {
		_, err := scan(ctx, s.store, link.At, false, func(found transfer.Revision) error {
			return countRevision(byID, number, found)
		})
		if err != nil {
			return Expected{}, err
		}
	}

	var expected Expected
	err = byID.Each("", func(_ string, document counted) error {
		switch {
		case document.HasLive && document.HasDeleted:
			expected.Either++
		case document.HasLive:
			expected.Documents++
		default:
			expected.DeletedDocuments++
		}
		return nil
	})
	return expected, cmp.Or(err, s.checkCounts())
}

func countRevision(byID transfer.Table[counted], link int, found transfer.Revision) error {
	document, err := byID.Get(found.ID)
	if err != nil {
		return err
	}
	if document == nil || document.Link != link {
		document = &counted{Link: link}
	}
	var revision struct {
		IsDeleted bool `json:"_deleted"`
	}
	if err := jsonvalue.DecodeBulk(found.Body, &revision); err != nil {
		return fmt.Errorf("%q: %w", found.ID, err)
	}
	if revision.IsDeleted {
		document.HasDeleted = true
	} else {
		document.HasLive = true
	}
	return byID.Put(found.ID, *document)
}

// checkCounts fails if a manifest counts more documents than its file can hold. It asks for no more than that,
// since a document that changes during a backup is counted twice, and one that only another copy has, not at all.
func (s Source) checkCounts() error {
	for _, link := range s.links {
		if listed := link.Counts.Documents + link.Counts.DeletedDocuments; listed > link.Counts.Revisions {
			return fmt.Errorf("the manifest of %s counts %d documents and tombstones, and the file has only %d revisions",
				link.At, listed, link.Counts.Revisions)
		}
	}
	return nil
}
