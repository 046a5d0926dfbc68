package migration

import (
	"context"
	"errors"
	"fmt"
)

// Copy copies what has changed since the last run, while the application goes on writing.
// earlier is the last apply's record, or nil.
func (m Migration) Copy(ctx context.Context, earlier *Record) (Result, error) {
	r, err := m.open(ctx, earlier)
	if err != nil {
		return Result{}, err
	}
	defer r.close(ctx)

	isCutOver, err := r.isCutOver(ctx)
	if err != nil {
		return Result{}, err
	}
	if isCutOver {
		return Result{}, errors.New("an earlier run finished its cutover, and the sources are fenced; " +
			`set phase = "cutover" to record that. To go back, then destroy the migration`)
	}
	if err := r.begin(ctx, earlier); err != nil {
		return Result{}, err
	}

	if earlier != nil {
		for _, s := range r.sources {
			s.purges = earlier.Sources[s.info.Name].Purges
		}
	}
	if err := r.dropPurged(ctx); err != nil {
		return Result{}, err
	}
	r.resume()
	if err := r.catchUp(ctx); err != nil {
		return Result{}, err
	}
	if err := r.ledger.finish(ctx); err != nil {
		return Result{}, err
	}
	partitions, err := r.measurePartitions()
	if err != nil {
		return Result{}, err
	}
	result := r.result(partitions)
	result.Record.Needs, err = m.FindNeeds(ctx)
	return result, err
}

// resume puts each source's cursors where the ledger says that they were.
func (r *run) resume() {
	for key, s := range r.sources {
		feeds := s.set.Feeds
		if s.set.Weak != "" && r.stage == copying {
			feeds = feeds[:1] // the repeats are for a cutover
		}
		s.cursors = newCursors(s.info, feeds)
		for _, c := range s.cursors {
			if since, ok := r.ledger.reached[c.key()]; ok {
				c.since = since
			}
		}
		_, hasEntries := r.ledger.index.counts[key]
		s.cursors[0].wantsBodies.Store(!hasEntries && r.stage == copying)
	}
}

// catchUp follows every feed to its end. A source's feeds take turns,
// so that the later ones find most of their rows in the ledger.
func (r *run) catchUp(ctx context.Context) error {
	for turn := 0; ; turn++ {
		var cursors []*cursor
		for _, s := range r.sourcesInOrder() {
			if turn < len(s.cursors) {
				cursors = append(cursors, s.cursors[turn])
			}
		}
		if len(cursors) == 0 {
			return nil
		}
		if err := r.copyFeeds(ctx, cursors); err != nil {
			return err
		}
	}
}

func (r *run) copyFeeds(ctx context.Context, cursors []*cursor) error {
	// Writes get the outer context: they outlast the reading, and a failed read need not undo them.
	c := copier{run: r, writeCtx: ctx}
	err := gather(ctx, cursors, r.follow, c.copy)
	if writeErr := c.awaitWrites(); err == nil {
		return writeErr
	}
	return err
}

// copier writes one batch while it records the next.
type copier struct {
	*run
	writeCtx context.Context
	// inFlight is the batch that is being written, or nil.
	inFlight *flight
}

type flight struct {
	step    int
	reached []checkpoint
	done    chan error
}

func (c *copier) copy(ctx context.Context, next batch) error {
	writes, contested, err := c.recordNew(next.documents)
	if err != nil {
		return err
	}
	if len(contested) < len(next.documents) {
		if err := c.startWrites(ctx, writes); err != nil {
			return err
		}
	}
	c.read += int64(len(next.documents) - len(contested))

	sightings := append(next.sightings, contested...)
	if len(sightings) > 0 {
		if err := c.awaitWrites(); err != nil {
			return err
		}
		if err := c.reconcile(ctx, sightings); err != nil {
			return err
		}
	}

	if c.inFlight != nil {
		c.inFlight.reached = append(c.inFlight.reached, next.reached...)
	} else {
		c.ledger.markReached(next.reached...)
	}
	if next.size() > 0 {
		c.Progress(fmt.Sprintf("Migration %s has copied or checked %d documents in this run", c.Name, c.read))
	}
	return nil
}

// recordNew enters the documents that are still new and whose places are still free, and returns the others.
func (c *copier) recordNew(documents []document) (writes []write, contested []sighting, err error) {
	for _, next := range documents {
		isFree, err := c.isFree(next)
		if err != nil {
			return nil, nil, err
		}
		if !isFree {
			contested = append(contested, next.sighting())
			continue
		}
		if err := c.ledger.record(next.entry()); err != nil {
			return nil, nil, err
		}
		if next.place == nil {
			continue
		}
		for _, tip := range next.leaves {
			writes = append(writes, write{from: next.from, to: *next.place, leaf: tip})
		}
	}
	return writes, contested, nil
}

func (c *copier) isFree(next document) (bool, error) {
	recorded, err := c.ledger.index.entry(next.from)
	if err != nil || recorded != nil || next.place == nil {
		return recorded == nil, err
	}
	held, err := c.ledger.index.hold(*next.place)
	return held == nil, err
}

// startWrites stores the entries, starts on their documents, and waits for the batch before.
func (c *copier) startWrites(ctx context.Context, writes []write) error {
	step, err := c.ledger.flush(ctx)
	if err != nil {
		return err
	}
	started := &flight{step: step, done: make(chan error, 1)}
	go func() { started.done <- c.writeAll(c.writeCtx, writes) }()

	err = c.awaitWrites()
	c.inFlight = started
	return err
}

func (c *copier) awaitWrites() error {
	landing := c.inFlight
	if landing == nil {
		return nil
	}
	c.inFlight = nil
	if err := <-landing.done; err != nil {
		return err
	}
	c.ledger.markWritten(landing.step, landing.reached...)
	return nil
}
