package cloudant

import (
	"encoding/json"
	"testing"
	"time"
)

func TestACreationNamesNoCopyUnlessTheSequenceShowsItsFile(t *testing.T) {
	withoutFile := StartOf([]Copy{{Node: "n1", Range: lowerHalf}})
	for _, sequence := range []string{"", "12-opaque", withoutFile} {
		got := Database{CreationID: "100", UpdateSeq: sequence}.Creation()
		if got != (Creation{ID: "100"}) {
			t.Errorf("%q gives %+v", sequence, got)
		}
	}
}

func TestCreationTime(t *testing.T) {
	for id, want := range map[string]time.Time{
		"1700000000":       time.Date(2023, time.November, 14, 22, 13, 20, 0, time.UTC),
		"0":                {},
		"":                 {},
		"opaque":           {},
		"1700000000000000": {},
	} {
		if got := (Creation{ID: id}).Time(); !got.Equal(want) {
			t.Errorf("%q gives %s, want %s", id, got, want)
		}
	}
}

func TestCreationIsBetweenWholeSeconds(t *testing.T) {
	from := time.UnixMilli(100_900)
	to := time.UnixMilli(102_100)
	for id, want := range map[string]bool{
		"99":  false,
		"100": true,
		"102": true,
		"103": false,
	} {
		if got := (Creation{ID: id}).IsBetween(from, to); got != want {
			t.Errorf("second %s: got %t", id, got)
		}
	}
}

func TestAnUndatedCreationIsInNoSpan(t *testing.T) {
	if (Creation{ID: "0"}).IsBetween(time.Time{}, time.Unix(100, 0)) {
		t.Error("it is in a span that starts at the zero time")
	}
}

// Private state and marks hold creations, and outlive a release.
func TestCreationKeepsItsFormat(t *testing.T) {
	for want, creation := range map[string]Creation{
		`{"id":"100"}`:                                        {ID: "100"},
		`{"id":"100","node":"n1","file":"abc"}`:               {ID: "100", Node: "n1", File: "abc"},
		`{"id":"100","node":"n1","file":"abc","shard_end":7}`: {ID: "100", Node: "n1", File: "abc", ShardEnd: 7},
	} {
		got, err := json.Marshal(creation)
		if err != nil || string(got) != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}
