// Package drill serves cloudant_drill, which proves that a database's newest backup can be restored.
package drill

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/removal"
	"terraform-provider-cloudant/internal/wait"
)

const (
	// The copy is counted so often, since a node passes on its writes within five seconds.
	countTries    = 15
	countInterval = 500 * time.Millisecond

	cleanupTimeout = time.Minute
)

// Drill restores a backup beside its database, counts the copy, and deletes it.
type Drill struct {
	Archiver archive.Archiver
	Remover  removal.Remover
	Database string
}

// Result is a drill that passed.
type Result struct {
	Backup archive.Archive
	// Copy is the restored database as it was counted.
	Copy cloudant.Database
}

// CopyName is the same in every drill of one database and folder, so that each finds what a killed one left.
func (d Drill) CopyName() string {
	return fmt.Sprintf("%s%.6x", archive.DrillPrefix, sha256.Sum256([]byte(d.Archiver.Root.String()+" "+d.Database)))
}

// Run leaves no copy, whether it passes or not, unless it says so.
func (d Drill) Run(ctx context.Context) (Result, error) {
	if err := d.removeCopy(ctx); err != nil {
		return Result{}, err
	}
	newest, err := d.Archiver.Newest(ctx, d.Database)
	if err != nil {
		return Result{}, err
	}
	backup, err := archive.OpenSource(ctx, d.Archiver.Store, newest.At)
	if err != nil {
		return Result{}, err
	}
	expected, err := backup.Count(ctx)
	if err != nil {
		return Result{}, err
	}

	counted, err := d.restore(ctx, backup, expected)
	if err != nil {
		err = fmt.Errorf("%s did not come back whole: %w", newest.At, err)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	return Result{Backup: newest, Copy: counted}, errors.Join(err, d.removeCopy(ctx))
}

// restore returns the copy once it has the expected counts.
func (d Drill) restore(ctx context.Context, backup archive.Source, expected archive.Expected) (cloudant.Database, error) {
	client := d.Archiver.Client
	layout := cloudant.Layout{Partitioned: backup.Manifest.Database.Partitioned}
	err := backup.Create(layout, func(layout cloudant.Layout) error {
		return client.CreateDatabase(ctx, d.CopyName(), layout)
	})
	if err != nil {
		return cloudant.Database{}, err
	}
	restored, err := backup.Restore(ctx, client, d.CopyName(), archive.ByDrill)
	if err != nil {
		return cloudant.Database{}, err
	}
	if len(restored.LeftOut) > 0 {
		return cloudant.Database{}, restored.LeftOut[0]
	}
	return d.awaitCounts(ctx, expected)
}

func (d Drill) awaitCounts(ctx context.Context, expected archive.Expected) (counted cloudant.Database, err error) {
	err = wait.Until(ctx, wait.Every(countInterval), func(try int) (_ bool, err error) {
		counted, err = d.Archiver.Client.Database(ctx, d.CopyName())
		switch {
		case err != nil || expected.Admits(counted):
			return true, err
		case counted.IsClustered() && try < countTries:
			return false, nil
		default:
			return false, fmt.Errorf("it has %d documents and %d tombstones, and its restored copy had %d and %d",
				expected.Documents+expected.Either, expected.DeletedDocuments, counted.Documents, counted.DeletedDocuments)
		}
	})
	return counted, err
}

// removeCopy deletes the database with the copy's name if a drill filled it, or if it is empty.
func (d Drill) removeCopy(ctx context.Context) error {
	name := d.CopyName()
	seen, err := d.Remover.Account.Sight(ctx, nil, []string{name})
	if _, exists := seen.Databases[name]; err != nil || !exists {
		return err
	}

	target := removal.Target{Name: name, Seen: seen}
	origin, err := archive.OriginOf(ctx, d.Archiver.Client, name)
	switch {
	case err != nil:
	case origin != nil && origin.Owner == archive.ByDrill:
		err = d.Remover.Delete(ctx, target)
	default:
		_, err = d.Remover.DeleteIfEmpty(ctx, target)
	}
	if err != nil {
		return fmt.Errorf("%q, the drill's database, stays, and the next drill tries again to delete it: %w", name, err)
	}
	return nil
}
