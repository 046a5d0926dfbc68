package archive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
)

const (
	// fenceDelay lets every node load the fence, and the writes that had passed validation land.
	fenceDelay = 500 * time.Millisecond
	// An admin's design documents pass the fence, and each one means archiving again.
	maxPasses = 3
)

// Expire fences a database, archives it, verifies the archive, and deletes the
// database. After any failure the database is whole and writable.
func (a Archiver) Expire(ctx context.Context, database string) (_ Archive, err error) {
	release, err := takeSlot(ctx)
	if err != nil {
		return Archive{}, err
	}
	defer release()
	defer func() {
		if err != nil {
			cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
			defer cancel()
			if liftErr := LiftFence(cleanup, a.Client, database); liftErr != nil {
				err = fmt.Errorf("%w\n\nThe database still refuses writes, until the next apply or until you delete %s: %w", err, fenceID, liftErr)
			}
		}
	}()
	// Listing first also finds a bad store before any write is refused.
	earlier, err := a.latest(ctx, database)
	if err != nil {
		return Archive{}, err
	}
	if _, err := a.Client.OverwriteDocument(ctx, cloudant.Write{Database: database, ID: fenceID, Body: designdoc.Fence().Body}); err != nil {
		return Archive{}, err
	}
	a.settled = time.Now().Add(fenceDelay)
	// A killed run may have got as far as the manifest.
	if earlier.Format != "" && cloudant.Sleep(ctx, fenceDelay) == nil && a.stillServes(ctx, earlier) {
		if deleted, err := a.deleteIfUnchanged(ctx, earlier); deleted || err != nil {
			return earlier, err
		}
	}
	for range maxPasses {
		archive, err := a.write(ctx, database, Expiry)
		if err != nil {
			return Archive{}, err
		}
		if deleted, err := a.deleteIfUnchanged(ctx, archive); deleted || err != nil {
			return archive, err
		}
	}
	return Archive{}, fmt.Errorf("%q changed during each of %d tries to archive it; stop whatever writes design documents to it", database, maxPasses)
}

// latest returns the database's newest archive, or the zero Archive.
func (a Archiver) latest(ctx context.Context, database string) (Archive, error) {
	objects, err := a.Store.List(ctx, folderOf(a.Root, a.Client.URL(), database))
	for _, object := range slices.Backward(objects) {
		if archive, err := readManifest(ctx, a.Store, object); err == nil && archive.Reason == Expiry {
			return archive, nil
		}
	}
	return Archive{}, err
}

func (a Archiver) stillServes(ctx context.Context, earlier Archive) bool {
	security, err := a.Client.Security(ctx, earlier.Database.Name)
	if err != nil || !security.Equal(earlier.Database.Security) {
		return false
	}
	_, unchanged, err := a.unchangedSince(ctx, earlier)
	return err == nil && unchanged && earlier.Verify(ctx, a.Store) == nil
}

func (a Archiver) deleteIfUnchanged(ctx context.Context, archive Archive) (bool, error) {
	info, unchanged, err := a.unchangedSince(ctx, archive)
	if err != nil || !unchanged {
		return false, err
	}
	fence, err := a.Client.Document(ctx, info.Name, fenceID)
	if !fence.Exists() {
		return false, errors.Join(fmt.Errorf("cannot confirm that %s still blocks writes", fenceID), cloudant.IgnoreNotFound(err))
	}
	a.Progress(fmt.Sprintf("Deleting %s, which is safe in %s", info.Name, archive.At))
	return true, a.Client.DeleteDatabase(ctx, info)
}

func (a Archiver) unchangedSince(ctx context.Context, archive Archive) (cloudant.Database, bool, error) {
	info, err := a.Client.Database(ctx, archive.Database.Name)
	if err != nil || info.CreationID != archive.Database.CreationID || info.Documents+info.DeletedDocuments > archive.Counts.Revisions+1 {
		return info, false, err
	}
	page, err := a.Client.Changes(ctx, info.Name, cloudant.ChangesQuery{Since: archive.Database.LastSeq, Limit: 2})
	changed := page.Pending > 0 || slices.ContainsFunc(page.Results, func(change cloudant.Change) bool { return change.ID != fenceID })
	return info, err == nil && !changed, err
}

// LiftFence lets a database take writes again.
func LiftFence(ctx context.Context, client *cloudant.Client, database string) error {
	return client.DeleteDocument(ctx, database, fenceID)
}
