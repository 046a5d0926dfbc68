package members

import (
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/drift"
)

const member = "events_2020_01"

func marked(creationID, stamp string) map[string]drift.Mark {
	return map[string]drift.Mark{member: {Creation: cloudant.Creation{ID: creationID}, Stamp: stamp}}
}

func TestAStampIsCurrentUntilTheMemberIsWrittenTo(t *testing.T) {
	series := Series{Content: sampleContent(t)}
	earlier := series.stamperOf(marked("100", "first")).stamp(member)
	for name, test := range map[string]struct {
		marks map[string]drift.Mark
		holds bool
	}{
		"nothing":      {marks: marked("100", "first"), holds: true},
		"a write":      {marks: marked("100", "second")},
		"made again":   {marks: marked("101", "first")},
		"no sure mark": {},
	} {
		if got := series.stamperOf(test.marks).isCurrent(earlier, member); got != test.holds {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAStampFollowsTheContentUnlessTheMemberIsSpared(t *testing.T) {
	marks := marked("100", "first")
	spared := map[string]bool{member: true}
	content := sampleContent(t)
	changed := sampleContent(t)
	changed.Indexes["sorted"] = indexOn("b")

	for name, test := range map[string]struct {
		before Series
		now    Series
		holds  bool
	}{
		"new content": {
			before: Series{Content: content},
			now:    Series{Content: changed},
		},
		"spared from new content": {
			before: Series{Content: content},
			now:    Series{Content: changed, Spared: spared},
			holds:  true,
		},
		"still spared": {
			before: Series{Content: content, Spared: spared},
			now:    Series{Content: changed, Spared: spared},
			holds:  true,
		},
		"no longer spared": {
			before: Series{Content: content, Spared: spared},
			now:    Series{Content: content},
		},
	} {
		earlier := test.before.stamperOf(marks).stamp(member)
		if got := test.now.stamperOf(marks).isCurrent(earlier, member); got != test.holds {
			t.Errorf("%s: got %t", name, got)
		}
		if test.now.stamperOf(marks).isCurrent("", member) {
			t.Errorf("%s: a member without a stamp counts as verified", name)
		}
	}
}
