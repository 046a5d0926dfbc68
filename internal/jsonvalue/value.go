// Package jsonvalue holds JSON of unknown shape without losing key order or
// digits. Key order decides an index's signature, and float64 rounds large
// integers, so map[string]any serves neither design nor data documents.
package jsonvalue

import (
	"slices"
	"strconv"
)

// Kind is a JSON type.
type Kind int

// The kinds. Absent is the zero Value, which a missing member reads as.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

var kindNames = map[Kind]string{
	Absent: "missing",
	Null:   "null",
	Bool:   "a boolean",
	Number: "a number",
	String: "a string",
	Array:  "an array",
	Object: "an object",
}

// String names the kind as a message would, after "it is".
func (k Kind) String() string { return kindNames[k] }

// Value is one JSON value. Methods return copies and never change the receiver.
type Value struct {
	Kind Kind
	// Text is a string's content, or the literal of a number or boolean.
	Text    string
	Items   []Value
	Members []Member
}

// Member is one key of an object.
type Member struct {
	Key   string
	Value Value
}

// NewString returns a JSON string.
func NewString(s string) Value { return Value{Kind: String, Text: s} }

// NewBool returns a JSON boolean.
func NewBool(b bool) Value { return Value{Kind: Bool, Text: strconv.FormatBool(b)} }

// NewInteger returns a JSON number.
func NewInteger(n int) Value { return Value{Kind: Number, Text: strconv.Itoa(n)} }

// NewArray returns a JSON array.
func NewArray(items ...Value) Value { return Value{Kind: Array, Items: items} }

// NewObject returns a JSON object.
func NewObject(members ...Member) Value { return Value{Kind: Object, Members: members} }

// Exists reports whether v is anything but Absent.
func (v Value) Exists() bool { return v.Kind != Absent }

// IsTrue reports whether v is the boolean true.
func (v Value) IsTrue() bool { return v.Kind == Bool && v.Text == "true" }

// Float returns a number's value. One that is too large reads as infinite.
func (v Value) Float() float64 {
	value, _ := strconv.ParseFloat(v.Text, 64)
	return value
}

// IsEmptyObject reports whether v is {}.
func (v Value) IsEmptyObject() bool { return v.Kind == Object && len(v.Members) == 0 }

// Get follows a path of keys.
func (v Value) Get(path ...string) Value {
	for _, key := range path {
		i := v.index(key)
		if i < 0 {
			return Value{}
		}
		v = v.Members[i].Value
	}
	return v
}

// With sets a member, in its old place if it had one. An Absent value removes it.
func (v Value) With(key string, value Value) Value {
	if !value.Exists() {
		return v.Without(key)
	}
	members := slices.Clone(v.Members)
	if i := v.index(key); i >= 0 {
		members[i].Value = value
	} else {
		members = append(members, Member{Key: key, Value: value})
	}
	return NewObject(members...)
}

// Without removes members.
func (v Value) Without(keys ...string) Value {
	v.Members = slices.DeleteFunc(slices.Clone(v.Members), func(m Member) bool {
		return slices.Contains(keys, m.Key)
	})
	return v
}

// Only keeps the named members.
func (v Value) Only(keys ...string) Value {
	v.Members = slices.DeleteFunc(slices.Clone(v.Members), func(m Member) bool {
		return !slices.Contains(keys, m.Key)
	})
	return v
}

// MapMembers rewrites each member of an object, and drops those that become Absent.
func (v Value) MapMembers(rewrite func(key string, value Value) Value) Value {
	if v.Kind != Object {
		return v
	}
	members := make([]Member, 0, len(v.Members))
	for _, m := range v.Members {
		if value := rewrite(m.Key, m.Value); value.Exists() {
			members = append(members, Member{Key: m.Key, Value: value})
		}
	}
	return NewObject(members...)
}

// OrAbsent turns {} into Absent.
func (v Value) OrAbsent() Value {
	if v.IsEmptyObject() {
		return Value{}
	}
	return v
}

// Merge adds what other has and v lacks, at every depth.
func (v Value) Merge(other Value) Value {
	if !v.Exists() {
		return other
	}
	if v.Kind == Object {
		for _, m := range other.Members {
			v = v.With(m.Key, v.Get(m.Key).Merge(m.Value))
		}
	}
	return v
}

func (v Value) index(key string) int {
	return slices.IndexFunc(v.Members, func(m Member) bool { return m.Key == key })
}
