// Package expect has the assertions that the tests of several packages share.
package expect

import (
	"cmp"
	"fmt"
	"reflect"
	"testing"
)

// NoError ends the test at an error.
func NoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal compares values, whether they were written in Go or decoded from JSON.
func Equal(t *testing.T, got, want any) {
	t.Helper()
	if !IsSame(got, want) {
		t.Fatalf("\ngot  %#v\nwant %#v", plainValue(got), plainValue(want))
	}
}

// IsSame is what Equal goes by.
func IsSame(a, b any) bool {
	return reflect.DeepEqual(plainValue(a), plainValue(b))
}

// plainValue converts a value to the types of decoded JSON. A nil slice or map
// becomes an empty one, and an error becomes its text.
func plainValue(value any) any {
	if err, ok := value.(error); ok {
		return err.Error()
	}
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return float64(v.Int())
	case v.CanUint():
		return float64(v.Uint())
	case v.Kind() == reflect.String:
		return v.String()
	case v.Kind() == reflect.Slice:
		items := []any{}
		for _, item := range v.Seq2() {
			items = append(items, plainValue(item.Interface()))
		}
		return items
	case v.Kind() == reflect.Map:
		members := map[string]any{}
		for key, member := range v.Seq2() {
			members[fmt.Sprint(key)] = plainValue(member.Interface())
		}
		return members
	default:
		return value
	}
}

// Between ends the test unless a value lies in a range, the ends included.
func Between[T cmp.Ordered](t *testing.T, got, low, high T) {
	t.Helper()
	if got < low || got > high {
		t.Fatalf("got %v, want from %v to %v", got, low, high)
	}
}
