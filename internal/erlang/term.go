// Package erlang reads and writes as much of Erlang's external term format as CouchDB's sequences use.
package erlang

// Kind is the type of a Term.
type Kind int

// The kinds. Absent is the zero Term.
const (
	Absent Kind = iota
	Integer
	Atom
	Binary
	Tuple
	List
)

// The format's tags.
const (
	tagCompressed    = 80
	tagSmallInteger  = 97
	tagInteger       = 98
	tagAtom          = 100
	tagSmallTuple    = 104
	tagEmptyList     = 106
	tagByteList      = 107
	tagList          = 108
	tagBinary        = 109
	tagSmallBig      = 110
	tagSmallAtom     = 115
	tagAtomUTF8      = 118
	tagSmallAtomUTF8 = 119
	tagVersion       = 131
)

// Term is one Erlang value.
type Term struct {
	Kind Kind
	// Number is an integer's value.
	Number int64
	// Text is an atom's name or a binary's content.
	Text string
	// Items are those of a tuple or a list.
	Items []Term
}

// NewInteger returns an integer.
func NewInteger(number int64) Term { return Term{Kind: Integer, Number: number} }

// NewAtom returns an atom.
func NewAtom(name string) Term { return Term{Kind: Atom, Text: name} }

// NewTuple returns a tuple.
func NewTuple(items ...Term) Term { return Term{Kind: Tuple, Items: items} }

// NewList returns a list.
func NewList(items ...Term) Term { return Term{Kind: List, Items: items} }

// Item returns an item of a tuple or a list, or the zero Term if there is none.
func (t Term) Item(i int) Term {
	if i >= len(t.Items) {
		return Term{}
	}
	return t.Items[i]
}
