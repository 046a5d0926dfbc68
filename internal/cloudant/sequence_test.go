package cloudant

import (
	"reflect"
	"testing"
)

// CouchDB 3.3.1 gave these on three nodes.
const (
	newDatabaseSeq = "0-g1AAAACHeJzLYWBgYMpgTmHgyTN0MDQy1zMAQsMckGgeC5BkaABS_4EgK4M5kSEXKMCelJKUlGJigKYFuxmJDEn1KJpNTIzNks3N0dRmAQAfTh-C"
	firstRowSeq    = "1-g1AAAABqeJzLYWBgYMpgTmHgyTNyMDQy1zMAQsMckGgiQ1L9____szKYExlzgQLspmkGxoZmaWhqsWvOYwGSDA1A6j_IjESGLADpixl6"
)

var (
	lowerHalf = Range{From: 0, To: 0x7fffffff}
	upperHalf = Range{From: 0x80000000, To: 0xffffffff}
)

func TestDecodeSequence(t *testing.T) {
	got, err := DecodeSequence(firstRowSeq)
	want := []Position{
		{Copy: Copy{Node: "n2@127.0.0.1", Range: lowerHalf}, Number: 1, File: "5f0316f"},
		{Copy: Copy{Node: "n2@127.0.0.1", Range: upperHalf}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	for _, opaque := range []string{"", "0", "12-opaque", "3-g2o", "3-!"} {
		if _, err := DecodeSequence(opaque); err == nil {
			t.Errorf("%q was decoded", opaque)
		}
	}
}

func TestStartOfNamesTheCopies(t *testing.T) {
	lower := Copy{Node: "dbcore@db1.example.net", Range: lowerHalf}
	upper := Copy{Node: "dbcore@db2.example.net", Range: upperHalf}
	got, err := DecodeSequence(StartOf([]Copy{upper, lower}))
	if err != nil || !reflect.DeepEqual(got, []Position{{Copy: lower}, {Copy: upper}}) {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestCreationsDiffer(t *testing.T) {
	made := Database{CreationID: "100", UpdateSeq: newDatabaseSeq}.Creation()
	if want := (Creation{ID: "100", Node: "n1@127.0.0.1", File: "4436c77", ShardEnd: lowerHalf.To}); made != want {
		t.Fatalf("got %+v", made)
	}
	for other, differs := range map[Creation]bool{
		made:        false,
		{ID: "100"}: false,
		{ID: "100", Node: "n2@127.0.0.1", File: "another"}:                           false,
		{ID: "100", Node: "n1@127.0.0.1", File: "another"}:                           true,
		{ID: "100", Node: "n1@127.0.0.1", File: "another", ShardEnd: lowerHalf.To}:   true,
		{ID: "100", Node: "n1@127.0.0.1", File: "split", ShardEnd: lowerHalf.To / 2}: false,
		{ID: "101", ShardEnd: lowerHalf.To / 2}:                                      true,
		{ID: "101"}:                                                                  true,
	} {
		if made.Differs(other) != differs {
			t.Errorf("%+v: want Differs to be %t", other, differs)
		}
	}
}
