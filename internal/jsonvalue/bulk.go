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

// ReplaceString sets one member of an object's text to a string, and keeps every other byte.
func ReplaceString(object []byte, key, value string) ([]byte, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object), jsontext.AllowDuplicateNames(true))
	if _, err := decoder.ReadToken(); err != nil {
		return nil, err
	}
	for decoder.PeekKind() == '"' {
		name, err := decoder.ReadToken()
		if err != nil {
			return nil, err
		}
		isWanted := name.String() == key
		old, err := decoder.ReadValue()
		if err != nil {
			return nil, err
		}
		if isWanted {
			end := int(decoder.InputOffset())
			return slices.Concat(object[:end-len(old)], []byte(NewString(value).String()), object[end:]), nil
		}
	}
	return nil, fmt.Errorf("it has no %s", key)
}
