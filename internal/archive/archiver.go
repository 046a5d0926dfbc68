package archive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/objectstore"
)

const cleanupTimeout = time.Minute

// Archiver writes one account's archives below one folder.
type Archiver struct {
	Client   *cloudant.Client
	Store    Store
	Root     objectstore.Location
	Progress func(message string)
	// AllowWeakerCheck lets a backup count although its copies could not be read one by one.
	AllowWeakerCheck bool
	// AllowExpiration lets a database be deleted although the bucket will in time delete its archive.
	AllowExpiration bool
}

// Draft is a data file that was uploaded and read back whole. It is no archive until it has its manifest.
type Draft struct {
	Archive
	// Holds is what the file had when it was read back.
	Holds *copies.Digest
	// Readings are what each copy had meanwhile.
	Readings copies.Readings
}

// Draft uploads the first of a database's feeds, and reads the others beside it for comparison.
func (a Archiver) Draft(ctx context.Context, database string, set copies.Set) (Draft, error) {
	access, err := readAccess(ctx, a.Client, database)
	if err != nil {
		return Draft{}, err
	}
	draft, err := a.write(ctx, job{
		database: database,
		slots:    largeSlots,
		source:   set.Feeds[0],
		compared: set.Feeds[1:],
	})
	draft.Database.Access = access
	draft.WeakerCheck = set.Doubt()
	return draft, err
}

// write uploads a data file and reads it back. After a failure, no file is left.
func (a Archiver) write(ctx context.Context, work job) (Draft, error) {
	if err := CheckSecrets(a.Store.Keys, work.database); err != nil {
		return Draft{}, err
	}
	release, err := takeSlots(ctx, work.slots)
	if err != nil {
		return Draft{}, err
	}
	defer release()

	draft, err := a.upload(ctx, work)
	if errors.Is(err, errAttachments) {
		work.attachments = true
		draft, err = a.upload(ctx, work)
	}
	if err != nil {
		a.Discard(ctx, draft.Archive)
		return Draft{}, err
	}
	return a.readBack(ctx, draft)
}

// readBack checks a file that was just uploaded, and removes it if it fails.
func (a Archiver) readBack(ctx context.Context, draft Draft) (Draft, error) {
	a.Progress(fmt.Sprintf("Reading back %s", draft.At))
	holds, err := draft.ReadBack(ctx, a.Store)
	if err != nil {
		a.Discard(ctx, draft.Archive)
		return Draft{}, err
	}
	draft.Holds = holds
	return draft, nil
}

// Finish makes a draft an archive by writing its manifest. After a failure, no file is left.
func (a Archiver) Finish(ctx context.Context, draft Draft, reason Reason) (Archive, error) {
	draft.Reason = reason
	if err := writeManifest(ctx, a.Store, draft.Archive); err != nil {
		a.Discard(ctx, draft.Archive)
		return Archive{}, err
	}
	return draft.Archive, nil
}

// Discard removes what must not pass for a whole archive, if the store allows. The manifest goes first.
func (a Archiver) Discard(ctx context.Context, archive Archive) {
	if archive.At.Path == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	_ = a.Store.Remove(ctx, manifestBeside(archive.At)) // a draft has none
	_ = a.Store.Remove(ctx, archive.At)                 // if it stays, it has no manifest
}

// Newest returns the latest archive of one of the account's databases.
func (a Archiver) Newest(ctx context.Context, database string) (Archive, error) {
	account := a.Client.URL()
	listing, err := List(ctx, a.Store, folderOf(a.Root, account, database), Selection{Account: account, Database: database})
	if err != nil {
		return Archive{}, err
	}
	latest, err := listing.Latest()
	switch {
	case err != nil:
		return Archive{}, err
	case latest == nil:
		none := fmt.Errorf("%s has no backup of it from this account; if this apply takes the first, add depends_on for that", a.Root)
		return Archive{}, errors.Join(append(listing.Faults(), none)...)
	}
	return *latest, nil
}

// LastExpiry returns the newest archive that an expiry, a destroy or a retirement made of a database's name.
// It returns nil if there is none, or if it is not encrypted as a new one would be.
func (a Archiver) LastExpiry(ctx context.Context, database string) (*Archive, error) {
	objects, err := a.Store.List(ctx, folderOf(a.Root, a.Client.URL(), database))
	if err != nil {
		return nil, err
	}
	for _, object := range slices.Backward(objects) {
		if !isDataFile(object.Path) || parseFileName(object).isIncremental {
			continue
		}
		archive, err := readManifest(ctx, a.Store, object)
		if err == nil && !archive.IsIncremental() && slices.Contains([]Reason{Expiry, Destroy, Retire}, archive.Reason) {
			if !a.Store.hasKeysOf(archive.Manifest) {
				break
			}
			return &archive, nil
		}
	}
	return nil, nil
}
