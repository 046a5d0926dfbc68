package migration

import (
	"fmt"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
)

// move is what it takes to have one document in its places, and nowhere else.
type move struct {
	document document
	// was is the document's entry so far, or nil.
	was    *entry
	signer signer
	// function is the argument that chooses places.
	function string
	// kept has the places of the outputs that need no work.
	kept map[address]bool

	writes []write
	// cleared are the places whose copies the writes delete.
	cleared []formerPlace
	// lingering are the places whose copies must wait.
	lingering []formerPlace
}

func (r *run) moveOf(moved document, was *entry) *move {
	return &move{
		document: moved,
		was:      was,
		signer:   signer{migration: r.Name, from: moved.from},
		function: r.FunctionName(),
	}
}

// places returns where the document is to be, and where it may have been, but for the places that are kept.
func (m *move) places() []address {
	var places []address
	seen := map[address]bool{}
	for _, at := range slices.Concat(m.was.places(), m.document.places()) {
		if !seen[at] && !m.kept[at] {
			places = append(places, at)
		}
		seen[at] = true
	}
	return places
}

// owns reports whether a revision in a target is a copy of the document, or was made of it.
func (m *move) owns(at address, rev string) bool {
	return m.signer.hasSigned(rev) || m.document.has(rev) || m.was.wrote(at, rev)
}

// isTouched reports whether any of the document's places has a leaf that the migration did not write.
// A deletion counts, since a later revision of the copy would bring the document back.
func (m *move) isTouched(found stored) bool {
	for _, at := range m.places() {
		isForeign := func(tip cloudant.Leaf) bool { return !m.owns(at, tip.Rev) && !m.document.isBuriedBy(tip.Rev) }
		if slices.ContainsFunc(found[at], isForeign) {
			return true
		}
	}
	return false
}

// plan works out the writes, given what the targets have.
//
// Cloudant cannot purge, so a stale copy is removed by a tombstone. After that, the same revision
// can never be stored there again. So one that is still a leaf in the source lingers,
// in case the document comes back, unless mayBury is set.
func (m *move) plan(found stored, mayBury bool) error {
	if err := m.checkPlace(found); err != nil {
		return err
	}
	used, err := m.planOutputs(found)
	if err != nil {
		return err
	}
	for _, at := range m.places() {
		isPlace := m.document.place != nil && *m.document.place == at
		usedRev, hasOutput := used[at]
		var cleared, lingering []string
		for _, tip := range found.live(at) {
			switch {
			case !m.owns(at, tip.Rev):
				// The application has made it its own.
			case isPlace && m.document.has(tip.Rev), tip.Rev == usedRev:
				// It is what belongs there, or what is written supersedes it.
			case m.document.hasLeaf(tip.Rev) && !mayBury && !hasOutput:
				lingering = append(lingering, tip.Rev)
			default:
				cleared = append(cleared, tip.Rev)
				m.write(at, m.signer.bury(at.ID, tip))
			}
		}
		m.cleared = addFormer(m.cleared, at, cleared)
		m.lingering = addFormer(m.lingering, at, lingering)

		// A killed run's write may still land there, or be on a copy that is down.
		if found.isEmpty(at) && !isPlace && !hasOutput && !mayBury {
			m.lingering = append(m.lingering, formerPlace{At: at})
		}
	}

	for _, tip := range m.document.leaves {
		if place := m.document.place; place != nil && !found.has(*place, tip.Rev) {
			m.write(*place, tip)
		}
	}
	return nil
}

// checkPlace refuses a place that has someone else's document. A deleted document just gives it up.
func (m *move) checkPlace(found stored) error {
	place := m.document.place
	if place == nil || !m.hasForeign(*place, found) {
		return nil
	}
	if m.document.isDeleted() {
		m.document.place = nil
		return nil
	}
	return m.foreignError(*place)
}

func (m *move) hasForeign(at address, found stored) bool {
	return slices.ContainsFunc(found.liveRevs(at), func(rev string) bool { return !m.owns(at, rev) })
}

func (m *move) foreignError(at address) error {
	return m.document.from.fault(fmt.Errorf("%q has a document %q that this migration did not write, "+
		"or that was edited there, and it will not be changed; have %s choose another id, "+
		"or leave the source's document behind", at.Database.name(), at.ID, m.function))
}

func (m *move) write(to address, tip leaf) {
	m.writes = append(m.writes, write{from: m.document.from, to: to, leaf: tip})
}

func addFormer(places []formerPlace, at address, revs []string) []formerPlace {
	if len(revs) == 0 {
		return places
	}
	return append(places, formerPlace{At: at, Leaves: newRevisionSet(revs)})
}

// entryBefore is recorded ahead of the writes, so it still names the copies that they delete.
func (m *move) entryBefore() entry {
	before := m.document.entry()
	before.Former = slices.Concat(m.lingering, m.cleared)
	return before
}

func (m *move) entryAfter() entry {
	after := m.document.entry()
	after.Former = m.lingering
	return after
}

// verify fails unless the targets have the document in its place, and none of the copies that were cleared.
func (m *move) verify(found stored) error {
	for _, former := range m.cleared {
		if slices.ContainsFunc(found.liveRevs(former.At), former.Leaves.has) {
			return m.document.from.fault(fmt.Errorf("its old copy %q in %q is still there after it was deleted; "+
				"apply again", former.At.ID, former.At.Database.name()))
		}
	}
	place := m.document.place
	if place == nil {
		return m.verifyOutputs(found)
	}
	for _, tip := range m.document.leaves {
		if !tip.Deleted && !found.has(*place, tip.Rev) {
			return m.document.from.fault(fmt.Errorf("its revision %s does not appear under the id %q in %q. "+
				"If it was deleted there, no repeat can store it again; "+
				"save that revision once more in the source, or replace the target with an empty one",
				tip.Rev, place.ID, place.Database.name()))
		}
	}
	if slices.ContainsFunc(found.liveRevs(*place), func(rev string) bool { return !m.document.hasLeaf(rev) }) {
		return m.document.from.fault(fmt.Errorf("its copy %q in %q has a conflict that the source lacks; "+
			"stop whatever writes to that id, and apply again", place.ID, place.Database.name()))
	}
	return nil
}
