package jsonvalue

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// Limits on what Parse accepts. MaxBytes is CouchDB's largest document.
const (
	MaxBytes = 8_000_000
	MaxDepth = 200
	// MaxValues is as many as fit in Cloudant's largest document. Each takes far more memory than text.
	MaxValues = 500_000
)

// ByteOrderMark starts many files saved on Windows; Terraform's file() keeps it.
const ByteOrderMark = "\uFEFF"

// Parse reads one JSON value. As on the server, a repeated key keeps its last value.
func Parse(text string) (Value, error) {
	if len(text) > MaxBytes {
		return Value{}, fmt.Errorf("it is %d bytes long, and the limit is %d", len(text), MaxBytes)
	}
	text = strings.TrimPrefix(text, ByteOrderMark)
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
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
}

// reader builds values from tokens.
type reader struct {
	*json.Decoder
	valuesLeft int
}

func newReader(text io.Reader, maxValues int) *reader {
	r := &reader{json.NewDecoder(text), maxValues}
	r.UseNumber()
	return r
}

func (r *reader) value(depth int) (Value, error) {
	if r.valuesLeft--; r.valuesLeft < 0 {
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
		v.Members = append(v.Members, Member{key.Text, value})
	}
	_, err := r.Token()
	return v, err
}

// String returns compact JSON.
func (v Value) String() string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	v.write(&out, func(s string) {
		_ = encoder.Encode(s) // a string always encodes, and a Buffer always takes it
		out.Truncate(out.Len() - 1)
	})
	return out.String()
}

func (v Value) write(out *bytes.Buffer, quote func(string)) {
	switch v.Kind {
	case Absent, Null:
		out.WriteString("null")
	case Bool, Number:
		out.WriteString(v.Text)
	case String:
		quote(v.Text)
	case Array:
		out.WriteByte('[')
		for i, item := range v.Items {
			if i > 0 {
				out.WriteByte(',')
			}
			item.write(out, quote)
		}
		out.WriteByte(']')
	case Object:
		out.WriteByte('{')
		for i, m := range v.Members {
			if i > 0 {
				out.WriteByte(',')
			}
			quote(m.Key)
			out.WriteByte(':')
			m.Value.write(out, quote)
		}
		out.WriteByte('}')
	}
}

// From converts a struct of plain data, which always has a JSON form.
func From[T any](data T) Value {
	var v Value
	text, err := json.Marshal(data)
	if err == nil {
		err = v.UnmarshalJSON(text)
	}
	if err != nil {
		panic(fmt.Sprintf("%T has no JSON form: %v", data, err))
	}
	return v
}

// Decode fills a struct from v.
func Decode[T any](v Value) (T, error) {
	var data T
	err := json.Unmarshal([]byte(v.String()), &data)
	return data, err
}

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalJSON implements json.Unmarshaler. It reads what a server has stored,
// so only the limits of encoding/json apply.
func (v *Value) UnmarshalJSON(text []byte) (err error) {
	const jsonMaxDepth = 10_000
	*v, err = newReader(bytes.NewReader(text), len(text)).value(MaxDepth - jsonMaxDepth)
	return err
}
