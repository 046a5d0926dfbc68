package jsonvalue

import (
	fastjson "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// DecodeBulk is json.Unmarshal for pages of users' documents. It is several times as fast,
// and matches keys exactly, so that a field named _ID is not taken for the id.
func DecodeBulk[T any](text []byte, into *T) error {
	return fastjson.Unmarshal(text, into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
