package migration

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/drift"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/transfer"
)

// stage is how far a run has got toward a cutover.
type stage int

const (
	copying stage = iota
	// From proving on, each document that is written is also read back.
	proving
	// At frozen, no source takes new writes.
	frozen
	// At late, the cutover is over, and the targets are the application's.
	late
)

// run is one apply's work.
type run struct {
	Migration
	turn   *turn
	ledger *ledger
	placer placer
	// files is nil if attachments stay in their documents.
	files   *fileStore
	writer  *transfer.Writer
	sources map[databaseKey]*source
	targets map[databaseKey]target
	stage   stage

	// read counts the documents that were read from the sources.
	read int64
	// touched holds the late writes whose place the application has changed.
	touched map[address]bool
}

type source struct {
	info cloudant.Database
	data *transfer.Source
	set  copies.Set
	// cursors has one for each feed that is followed.
	cursors []cursor
	// purges counts the purges that the targets have followed.
	purges string
	// mark is zero until the source is fenced.
	mark drift.Mark
}

type target struct {
	info cloudant.Database
	data *transfer.Source
	// wasUsed is set if it had documents when the run began, so that an id may be taken.
	wasUsed bool
}

// open takes the turn, and reads the databases' descriptions and the ledger. The caller must close the run.
func (m Migration) open(ctx context.Context, earlier *Record) (*run, error) {
	sources, targets, err := m.describe(ctx)
	if err != nil {
		return nil, err
	}
	r := &run{Migration: m, writer: transfer.NewWriter(m.Client)}
	if r.placer, err = newPlacer(m.Recipe, targets); err != nil {
		return nil, err
	}
	if m.AttachmentsURL != "" {
		if r.files, err = m.openFiles(); err != nil {
			return nil, err
		}
		r.placer.files = r.files
	}

	home, err := m.findShelf(ctx, earlier)
	if err != nil {
		return nil, err
	}
	if r.turn, err = takeTurn(ctx, home); err != nil {
		return nil, err
	}
	if err := r.load(ctx, sources, targets); err != nil {
		r.turn.end(ctx)
		return nil, err
	}
	return r, nil
}

// load reads what another run may have changed until this one had the turn.
func (r *run) load(ctx context.Context, sources, targets map[string]cloudant.Database) (err error) {
	if err := r.findCopies(ctx, sources); err != nil {
		return err
	}
	if err := r.lookIntoTargets(ctx, targets); err != nil {
		return err
	}
	r.ledger, err = openLedger(ctx, r.turn)
	return err
}

func (r *run) close(ctx context.Context) {
	r.ledger.index.Close()
	r.turn.end(ctx)
}

// begin readies a run that comes before the end of a cutover.
func (r *run) begin(ctx context.Context, earlier *Record) error {
	if err := r.checkLedger(earlier); err != nil {
		return err
	}
	r.restartIfOutdated()
	// A cutover that was killed may have left some.
	return r.liftFences(ctx)
}

// describe reads the sources and the targets, which must all exist.
func (m Migration) describe(ctx context.Context) (sources, targets map[string]cloudant.Database, err error) {
	infos, err := m.Client.Databases(ctx, slices.Concat(m.Sources, m.Targets))
	if err != nil {
		return nil, nil, err
	}
	sources, sourceErr := pick(infos, "source", m.Sources)
	targets, targetErr := pick(infos, "target", m.Targets)
	return sources, targets, cmp.Or(sourceErr, targetErr)
}

func pick(infos map[string]cloudant.Database, role string, names []string) (map[string]cloudant.Database, error) {
	picked := map[string]cloudant.Database{}
	for _, name := range names {
		info, exists := infos[name]
		if !exists {
			return nil, fmt.Errorf("the %s %q does not exist; create it first, or take it out of %ss", role, name, role)
		}
		picked[name] = info
	}
	return picked, nil
}

func (r *run) findCopies(ctx context.Context, infos map[string]cloudant.Database) error {
	r.sources = map[databaseKey]*source{}
	for _, info := range infos {
		r.sources[keyOf(info)] = &source{info: info, data: transfer.NewSource(r.Client, info)}
	}
	return r.eachSource(ctx, func(s *source) (err error) {
		s.set, err = copies.Find(ctx, r.Client, s.info)
		return err
	})
}

func (r *run) lookIntoTargets(ctx context.Context, infos map[string]cloudant.Database) error {
	targets, err := parallel.Map(ctx, slices.Collect(maps.Values(infos)), func(info cloudant.Database) (target, error) {
		count, err := copies.CountData(ctx, r.Client, info)
		return target{info: info, data: transfer.NewSource(r.Client, info), wasUsed: count.Documents > 0}, err
	})
	r.targets = map[databaseKey]target{}
	for _, found := range targets {
		r.targets[keyOf(found.info)] = found
	}
	return err
}

func (r *run) sourcesInOrder() []*source {
	var sources []*source
	for _, key := range slices.Sorted(maps.Keys(r.sources)) {
		sources = append(sources, r.sources[key])
	}
	return sources
}

// eachSource does a job for every source, side by side.
func (r *run) eachSource(ctx context.Context, job func(*source) error) error {
	return parallel.Each(ctx, r.sourcesInOrder(), func(s *source) error {
		if err := job(s); err != nil {
			return fmt.Errorf("in the source %q: %w", s.info.Name, err)
		}
		return nil
	})
}

func (m Migration) shelfIn(database string) shelf {
	return shelf{client: m.Client, database: database, migration: m.Name}
}

// findShelf returns the shelf that has the ledger. A new ledger goes into
// the last target by name, which in a series is the last to expire.
func (m Migration) findShelf(ctx context.Context, earlier *Record) (shelf, error) {
	if earlier != nil && earlier.Ledger != "" {
		known := m.shelfIn(earlier.Ledger)
		if first, err := known.read(ctx, 0); first != nil || err != nil {
			return known, err
		}
	}
	names := slices.Sorted(slices.Values(m.Targets))
	firsts, err := parallel.Map(ctx, names, func(name string) (*storedPage, error) {
		return m.shelfIn(name).read(ctx, 0)
	})
	if i := slices.IndexFunc(firsts, func(first *storedPage) bool { return first != nil }); i >= 0 {
		return m.shelfIn(names[i]), err
	}
	return m.shelfIn(names[len(names)-1]), err
}

// checkLedger refuses a ledger that has lost track of copies which are still in a target.
func (r *run) checkLedger(earlier *Record) error {
	if earlier == nil || earlier.isWhole(r.ledger) {
		return nil
	}
	// Another ledger is that of a run which started afresh, and did not finish.
	if r.ledger.pages > 0 && r.ledger.id != earlier.LedgerID {
		return nil
	}
	for _, t := range r.targets {
		if t.wasUsed && earlier.Targets[t.info.Name] == t.info.CreationID {
			return errLedgerLost(earlier.Ledger, t.info.Name)
		}
	}
	return nil
}

// restartIfOutdated starts again from the first document if the places so far no longer hold.
func (r *run) restartIfOutdated() {
	recipeHash := r.recipeHash()
	mustRestart := r.ledger.recipeHash != recipeHash
	for used := range r.ledger.targets {
		if _, isTarget := r.targets[used]; !isTarget {
			mustRestart = true
		}
	}
	if mustRestart {
		r.ledger.restart(recipeHash)
	}
}

func errLedgerLost(home, target string) error {
	return fmt.Errorf("its ledger in %q is gone or short, so the copies in %q can no longer be told "+
		"from other documents. If a node is down, apply again once it is back. "+
		"Otherwise replace the targets with empty ones, and it starts afresh", home, target)
}

// result sums the run up. others are databases that count as sources, although the run did not read them.
func (r *run) result(partitions Partitions, others ...databaseKey) Result {
	result := Result{
		Record:          r.record(),
		SkippedBySource: map[string]int64{},
		Orphans:         map[string]int64{},
		Partitions:      partitions,
	}
	for key, count := range r.ledger.index.counts {
		isSource := r.sources[key] != nil || slices.Contains(others, key)
		if isSource {
			result.add(count, 1)
		}
		if isSource && count.Skipped > 0 {
			result.SkippedBySource[key.name()] = count.Skipped
		}
		if !isSource && count.Written > 0 {
			result.Orphans[key.name()] += count.Written
		}
	}
	return result
}

func (r *run) record() Record {
	record := Record{
		Ledger:   r.ledger.shelf.database,
		LedgerID: r.ledger.id,
		Pages:    r.ledger.pages,
		Targets:  map[string]string{},
		Sources:  map[string]SourceRecord{},
	}
	for _, t := range r.targets {
		record.Targets[t.info.Name] = t.info.CreationID
	}
	for _, s := range r.sources {
		read := SourceRecord{
			CreationID: s.info.CreationID,
			WriteCount: s.info.WriteCount(),
			AnyCopy:    s.set.Weak != "",
			Purges:     s.purges,
			Mark:       s.mark,
		}
		for _, c := range s.cursors {
			read.Reached = append(read.Reached, c.Since)
		}
		record.Sources[s.info.Name] = read
	}
	return record
}
