package erlang

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A sequence of a thousand shards is well within both.
const (
	maxBytes = 1 << 20
	maxDepth = 8
)

var errCutShort = errors.New("the term is cut short")

// Decode reads a term, compressed or not.
func Decode(packed []byte) (Term, error) {
	rest, ok := bytes.CutPrefix(packed, []byte{tagVersion})
	if !ok {
		return Term{}, errors.New("it is not an Erlang term")
	}
	const headerBytes = 5 // the tag, and the length when unpacked
	if len(rest) > headerBytes && rest[0] == tagCompressed {
		var err error
		if rest, err = inflate(rest[headerBytes:]); err != nil {
			return Term{}, err
		}
	}
	d := decoder{rest: rest}
	term := d.term(0)
	if d.err == nil && len(d.rest) > 0 {
		return Term{}, errors.New("something follows the term")
	}
	return term, d.err
}

func inflate(compressed []byte) ([]byte, error) {
	reader, err := zlib.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(reader, maxBytes))
}

// decoder keeps its first error, and reads zeros after it.
type decoder struct {
	rest []byte
	err  error
}

func (d *decoder) term(depth int) Term {
	if depth > maxDepth {
		return d.fail(fmt.Errorf("the term nests more than %d deep", maxDepth))
	}
	switch tag := d.number(1); tag {
	case tagSmallInteger:
		return NewInteger(d.number(1))
	case tagInteger:
		return NewInteger(int64(int32(d.number(4)))) //nolint:gosec // it is signed
	case tagSmallBig:
		return d.bigInteger()
	case tagSmallAtom, tagSmallAtomUTF8:
		return NewAtom(string(d.take(d.number(1))))
	case tagAtom, tagAtomUTF8:
		return NewAtom(string(d.take(d.number(2))))
	case tagBinary:
		return Term{Kind: Binary, Text: string(d.take(d.number(4)))}
	case tagSmallTuple:
		return NewTuple(d.items(d.number(1), depth)...)
	case tagEmptyList:
		return NewList()
	case tagByteList:
		return d.byteList()
	case tagList:
		return d.list(depth)
	default:
		return d.fail(fmt.Errorf("the term has the tag %d, which no sequence uses", tag))
	}
}

func (d *decoder) bigInteger() Term {
	length := d.number(1)
	negative := d.number(1) != 0
	digits := slices.Clone(d.take(length))
	slices.Reverse(digits)
	number := bigEndian(digits)
	if negative || length > 8 || number < 0 {
		return d.fail(errors.New("an integer is out of range"))
	}
	return NewInteger(number)
}

// byteList reads the short form of a list whose integers are all below 256.
func (d *decoder) byteList() Term {
	list := NewList()
	for _, item := range d.take(d.number(2)) {
		list.Items = append(list.Items, NewInteger(int64(item)))
	}
	return list
}

func (d *decoder) list(depth int) Term {
	items := d.items(d.number(4), depth)
	if d.number(1) != tagEmptyList {
		return d.fail(errors.New("a list does not end"))
	}
	return NewList(items...)
}

func (d *decoder) items(count int64, depth int) []Term {
	var items []Term
	for ; count > 0 && d.err == nil; count-- {
		items = append(items, d.term(depth+1))
	}
	return items
}

func (d *decoder) number(length int64) int64 { return bigEndian(d.take(length)) }

func (d *decoder) take(length int64) []byte {
	if length > int64(len(d.rest)) {
		d.fail(errCutShort)
		return nil
	}
	taken := d.rest[:length]
	d.rest = d.rest[length:]
	return taken
}

func (d *decoder) fail(err error) Term {
	if d.err == nil {
		d.err = err
	}
	d.rest = nil
	return Term{}
}

func bigEndian(digits []byte) int64 {
	var number int64
	for _, digit := range digits {
		number = number<<8 | int64(digit)
	}
	return number
}
