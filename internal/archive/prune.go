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
}

// Keeping is what the resource that prunes asks for.
type Keeping struct {
	Days int64
	// Inherits is set for a resource that may have taken backups which record no Retention.
	Inherits bool
}

// Prune removes the chains of this account's backups of a database in which every link has had its days.
// It keeps the chain of newest, which is the backup that was just made, any that a kept archive needs,
// and the last of each earlier database of that name.
func (a Archiver) Prune(ctx context.Context, newest Archive, keeping Keeping) (Pruning, error) {
	files, err := a.storedOf(ctx, newest.Database.Name)
	if err != nil {
		return Pruning{}, err
	}
	if err := readManifests(ctx, a.Store, files); err != nil {
		return Pruning{}, err
	}

	// The clock is this machine's or the server's, whichever removes less.
	now := slices.MinFunc([]time.Time{time.Now(), a.Client.ServerTime()}, time.Time.Compare)
	rule := newRetentionRule(files, newest, keeping, now)
	chains := chainsOf(files)
	var done Pruning
	var due [][]*stored
	for number, links := range chains {
		if slices.ContainsFunc(links, rule.keeps) || isLastOfItsDatabase(links, chains[number+1:], newest) {
			continue
		}
		isOwn, err := a.areOwnBackups(ctx, links, newest)
		switch {
		case isObjectsFault(err):
			done.Undecided = append(done.Undecided, err)
		case err != nil:
			return done, err
		case isOwn && !isNeeded(links, files):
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
	return done, nil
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

// isLastOfItsDatabase reports whether a chain is of a database that has been deleted since,
// and no later chain can stand in for it. It may be all that is left of that database.
func isLastOfItsDatabase(links []*stored, later [][]*stored, newest Archive) bool {
	first := links[0]
	if first.fault != nil || first.Database.CreationID == newest.Database.CreationID {
		return false
	}
	return !slices.ContainsFunc(later, func(others []*stored) bool {
		full := others[0]
		isWhole := full.hasData && full.fault == nil && !full.IsIncremental() && !full.HadWeakerCheck()
		return isWhole && full.Reason == Backup && full.Database.CreationID == first.Database.CreationID
	})
}

// areOwnBackups reports whether a chain has a manifest, and all that it has are of backups like newest.
// A data file alone may be an expiry's, and the last copy of its database.
func (a Archiver) areOwnBackups(ctx context.Context, links []*stored, newest Archive) (bool, error) {
	var servers []string
	for _, link := range links {
		switch {
		case !link.hasManifest:
			continue
		case errors.Is(link.fault, errForeignManifest):
			return false, nil
		case link.fault != nil:
			return false, link.fault
		case !a.isBackupOf(link.Manifest, newest.Database.Name):
			return false, nil
		}
		servers = append(servers, link.Server)
	}
	// One URL, such as a tunnel's, can lead to several servers.
	for _, server := range slices.Compact(servers) {
		if server == "" || server == newest.Server {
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
