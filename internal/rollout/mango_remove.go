package rollout

import (
	"context"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/mango"
)

// Remove deletes the index and any staged copy, and its design document if that holds nothing else.
func (i Index) Remove(ctx context.Context, client *cloudant.Client, indexType string) error {
	return i.remove(ctx, client, indexType, false)
}

// RemoveStaged is Remove that first builds the index's siblings aside, since its removal rebuilds them.
func (i Index) RemoveStaged(ctx context.Context, client *cloudant.Client, indexType string) error {
	return i.remove(ctx, client, indexType, true)
}

func (i Index) remove(ctx context.Context, client *cloudant.Client, indexType string, staged bool) error {
	return cloudant.RetryConflicts(ctx, func() error {
		stored, err := i.Find(ctx, client)
		if err != nil {
			return err
		}
		live := stored.Document()
		if !live.Exists() {
			return i.design().staged().remove(ctx, client)
		}
		next := live.WithoutMangoIndex(indexType, i.Name)
		if !live.HasMangoIndex(indexType, i.Name) && !next.IsEmptyMango() {
			return i.removeLeftover(ctx, client, stored)
		}

		if staged && indexType == mango.JSONIndex {
			staging, err := i.isRemovalWorthStaging(ctx, client, stored, next)
			if err != nil {
				return err
			}
			if staging {
				return i.switchTo(ctx, client, stored, next, stagedLabel{Index: i.Name})
			}
		}
		// The copy goes first, since nothing would look for it afterwards.
		if err := i.deleteStaged(ctx, client, stored.Staged); err != nil {
			return err
		}
		if next.IsEmptyMango() {
			return i.removeLast(ctx, client, indexType)
		}
		_, err = i.design().put(ctx, client, stored.Live.Rev(), next)
		return err
	})
}

func (i Index) isRemovalWorthStaging(
	ctx context.Context, client *cloudant.Client, stored Stored, next designdoc.Document,
) (bool, error) {
	siblings := len(next.Views())
	if siblings == 0 {
		return false, nil
	}
	inUse, err := i.isInUse(ctx, client, true)
	if err != nil || !inUse {
		return false, err
	}
	databasePartitioned, err := client.IsPartitioned(ctx, i.Database)
	if err != nil {
		return false, err
	}
	return i.hasRoom(ctx, client, stored, next.Partitioned(databasePartitioned), siblings)
}

// removeLast deletes the design document with its only index, unless another has joined it meanwhile.
// The server would keep an emptied document that has options, and does not know a text index while search is down.
func (i Index) removeLast(ctx context.Context, client *cloudant.Client, indexType string) error {
	if err := client.DeleteMangoIndex(ctx, i.Database, i.DesignDocument, indexType, i.Name); err != nil {
		return err
	}
	stored, err := client.FindDocument(ctx, i.Database, designdoc.Prefix+i.DesignDocument)
	if err != nil || !designdoc.New(stored.Value).WithoutMangoIndex(indexType, i.Name).IsEmptyMango() {
		return err
	}
	return client.DeleteDocument(ctx, i.Database, stored.ID())
}
