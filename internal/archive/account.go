package archive

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/drift"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/parallel"
)

// clusterListings is how often a cluster is asked for its databases, since a node that was away lacks the newest.
const clusterListings = 4

// AccountBackup backs up the databases that patterns choose, a chain for each, and then prunes.
type AccountBackup struct {
	Archiver
	Patterns Patterns
	// Options are those of each database's backup, but for Previous.
	Options BackupOptions
	// Previous holds the backup that the caller knows each database to have.
	Previous map[string]objectstore.Location
	Keeping  Keeping
	// Lock keeps the rest of the apply from a database and its backups.
	Lock func(ctx context.Context, database string) (release func(), err error)
}

// Outcome is what a backup of the account did with one database.
type Outcome struct {
	Name string
	// Err says why the database was not backed up.
	Err error
	// IsGone is set if the database no longer exists, and so has no Backup.
	IsGone bool
	// IsUnchanged is set if Backup is an earlier one, which still has everything.
	IsUnchanged bool
	Backup      BackupResult
	// Documents is how many the database has.
	Documents int64
	Pruning   Pruning
	PruneErr  error
}

// AccountResult is what a backup of the account did.
type AccountResult struct {
	Outcomes []Outcome
	// Unmatched are the patterns that chose no database.
	Unmatched []string
}

// Run fails only if it cannot begin. One database's failure is in its outcome, and does not stop the others.
func (b AccountBackup) Run(ctx context.Context) (AccountResult, error) {
	b.Options.Retention.UntilNext = true
	// Listing first also finds a bad store once, and not for each database.
	objects, err := b.Store.List(ctx, accountFolder(b.Root, b.Client.URL()))
	if err != nil {
		return AccountResult{}, err
	}
	names, standings, err := b.survey(ctx)
	if err != nil {
		return AccountResult{}, err
	}

	b.Options.readsAccess = sync.OnceValue(func() bool {
		access, _ := BackupAccess(ctx, b.Client, names[0]) // in doubt each database is asked
		return !access.SecurityUnread
	})
	outcomes, err := parallel.Map(ctx, names, func(name string) (Outcome, error) {
		return b.backUpOne(ctx, name, standings), nil
	})
	if err != nil {
		return AccountResult{}, err
	}
	outcomes = slices.DeleteFunc(outcomes, func(outcome Outcome) bool { return outcome.IsGone })
	var existing []string
	for _, outcome := range outcomes {
		existing = append(existing, outcome.Name)
	}

	// One that went during this backup has matched all the same.
	unmatched := b.Patterns.Unmatched(slices.Concat(existing, slices.Collect(maps.Keys(standings))))
	b.Patterns = b.Patterns.mayDepart(unmatched)
	departed, err := b.pruneDeparted(ctx, foldersAmong(objects), existing)
	return AccountResult{Outcomes: append(outcomes, departed...), Unmatched: unmatched}, err
}

// survey returns the chosen names, sorted, and how those databases stand that the server has described.
func (b AccountBackup) survey(ctx context.Context) ([]string, map[string]drift.Standing, error) {
	known := slices.AppendSeq(b.Patterns.Names(), maps.Keys(b.Previous))
	var names []string
	standings := map[string]drift.Standing{}
	isClustered := false
	for range clusterListings {
		listed, err := b.list(ctx)
		if err != nil {
			return nil, nil, err
		}
		chosen := nameset.Of(b.Patterns.Choose(append(listed, known...)))
		added := nameset.Without(slices.Sorted(maps.Keys(chosen)), names)
		names = append(names, added...)
		for name, standing := range drift.Standings(ctx, b.Client, added) {
			standings[name] = standing
			isClustered = isClustered || standing.Database.IsClustered()
		}
		if !isClustered {
			break
		}
	}
	slices.Sort(names)
	return names, standings, nil
}

// list does not ask where every pattern is a whole name, since the credentials may reach only those.
func (b AccountBackup) list(ctx context.Context) ([]string, error) {
	if len(b.Patterns.Names()) == len(b.Patterns.Include) {
		return nil, nil
	}
	return b.Client.ListDatabases(ctx)
}

func (b AccountBackup) backUpOne(ctx context.Context, name string, standings map[string]drift.Standing) Outcome {
	release, err := b.Lock(ctx, name)
	if err != nil {
		return Outcome{Name: name, Err: err}
	}
	defer release()

	now, isDescribed := standings[name]
	if !isDescribed {
		info, err := b.Client.Database(ctx, name)
		if err != nil {
			return Outcome{Name: name, Err: err, IsGone: cloudant.IsNotFound(err)}
		}
		now = drift.StandingOf(info)
	}

	outcome := b.backUpIfChanged(ctx, now)
	if outcome.Err != nil {
		_, err := b.Client.Database(ctx, name)
		outcome.IsGone = cloudant.IsNotFound(err) // as when it expired meanwhile
		return outcome
	}
	outcome.Pruning, outcome.PruneErr = b.prune(ctx, b.prunerOf(name, outcome.Backup.Server, &outcome.Backup.Archive))
	return outcome
}

func (b AccountBackup) backUpIfChanged(ctx context.Context, now drift.Standing) Outcome {
	outcome := Outcome{Name: now.Database.Name, Documents: now.Database.Documents}
	if outcome.Err = CheckSecrets(b.Store.Keys, outcome.Name); outcome.Err != nil {
		return outcome
	}
	options := b.Options
	options.Previous = b.Previous[outcome.Name]
	last, stands := b.findLast(ctx, now, options)
	if stands {
		outcome.Backup.Archive = *last
		outcome.IsUnchanged = true
		return outcome
	}

	// Half a database must not become the newest backup of its name.
	if last == nil {
		if outcome.Err = refuseUnfinished(ctx, b.Client, outcome.Name); outcome.Err != nil {
			return outcome
		}
	}
	options.positions = now.Positions(ctx, b.Client)
	outcome.Backup, outcome.Err = b.backUpAsOf(ctx, now.Database, options)
	return outcome
}

func refuseUnfinished(ctx context.Context, client *cloudant.Client, database string) error {
	note, err := readRestoreNote(ctx, client, database)
	if cloudant.IsForbidden(err) { // a backup asks only for permission to read documents
		return nil
	}
	if note == nil || note.Finished {
		return err
	}
	return fmt.Errorf("its restore from %s has not finished. Finish that first, and give the backup depends_on for it. "+
		"To back it up as it is, delete its document %s", note.Source, localPrefix+restoreNoteName)
}

func (b AccountBackup) prunerOf(database, server string, current *Archive) pruner {
	return pruner{
		database: database,
		server:   server,
		current:  current,
		inherits: b.Keeping.Inherits,
		asks: Retention{
			Taker:            b.Options.Retention.Taker,
			KeepDays:         b.Keeping.Days,
			KeepDepartedDays: b.Keeping.DepartedDays,
			UntilNext:        true,
		},
	}
}
