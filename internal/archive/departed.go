package archive

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/parallel"
)

// pruneDeparted records and prunes the chosen databases that have a folder, and are not among those that exist.
func (b AccountBackup) pruneDeparted(
	ctx context.Context, folders map[objectstore.Location]*folder, existing []string,
) ([]Outcome, error) {
	for _, name := range existing {
		delete(folders, folderOf(b.Root, b.Client.URL(), name))
	}
	others := slices.SortedFunc(maps.Values(folders), func(a, b *folder) int { return strings.Compare(a.at.Path, b.at.Path) })

	outcomes, err := parallel.Map(ctx, others, func(found *folder) (Outcome, error) {
		name, err := b.chosenIn(ctx, found)
		switch {
		case err != nil:
			return Outcome{Name: path.Base(found.at.Path), IsGone: true, PruneErr: err}, nil //nolint:nilerr // it is in the outcome
		case name == "":
			return Outcome{}, nil
		}
		outcome := Outcome{Name: name, IsGone: true}
		outcome.Pruning, outcome.PruneErr = b.pruneGone(ctx, name)
		return outcome, nil
	})
	return slices.DeleteFunc(outcomes, func(outcome Outcome) bool { return outcome.Name == "" }), err
}

// chosenIn returns the name of a folder's database if the patterns choose it, or "".
// Only a manifest has the name, since a long one is cut short in the folder's.
func (b AccountBackup) chosenIn(ctx context.Context, found *folder) (string, error) {
	for _, file := range slices.Backward(found.files) {
		if err := readManifests(ctx, b.Store, []*stored{file}); err != nil {
			return "", err
		}
		name := file.Database.Name
		switch {
		case file.fault != nil || folderOf(b.Root, b.Client.URL(), name) != found.at:
			continue
		case b.Patterns.chooses(name):
			return name, nil
		default:
			return "", nil
		}
	}
	return "", nil
}

// pruneGone prunes the backups of a database that was not listed.
func (b AccountBackup) pruneGone(ctx context.Context, database string) (Pruning, error) {
	release, err := b.Lock(ctx, database)
	if err != nil {
		return Pruning{}, err
	}
	defer release()
	server, err := b.serverID(ctx)
	if err != nil {
		return Pruning{}, err
	}

	by := b.prunerOf(database, server, nil)
	found, err := b.folderFor(ctx, database)
	if err != nil {
		return Pruning{}, err
	}
	if err := readManifests(ctx, b.Store, found.files); err != nil {
		return Pruning{}, err
	}
	last := b.lastBackupOf(database, found.files)
	if last != nil && found.departureAfter(last.CreatedAt).IsZero() {
		if isGone, err := b.hasDeparted(ctx, last, by); !isGone {
			return Pruning{}, err
		}
		if err := found.recordDeparture(ctx, b.Store); err != nil {
			return Pruning{}, err
		}
	}
	return b.pruneFolder(ctx, found, by)
}

// hasDeparted reports whether a backup is of this server, and the server says afresh that its database is gone.
func (b AccountBackup) hasDeparted(ctx context.Context, last *stored, by pruner) (bool, error) {
	if isOwn, err := b.areOwnBackups(ctx, []*stored{last}, by); !isOwn {
		return false, err
	}
	_, err := b.Client.Database(ctx, by.database)
	return cloudant.IsNotFound(err), cloudant.IgnoreNotFound(err)
}
