package migration

import (
	"fmt"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
)

// keepUnchanged takes the ledger's word for the outputs that are as it has them, so that their places are not even read.
// A customer with one new order then costs one write, and the application's edits of the other orders are in no one's way.
func (m *move) keepUnchanged() {
	written := map[address]string{}
	for _, recorded := range m.was.Outputs {
		written[recorded.At] = recorded.Rev
	}
	m.kept = map[address]bool{}
	for i := range m.document.outputs {
		made := &m.document.outputs[i]
		if rev, isKnown := written[made.at]; isKnown && made.isIn(rev) {
			made.rev = rev
			m.kept[made.at] = true
		}
	}
}

// planOutputs gives each output its revision. It returns, by place, the leaf that the output is, or follows.
func (m *move) planOutputs(found stored) (map[address]string, error) {
	used := map[address]string{}
	for i := range m.document.outputs {
		made := &m.document.outputs[i]
		if m.kept[made.at] {
			continue
		}
		if m.hasForeign(made.at, found) {
			return nil, m.foreignError(made.at)
		}

		tips := found[made.at]
		same := slices.IndexFunc(tips, func(tip cloudant.Leaf) bool {
			return !tip.Deleted && m.signer.hasSigned(tip.Rev) && made.isIn(tip.Rev)
		})
		if same >= 0 {
			made.rev = tips[same].Rev
			used[made.at] = made.rev
			continue
		}

		var parent cloudant.Leaf
		if len(tips) > 0 {
			parent = slices.MaxFunc(tips, compareStored)
		}
		used[made.at] = parent.Rev
		m.write(made.at, made.follow(parent.History, m.signer))
	}
	return used, nil
}

func compareStored(a, b cloudant.Leaf) int {
	return compareLeaves(leaf{Rev: a.Rev, Deleted: a.Deleted}, leaf{Rev: b.Rev, Deleted: b.Deleted})
}

// verifyOutputs fails unless each output is the one live leaf in its place.
func (m *move) verifyOutputs(found stored) error {
	for _, made := range m.document.outputs {
		if !m.kept[made.at] && !slices.Equal(found.liveRevs(made.at), []string{made.rev}) {
			return m.document.from.fault(fmt.Errorf("its output %q in %q is not as it was written; "+
				"stop whatever writes to that id, and apply again", made.at.ID, made.at.Database.name()))
		}
	}
	return nil
}
