package jsonvalue

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"terraform-provider-cloudant/internal/usertext"
)

// Limits on what Parse accepts. MaxBytes is CouchDB's largest document.
const (
	MaxBytes = 8_000_000
	MaxDepth = 200
	// MaxValues is as many as fit in Cloudant's largest document. Each takes far more memory than text.
	MaxValues = 500_000
)

// Parse reads one JSON value. As on the server, a repeated key keeps its last value.
func Parse(text string) (Value, error) {
	if len(text) > MaxBytes {
		return Value{}, fmt.Errorf("it is %d bytes long, and the limit is %d", len(text), MaxBytes)
	}
	text = usertext.Decode(text)
	var syntax *json.SyntaxError
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); errors.As(err, &syntax) {
		line, column := Position(text, max(int(syntax.Offset)-1, 0))
		return Value{}, fmt.Errorf("line %d, column %d: %w", line, column, err)
	}
	return newReader(strings.NewReader(text), MaxValues).value(1)
}

// ParseObject is Parse for text that must hold an object.
func ParseObject(text string) (Value, error) {
	v, err := Parse(text)
	if err == nil && v.Kind != Object {
		return Value{}, fmt.Errorf("it is %s, not an object", v.Kind)
	}
	return v, err
}

// Position turns a byte offset into a line and a column, both from 1.
func Position(text string, offset int) (line, column int) {
	before := text[:min(offset, len(text))]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	line = strings.Count(before, "\n") + 1
	column = utf8.RuneCountInString(before[lineStart:]) + 1
	return line, column
}

// reader builds values from tokens.
type reader struct {
	*json.Decoder
	valuesLeft int
}

func newReader(text io.Reader, maxValues int) *reader {
	r := &reader{Decoder: json.NewDecoder(text), valuesLeft: maxValues}
	r.UseNumber()
	return r
}

func (r *reader) value(depth int) (Value, error) {
	r.valuesLeft--
	if r.valuesLeft < 0 {
		return Value{}, fmt.Errorf("it has too many values; the limit is %d", MaxValues)
	}
	token, err := r.Token()
	if err != nil {
		return Value{}, err
	}
	switch token := token.(type) {
	case string:
		return NewString(token), nil
	case bool:
		return NewBool(token), nil
	case json.Number:
		return Value{Kind: Number, Text: token.String()}, nil
	case json.Delim:
		if depth > MaxDepth {
			return Value{}, fmt.Errorf("it is nested more than %d levels deep", MaxDepth)
		}
		if token == '[' {
			return r.array(depth)
		}
		return r.object(depth)
	default:
		return Value{Kind: Null}, nil
	}
}

func (r *reader) array(depth int) (Value, error) {
	v := Value{Kind: Array}
	for r.More() {
		item, err := r.value(depth + 1)
		if err != nil {
			return Value{}, err
		}
		v.Items = append(v.Items, item)
	}
	_, err := r.Token()
	return v, err
}

func (r *reader) object(depth int) (Value, error) {
	v := NewObject()
	places := map[string]int{}
	for r.More() {
		key, err := r.value(depth)
		if err != nil {
			return Value{}, err
		}
		value, err := r.value(depth + 1)
		if err != nil {
			return Value{}, err
		}
		if place, repeated := places[key.Text]; repeated {
			v.Members[place].Value = value
			continue
		}
		places[key.Text] = len(v.Members)
		v.Members = append(v.Members, Member{Key: key.Text, Value: value})
	}
	_, err := r.Token()
	return v, err
}

// Decode fills a struct from v.
func Decode[T any](v Value) (T, error) {
	var data T
	err := json.Unmarshal([]byte(v.String()), &data)
	return data, err
}

// UnmarshalJSON implements json.Unmarshaler. It reads what a server has stored,
// so only the limits of encoding/json apply.
func (v *Value) UnmarshalJSON(text []byte) (err error) {
	const jsonMaxDepth = 10_000
	const startDepth = MaxDepth - jsonMaxDepth // leaves that many levels before MaxDepth
	*v, err = newReader(bytes.NewReader(text), len(text)).value(startDepth)
	return err
}
