package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/drift"
	"terraform-provider-cloudant/internal/objectstore"
)

// DefaultFullEveryDays is how long a chain grows, unless the user says otherwise.
const DefaultFullEveryDays = 7

// wholeTries lets a backup start again with the other copies when one stops answering.
const wholeTries = 3

// BackupOptions say what kind of backup to take. The zero value takes a full one.
type BackupOptions struct {
	// Incremental goes on from the newest backup, wherever that is sound.
	Incremental bool
	// FullEveryDays starts a new chain this many days after the last, by the date in UTC.
	FullEveryDays int64
	// Previous is a backup that the caller knows to have been made, if any. It shows the loss of a chain's end.
	Previous objectstore.Location
	// Retention goes into the manifest, for whoever prunes the folder.
	Retention Retention

	access    Access
	positions drift.Positions
	// readsAccess reports whether the credentials may read access lists, in a backup of an account.
	readsAccess func() bool
}

// BackupResult is a backup, and what was found on the way.
type BackupResult struct {
	Archive
	// Damage is set if the backup before this one, or its chain, is missing or broken. This one is then a full one.
	Damage error
	// EndsEncryption is set if the archive before this one is encrypted, and this one is not.
	EndsEncryption bool
}

// Backup archives a database that stays in use, so the result is not a snapshot.
// It has every write that a majority of the copies had taken when it began.
//
// A backup that may be short, or that will not last, stays in the store, since it is better than none.
// It is an error all the same, so that nothing is pruned on the strength of it.
func (a Archiver) Backup(ctx context.Context, database string, options BackupOptions) (BackupResult, error) {
	if err := CheckSecrets(a.Store.Keys, database); err != nil {
		return BackupResult{}, err
	}
	info, err := a.Client.Database(ctx, database)
	if err != nil {
		return BackupResult{}, err
	}
	return a.backUpAsOf(ctx, info, options)
}

// backUpAsOf is Backup for a database that has just been described.
func (a Archiver) backUpAsOf(ctx context.Context, info cloudant.Database, options BackupOptions) (BackupResult, error) {
	var err error
	if options.access, err = BackupAccess(ctx, a.Client, info.Name); err != nil {
		return BackupResult{}, err
	}
	if options.access.SecurityUnread {
		a.Progress(DescribeUnread(info.Name))
	}
	result, err := a.backUp(ctx, info, options)
	if err != nil {
		return BackupResult{}, err
	}
	result.EndsEncryption = a.endsEncryption(ctx, result.Archive)

	err = a.checkKept(result.Archive)
	if result.WeakerCheck != "" && !a.AllowWeakerCheck {
		err = copies.NewWeakerCheckError(result.WeakerCheck)
	}
	if err != nil {
		return result, fmt.Errorf("%s was written, and no older backup was removed, but %w", result.At, err)
	}
	return result, nil
}

func (a Archiver) backUp(ctx context.Context, info cloudant.Database, options BackupOptions) (BackupResult, error) {
	var result BackupResult
	var err error
	if options.Incremental {
		result.Archive, err = a.extendChain(ctx, info, options)
		switch {
		case errors.Is(err, errBrokenChain):
			result.Damage = err
		case !errors.Is(err, errNewChain) && !errors.Is(err, copies.ErrCannotGoOn):
			return result, err
		}
		a.Progress("Taking a full backup, since " + err.Error())
	} else {
		result.Damage = a.findMissing(ctx, info.Name, options.Previous)
	}

	for tries := 1; ; tries++ {
		result.Archive, err = a.backUpWhole(ctx, info, options)
		if !errors.Is(err, copies.ErrCopyLost) || tries == wholeTries {
			return result, err
		}
	}
}

func (a Archiver) backUpWhole(ctx context.Context, info cloudant.Database, options BackupOptions) (Archive, error) {
	server, err := a.serverID(ctx)
	if err != nil {
		return Archive{}, err
	}
	set, err := copies.Find(ctx, a.Client, info)
	if err != nil {
		return Archive{}, err
	}
	feeds, err := set.Majority()
	if err != nil {
		return Archive{}, err
	}
	// With a bookmark in every copy, the next backup can go on from this one whichever node is down.
	if options.Incremental || options.Retention.UntilNext {
		feeds = set.Feeds
	}
	if set.Weak != "" {
		a.Progress("Reading the database several times over, since " + set.Weak)
	}

	draft, err := a.write(ctx, job{
		database: info.Name,
		slots:    slotsFor(info),
		source:   feeds[0],
		merged:   feeds[1:],
	})
	if err != nil {
		return Archive{}, err
	}
	draft.AnyCopy = set.Weak != ""
	draft.WeakerCheck = set.Weak
	draft.Server = server
	return a.finishBackup(ctx, draft, info, options)
}

// finishBackup writes the manifest, with what the next backup needs. info is from before the database was read.
func (a Archiver) finishBackup(
	ctx context.Context, draft Draft, info cloudant.Database, options BackupOptions,
) (Archive, error) {
	object, _ := a.Store.Stat(ctx, draft.At) // without a tag, the next backup reads the file to check it
	draft.ETag = object.ETag
	draft.expires = cmp.Or(draft.expires, object.Expires)
	draft.Database.Access = options.access
	draft.Positions = options.positions
	draft.Purges = info.PurgeCount()
	draft.Retention = &options.Retention
	draft.Seal = draft.seal()
	return a.Finish(ctx, draft, Backup)
}

// serverID is empty if the server tells none, or the credentials may not ask.
func (a Archiver) serverID(ctx context.Context) (string, error) {
	server, err := a.Client.Server(ctx)
	if cloudant.IsForbidden(err) {
		return "", nil
	}
	return server.UUID, err
}

// isBackupOf reports whether a manifest is that of a backup of one of this account's databases.
func (a Archiver) isBackupOf(m Manifest, database string) bool {
	return m.Reason == Backup && m.Account == a.Client.URL() && m.Database.Name == database
}
