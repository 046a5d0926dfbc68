package expect

import (
	"errors"
	"testing"
)

type object = map[string]any

func TestEqualComparesValues(t *testing.T) {
	for _, test := range []struct {
		a, b any
		same bool
	}{
		{a: 7, b: 7.0, same: true},
		{a: []string{"a", "b"}, b: []any{"a", "b"}, same: true},
		{a: []string(nil), b: []string{}, same: true},
		{a: map[string][]int{"a": nil, "b": {1}}, b: object{"a": []any{}, "b": []any{1.0}}, same: true},
		{a: errors.New("exit status 1"), b: "exit status 1", same: true},
		{a: nil, b: nil, same: true},

		{a: []string{"a b"}, b: []string{"a", "b"}},
		{a: []string{"a", "b"}, b: []string{"b", "a"}},
		{a: []string{""}, b: []string{}},
		{a: "1", b: 1},
		{a: "true", b: true},
		{a: nil, b: []string{}},
		{a: object{"a": nil}, b: object{}},
		{a: errors.New("one"), b: errors.New("another")},
		{a: Printed{Text: "one"}, b: Printed{Text: "another"}},
	} {
		if IsSame(test.a, test.b) != test.same {
			t.Errorf("%#v and %#v: want same to be %t", test.a, test.b, test.same)
		}
	}
}
