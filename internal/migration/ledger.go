package migration

import (
	"context"
	"crypto/rand"
)

// ledger is what the pages say, and what is to go on the next one.
// Only trusts and the index may be used by several at once.
type ledger struct {
	shelf shelf
	// turn is checked before each addition.
	turn  *turn
	id    string
	pages int
	index *index

	// These go back to the last restart.
	recipeHash string
	written    map[int]bool
	reached    map[feedKey]string
	targets    map[databaseKey]bool

	fences fences
	// firstOwnStep is where this run began. It ends at its first failure, so it can trust its own steps.
	firstOwnStep int
	next         page
	// replayed is the entry that was read last, which may be a part of the next.
	replayed entry
}

// openLedger reads a ledger into a new index. If the shelf has none, the ledger is empty.
func openLedger(ctx context.Context, held *turn) (*ledger, error) {
	from := held.home
	index, err := newIndex()
	if err != nil {
		return nil, err
	}
	l := &ledger{shelf: from, turn: held, index: index}
	l.forgetProgress("")
	l.id, err = from.readAll(ctx, l.replay)
	if err != nil {
		index.Close()
		return nil, err
	}
	if l.id == "" {
		l.id = rand.Text()
	}
	l.firstOwnStep = l.pages
	return l, nil
}

func (l *ledger) replay(read page) error {
	l.pages++
	if read.Restart != "" {
		l.forgetProgress(read.Restart)
	}
	for _, step := range read.Written {
		l.written[step] = true
	}
	for _, reached := range read.Reached {
		l.reached[reached.Feed] = reached.Since
	}
	if read.Fences != nil {
		l.fences = *read.Fences
	}
	for _, recorded := range read.Entries {
		for _, at := range recorded.presentPlaces() {
			l.targets[at.Database] = true
		}
		recorded.Step = read.Step
		l.replayed = recorded.after(l.replayed)
		if recorded.IsPart {
			continue
		}
		if err := l.index.put(l.replayed); err != nil {
			return err
		}
	}
	return nil
}

func (l *ledger) forgetProgress(recipeHash string) {
	l.recipeHash = recipeHash
	l.written = map[int]bool{}
	l.reached = map[feedKey]string{}
	l.targets = map[databaseKey]bool{}
}

// restart has every document read and placed again. The entries stay, to lead to the old copies.
func (l *ledger) restart(recipeHash string) {
	l.forgetProgress(recipeHash)
	l.next.Restart = recipeHash
}

// trusts reports whether a document that has these leaves is in its place already.
func (l *ledger) trusts(recorded *entry, revs []string) bool {
	return recorded != nil && recorded.Leaves.is(revs) && l.isWritten(recorded)
}

// isWritten reports whether the writes that an entry announced were all made, by the present recipe.
func (l *ledger) isWritten(recorded *entry) bool {
	return recorded.Step >= l.firstOwnStep || l.written[recorded.Step]
}

// record adds an entry to the step that the next flush stores.
func (l *ledger) record(added entry) error {
	added.Step = 0
	l.next.Entries = append(l.next.Entries, added)
	added.Step = l.pages
	return l.index.put(added)
}

// recordWritten records that a step's documents are in their targets.
func (l *ledger) recordWritten(step int) {
	l.next.Written = append(l.next.Written, step)
}

func (l *ledger) recordReached(reached ...checkpoint) {
	l.next.Reached = append(l.next.Reached, reached...)
}

// setFences stores where fences may stand.
func (l *ledger) setFences(ctx context.Context, standing fences) error {
	l.fences = standing
	l.next.Fences = &standing
	_, err := l.flush(ctx)
	return err
}

// flush stores all that was added, and returns the number of its step.
func (l *ledger) flush(ctx context.Context) (int, error) {
	l.next.Step = l.pages
	for _, part := range l.next.split() {
		if err := l.shelf.write(ctx, l.turn, l.id, l.pages, part); err != nil {
			return 0, err
		}
		l.pages++
	}
	step := l.next.Step
	l.next = page{}
	return step, nil
}

// finish stores what is left to store, if anything is.
func (l *ledger) finish(ctx context.Context) error {
	if l.next.Restart == "" && len(l.next.Written)+len(l.next.Reached) == 0 {
		return nil
	}
	_, err := l.flush(ctx)
	return err
}
