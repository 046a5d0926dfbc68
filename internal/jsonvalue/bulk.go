package jsonvalue

import (
	"bytes"
	"fmt"
	"slices"

	fastjson "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// DecodeBulk is json.Unmarshal for pages of users' documents. It is several times as fast,
// and matches keys exactly, so that a field named _ID is not taken for the id.
func DecodeBulk[T any](text []byte, into *T) error {
	return fastjson.Unmarshal(text, into,
		jsontext.AllowDuplicateNames(true),
		jsontext.AllowInvalidUTF8(true),
	)
}

// EachMember shows visit the members of an object's text, with their values as they are written, until it returns false.
// end is the offset just after the value.
func EachMember(object []byte, visit func(key string, value []byte, end int) bool) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object),
		jsontext.AllowDuplicateNames(true),
		jsontext.AllowInvalidUTF8(true),
	)
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for decoder.PeekKind() == '"' {
		name, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		key := name.String()
		value, err := decoder.ReadValue()
		if err != nil || !visit(key, value, int(decoder.InputOffset())) {
			return err
		}
	}
	return nil
}

// ReplaceString sets one member of an object's text to a string, and keeps every other byte.
func ReplaceString(object []byte, key, text string) ([]byte, error) {
	var replaced []byte
	err := EachMember(object, func(name string, value []byte, end int) bool {
		if name == key {
			replaced = slices.Concat(object[:end-len(value)], []byte(NewString(text).String()), object[end:])
		}
		return replaced == nil
	})
	if err == nil && replaced == nil {
		err = fmt.Errorf("it has no %s", key)
	}
	return replaced, err
}

// CutMember returns an object's text without one member, and that member's value, or nil. It keeps every other byte.
func CutMember(object []byte, key string) (rest, value []byte, err error) {
	rest = object
	start := bytes.IndexByte(object, '{') + 1
	isFirst := true
	err = EachMember(object, func(name string, found []byte, end int) bool {
		if name != key {
			start = end
			isFirst = false
			return true
		}
		after := object[end:]
		if isFirst {
			after = bytes.TrimPrefix(bytes.TrimSpace(after), []byte(","))
		}
		rest = slices.Concat(object[:start], after)
		value = found
		return false
	})
	return rest, value, err
}

// WithoutMembers returns an object's text without some members. It keeps every other byte.
func WithoutMembers(object []byte, keys ...string) (rest []byte, err error) {
	rest = object
	for _, key := range keys {
		if rest, _, err = CutMember(rest, key); err != nil {
			return nil, err
		}
	}
	return rest, nil
}

// JoinObjects returns one object with the members of two compact ones. The first must have some.
func JoinObjects(first, second []byte) []byte {
	if string(second) == "{}" {
		return first
	}
	return slices.Concat(first[:len(first)-1], []byte(","), second[1:])
}
