package jsonvalue

import (
	"errors"
	"strings"
	"testing"
)

func TestEqualComparesByMeaning(t *testing.T) {
	for _, test := range []struct {
		a, b string
		want bool
	}{
		{`{"a":1e3,"b":[1.10,-0]}`, "\uFEFF{\r\n\"b\": [1.1, 0], \"a\": 1000.0}", true},
		{`{"a":1,"a":2}`, `{"a":2}`, true},
		{`"\u00e9"`, `"e\u0301"`, true},
		{`9007199254740993`, `9007199254740992`, false},
		{`[1,2]`, `[2,1]`, false},
		{`{"a":null}`, `{}`, false},
	} {
		a, errA := Parse(test.a)
		b, errB := Parse(test.b)
		if err := errors.Join(errA, errB); err != nil || Equal(a, b) != test.want {
			t.Errorf("%s and %s: want %t, with %v", test.a, test.b, test.want, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"z":[1e400,9007199254740993,null],"a":"<\u2028>"}`)
	f.Add(strings.Repeat("[", MaxDepth+1) + strings.Repeat("]", MaxDepth+1))
	f.Fuzz(func(t *testing.T, text string) {
		v, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(v.String()); err != nil || again.String() != v.String() || !Equal(v, again) {
			t.Fatalf("%s comes back as %s, with %v", v, again, err)
		}
	})
}
