package migration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/hcltext"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/transfer"
)

// maxNamed is how many documents an error names before it counts the rest.
const maxNamed = 20

var errNoLedger = errors.New("the migration's ledger is gone, as when a target was deleted or made again, " +
	"so it cannot be proved that the targets have the sources' documents. " +
	"To migrate afresh, destroy the migration, which lets the sources take writes, and apply it again. " +
	"To keep a source as it is, take it out of sources")

// CopyLateWrites fences the sources of a cutover again, and copies what they have taken since.
// Its Sources must all be in the cutover's record.
func (m Migration) CopyLateWrites(ctx context.Context, cutover Record) (Result, error) {
	r, err := m.openAfterCutover(ctx, cutover)
	if err != nil {
		return Result{}, err
	}
	defer r.close(ctx)
	return r.copyLateWrites(ctx, cutover, r.resume)
}

// openAfterCutover is open for the sources and targets that still exist.
func (m Migration) openAfterCutover(ctx context.Context, cutover Record) (*run, error) {
	infos, err := m.Client.Databases(ctx, slices.Concat(m.Sources, m.Targets))
	if err != nil {
		return nil, err
	}
	existing := slices.Collect(maps.Keys(infos))
	m.Sources = nameset.Among(m.Sources, existing)
	m.Targets = nameset.Among(m.Targets, existing)
	if len(m.Targets) == 0 {
		return nil, errNoLedger
	}
	for _, name := range m.Sources {
		if infos[name].CreationID != cutover.Sources[name].CreationID {
			return nil, MadeAgainError(name)
		}
	}
	return m.open(ctx, &cutover)
}

// MadeAgainError refuses a source that is another database than the one that was cut over.
func MadeAgainError(source string) error {
	return fmt.Errorf("%q was deleted and made again after the cutover, so what is written to it reaches no target. "+
		"Stop whatever writes to it, move its documents with another migration, and take it out of sources", source)
}

// copyLateWrites is the one look at fenced sources. It proves that their fences hold, reads every copy from
// where start puts the cursors, and brings the targets up to date. Whatever fails, the fences stay.
func (r *run) copyLateWrites(ctx context.Context, cutover Record, start func()) (Result, error) {
	r.stage = late
	r.touched = map[address]bool{}
	if err := r.describeAgain(ctx); err != nil {
		return Result{}, err
	}
	standing := r.newFences()
	if err := r.eachSource(ctx, func(s *source) error { return standing[s].Ensure(ctx) }); err != nil {
		return Result{}, err
	}
	// That is said on the last page of a cutover, and a ledger is read only as far as it has no gap.
	if !r.ledger.fences.AreFinal {
		return Result{}, errNoLedger
	}
	if err := r.requireEveryCopy(ctx); err != nil {
		return Result{}, err
	}

	start()
	if err := r.followLate(ctx); err != nil {
		return Result{}, explainLate(err)
	}

	partitions, err := r.measurePartitions()
	result := r.finalResult(partitions, standing, cutover.sourceKeys()...)
	result.Late = r.read
	result.Record = result.Record.over(cutover)
	return result, err
}

// followLate moves no checkpoint until all is copied, so that a write which was refused is met again.
func (r *run) followLate(ctx context.Context) error {
	var cursors []cursor
	for _, s := range r.sourcesInOrder() {
		cursors = append(cursors, s.cursors...)
	}
	reading := gathering[cursor]{read: r.readLate, use: r.reconcileLate}
	if err := reading.run(ctx, cursors); err != nil {
		return err
	}

	if len(r.touched) > 0 {
		return cmp.Or(r.ledger.finish(ctx), r.touchedError())
	}
	for _, c := range cursors {
		if c.Since != r.ledger.reached[c.key()] {
			r.ledger.recordReached(checkpoint{Feed: c.key(), Since: c.Since})
		}
	}
	return r.ledger.finish(ctx)
}

// readLate emits the rows that differ from the ledger. Some may be only a lagging copy's.
func (r *run) readLate(ctx context.Context, _ *transfer.Reader, c cursor, send emit) error {
	return c.walk(ctx, func(page copies.Page) error {
		var doubts []doubt
		for _, row := range page.Rows {
			doubted := doubt{from: address{Database: c.database, ID: row.ID}, revs: row.Revs()}
			recorded, err := r.ledger.index.entries.get(doubted.from)
			if err != nil {
				return err
			}
			hasNoCopy := recorded == nil && row.Deleted
			if !hasNoCopy && !r.ledger.trusts(recorded, doubted.revs) {
				doubts = append(doubts, doubted)
			}
		}
		return send(batch{doubts: doubts})
	})
}

// reconcileLate takes one source at a time, since place does.
func (r *run) reconcileLate(ctx context.Context, next batch) error {
	reading := gathering[[]doubt]{read: r.fetch, use: r.moveLate}
	for wanted := range slices.Chunk(bySource(next.doubts), 1) {
		if err := reading.run(ctx, wanted); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) moveLate(ctx context.Context, read batch) error {
	changed, err := r.keepChanged(ctx, read.documents)
	if err != nil || len(changed) == 0 {
		return err
	}
	if r.ledger.recipeHash != r.recipeHash() {
		return r.placer.fault(changed[0].from, fmt.Errorf("%s is not the function that the cutover used, "+
			"or the arguments about attachments and conflicts have changed since; put that back", r.FunctionName()))
	}
	return r.placer.apply(ctx, changed, func(placed batch) error { return r.reconcileBatch(ctx, placed) })
}

// keepChanged returns the documents that differ from the ledger. It enters those that are to stay behind.
func (r *run) keepChanged(ctx context.Context, documents []document) ([]document, error) {
	var changed []document
	skipped := 0
	for _, fetched := range documents {
		recorded, err := r.ledger.index.entries.get(fetched.from)
		switch {
		case err != nil:
			return nil, err
		case r.ledger.trusts(recorded, fetched.revs()), r.touched[fetched.from]:
			continue
		case !slices.Contains(r.SkipLate, fetched.from.label()):
			changed = append(changed, fetched)
			continue
		}

		if err := r.ledger.record(skippedEntry(fetched, recorded)); err != nil {
			return nil, err
		}
		skipped++
	}

	if skipped == 0 {
		return changed, nil
	}
	return changed, r.commit(ctx, nil)
}

// skippedEntry is for a late write that stays behind. What the targets have of the document stays as the application has it.
func skippedEntry(fetched document, recorded *entry) entry {
	line := fetched.entry()
	if recorded == nil {
		return line
	}
	skipped := *recorded
	skipped.Leaves = line.Leaves
	skipped.Deleted = line.Deleted
	return skipped
}

// setAsideTouched notes the moves whose places the application has changed, and returns the others.
func (r *run) setAsideTouched(moves []*move, found stored) []*move {
	return slices.DeleteFunc(slices.Clone(moves), func(planned *move) bool {
		isTouched := planned.isTouched(found)
		if isTouched {
			r.touched[planned.document.from] = true
		}
		return isTouched
	})
}

func (r *run) touchedError() error {
	var labels []string
	for from := range r.touched {
		labels = append(labels, from.label())
	}
	slices.Sort(labels)

	return fmt.Errorf("the application has changed, in a target, %d of the documents that were written to a source "+
		"after the cutover. Those writes were not copied, and any others were. Carry each over by hand, or decide to drop it. %s",
		len(labels), howToSkip(labels[:min(len(labels), maxNamed)]))
}

// explainLate adds the way on to the fault of one document.
func explainLate(err error) error {
	fault, isFault := errors.AsType[*DocumentError](err)
	if !isFault {
		return err
	}
	return fmt.Errorf("%w.\n\nIt was written after the cutover. If it cannot be copied, carry it over by hand. %s",
		err, howToSkip([]string{fault.Source + ":" + fault.ID}))
}

func howToSkip(labels []string) string {
	return "Then name it in the migration, and it stays only in the source and its archive:\n\n" +
		"  skip_late_writes = " + hcltext.List(labels)
}

// sourceKeys returns the sources as they were cut over.
func (r Record) sourceKeys() []databaseKey {
	var keys []databaseKey
	for name, read := range r.Sources {
		keys = append(keys, keyOf(cloudant.Database{Name: name, CreationID: read.CreationID}))
	}
	return keys
}

// over returns the record of a later run, with what only the cutover's knows: its targets, and its other sources.
func (r Record) over(cutover Record) Record {
	maps.Copy(r.Targets, cutover.Targets)
	for name, read := range cutover.Sources {
		if _, isKnown := r.Sources[name]; !isKnown {
			r.Sources[name] = read
		}
	}
	return r
}
