package erlang

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
)

// Encode writes a term. Its integers must not be negative, and its tuples have at most 255 items.
func Encode(term Term) []byte { return appendTerm([]byte{tagVersion}, term) }

// Compress shortens an encoded list. It returns anything else as it is.
func Compress(packed []byte) []byte {
	if !bytes.HasPrefix(packed, []byte{tagVersion, tagList}) {
		return packed
	}
	term := packed[1:]
	header := binary.BigEndian.AppendUint32([]byte{tagVersion, tagCompressed}, uint32(len(term))) //nolint:gosec // it is short
	out := bytes.NewBuffer(header)
	deflater := zlib.NewWriter(out)
	_, _ = deflater.Write(term) // a buffer takes all
	_ = deflater.Close()
	return out.Bytes()
}

//nolint:gosec // the lengths and numbers are those of a database's shards
func appendTerm(out []byte, term Term) []byte {
	switch term.Kind {
	case Integer:
		const length, positive = 8, 0
		out = append(out, tagSmallBig, length, positive)
		return binary.LittleEndian.AppendUint64(out, uint64(term.Number))
	case Atom:
		out = binary.BigEndian.AppendUint16(append(out, tagAtomUTF8), uint16(len(term.Text)))
		return append(out, term.Text...)
	case Binary:
		out = binary.BigEndian.AppendUint32(append(out, tagBinary), uint32(len(term.Text)))
		return append(out, term.Text...)
	case Tuple:
		return appendItems(append(out, tagSmallTuple, byte(len(term.Items))), term.Items)
	default:
		out = binary.BigEndian.AppendUint32(append(out, tagList), uint32(len(term.Items)))
		return append(appendItems(out, term.Items), tagEmptyList)
	}
}

func appendItems(out []byte, items []Term) []byte {
	for _, item := range items {
		out = appendTerm(out, item)
	}
	return out
}
