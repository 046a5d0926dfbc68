package archive

import (
	"context"
	"fmt"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/transfer"
)

// counted is what the newest link that has a document says of it.
type counted struct {
	Link   int
	IsLive bool
}

// Count reads the backup, and returns the documents and tombstones that a restore of it must have.
// It fails if that is fewer than the manifests count.
func (s Source) Count(ctx context.Context) (Counts, error) {
	byID, err := transfer.NewTable[counted]()
	if err != nil {
		return Counts{}, err
	}
	defer byID.Close()

	for number, link := range s.links {
		_, err := scan(ctx, s.store, link.At, false, func(found transfer.Revision) error {
			return countLeaf(byID, number, found)
		})
		if err != nil {
			return Counts{}, err
		}
	}

	var counts Counts
	err = byID.Each("", func(_ string, document counted) error {
		counts.add(!document.IsLive)
		return nil
	})
	if err != nil {
		return Counts{}, err
	}
	return counts, s.checkCounts()
}

func countLeaf(byID transfer.Table[counted], link int, found transfer.Revision) error {
	earlier, err := byID.Get(found.ID)
	if err != nil {
		return err
	}
	var leaf struct {
		IsDeleted bool `json:"_deleted"`
	}
	if err := jsonvalue.DecodeBulk(found.Body, &leaf); err != nil {
		return fmt.Errorf("%q: %w", found.ID, err)
	}
	hasLiveLeaf := earlier != nil && earlier.Link == link && earlier.IsLive
	return byID.Put(found.ID, counted{Link: link, IsLive: hasLiveLeaf || !leaf.IsDeleted})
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
