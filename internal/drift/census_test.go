package drift

import (
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
)

func alone(updateSeq string, documents int64) cloudant.Database {
	return cloudant.Database{Name: "orders", UpdateSeq: updateSeq, Documents: documents}
}

// fromNode is a reply of one of three copies of a single shard.
func fromNode(node string) cloudant.Database {
	reply := alone(cloudant.StartOf([]cloudant.Copy{{Node: node, Range: cloudant.Range{To: 1<<32 - 1}}}), 0)
	reply.Cluster.Copies = 3
	return reply
}

func TestAStampChangesWithEveryWrite(t *testing.T) {
	earlier := newCensus(alone("7-a", 5)).stamp()
	for name, test := range map[string]struct {
		change func(*cloudant.Database)
		holds  bool
	}{
		"a compaction": {change: func(d *cloudant.Database) { d.Sizes.File++ }, holds: true},
		"a write":      {change: func(d *cloudant.Database) { d.UpdateSeq = "8-a" }},
		"a document":   {change: func(d *cloudant.Database) { d.Documents++ }},
		"a tombstone":  {change: func(d *cloudant.Database) { d.DeletedDocuments++ }},
		"another size": {change: func(d *cloudant.Database) { d.Sizes.External++ }},
	} {
		reply := alone("7-a", 5)
		test.change(&reply)
		if holds := newCensus(reply).stamp() == earlier; holds != test.holds {
			t.Errorf("%s: got %t", name, holds)
		}
	}
}

func TestOnlyOneWriteForEachDocumentShowsOnlyInserts(t *testing.T) {
	for sequence, want := range map[string]bool{"5-a": true, "6-a": false, "opaque": false, "": false} {
		if got := newCensus(alone(sequence, 5)).showsOnlyInserts(); got != want {
			t.Errorf("%q: got %t", sequence, got)
		}
	}
}

func TestACensusNeedsAMajorityOfCopies(t *testing.T) {
	counted := newCensus(fromNode("a"))
	counted.add(fromNode("a"))
	if counted.isComplete() || !counted.isOpen() || counted.isReachedBy(fromNode("a").UpdateSeq) {
		t.Error("one copy was taken for a majority")
	}
	counted.add(fromNode("b"))
	if !counted.isComplete() || counted.isOpen() || !counted.isReachedBy(fromNode("c").UpdateSeq) {
		t.Error("two of three copies were not taken for a majority")
	}
	if counted.isReachedBy("") {
		t.Error("a listing without a sequence was believed")
	}
}

func TestACensusOfOpaqueSequencesProvesNothing(t *testing.T) {
	reply := fromNode("a")
	reply.UpdateSeq = "7-opaque"
	if counted := newCensus(reply); counted.isComplete() || counted.isOpen() {
		t.Error("it should be given up at once")
	}
}
