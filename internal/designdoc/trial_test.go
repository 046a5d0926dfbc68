package designdoc

import (
	"fmt"
	"testing"
)

func TestTryMap(t *testing.T) {
	documents := [][]byte{[]byte(`{"user":"Ann"}`), []byte(`{}`)}
	for source, want := range map[string]string{
		`function (doc) { emit(1); emit(doc.user.toLowerCase()) }`:      "[{2 } {0 TypeError}]",
		`function (doc) { if (doc.user) emit(require('views/lib/a')) }`: "[{1 } {0 }]",
		`function (doc) { throw doc.user }`:                             "[{0 a value that is not an Error} {0 a value that is not an Error}]",
		`function (doc) { for each (var a in doc) emit(a) }`:            "cannot judge",
		`function (doc) { (function again() { again() })() }`:           "cannot judge",
	} {
		document := parsed(t, `{"views":{"lib":{"a":"exports.a = 1"},"v":{"map":"`+source+`"}}}`)
		trials, err := document.TryMap("v", documents, false)
		got := fmt.Sprint(trials)
		if err != nil {
			got = "cannot judge"
		}
		if got != want {
			t.Errorf("%s gives %s (%v), want %s", source, got, err, want)
		}
	}
}
