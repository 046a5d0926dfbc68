package rollout

import (
	"slices"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
)

func TestOneProbeServesAllViews(t *testing.T) {
	indexes := document(t, `{"views":{"lib":{"m":"M"},"a":{"map":"A"},"b":{"map":"B"}},`+
		`"indexes":{"s":{"index":"S"}},"nouveau":{"n":{"index":"N"}}}`)
	view := cloudant.Probe{Database: "db", DesignDocument: "d", Index: "a"}
	search := cloudant.Probe{Database: "db", DesignDocument: "d", Index: "s", Kind: cloudant.SearchIndex}
	nouveau := cloudant.Probe{Database: "db", DesignDocument: "d", Index: "n", Kind: cloudant.NouveauIndex}

	if got := probesOf("db", "d", indexes, searchEngines{search: true}); !slices.Equal(got, []cloudant.Probe{view, search}) {
		t.Errorf("with search: %+v", got)
	}
	if got := probesOf("db", "d", indexes, searchEngines{nouveau: true}); !slices.Equal(got, []cloudant.Probe{view, nouveau}) {
		t.Errorf("with nouveau: %+v", got)
	}
	if got := probesOf("db", "d", indexes, searchEngines{}); !slices.Equal(got, []cloudant.Probe{view}) {
		t.Errorf("without search: %+v", got)
	}
	if got := probesOf("db", "d", document(t, `{"filters":{"f":"F"}}`), searchEngines{search: true}); len(got) > 0 {
		t.Errorf("without indexes: %+v", got)
	}
}

func TestEveryIndexIsProbedInEveryPartition(t *testing.T) {
	got := inEachPartition([]cloudant.Probe{{Index: "a"}, {Index: "b"}}, []string{"p", "q"})
	want := []cloudant.Probe{
		{Index: "a", Partition: "p"},
		{Index: "a", Partition: "q"},
		{Index: "b", Partition: "p"},
		{Index: "b", Partition: "q"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyFailuresWithoutProgressStallABuild(t *testing.T) {
	for name, test := range map[string]struct {
		// step is how the count of pending changes moves between queries.
		step     int64
		timedOut bool
		want     bool
	}{
		"errors while standing still":   {step: 0, want: true},
		"errors while falling behind":   {step: 1, want: true},
		"errors while catching up":      {step: -1},
		"timeouts while standing still": {step: 0, timedOut: true},
	} {
		var build buildProgress
		for query := range int64(maxStalls + 1) {
			if build.isStalled() {
				t.Errorf("%s: stalled after only %d queries", name, query)
			}
			build.recordPending(1000 + query*test.step)
			build.recordFailure(test.timedOut)
		}
		if build.isStalled() != test.want {
			t.Errorf("%s: want stalled = %t", name, test.want)
		}
	}
}
