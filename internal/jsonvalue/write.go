package jsonvalue

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// String returns compact JSON.
func (v Value) String() string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	v.write(&out, func(s string) {
		_ = encoder.Encode(s) // a string always encodes, and a Buffer always takes it
		out.Truncate(out.Len() - len("\n"))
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

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) { return []byte(v.String()), nil }
