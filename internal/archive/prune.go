package archive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform-provider-cloudant/internal/objectstore"
)

// Pruning is what Prune did.
type Pruning struct {
	Removed []objectstore.Location
	// Undecided says why each chain stays that is old enough, but cannot be shown to be this account's backups.
	Undecided []error
	// Departed are the last backups that stay of databases which are gone, or were created again.
	Departed []Departed
}

// Departed is the last backup of a database that no longer exists.
type Departed struct {
	Archive
	// FoundAt is when a backup first found it gone, or found another in its place.
	FoundAt time.Time
}

// Keeping is what the resource that prunes asks for. Days of 0 keep for good.
type Keeping struct {
	Days int64
	// DepartedDays is how long the backups of a database stay once it has departed.
	DepartedDays int64
	// Inherits is set for a resource that may have taken backups which record no Retention.
	Inherits bool
}

// pruner is who prunes a database's folder.
type pruner struct {
	database string
	server   string
	// current is the newest backup of the database, or nil if that is gone.
	current  *Archive
	asks     Retention
	inherits bool
}

// Prune removes the chains of this account's backups of a database in which every link has had its days.
// It keeps the chain of newest, which is the backup that was just made, any that a kept archive needs,
// and the last of each earlier database of that name.
func (a Archiver) Prune(ctx context.Context, newest Archive, keeping Keeping) (Pruning, error) {
	return a.prune(ctx, pruner{
		database: newest.Database.Name,
		server:   newest.Server,
		current:  &newest,
		asks:     Retention{Taker: newest.Retention.Taker, KeepDays: keeping.Days},
		inherits: keeping.Inherits,
	})
}

// prune prunes the folder of a database that exists.
func (a Archiver) prune(ctx context.Context, by pruner) (Pruning, error) {
	found, err := a.folderFor(ctx, by.database)
	if err != nil || len(found.files) < 2 {
		return Pruning{}, err
	}

	// A folder that is kept for good grows without end. Its oldest file shows whether it has anything to report.
	oldest := found.files[0]
	if err := readManifests(ctx, a.Store, found.files[:1]); err != nil {
		return Pruning{}, err
	}
	if by.asks.days() == forGood && oldest.fault == nil && oldest.isOfCreation(by.current.Manifest) {
		return Pruning{}, nil
	}
	if err := readManifests(ctx, a.Store, found.files[1:]); err != nil {
		return Pruning{}, err
	}
	return a.pruneFolder(ctx, found, by)
}

// pruneFolder takes a folder whose manifests have been read.
func (a Archiver) pruneFolder(ctx context.Context, found *folder, by pruner) (Pruning, error) {
	// The clock is this machine's or the server's, whichever removes less.
	now := slices.MinFunc([]time.Time{time.Now(), a.Client.ServerTime()}, time.Time.Compare)
	rule := newRetentionRule(found, by, now)
	chains := chainsOf(found.files)
	var done Pruning
	var due [][]*stored
	for number, links := range chains {
		departedAt := rule.departureOf(links)
		isLast := !departedAt.IsZero() && isLastOfItsDatabase(links, chains[number+1:])
		hasOutlasted := !departedAt.IsZero() &&
			!slices.ContainsFunc(links, func(link *stored) bool { return rule.keepsDeparted(link, departedAt) })
		if !hasOutlasted && isLast {
			if last := a.lastBackupOf(by.database, links); last != nil {
				done.Departed = append(done.Departed, Departed{Archive: last.Archive, FoundAt: departedAt})
			}
			continue
		}
		if !hasOutlasted && slices.ContainsFunc(links, rule.keeps) {
			continue
		}

		isOwn, err := a.areOwnBackups(ctx, links, by)
		switch {
		case isObjectsFault(err):
			done.Undecided = append(done.Undecided, err)
		case err != nil:
			return done, err
		case isOwn && !isNeeded(links, found.files):
			due = append(due, links)
		}
	}

	for _, links := range due {
		// From the end, so that what an interruption leaves is a shorter chain.
		for _, link := range slices.Backward(links) {
			if err := a.remove(ctx, link.At); err != nil {
				return done, err
			}
			done.Removed = append(done.Removed, link.At)
		}
	}
	return done, a.removeDepartures(ctx, found, done.Removed)
}

// removeDepartures removes each record of a departure that no backup from before it is left for.
func (a Archiver) removeDepartures(ctx context.Context, found *folder, removed []objectstore.Location) error {
	for _, foundAt := range found.departures {
		hasBackup := slices.ContainsFunc(found.files, func(file *stored) bool {
			mayBeBackup := file.fault != nil || file.Reason == Backup
			return mayBeBackup && file.madeAt().Before(foundAt) && !slices.Contains(removed, file.At)
		})
		if hasBackup {
			return nil
		}
		if err := a.Store.Remove(ctx, found.departureFile(foundAt)); err != nil {
			return err
		}
	}
	return nil
}

// chainsOf groups files by the chain that their names give, oldest first.
func chainsOf(files []*stored) [][]*stored {
	var chains [][]*stored
	numbers := map[string]int{}
	for _, file := range files {
		if !file.isNamed() {
			continue
		}
		if _, known := numbers[file.name.chain]; !known {
			numbers[file.name.chain] = len(chains)
			chains = append(chains, nil)
		}
		number := numbers[file.name.chain]
		chains[number] = append(chains[number], file)
	}
	return chains
}

// isLastOfItsDatabase reports whether no later chain can stand in for one. It may be all that is left of its database.
func isLastOfItsDatabase(links []*stored, later [][]*stored) bool {
	return !slices.ContainsFunc(later, func(others []*stored) bool {
		full := others[0]
		return full.isBackup() && !full.IsIncremental() && !full.HadWeakerCheck() && full.isOfCreation(links[0].Manifest)
	})
}

// areOwnBackups reports whether a chain has a manifest, and all that it has are of backups of the pruner's database.
// A data file alone may be an expiry's, and the last copy of its database.
func (a Archiver) areOwnBackups(ctx context.Context, links []*stored, by pruner) (bool, error) {
	var servers []string
	for _, link := range links {
		switch {
		case !link.hasManifest:
			continue
		case errors.Is(link.fault, errForeignManifest):
			return false, nil
		case link.fault != nil:
			return false, link.fault
		case !a.isBackupOf(link.Manifest, by.database):
			return false, nil
		}
		servers = append(servers, link.Server)
	}
	// One URL, such as a tunnel's, can lead to several servers.
	for _, server := range slices.Compact(servers) {
		if server == "" || server == by.server {
			continue
		}
		isSame, err := a.Client.MayBeServer(ctx, server)
		if !isSame {
			return false, err
		}
	}
	return len(servers) > 0, nil
}

// isNeeded reports whether a file outside a chain, such as one that was renamed, has its parent in it.
func isNeeded(links, files []*stored) bool {
	return slices.ContainsFunc(files, func(file *stored) bool {
		if !file.IsIncremental() || slices.Contains(links, file) {
			return false
		}
		return slices.ContainsFunc(links, func(link *stored) bool { return link.At == file.ParentAt() })
	})
}

// remove takes the data first. A manifest alone is no archive, and shows the next pruning whose it was.
func (a Archiver) remove(ctx context.Context, data objectstore.Location) error {
	a.Progress(fmt.Sprintf("Removing the old backup %s", data))
	if err := a.Store.Remove(ctx, data); err != nil {
		return err
	}
	return a.Store.Remove(ctx, manifestBeside(data))
}
