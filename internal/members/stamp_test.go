package members

import (
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
)

func sampleMember() cloudant.Database {
	return cloudant.Database{
		Name:       "events_2024",
		CreationID: "100",
		UpdateSeq:  "7-fromOneCopy",
		Documents:  5,
	}
}

func TestAStampHoldsUntilTheMemberIsWrittenTo(t *testing.T) {
	stamps := Series{Content: sampleContent(t)}.stamper()
	earlier := stamps.stamp(sampleMember())
	for name, test := range map[string]struct {
		change func(*cloudant.Database)
		holds  bool
	}{
		"another copy answers": {
			change: func(d *cloudant.Database) { d.UpdateSeq = "7-fromAnotherCopy" },
			holds:  true,
		},
		"a compaction": {
			change: func(d *cloudant.Database) { d.Sizes.File++ },
			holds:  true,
		},
		"a write":      {change: func(d *cloudant.Database) { d.UpdateSeq = "8-fromOneCopy" }},
		"a document":   {change: func(d *cloudant.Database) { d.Documents++ }},
		"a tombstone":  {change: func(d *cloudant.Database) { d.DeletedDocuments++ }},
		"another size": {change: func(d *cloudant.Database) { d.Sizes.External++ }},
		"made again":   {change: func(d *cloudant.Database) { d.CreationID = "101" }},
	} {
		member := sampleMember()
		test.change(&member)
		if got := stamps.holds(earlier, member); got != test.holds {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAStampFollowsTheContentUnlessTheMemberIsSpared(t *testing.T) {
	member := sampleMember()
	spared := map[string]bool{member.Name: true}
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
		earlier := test.before.stamper().stamp(member)
		if got := test.now.stamper().holds(earlier, member); got != test.holds {
			t.Errorf("%s: got %t", name, got)
		}
		if test.now.stamper().holds("", member) {
			t.Errorf("%s: a member without a stamp counts as verified", name)
		}
	}
}
