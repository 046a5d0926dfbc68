package jsonvalue

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Equal compares by meaning. Key order is ignored, numbers are compared as the
// server stores them, and text in the normal form that Terraform forces on it.
func Equal(a, b Value) bool {
	return EqualWith(a, b, func(x, y Value) bool { return equalNumbers(x.Text, y.Text) })
}

// EqualWith is Equal, with another comparison for numbers.
func EqualWith(a, b Value, sameNumber func(x, y Value) bool) bool {
	if a.Kind != b.Kind {
		return false
	}
	switch a.Kind {
	case Number:
		return sameNumber(a, b)
	case Array:
		return slices.EqualFunc(a.Items, b.Items, func(x, y Value) bool { return EqualWith(x, y, sameNumber) })
	case Object:
		return slices.EqualFunc(sortedMembers(a), sortedMembers(b), func(x, y Member) bool {
			return x.Key == y.Key && EqualWith(x.Value, y.Value, sameNumber)
		})
	default:
		return a.Text == b.Text || norm.NFC.String(a.Text) == norm.NFC.String(b.Text)
	}
}

// Sorted returns the value with the members of every object in the order of their keys.
func (v Value) Sorted() Value {
	v = v.MapMembers(func(_ string, member Value) Value { return member.Sorted() })
	if v.Kind == Object {
		v.Members = sortedMembers(v)
	}
	v.Items = slices.Clone(v.Items)
	for i, item := range v.Items {
		v.Items[i] = item.Sorted()
	}
	return v
}

func sortedMembers(v Value) []Member {
	members := make([]Member, len(v.Members))
	for i, m := range v.Members {
		members[i] = Member{Key: norm.NFC.String(m.Key), Value: m.Value}
	}
	slices.SortFunc(members, func(x, y Member) int { return strings.Compare(x.Key, y.Key) })
	return members
}

// equalNumbers compares two literals as the server stores them: it keeps
// integers exactly and rounds everything else to a double.
func equalNumbers(a, b string) bool {
	if a == b {
		return true
	}
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	if errX != nil || errY != nil || x != y {
		return false
	}
	bothIntegers := !strings.ContainsAny(a+b, ".eE")
	return !bothIntegers || x == 0 // 0 and -0 are the only two spellings of one integer
}
