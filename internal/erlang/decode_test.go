package erlang

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
)

func TestDecodeReadsEverySpelling(t *testing.T) {
	for name, test := range map[string]struct {
		packed string
		want   Term
	}{
		"small integer":  {"\x83a\x07", NewInteger(7)},
		"signed integer": {"\x83b\xff\xff\xff\xfe", NewInteger(-2)},
		"past 2^31":      {"\x83n\x04\x00\xff\xff\xff\xff", NewInteger(1<<32 - 1)},
		"old atom":       {"\x83d\x00\x02n1", NewAtom("n1")},
		"new atom":       {"\x83w\x02n1", NewAtom("n1")},
		"binary":         {"\x83m\x00\x00\x00\x02ab", Term{Kind: Binary, Text: "ab"}},
		"list of bytes":  {"\x83k\x00\x02\x00\xff", NewList(NewInteger(0), NewInteger(255))},
		"tuple in list":  {"\x83l\x00\x00\x00\x01h\x01jj", NewList(NewTuple(NewList()))},
	} {
		got, err := Decode([]byte(test.packed))
		if err != nil || !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestDecodeRefusesWhatNoSequenceHolds(t *testing.T) {
	for packed, message := range map[string]string{
		"":                                   "not an Erlang term",
		"\x83m\xff\xff\xff\xff":              "cut short",
		"\x83l\xff\xff\xff\xffa\x01":         "cut short",
		"\x83a\x01a":                         "follows",
		"\x83F":                              "tag 70",
		"\x83n\x09\x00123456789":             "out of range",
		"\x83" + strings.Repeat("h\x01", 99): "nests",
	} {
		if _, err := Decode([]byte(packed)); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%q gives %v, and should say %q", packed, err, message)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(Encode(NewList(NewTuple(NewAtom("n1"), NewList(NewInteger(0), NewInteger(1<<32-1)), NewInteger(5)))))
	f.Fuzz(func(t *testing.T, packed []byte) {
		term, err := Decode(packed)
		if err != nil || bytes.IndexByte(packed, tagInteger) >= 0 { // Encode takes no negative integers
			return
		}
		again, err := Decode(Encode(term))
		if err != nil || !reflect.DeepEqual(again, term) {
			t.Fatalf("%+v comes back as %+v, %v", term, again, err)
		}
	})
}
