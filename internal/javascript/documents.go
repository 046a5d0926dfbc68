package javascript

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/dop251/goja"
	"github.com/go-json-experiment/json/jsontext"

	"terraform-provider-cloudant/internal/policy"
)

// JSON.parse and JSON.stringify change data in silence: they round large integers, and write NaN as null
// and a Map as {}. So documents that a function rewrites enter and leave the engine through this file.

// maxSafeInteger is the last one that a JavaScript number tells from its neighbours.
const maxSafeInteger = 1<<53 - 1

var (
	errTooLarge = errors.New("is over 1 MB, which is Cloudant's limit for a document; split it further")
	errTooDeep  = fmt.Errorf("is nested more than %d levels deep; look for an object that holds itself", MaxNesting)
)

// fieldNumber is a number, and the name of the field that it is in.
type fieldNumber struct {
	field string
	value float64
}

// converter takes one document into an engine, and what a function makes of it out again.
type converter struct {
	vm *goja.Runtime
	// spellings keeps a 1.0 from becoming 1, which typed readers tell apart. It is empty for a number that is spelt both ways.
	spellings map[fieldNumber]string
	// hasBigInts is set once an integer was too large for a number.
	hasBigInts bool
}

func newConverter(vm *goja.Runtime) *converter {
	return &converter{vm: vm, spellings: map[fieldNumber]string{}}
}

func (c *converter) parse(text []byte) (goja.Value, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text),
		jsontext.AllowDuplicateNames(true),
		jsontext.AllowInvalidUTF8(true),
	)
	return c.read(decoder, "")
}

func (c *converter) read(from *jsontext.Decoder, field string) (goja.Value, error) {
	token, err := from.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return c.readObject(from)
	case '[':
		return c.readArray(from, field)
	case '"':
		return c.vm.ToValue(token.String()), nil
	case '0':
		return c.readNumber(token.String(), field), nil
	case 'n':
		return goja.Null(), nil
	default:
		return c.vm.ToValue(token.Bool()), nil
	}
}

func (c *converter) readObject(from *jsontext.Decoder) (goja.Value, error) {
	object := c.vm.NewObject()
	for from.PeekKind() == '"' {
		name, err := from.ReadToken()
		if err != nil {
			return nil, err
		}
		field := name.String()
		value, err := c.read(from, field)
		if err != nil {
			return nil, err
		}
		// An assignment would take a field named __proto__ for the prototype.
		if err := object.DefineDataProperty(field, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE); err != nil {
			return nil, err
		}
	}
	_, err := from.ReadToken()
	return object, err
}

func (c *converter) readArray(from *jsontext.Decoder, field string) (goja.Value, error) {
	var items []any
	for from.PeekKind() != ']' {
		item, err := c.read(from, field)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := from.ReadToken()
	return c.vm.NewArray(items...), err
}

// readNumber gives a BigInt for an integer that a number would round.
func (c *converter) readNumber(digits, field string) goja.Value {
	value, _ := strconv.ParseFloat(digits, 64) // one that is out of range is infinite
	if math.Abs(value) > maxSafeInteger {
		if integer, isInteger := new(big.Int).SetString(digits, 10); isInteger {
			c.hasBigInts = true
			return c.vm.ToValue(integer)
		}
	}

	key := fieldNumber{field: field, value: value}
	if earlier, isKnown := c.spellings[key]; isKnown && earlier != digits {
		digits = ""
	}
	c.spellings[key] = digits
	return c.vm.ToValue(value)
}

// writeObject appends some fields of an object as JSON. An error completes a sentence about the document.
func (c *converter) writeObject(out []byte, object *goja.Object, fields []string, depth int) (_ []byte, err error) {
	out = append(out, '{')
	start := len(out)
	for _, field := range fields {
		value := object.Get(field)
		if value == nil || goja.IsUndefined(value) {
			continue
		}
		if len(out) > start {
			out = append(out, ',')
		}
		out = append(quote(out, field), ':')
		if out, err = c.write(out, value, field, depth+1); err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}

func (c *converter) writeArray(out []byte, array *goja.Object, field string, depth int) (_ []byte, err error) {
	out = append(out, '[')
	for i := range array.Get("length").ToInteger() {
		if i > 0 {
			out = append(out, ',')
		}
		if out, err = c.write(out, array.Get(strconv.FormatInt(i, 10)), field, depth+1); err != nil {
			return nil, err
		}
	}
	return append(out, ']'), nil
}

func (c *converter) write(out []byte, value goja.Value, field string, depth int) ([]byte, error) {
	object, isObject := value.(*goja.Object)
	switch {
	case len(out) > policy.MaxDocumentBytes:
		return nil, errTooLarge
	case depth > MaxNesting:
		return nil, errTooDeep
	case !isObject:
		return c.writePrimitive(out, value, field)
	case object.ClassName() == "Array":
		return c.writeArray(out, object, field, depth)
	case isPlain(object):
		return c.writeObject(out, object, object.Keys(), depth)
	}

	toJSON, hasJSON := goja.AssertFunction(object.Get("toJSON"))
	if !hasJSON {
		return nil, errors.New("holds a function, a Map or another object that JSON cannot; use plain objects and arrays")
	}
	plain, err := toJSON(object)
	if err != nil || goja.IsNull(plain) {
		return nil, errors.New("holds an invalid date; " + checkItsField)
	}
	return c.write(out, plain, field, depth+1)
}

func (c *converter) writePrimitive(out []byte, value goja.Value, field string) ([]byte, error) {
	if value == nil || goja.IsUndefined(value) || goja.IsNull(value) {
		return append(out, "null"...), nil
	}
	_, isSymbol := value.(*goja.Symbol)
	switch {
	case isSymbol:
		return nil, errors.New("holds a symbol, which JSON cannot; use a string")
	case goja.IsString(value):
		return quote(out, value.String()), nil
	case goja.IsNaN(value), goja.IsInfinity(value):
		return nil, errors.New("holds NaN or Infinity, which JSON cannot; " +
			"check that the document has the fields that it is worked out from")
	case goja.IsNumber(value):
		if digits := c.spellings[fieldNumber{field: field, value: value.ToFloat()}]; digits != "" {
			return append(out, digits...), nil
		}
	}
	return append(out, value.String()...), nil
}

func quote(out []byte, text string) []byte {
	quoted, _ := jsontext.AppendQuote(out, text) // the engine's strings are valid UTF-8
	return quoted
}
