package cloudant

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-cloudant/internal/erlang"
)

// A sequence is "<number>-<base64url>" of an Erlang list, with an entry for each shard:
//
//	{Node, [From, To], Number} or {Node, [From, To], {Number, FileID, Node}}
//
// IBM calls sequences opaque, so every caller has a way to do without decoding them.

// StartSequence reads a changes feed from the start, on whichever copies answer first.
const StartSequence = "0"

// Position is how far into one copy of a shard a sequence points.
type Position struct {
	Copy
	// Number counts that copy's own writes. Copies need not number alike.
	Number int64
	// File is the start of the copy's random id, if the sequence has it.
	File string
}

// DecodeSequence returns a sequence's positions, at least one, in the order of their ranges.
func DecodeSequence(sequence string) ([]Position, error) {
	entries, err := entriesOf(sequence)
	if err != nil {
		return nil, err
	}
	positions := make([]Position, len(entries))
	for i, entry := range entries {
		var ok bool
		if positions[i], ok = positionOf(entry); !ok {
			return nil, fmt.Errorf("entry %d of the sequence is not a node, a range and a position", i+1)
		}
	}
	slices.SortFunc(positions, func(a, b Position) int { return cmp.Compare(a.Range.From, b.Range.From) })
	return positions, nil
}

func entriesOf(sequence string) ([]erlang.Term, error) {
	_, encoded, _ := strings.Cut(sequence, "-")
	packed, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil {
		return nil, err
	}
	list, err := erlang.Decode(packed)
	if err != nil {
		return nil, err
	}
	if list.Kind != erlang.List || len(list.Items) == 0 {
		return nil, errors.New("the sequence lists no shards")
	}
	return list.Items, nil
}

func sequenceOf(entries []erlang.Term) string {
	return "0-" + base64.RawURLEncoding.EncodeToString(erlang.Encode(erlang.NewList(entries...)))
}

// longSequence is half of the longest URL that the server takes.
const longSequence = 4000

// shortened compresses a long sequence, as the server does with its own. That is done only as it is sent,
// since a migration's ledger knows its feeds by their sequences.
func shortened(sequence string) string {
	if len(sequence) < longSequence {
		return sequence
	}
	number, encoded, _ := strings.Cut(sequence, "-")
	packed, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil {
		return sequence
	}
	return number + "-" + base64.RawURLEncoding.EncodeToString(erlang.Compress(packed))
}

func positionOf(entry erlang.Term) (Position, bool) {
	node := entry.Item(0)
	from := entry.Item(1).Item(0)
	to := entry.Item(1).Item(1)
	number := entry.Item(2)
	file := number.Item(1)
	if number.Kind == erlang.Tuple {
		number = number.Item(0)
	}
	if node.Kind != erlang.Atom || !isHash(from) || !isHash(to) || number.Kind != erlang.Integer {
		return Position{}, false
	}
	span := Range{From: uint32(from.Number), To: uint32(to.Number)} //nolint:gosec // isHash bounds them
	return Position{
		Copy:   Copy{Node: node.Text, Range: span},
		Number: number.Number,
		File:   file.Text,
	}, true
}

func isHash(term erlang.Term) bool {
	return term.Kind == erlang.Integer && 0 <= term.Number && term.Number <= math.MaxUint32
}

// StartOf returns the sequence that reads a changes feed from the start, on the given copy of each shard.
// If one of them is down, the server quietly reads another, which the reply's own sequence shows.
func StartOf(copies []Copy) string { return sequenceAt(allAt(copies, 0)) }

func allAt(copies []Copy, number int64) []Position {
	positions := make([]Position, len(copies))
	for i, named := range copies {
		positions[i] = Position{Copy: named, Number: number}
	}
	return positions
}

func sequenceAt(positions []Position) string {
	var entries []erlang.Term
	for _, named := range positions {
		from := erlang.NewInteger(int64(named.Range.From))
		to := erlang.NewInteger(int64(named.Range.To))
		entry := erlang.NewTuple(erlang.NewAtom(named.Node), erlang.NewList(from, to), erlang.NewInteger(named.Number))
		entries = append(entries, entry)
	}
	return sequenceOf(entries)
}

// WriteCount returns the part of update_seq that grows with every write, without
// the part that names the copies that answered. A sequence of another form is returned whole.
func (d Database) WriteCount() string { return countOf(d.UpdateSeq) }

// PurgeCount is WriteCount for purges, which leave no row in the changes feed.
func (d Database) PurgeCount() string { return countOf(strings.Trim(string(d.PurgeSeq), `"`)) }

func countOf(sequence string) string {
	number, _, _ := strings.Cut(sequence, "-")
	if _, err := strconv.ParseUint(number, 10, 64); err != nil {
		return sequence
	}
	return number
}

// IsReadTo reports whether feeds that got to these sequences have read all
// that the copies which described the database hold. In doubt it says no.
func (d Database) IsReadTo(sequences []string) bool {
	read := map[Copy]int64{}
	for _, sequence := range sequences {
		positions, _ := DecodeSequence(sequence) // one that does not decode shows nothing
		for _, position := range positions {
			read[position.Copy] = max(read[position.Copy], position.Number)
		}
	}
	ends, err := DecodeSequence(d.UpdateSeq)
	return err == nil && !slices.ContainsFunc(ends, func(end Position) bool {
		return end.Number > read[end.Copy]
	})
}
